"""The sentences of collections A and B, numbered in one sequence."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pnr_engine.arrays import Indices, running_total
from pnr_engine.cleaning import Cleaned, clean
from pnr_engine.results import Article, Cleaning
from pnr_engine.text import Analysis
from pnr_engine.text.pairs import Hashes, fingerprints, word_pairs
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
        bounds = running_total(self.lengths)
        self.starts, self.old_count = bounds[:-1], bounds.item(len(old))
        self.article = np.arange(len(self.articles)).repeat(self.lengths)
        kept_before = running_total(self.cleaned.kept)
        kept_bounds = kept_before[bounds]
        self.position = kept_before[:-1] - kept_bounds[self.article]
        self.kept_lengths = kept_bounds[1:] - kept_bounds[:-1]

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
        leads: Indices = (self.cleaned.kept & (self.position == 0)).nonzero()[0]
        return leads

    @cached_property
    def times(self) -> NDArray[np.float64]:
        """When each row was reported."""
        return np.array([article.time for article in self.articles], float)[self.article]

    @cached_property
    def copies(self) -> Indices:
        """The number of outlets that published each article."""
        return np.array([len(set(article.sources)) or 1 for article in self.articles])

    def rows_of(self, article: int) -> range:
        start = self.starts.item(article)
        return range(start, start + self.lengths.item(article))

    def content_terms(self, row: int) -> set[int]:
        return {term for term in self.text.terms_of(row).tolist() if term & 1}

    def neighbours(self, row: int, least_cosine: float) -> list[int]:
        """The rows that are like one, itself included, in order."""
        [cosines] = self.vectors.similarities(np.array([row]))
        rows: list[int] = (cosines > least_cosine).nonzero()[0].tolist()
        return rows

    def sources_of(self, row: int) -> set[str]:
        return {name.casefold() for name in self.articles[self.article[row]].sources} or {""}

    @cached_property
    def new_outlets(self) -> set[str]:
        return {name.casefold() for a in self.articles[self.old_articles :] for name in a.sources}


def clean_corpus(
    old: Sequence[Article],
    new: Sequence[Article],
    language: str,
    old_cleaning: Sequence[Cleaning] = (),
) -> Corpus:
    of_old, of_new = ([article.analysis for article in some] for some in (old, new))
    return Corpus(old, new, clean(of_new, language, of_old, old_cleaning))
