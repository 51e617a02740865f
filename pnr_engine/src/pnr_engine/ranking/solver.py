"""The equation of PNR², (I − θM) R = p, by conjugate gradients."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, issparse

from pnr_engine.ranking.graph import SignedGraph
from pnr_engine.results import Floats

TOLERANCE = 1e-6
_FINEST_TOLERANCE = 1e-15
_MOST_ITERATIONS = 10_000


@dataclass(frozen=True, eq=False)
class Solution:
    """`iterations` counts products with the matrix, including the one that tests a start."""

    ranks: Floats
    iterations: int


def solve(
    vectors: Any,
    old_count: int,
    prior: ArrayLike,
    *,
    beta: float = -0.5,
    theta: float = 0.5,
    start: ArrayLike | None = None,
    tolerance: float = TOLERANCE,
) -> Solution:
    """Rank sentences by positive and negative reinforcement.

    `vectors` is a SciPy CSR matrix of non-negative rows, each of unit length or zero, with the
    `old_count` rows of collection A first. `tolerance` bounds the relative residual. `start` is a
    guess at the ranks, of any scale; it changes the answer by no more than the tolerance.
    """
    if not bool(issparse(vectors)):
        raise TypeError(f"vectors must be a SciPy sparse matrix, not {type(vectors).__name__}")
    size = vectors.shape[0]
    if not 0 <= old_count <= size:
        raise ValueError(f"old_count must be between 0 and {size}, not {old_count}")
    if not 0 <= theta < 1:
        raise ValueError(f"theta must be at least 0 and under 1, not {theta}")
    if not tolerance > 0 or not np.isfinite(beta):
        raise ValueError("tolerance must be above 0, and beta must be finite")
    p = _per_sentence("prior", prior, size)
    guess = None if start is None else _per_sentence("start", start, size)
    matrix = vectors.tocsr()
    if matrix.dtype != np.float64 or (matrix.nnz and matrix.data.min() <= 0):
        matrix = _tidied(matrix)
    return solve_graph(SignedGraph(matrix, old_count, beta), p, theta, guess, tolerance)


def _per_sentence(name: str, values: ArrayLike, size: int) -> Floats:
    array = np.asarray(values, np.float64)
    if array.shape != (size,) or not np.isfinite(array).all():
        raise ValueError(f"{name} must hold {size} finite numbers, one for each row of vectors")
    return array


def _tidied(vectors: Any) -> "csr_array[np.float64]":
    """A copy in double precision, unit length to that precision, with no stored zeros."""
    matrix: csr_array[np.float64] = csr_array(vectors, dtype=np.float64, copy=True)
    matrix.eliminate_zeros()
    if (matrix.data < 0).any():
        raise ValueError("vectors must have no negative entries")
    matrix.data /= np.sqrt(matrix.power(2).sum(axis=1)).repeat(np.diff(matrix.indptr))
    return matrix


def _dot(a: Floats, b: Floats) -> float:
    # Not BLAS, whose rounding depends on its number of threads.
    return float(np.einsum("i,i", a, b))


def solve_graph(
    graph: SignedGraph,
    prior: Floats,
    theta: float,
    start: Floats | None = None,
    tolerance: float = TOLERANCE,
) -> Solution:
    """With R = c·z, the equation is (diag(c) − θS) z = p: symmetric and positive definite."""
    if not prior.any():
        return Solution(np.zeros(graph.size), 0)
    sums, isolated = graph.sums, graph.isolated

    def system(z: Floats) -> Floats:
        product = graph.multiply(z)
        product *= -theta
        product += sums * z
        return product

    # An isolated sentence's column is 1/n throughout, which adds the same amount to every rank.
    residual = prior + theta * prior[isolated].sum() / (graph.size - theta * len(isolated))
    z = np.zeros(graph.size)
    z[isolated], residual[isolated] = residual[isolated], 0.0
    limit = max(tolerance, _FINEST_TOLERANCE) ** 2 * _dot(prior, prior)

    iterations = 0
    if start is not None and start.any():
        guess = start / np.abs(start).max() / sums
        guess[isolated] = 0.0
        image = system(guess)
        iterations += 1
        # At its best scale, no start is worse than none.
        scale = _dot(guess, residual) / (_dot(guess, image) or 1.0)
        z += scale * guess
        residual -= scale * image

    direction, previous = np.zeros(graph.size), 1.0
    while _dot(residual, residual) > limit:
        if iterations == _MOST_ITERATIONS:
            raise ArithmeticError("no convergence: is every row of unit length or zero?")
        preconditioned = residual / sums
        energy = _dot(residual, preconditioned)
        direction *= energy / previous
        direction += preconditioned
        image = system(direction)
        step = energy / _dot(direction, image)
        z += step * direction
        residual -= step * image
        previous = energy
        iterations += 1
    return Solution(sums * z, iterations)
