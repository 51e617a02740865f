"""The sentences of collections A and B, numbered in one sequence."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pnr_engine.results import Article
from pnr_engine.text import Analysis
from pnr_engine.text.pairs import Hashes, fingerprints, word_pairs
from pnr_engine.text.vectors import Vectors, vectorise


class Corpus:
    """Row i is sentence `position[i]` of `articles[article[i]]`. A's `old_count` rows are first."""

    def __init__(self, old: Sequence[Article], new: Sequence[Article]) -> None:
        self.articles = [*old, *new]
        self.old_articles = len(old)
        self.text = Analysis.join([article.analysis for article in self.articles])
        self.size = len(self.text.sentences)
        self.lengths = np.array([len(a.analysis.sentences) for a in self.articles], np.intp)
        self.starts = self.lengths.cumsum() - self.lengths
        self.old_count = int(self.lengths[: len(old)].sum())
        self.article = np.arange(len(self.articles)).repeat(self.lengths)
        self.position = np.arange(self.size) - self.starts[self.article]

    @cached_property
    def vectors(self) -> Vectors:
        return vectorise(self.text)

    @cached_property
    def pairs(self) -> Hashes:
        return word_pairs(self.text)

    @cached_property
    def fingerprints(self) -> NDArray[np.uint64]:
        return fingerprints(self.text, self.pairs)

    def rows_of(self, article: int) -> range:
        return range(self.starts[article], self.starts[article] + self.lengths[article])

    def content_terms(self, row: int) -> set[int]:
        return {term for term in self.text.terms_of(row).tolist() if term & 1}

    def neighbours(self, row: int, least_cosine: float) -> list[int]:
        """The rows that are like one, itself included, in order."""
        rows: list[int] = (self.vectors.similarities(row) > least_cosine).nonzero()[0].tolist()
        return rows

    def time_of(self, row: int) -> float:
        return self.articles[int(self.article[row])].time

    def sources_of(self, row: int) -> set[str]:
        return {name.casefold() for name in self.articles[self.article[row]].sources} or {""}

    @cached_property
    def new_outlets(self) -> set[str]:
        return {name.casefold() for a in self.articles[self.old_articles :] for name in a.sources}
