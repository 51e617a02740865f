import numpy as np
import pytest

from pnr_engine.stories.cells import Finder, distinct, heaviest


@pytest.mark.parametrize("cells", [0, 1, 5, 3000])
@pytest.mark.parametrize("count", [1, 4, 120])
def test_the_heaviest_cells_are_those_of_a_whole_sort_with_ties_by_position(cells, count):
    chance = np.random.default_rng(cells)
    owners, weights = chance.zipf(1.5, cells) % 40, chance.integers(0, 21, cells) / 20
    ordered = np.lexsort((-weights, owners))
    expected = [cell for owner in range(40) for cell in ordered[owners[ordered] == owner][:count]]
    assert heaviest(owners, weights, count).tolist() == expected


@pytest.mark.parametrize("size", [0, 1, 500])
def test_keys_are_numbered_and_found_as_numpy_would(size):
    keys, others = np.random.default_rng(size).integers(0, 300, (2, size))
    assert all(map(np.array_equal, distinct(keys), np.unique(keys, return_inverse=True)))
    known = np.unique(others[:20])
    keys = np.append(keys, known + 2**20)  # these have the same last bits
    given, own = Finder(known).find(keys)
    assert np.array_equal(given, np.flatnonzero(np.isin(keys, known)))
    assert np.array_equal(known[own], keys[given])
