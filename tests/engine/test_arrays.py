"""The small steps over arrays give what NumPy's general ones do."""

import numpy as np
import pytest

from pnr_engine import arrays


@pytest.mark.parametrize("size", [0, 1, 2, 50])
def test_each_step_agrees_with_numpy(size):
    values, others = np.random.default_rng(size).integers(0, 12, (2, size))
    distinct, firsts, counts = np.unique(np.sort(values), return_index=True, return_counts=True)
    assert [one.tolist() for one in arrays.runs(np.sort(values))] == [list(firsts), list(counts)]
    found, places = arrays.numbered(values)
    assert found.tolist() == distinct.tolist() and found[places].tolist() == values.tolist()
    assert arrays.among(values, others[:5]).tolist() == np.isin(values, others[:5]).tolist()
    assert arrays.running_total(values > 5).tolist() == [0, *np.cumsum(values > 5)]
    ranges = [at for start, n in zip(values, others, strict=True) for at in range(start, start + n)]
    assert arrays.spans(values, others).tolist() == ranges
    assert arrays.mask(12, values.tolist()).nonzero()[0].tolist() == distinct.tolist()
    sums = arrays.sums_by(values, others / 2, 12)
    assert sums.dtype == float and list(sums) == [sum(others[values == n]) / 2 for n in range(12)]
