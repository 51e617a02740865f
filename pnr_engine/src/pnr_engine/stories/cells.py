"""Operations on a sparse table that is kept as parallel arrays of cells."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pnr_engine.results import Floats
from pnr_engine.text.terms import Indices, runs

_INDEX_BITS = 27
_LEVELS = 2**12 - 1


def heaviest(owners: Indices, weights: Floats, count: int) -> Indices:
    """The `count` heaviest cells of each owner, by owner and heaviest first.

    Weights lie between 0 and 1. Those that nearly tie go by position, on any processor.
    """
    levels = _LEVELS - (np.sqrt(weights.clip(0, 1)) * _LEVELS).astype(np.int64)
    keys = (owners.astype(np.int64) * (_LEVELS + 1) + levels) << _INDEX_BITS
    # Sorting whole numbers is several times faster than an argsort.
    cells = np.sort(keys | np.arange(len(owners))) & (2**_INDEX_BITS - 1)
    starts, lengths = runs(owners[cells])
    kept: Indices = cells[np.arange(len(cells)) - starts.repeat(lengths) < count]
    return kept


def spans(starts: Indices, lengths: Indices) -> Indices:
    """The ranges that begin at `starts`, one after the other."""
    ends = lengths.cumsum()
    places: Indices = np.arange(lengths.sum()) + (starts - ends + lengths).repeat(lengths)
    return places


def totals(owners: Indices, values: NDArray[Any], count: int) -> Floats:
    return np.bincount(owners, values, count).astype(np.float64)


def greatest(owners: Indices, values: Floats, count: int) -> Floats:
    found = np.full(count, -np.inf)
    np.maximum.at(found, owners, values)
    return found
