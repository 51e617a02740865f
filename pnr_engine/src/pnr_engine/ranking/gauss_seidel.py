"""Algorithm 1 of PNR² as printed: Gauss-Seidel, rescaled after each sweep.

The rescaling moves the fixed point, so this does not solve (I − θM) R = p.
"""

import numpy as np
from scipy.sparse import csr_array

from pnr_engine.ranking.graph import SignedGraph
from pnr_engine.ranking.solver import TOLERANCE, Solution
from pnr_engine.results import Floats
from pnr_engine.text.vectors import times

MOST_SWEEPS = 100
_BLOCK_ROWS = 64


class _Block:
    """Consecutive sentences of one collection. Updating them in turn is a triangular solve."""

    def __init__(
        self, vectors: "csr_array[np.float64]", rows: slice, links: Floats, spill: Floats
    ) -> None:
        part = vectors[rows]
        self.rows = rows
        self.terms, columns = np.unique(part.indices, return_inverse=True)
        shape = (part.shape[0], len(self.terms))
        self.vectors = csr_array((part.data, columns, part.indptr), shape=shape)
        self.transposed = self.vectors.T
        similarity = (self.vectors @ self.transposed).toarray()
        self.self_weights = similarity.diagonal() * links[rows]
        np.fill_diagonal(similarity, 0.0)
        self.inverse = np.linalg.inv(
            np.eye(shape[0]) - np.tril(similarity * links[rows] + spill[rows])
        )


def algorithm_1(
    vectors: "csr_array[np.float64]", graph: SignedGraph, prior: Floats, theta: float
) -> Solution:
    """Start from ones, sweep A and then B, and divide by the largest rank, until that settles."""
    size, old_count = graph.size, graph.old_count
    # Column j of θM is S[:, j] * links[j] + spill[j].
    links, spill = theta / graph.sums, np.zeros(size)
    links[graph.isolated], spill[graph.isolated] = 0.0, theta / size
    sides = (slice(0, old_count), slice(old_count, size))
    blocks = [
        [
            _Block(vectors, slice(first, min(first + _BLOCK_ROWS, side.stop)), links, spill)
            for first in range(side.start, side.stop, _BLOCK_ROWS)
        ]
        for side in sides
    ]
    transposed = [vectors[side].T for side in sides]

    ranks, sweeps, change = np.ones(size), 0, np.inf
    while change >= TOLERANCE and sweeps < MOST_SWEEPS:
        before = ranks.copy()
        old, new = (
            times(x, (ranks * links)[side]) for x, side in zip(transposed, sides, strict=True)
        )
        spilt = (ranks * spill).sum()
        for side_blocks, own, other in ((blocks[0], old, new), (blocks[1], new, old)):
            for block in side_blocks:
                rows, terms = block.rows, block.terms
                inflow = block.vectors @ (own[terms] + graph.beta * other[terms]) + spilt
                step = block.inverse @ (
                    prior[rows] + inflow - (1 + block.self_weights) * ranks[rows]
                )
                ranks[rows] += step
                own[terms] += block.transposed @ (step * links[rows])
                spilt += (step * spill[rows]).sum()
        ranks /= ranks.max() or 1.0
        change = np.abs(ranks - before).max()
        sweeps += 1
    return Solution(ranks, sweeps)
