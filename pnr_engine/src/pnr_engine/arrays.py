"""Small steps over arrays. On a few hundred values, NumPy's general ones cost far more to call."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]


def runs(ordered: NDArray[np.integer]) -> tuple[Indices, Indices]:
    """Where each run of equal values begins, and its length."""
    edge = np.empty(len(ordered) + 1, np.bool_)
    edge[0] = edge[-1] = True
    np.not_equal(ordered[1:], ordered[:-1], out=edge[1:-1])
    bounds = edge.nonzero()[0]
    return bounds[:-1], bounds[1:] - bounds[:-1]


def running_total(values: NDArray[Any]) -> Indices:
    """0, and then the sum of the whole numbers up to each."""
    totals = np.zeros(len(values) + 1, np.intp)
    np.add.accumulate(values, dtype=np.intp, out=totals[1:])
    return totals


def spans(starts: Indices, lengths: Indices) -> Indices:
    """Ranges, laid end to end."""
    bounds = running_total(lengths)
    places: Indices = (starts - bounds[:-1]).repeat(lengths) + np.arange(bounds[-1])
    return places


def among(values: NDArray[Any], others: NDArray[Any]) -> Mask:
    """As `np.isin`."""
    ordered = others.copy()
    ordered.sort()
    found: Mask = ordered.searchsorted(values) < ordered.searchsorted(values, "right")
    return found


def numbered(values: NDArray[Any]) -> tuple[NDArray[Any], Indices]:
    """The distinct values in order, and each value's place among them."""
    order = values.argsort()
    ordered, places = values[order], np.empty(len(values), np.intp)
    firsts, counts = runs(ordered)
    places[order] = np.arange(len(firsts)).repeat(counts)
    return ordered[firsts], places


def sums_by(groups: Indices, values: NDArray[Any], count: int) -> NDArray[np.float64]:
    """`np.bincount`, which by itself gives whole numbers for no values."""
    return np.bincount(groups, values, count).astype(np.float64, copy=False)


def mask(size: int, places: Sequence[int] | Indices) -> Mask:
    marked = np.zeros(size, np.bool_)
    if len(places):
        marked[places] = True
    return marked
