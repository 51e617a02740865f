"""Spending the word budget on the word pairs that the batch's best sentences use most.

This is the knapsack of ICSISumm (Gillick and Favre, 2009) with ranks as weights. A beam search
stands in for its integer program.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pnr_engine.corpus import Corpus
from pnr_engine.results import Floats
from pnr_engine.text.pairs import Hashes
from pnr_engine.text.terms import Indices

_BEAM_WIDTH = 32
_SIEVE_SIZE = 2**16
_FEWEST_WORDS = 10  # a shorter sentence is valued as if it had this many


def promise(corpus: Corpus, ranks: Floats) -> Floats:
    """A quick estimate of what each row of B is worth for its length, which orders the search."""
    first = corpus.text.offsets[corpus.old_count]
    rows, credit = corpus.text.rows[first:], np.maximum(ranks, 0.0)
    size = 1 << min(22, (4 * len(rows)).bit_length())
    slots = (corpus.pairs[first:] & np.uint32(size - 1)).astype(np.intp)
    weights = np.bincount(slots, credit[rows])[slots]
    return np.bincount(rows, weights, corpus.size) / np.maximum(corpus.text.lengths, _FEWEST_WORDS)


def shared_weights(corpus: Corpus, ranks: Floats, pairs: Sequence[Hashes]) -> Floats:
    """Entry (i, j) is the weight of the pairs that candidates i and j both hold.

    A pair weighs the summed ranks of B's sentences that hold it.
    """
    distinct, columns = np.unique(np.concatenate(pairs), return_inverse=True)
    holds = np.zeros((len(pairs), len(distinct)))
    holds[np.arange(len(pairs)).repeat([len(own) for own in pairs]), columns] = 1.0

    # Most of B's pairs are in no candidate. A sieve spares them the search.
    sieve = np.zeros(_SIEVE_SIZE, np.bool_)
    sieve[distinct.astype(np.uint16)] = True
    first = corpus.text.offsets[corpus.old_count]
    words = first + sieve.take(corpus.pairs[first:].astype(np.uint16)).nonzero()[0]
    found = corpus.pairs[words]
    places = np.minimum(distinct.searchsorted(found), len(distinct) - 1)
    credit = np.maximum(ranks, 0.0)[corpus.text.rows[words]] * (distinct[places] == found)
    weights = np.bincount(places, credit, len(distinct))
    # Whole numbers add up exactly in any order, so that one subset always has one value.
    weights = np.ceil(weights * (2**20 / (weights.max() or 1.0)))
    # Not BLAS: waking its threads costs far more than this product.
    common = holds.sum(axis=0) > 1
    shared: Floats = np.einsum("ik,jk", holds[:, common] * weights[common], holds[:, common])
    np.fill_diagonal(shared, np.einsum("ik,k", holds, weights))
    return shared


def best_subset(
    values: Floats, overlaps: Floats, clashes: NDArray[np.bool_], lengths: Indices, budget: int
) -> list[int]:
    """Candidates within the budget, no two clashing, of greatest value less pairwise overlap."""
    penalties = np.where(clashes, np.inf, overlaps)
    np.fill_diagonal(penalties, np.inf)
    gains, totals, used = values[None], np.zeros(1), np.zeros(1, np.intp)
    members: list[list[int]] = [[]]
    best: list[int] = []
    best_total = 0.0
    while True:
        subset, extra = ((gains > 0) & (lengths <= (budget - used)[:, None])).nonzero()
        if not len(subset):
            return sorted(best)
        totals, used = totals[subset] + gains[subset, extra], used[subset] + lengths[extra]
        top = totals.argmax()
        if totals[top] > best_total:
            best_total, best = totals[top], [*members[subset[top]], int(extra[top])]
        # Keep those of most value for each word. One subset reached in two orders counts once.
        kept = np.unique(-totals / used, return_index=True)[1][:_BEAM_WIDTH]
        subset, extra, totals, used = subset[kept], extra[kept], totals[kept], used[kept]
        gains = gains[subset] - penalties[extra]
        members = [[*members[s], e] for s, e in zip(subset.tolist(), extra.tolist(), strict=True)]
