"""The sentences of collections A and B, numbered in one sequence."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pnr_engine.cleaning import Cleaned, clean
from pnr_engine.results import Article
from pnr_engine.text import Analysis
from pnr_engine.text.pairs import Hashes, fingerprints, word_pairs
from pnr_engine.text.terms import Indices
from pnr_engine.text.vectors import Vectors, vectorise


class Corpus:
    """Row i is a sentence of `articles[article[i]]`. A's `old_count` rows are first.

    `position[i]` counts the sentences before it in its article that cleaning has kept.
    """

    def __init__(
        self, old: Sequence[Article], new: Sequence[Article], cleaned: Cleaned | None = None
    ) -> None:
        self.articles = [*old, *new]
        self.old_articles = len(old)
        analyses = [article.analysis for article in self.articles]
        self.cleaned = cleaned or Cleaned.untouched(Analysis.join(analyses))
        self.text = self.cleaned.text
        self.size = len(self.text.sentences)
        self.lengths = np.array([len(one.sentences) for one in analyses], np.intp)
        self.starts = self.lengths.cumsum() - self.lengths
        self.old_count = int(self.lengths[: len(old)].sum())
        self.article = np.arange(len(self.articles)).repeat(self.lengths)
        kept_before = np.append(0, self.cleaned.kept.cumsum())
        self.position = kept_before[:-1] - kept_before[self.starts[self.article]]
        self.kept_lengths = kept_before[self.starts + self.lengths] - kept_before[self.starts]

    @cached_property
    def vectors(self) -> Vectors:
        return vectorise(self.text)

    @cached_property
    def pairs(self) -> Hashes:
        return word_pairs(self.text)

    @cached_property
    def fingerprints(self) -> NDArray[np.uint64]:
        return fingerprints(self.text, self.pairs)

    @cached_property
    def leads(self) -> Indices:
        """The first kept row of each article that has one."""
        return np.flatnonzero(self.cleaned.kept & (self.position == 0))

    @cached_property
    def times(self) -> NDArray[np.float64]:
        """When each row was reported."""
        return np.array([article.time for article in self.articles], float)[self.article]

    @cached_property
    def copies(self) -> Indices:
        """The number of outlets that published each article."""
        return np.array([len(set(article.sources)) or 1 for article in self.articles])

    def rows_of(self, article: int) -> range:
        return range(self.starts[article], self.starts[article] + self.lengths[article])

    def content_terms(self, row: int) -> set[int]:
        return {term for term in self.text.terms_of(row).tolist() if term & 1}

    def neighbours(self, row: int, least_cosine: float) -> list[int]:
        """The rows that are like one, itself included, in order."""
        rows: list[int] = (self.vectors.similarities(row) > least_cosine).nonzero()[0].tolist()
        return rows

    def sources_of(self, row: int) -> set[str]:
        return {name.casefold() for name in self.articles[self.article[row]].sources} or {""}

    @cached_property
    def new_outlets(self) -> set[str]:
        return {name.casefold() for a in self.articles[self.old_articles :] for name in a.sources}


def clean_corpus(old: Sequence[Article], new: Sequence[Article], language: str) -> Corpus:
    return Corpus(old, new, clean([article.analysis for article in (*old, *new)], language))
