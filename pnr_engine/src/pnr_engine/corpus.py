"""The sentences of collections A and B, numbered in one sequence."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from pnr_engine.results import Article
from pnr_engine.text import Analysis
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

    def count_sources(self, rows: Sequence[int]) -> int:
        """How many outlets carry at least one of these rows."""
        articles = (self.articles[self.article[row]] for row in rows)
        return max(1, len({name.casefold() for article in articles for name in article.sources}))
