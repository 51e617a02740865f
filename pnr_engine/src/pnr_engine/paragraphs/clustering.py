"""Ranks paragraphs by the order in which group-average clustering merges them."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import TypeVar

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.sparse import csr_array

Term = TypeVar("Term", bound=Hashable)

# Clustering compares every pair, so a longer article is clustered in parts of this size.
CLUSTERED_PARAGRAPHS = 5000


def merge_order(paragraphs: Sequence[Counter[Term]]) -> list[int]:
    """Every index, given each paragraph's keyword counts. In a pair, more keywords come first."""
    heights = dict.fromkeys(range(len(paragraphs)), (1.0, 0))
    usable = [index for index, counts in enumerate(paragraphs) if counts]
    for start in range(0, len(usable), CLUSTERED_PARAGRAPHS):
        part = usable[start : start + CLUSTERED_PARAGRAPHS]
        for height, leaves in _merges([paragraphs[index] for index in part]):
            # A merge at cosine 0 is no evidence. Equal merges go by place in the article.
            if height < 1:
                heights.update({part[leaf]: (height, part[min(leaves)]) for leaf in leaves})
    return sorted(heights, key=lambda index: (heights[index], -paragraphs[index].total()))


def _merges(paragraphs: Sequence[Counter[Term]]) -> Iterator[tuple[float, list[int]]]:
    """Each merge's distance (1 − cosine), and the paragraphs that it merges for the first time."""
    size = len(paragraphs)
    if size < 2:
        return
    vectors = _unit_rows(paragraphs)
    cosines = (vectors @ vectors.T).toarray()
    distances = 1 - np.concatenate([cosines[row, row + 1 :] for row in range(size)])
    for left, right, height, _ in linkage(distances.clip(min=0), method="average").tolist():
        yield round(height, 9), [int(node) for node in (left, right) if node < size]


def _unit_rows(paragraphs: Sequence[Counter[Term]]) -> "csr_array[np.float64]":
    columns: dict[Term, int] = {}
    indices = [columns.setdefault(term, len(columns)) for row in paragraphs for term in row]
    rows = [np.fromiter(row.values(), float) for row in paragraphs]
    values = np.concatenate([row / np.linalg.norm(row) for row in rows])
    return csr_array((values, np.array(indices), np.cumsum([0, *map(len, rows)])))
