"""The solvers against dense versions written straight from the paper."""

import tracemalloc

import numpy as np
import pytest
from scipy.sparse import csr_array, csr_matrix, random_array

from pnr_engine import solve
from pnr_engine.ranking.gauss_seidel import MOST_SWEEPS, algorithm_1
from pnr_engine.ranking.graph import SignedGraph

SEEDS = range(60)


def unit_rows(rows):
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    return rows / np.where(lengths > 0, lengths, 1)


def problem(seed):
    """Rows, the size of A and a prior. Most have zero rows, duplicates and isolated rows."""
    rng = np.random.default_rng(seed)
    size, width = [1, 2, 5, 20, 150][seed % 5], int(rng.integers(1, 200))
    rows = rng.random((size, width)) * (rng.random((size, width)) < rng.uniform(1, 6) / width)
    rows[rng.integers(size, size=size // 5)] = rows[rng.integers(size)]
    rows[rng.integers(size, size=size // 5)] = 0
    old_count = [0, size // 2, int(rng.integers(size + 1))][seed % 3]
    return unit_rows(rows), old_count, rng.random(size) * (rng.random(size) < 0.8)


def affinity(rows, old_count, beta):
    similarity = rows @ rows.T
    np.fill_diagonal(similarity, 0)
    similarity[:old_count, old_count:] *= beta
    similarity[old_count:, :old_count] *= beta
    sums = np.abs(similarity).sum(axis=0)
    return np.where(sums > 0, similarity / np.where(sums > 0, sums, 1), 1 / len(rows))


def equation_3(rows, old_count, beta, theta):
    return np.eye(len(rows)) - theta * affinity(rows, old_count, beta)


@pytest.mark.parametrize(("beta", "theta"), [(-0.5, 0.5), (-0.1, 0.85), (0.0, 0.6), (1.0, 0.85)])
def test_solve_agrees_with_a_dense_solve(beta, theta):
    for seed in SEEDS:
        rows, old_count, prior = problem(seed)
        dense = np.linalg.solve(equation_3(rows, old_count, beta, theta), prior)
        found = solve(csr_array(rows), old_count, prior, beta=beta, theta=theta, tolerance=1e-12)
        np.testing.assert_allclose(found.ranks, dense, atol=1e-9, err_msg=f"seed {seed}")


@pytest.mark.parametrize("tolerance", [1e-2, 1e-6, 1e-10])
def test_the_tolerance_bounds_the_residual_of_equation_3(tolerance):
    for seed in SEEDS:
        rows, old_count, prior = problem(seed)
        ranks = solve(csr_matrix(rows), old_count, prior, tolerance=tolerance).ranks
        residual = equation_3(rows, old_count, -0.5, 0.5) @ ranks - prior
        assert np.linalg.norm(residual) <= tolerance * np.linalg.norm(prior), f"seed {seed}"


def test_any_start_gives_the_cold_answer():
    for seed in SEEDS:
        rows, old_count, prior = problem(seed)
        vectors, noise = csr_array(rows), np.random.default_rng(seed).normal(size=len(rows))
        cold = solve(vectors, old_count, prior, tolerance=1e-11).ranks
        for start in (cold, -cold, 1e200 * noise, 1e-200 * noise, 0 * noise):
            warm = solve(vectors, old_count, prior, start=start, tolerance=1e-11).ranks
            np.testing.assert_allclose(warm, cold, atol=1e-8, err_msg=f"seed {seed}")


def test_a_good_start_saves_iterations():
    rows, old_count, prior = problem(4)
    cold = solve(csr_array(rows), old_count, prior)
    near = solve(csr_array(rows), old_count, prior, start=np.round(cold.ranks, 3))
    exact = solve(csr_array(rows), old_count, prior, start=cold.ranks)
    assert 1 == exact.iterations < near.iterations < cold.iterations


def test_a_sentence_gains_from_its_own_collection_and_loses_from_the_other():
    rows = np.array([[1.0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 1, 0], [0, 0, 1]])
    _, known, echoed, _, alone = solve(csr_array(rows), 1, np.ones(5)).ranks
    assert known < alone < echoed


def test_inputs_are_left_unchanged_and_other_forms_give_the_same_ranks():
    rows, old_count, prior = problem(3)
    vectors, start = csr_array(rows), np.ones(len(rows))
    expected = solve(vectors, old_count, prior, start=start).ranks
    assert (vectors.toarray() == rows).all() and (start == 1).all()
    assert (prior == problem(3)[2]).all()
    with_zeros = csr_array(rows + 1)
    with_zeros.data = rows.ravel().copy()
    for form in (vectors.astype(np.float32), vectors.tocoo(), with_zeros):
        np.testing.assert_allclose(solve(form, old_count, list(prior)).ranks, expected, atol=1e-5)


def test_no_sentences_have_no_ranks():
    assert solve(csr_array((0, 4)), 0, []).ranks.shape == (0,)


def test_memory_follows_the_non_zeros_even_if_every_sentence_is_like_every_other():
    size = 20_000
    vectors = random_array((size, 30), density=0.3, format="csr", rng=np.random.default_rng(0))
    vectors = csr_array(unit_rows(vectors.toarray()))
    tracemalloc.start()
    solve(vectors, size // 2, np.ones(size))
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < size * size / 20


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"old_count": 3}, "old_count"),
        ({"prior": [1.0]}, "prior"),
        ({"prior": [1.0, np.nan]}, "prior"),
        ({"start": [1.0]}, "start"),
        ({"theta": 1.0}, "theta"),
        ({"tolerance": 0}, "tolerance"),
        ({"vectors": csr_array(-np.eye(2))}, "negative"),
    ],
)
def test_a_wrong_argument_is_named(change, cause):
    with pytest.raises(ValueError, match=cause):
        solve(**{"vectors": csr_array(np.eye(2)), "old_count": 1, "prior": [1, 1]} | change)


def literal_algorithm_1(rows, old_count, prior):
    a, ranks = equation_3(rows, old_count, -0.5, 0.5), np.ones(len(rows))
    for sweep in range(1, MOST_SWEEPS + 1):
        before = ranks.copy()
        for i in range(len(rows)):
            ranks[i] = (prior[i] - a[i, :i] @ ranks[:i] - a[i, i + 1 :] @ ranks[i + 1 :]) / a[i, i]
        ranks /= ranks.max() or 1
        if np.abs(ranks - before).max() < 1e-6:
            return ranks, sweep
    return ranks, MOST_SWEEPS


def test_algorithm_1_is_as_printed():
    for seed in SEEDS:
        rows, old_count, prior = problem(seed)
        vectors = csr_array(rows)
        found = algorithm_1(vectors, SignedGraph(vectors, old_count, -0.5), prior, 0.5)
        ranks, sweeps = literal_algorithm_1(rows, old_count, prior)
        np.testing.assert_allclose(found.ranks, ranks, atol=1e-9, err_msg=f"seed {seed}")
        assert found.iterations == sweeps
