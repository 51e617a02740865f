"""Operations on a sparse table that is kept as parallel arrays of cells."""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from pnr_engine.arrays import Indices, runs
from pnr_engine.results import Floats

Whole = TypeVar("Whole", bound=np.integer)

_INDEX_BITS = 27
_LEVELS = 2**12 - 1


class Finder:
    """Finds keys among ascending ones. Most are not there, which their last bits alone can show."""

    def __init__(self, keys: Indices) -> None:
        self._keys, self._last_bits = keys, 2 ** (len(keys).bit_length() + 3) - 1
        self._is_used = np.zeros(self._last_bits + 1, np.bool_)
        self._is_used[keys & self._last_bits] = True

    def find(self, keys: Indices) -> tuple[Indices, Indices]:
        """The places of those that are there: among those given, and among its own."""
        given = np.flatnonzero(self._is_used[keys & self._last_bits])
        own = self._keys.searchsorted(keys[given])
        found = self._keys.take(own, mode="clip") == keys[given]
        return given[found], own[found]


def heaviest(owners: Indices, weights: Floats, count: int) -> Indices:
    """The `count` heaviest cells of each owner, by owner and heaviest first.

    Weights lie between 0 and 1. Those that nearly tie go by position, on any processor.
    """
    levels = (np.sqrt(weights.clip(0, 1)) * _LEVELS).astype(np.int16)
    cells = _contenders(owners, levels, count)
    keys = (owners[cells].astype(np.int64) * (_LEVELS + 1) + _LEVELS - levels[cells]) << _INDEX_BITS
    # Sorting whole numbers is several times faster than an argsort.
    cells = np.sort(keys | cells) & (2**_INDEX_BITS - 1)
    starts, lengths = runs(owners[cells])
    kept: Indices = cells[np.arange(len(cells)) - starts.repeat(lengths) < count]
    return kept


def _contenders(owners: Indices, levels: NDArray[np.int16], count: int) -> Indices:
    """Fewer cells to sort. Deal an owner's into `count` piles: none below every top can win."""
    width = int(owners.max(initial=0)) + 1
    piles = np.tile(np.arange(count) * width, len(owners) // count + 1)[: len(owners)]
    tops = np.zeros(count * width, np.int16)
    np.maximum.at(tops, piles + owners, levels)
    floors = tops.reshape(count, width).min(axis=0)
    return np.flatnonzero(levels >= floors[owners])


def distinct(keys: NDArray[Whole]) -> tuple[NDArray[Whole], Indices]:
    """As `numbered`, but far quicker for keys that are nearly in order."""
    order = keys.argsort(kind="stable")
    ordered = keys[order]
    is_first = np.ones(len(keys), np.bool_)
    is_first[1:] = ordered[1:] != ordered[:-1]
    places = np.empty(len(keys), np.intp)
    places[order] = is_first.cumsum() - 1
    return ordered[is_first], places


def greatest(owners: Indices, values: Floats, count: int) -> Floats:
    found = np.full(count, -np.inf)
    np.maximum.at(found, owners, values)
    return found
