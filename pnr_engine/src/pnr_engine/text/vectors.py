"""TF·ISF vectors over one set of sentences."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array

from pnr_engine.arrays import Indices, runs, spans, sums_by
from pnr_engine.text.analysis import Analysis
from pnr_engine.text.terms import Terms, is_content

Floats = NDArray[np.float64]


def times(matrix: Any, vector: Floats) -> Floats:
    """A sparse matrix times a vector. SciPy's stubs cannot tell that the result is dense."""
    product: Floats = matrix @ vector
    return product


class Cells(NamedTuple):
    """Some of a sparse matrix's non-zeros."""

    rows: Indices
    columns: Indices
    weights: Floats


class Postings(NamedTuple):
    """A sparse matrix, column by column. SciPy's take longer to make than these to multiply."""

    cells: Cells
    height: int
    starts: Indices  # of each column
    sizes: Indices

    def products(self, other: Cells, height: int) -> Floats:
        """The dot product of each of another matrix's rows with each of these."""
        sizes = self.sizes[other.columns]
        own = spans(self.starts[other.columns], sizes)
        pairs = (other.rows * self.height).repeat(sizes) + self.cells.rows[own]
        parts = other.weights.repeat(sizes) * self.cells.weights[own]
        return sums_by(pairs, parts, height * self.height).reshape(height, self.height)


@dataclass(frozen=True, eq=False)
class Vectors:
    """Rows of unit length or zero. Column j is the term `vocabulary[j]`, in ascending order."""

    matrix: "csr_array[np.float64]"
    vocabulary: Terms
    isf: Floats
    postings: Postings

    def cosines(self, query: Terms) -> Floats:
        """Each sentence's cosine with a query; zeros if they share no term."""
        weights = np.bincount(self._columns_of(query), minlength=len(self.isf)) * self.isf
        return times(self.matrix, weights / (np.sqrt(np.square(weights).sum()) or 1.0))

    def count_held(self, terms: Terms) -> Indices:
        """How many of some distinct terms each sentence has."""
        (cells, height, starts, sizes), columns = self.postings, self._columns_of(terms)
        return np.bincount(cells.rows[spans(starts[columns], sizes[columns])], minlength=height)

    def term_sums(self, values: Floats) -> Floats:
        """The sum of the sentences' vectors, each multiplied by its value."""
        rows, columns, weights = self.postings.cells
        return sums_by(columns, weights * values[rows], len(self.isf))

    def similarities(self, rows: Indices) -> Floats:
        """For each of some sentences, its cosine with every one."""
        matrix = self.matrix
        starts = matrix.indptr[rows].astype(np.intp)
        sizes = matrix.indptr[rows + 1] - starts
        own, lines = spans(starts, sizes), np.arange(len(rows)).repeat(sizes)
        cells = Cells(lines, matrix.indices[own].astype(np.intp), matrix.data[own])
        return self.postings.products(cells, len(rows))

    def _columns_of(self, terms: Terms) -> Indices:
        columns = self.vocabulary.searchsorted(terms)
        known: Indices = columns[columns < self.vocabulary.searchsorted(terms, "right")]
        return known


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
    isf, columns = np.log((count + 1) / frequency), np.arange(len(firsts)).repeat(frequency)
    weights: Floats = isf[columns] * repeats
    weights /= np.sqrt(np.bincount(rows, weights * weights, count))[rows]
    layout = (weights, rows.astype(np.int32), np.concatenate((firsts, [len(terms)]), dtype="i4"))
    return Vectors(
        csc_array(layout, shape=(count, len(isf))).tocsr(),
        terms[firsts].astype(np.uint32),
        isf,
        Postings(Cells(rows, columns, weights), count, firsts, frequency),
    )
