"""The signed similarity graph, kept as its factors: S is never built."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from pnr_engine.results import Floats
from pnr_engine.text.vectors import times

# A column sum under this is worked out again without subtraction, which leaves rounding error.
_DOUBTFUL_SUM = 1e-4


class SignedGraph:
    """S = X Xᵀ with a zero diagonal, and with β on the edges between A and B.

    `sums` holds the absolute column sums c, with 1 in place of zero at the `isolated` sentences.
    """

    def __init__(self, vectors: "csr_array[np.float64]", old_count: int, beta: float) -> None:
        self.old_count, self.beta = old_count, beta
        self.size: int = vectors.shape[0]
        # B's rows get columns of their own, so that one product sums the terms of A and B apart.
        self._width: int = vectors.shape[1]
        columns: Any = vectors.indices.astype(np.int32 if self._width < 2**30 else np.int64)
        columns[vectors.indptr[old_count] :] += self._width
        layout = (vectors.data, columns, vectors.indptr)
        self._split = csr_array(layout, shape=(self.size, 2 * self._width))
        self._split_t = self._split.T
        self._diagonal = (vectors.indptr[1:] > vectors.indptr[:-1]).astype(np.float64)
        self.sums = self._column_sums(vectors)
        self.isolated = (self.sums == 0).nonzero()[0]
        self.sums[self.isolated] = 1.0

    def multiply(self, z: Floats) -> Floats:
        """S z, in one pass over the non-zeros. `z` must be zero at the `isolated` sentences."""
        sums = self._term_sums(z)
        product = self._spread(sums + self.beta * sums[::-1])
        product -= self._diagonal * z
        return product

    def across(self, z: Floats) -> Floats:
        """The part of S z that comes from the other collection."""
        return self.beta * self._spread(self._term_sums(z)[::-1])

    def _term_sums(self, z: Floats) -> Floats:
        """A row for A, and one for B."""
        return times(self._split_t, z).reshape(2, self._width)

    def _spread(self, by_term: Floats) -> Floats:
        return times(self._split, by_term.ravel())

    def _column_sums(self, vectors: "csr_array[np.float64]") -> Floats:
        old, new = both = self._term_sums(np.ones(self.size))
        weight = abs(self.beta)
        sums = self._spread(both + weight * both[::-1]) - self._diagonal
        doubtful = ((sums < _DOUBTFUL_SUM) & (self._diagonal > 0)).nonzero()[0]
        if len(doubtful):
            starts = vectors.indptr[doubtful]
            lengths = vectors.indptr[doubtful + 1] - starts
            firsts = lengths.cumsum() - lengths
            cells = np.arange(lengths.sum()) + (starts - firsts).repeat(lengths)
            terms, values = vectors.indices[cells], vectors.data[cells]
            in_old = (doubtful < self.old_count).repeat(lengths)
            own = np.where(in_old, old[terms], new[terms])
            other = np.where(in_old, new[terms], old[terms])
            # A term that one sentence alone holds gives exactly 0 here.
            sums[doubtful] = np.add.reduceat(values * (own - values + weight * other), firsts)
            self._diagonal[doubtful] = np.add.reduceat(values * values, firsts)
        return sums
