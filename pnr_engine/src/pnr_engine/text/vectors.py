"""TF·ISF vectors of sentences."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array

from pnr_engine.text.analysis import Analysis
from pnr_engine.text.terms import Terms, is_content, runs


def times(matrix: Any, vector: NDArray[np.float64]) -> NDArray[np.float64]:
    """A sparse matrix times a vector. SciPy's stubs cannot tell that the result is dense."""
    product: NDArray[np.float64] = matrix @ vector
    return product


@dataclass(frozen=True, eq=False)
class Vectors:
    """Rows of unit length or zero. Column j is the term `vocabulary[j]`, in ascending order."""

    matrix: "csr_array[np.float64]"
    vocabulary: Terms
    isf: NDArray[np.float64]
    by_term: "csr_array[np.float64]"  # the transpose

    def cosines(self, query: Terms) -> NDArray[np.float64]:
        """Each sentence's cosine with a query; zeros if they share no term."""
        columns = self.vocabulary.searchsorted(query)
        known = columns < self.vocabulary.searchsorted(query, "right")
        weights = np.bincount(columns[known], minlength=len(self.isf)) * self.isf
        return times(self.matrix, weights / (np.sqrt(np.square(weights).sum()) or 1.0))

    def similarities(self, row: int) -> NDArray[np.float64]:
        """Each sentence's cosine with one of them."""
        cells = slice(*self.matrix.indptr[row : row + 2])
        dense = np.zeros(len(self.isf))
        dense[self.matrix.indices[cells]] = self.matrix.data[cells]
        return times(self.matrix, dense)


def vectorise(text: Analysis) -> Vectors:
    """Weigh content terms by count × ln((n + 1) / sentences that hold the term)."""
    count = len(text.sentences)
    content = is_content(text.terms).nonzero()[0]
    # One sort of (term, row) lays the matrix out by columns, with repeats side by side.
    cells = text.terms[content].astype(np.int64) << 31 | text.rows[content]
    cells.sort()
    distinct, repeats = runs(cells)
    cells = cells[distinct]
    terms, rows = cells >> 31, cells & (2**31 - 1)
    firsts, frequency = runs(terms)
    isf = np.log((count + 1) / frequency)
    weights: NDArray[np.float64] = isf.repeat(frequency) * repeats
    weights /= np.sqrt(np.bincount(rows, weights * weights, count))[rows]
    layout = (weights, rows.astype(np.int32), np.append(firsts, len(terms)).astype(np.int32))
    columns = csc_array(layout, shape=(count, len(isf)))
    return Vectors(columns.tocsr(), terms[firsts].astype(np.uint32), isf, columns.T)
