"""Spending the word budget on the word pairs that the batch's best sentences use most.

This is the knapsack of ICSISumm (Gillick and Favre, 2009) with ranks as weights. A beam search
stands in for its integer program.
"""

import numpy as np
from numpy.typing import NDArray

from pnr_engine.arrays import Indices, numbered, runs
from pnr_engine.corpus import Corpus
from pnr_engine.results import Floats
from pnr_engine.text import Analysis
from pnr_engine.text.pairs import Hashes, word_pairs
from pnr_engine.text.terms import is_content

_BEAM_WIDTH = 32
_SIEVE_SIZE = 2**16
_FEWEST_WORDS = 10  # a shorter sentence is valued as if it had this many


def pair_support(corpus: Corpus, ranks: Floats) -> Floats:
    """A quick estimate of what each row of B is worth for its length, which orders the search."""
    first = corpus.text.offsets[corpus.old_count]
    rows, credit = corpus.text.rows[first:], np.maximum(ranks, 0.0)
    size = 1 << min(22, (4 * len(rows)).bit_length())
    slots = (corpus.pairs[first:] & np.uint32(size - 1)).astype(np.intp)
    weights = np.bincount(slots, credit[rows])[slots]
    return np.bincount(rows, weights, corpus.size) / np.maximum(corpus.text.lengths, _FEWEST_WORDS)


def shared_weights(corpus: Corpus, ranks: Floats, candidates: Analysis) -> Floats:
    """Entry (i, j) is the weight of the pairs that candidates i and j both hold.

    A pair of two stop words counts for nothing.
    """
    holder, content = candidates.rows, is_content(candidates.terms)
    paired = ((holder[1:] == holder[:-1]) & (content[1:] | content[:-1])).nonzero()[0] + 1
    pairs, columns = numbered(word_pairs(candidates)[paired])
    holds = np.zeros((len(candidates.sentences), len(pairs)))
    holds[holder[paired], columns] = 1.0
    weights = _support(corpus, ranks, pairs)
    # Whole numbers add up exactly in any order, so that one subset always has one value.
    weights = np.ceil(weights * (2**20 / (weights.max(initial=0.0) or 1.0)))
    return in_common(holds, weights)


def in_common(holds: Floats, weights: Floats) -> Floats:
    """Entry (i, j) is the weight of the columns in which rows i and j of `holds` both have a 1."""
    common = holds.sum(axis=0) > 1
    some = holds[:, common]
    # Not BLAS: waking its threads costs far more than this product.
    shared: Floats = np.einsum("ik,jk", some * weights[common], some)
    np.fill_diagonal(shared, np.einsum("ik,k", holds, weights))
    return shared


def _support(corpus: Corpus, ranks: Floats, wanted: Hashes) -> Floats:
    """For each wanted pair, the summed ranks of B's sentences that hold it."""
    # Most of B's pairs are in no candidate. A sieve spares them the search.
    sieve = np.zeros(_SIEVE_SIZE, np.bool_)
    sieve[wanted.astype(np.uint16)] = True
    found, first = corpus.pairs, corpus.text.offsets[corpus.old_count]
    words = first + sieve.take(found[first:].astype(np.uint16)).nonzero()[0]
    places = np.minimum(wanted.searchsorted(found[words]), len(wanted) - 1)
    credit = np.maximum(ranks[corpus.text.rows[words]], 0.0) * (wanted[places] == found[words])
    return np.bincount(places, credit, len(wanted)).astype(np.float64)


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
        order = (costs := -totals / used).argsort(kind="stable")
        kept = order[runs(costs[order].view(np.int64))[0][:_BEAM_WIDTH]]
        subset, extra, totals, used = subset[kept], extra[kept], totals[kept], used[kept]
        gains = gains[subset] - penalties[extra]
        members = [[*members[s], e] for s, e in zip(subset.tolist(), extra.tolist(), strict=True)]
