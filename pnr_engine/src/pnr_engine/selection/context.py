"""All that the stages may look at besides their table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pnr_engine.arrays import Indices
from pnr_engine.corpus import Corpus
from pnr_engine.meaning import Meaning
from pnr_engine.memory import Memory
from pnr_engine.options import Options
from pnr_engine.ranking.methods import relevance
from pnr_engine.ranking.prior import find_late
from pnr_engine.recipe import Recipe
from pnr_engine.results import Floats, Told
from pnr_engine.selection.agenda import Agenda, read_agenda
from pnr_engine.selection.recurrence import Recurrence
from pnr_engine.selection.verdicts import Verdict

_ALIKE_COSINE = 0.25
_PRODUCTS_AT_ONCE = 2**20


class Alike(NamedTuple):
    """The rows of other articles that are like one, in order, with their cosines."""

    rows: Indices
    cosines: Floats


@dataclass(frozen=True, eq=False)
class Context:
    """`told_in` gives a batch for each of A's articles when the reader has read all of A.

    `settled` has the rows for which the caller knows the verdict, or what they revise.
    """

    corpus: Corpus
    ranks: Floats
    options: Options
    recipe: Recipe
    memory: Memory
    told_in: Sequence[int] | None = None
    meaning: Meaning | None = None
    current_from: float | None = None
    settled: Mapping[int, Verdict | Told] = field(default_factory=dict)
    _alike: dict[int, Alike] = field(default_factory=dict, init=False)

    @cached_property
    def late(self) -> NDArray[np.bool_]:
        return find_late(self.corpus, self.current_from)

    @cached_property
    def agenda(self) -> Agenda:
        return read_agenda(self.corpus, self.late)

    @cached_property
    def relevance(self) -> Floats:
        return relevance(self.corpus, self.options)

    @cached_property
    def recurrence(self) -> Recurrence | None:
        return Recurrence(self.corpus, self.memory) if self.recipe.boilerplate else None

    def alike(self, row: int) -> Alike:
        if row not in self._alike:
            self.compare([row])
        return self._alike[row]

    def all_alike(self, rows: Sequence[int]) -> tuple[Indices, Indices, Floats]:
        """What is `alike` for each of some rows, laid end to end after its index among them."""
        self.compare(rows)
        others, cosines = zip(*map(self._alike.__getitem__, rows), strict=True)
        lines = np.arange(len(rows)).repeat(list(map(len, others)))
        return lines, np.concatenate(others), np.concatenate(cosines)

    def compare(self, rows: Sequence[int]) -> None:
        """Finding what is `alike` is quicker for many rows at once."""
        corpus, rows = self.corpus, [row for row in dict.fromkeys(rows) if row not in self._alike]
        step = max(1, _PRODUCTS_AT_ONCE // (corpus.size + len(corpus.text.terms)))
        for start in range(0, len(rows), step):
            some = np.array(rows[start : start + step])
            cosines = corpus.vectors.similarities(some).ravel()
            cells = (cosines > _ALIKE_COSINE).nonzero()[0]
            lines, others = np.divmod(cells, corpus.size)
            apart = corpus.article[others] != corpus.article[some][lines]
            others, values = others[apart], cosines[cells[apart]]
            bounds = lines[apart].searchsorted(np.arange(len(some) + 1)).tolist()
            for row, (first, last) in zip(some.tolist(), pairwise(bounds), strict=True):
                self._alike[row] = Alike(others[first:last], values[first:last])
