"""Pairs of neighbouring words, which stand for what a sentence says."""

import numpy as np
from numpy.typing import NDArray

from pnr_engine.text.analysis import Analysis

Hashes = NDArray[np.uint32]

_ODD = np.uint64(0x9E3779B97F4A7C15)


def word_pairs(text: Analysis) -> Hashes:
    """For each word, a hash of it and the word before; a sentence's first word stands alone."""
    mixed = np.zeros(len(text.terms) + 1, np.uint64)
    mixed[1:] = text.terms
    mixed[text.offsets] = 0
    mixed = mixed[:-1]
    mixed <<= np.uint64(32)
    mixed |= text.terms
    mixed *= _ODD
    mixed ^= mixed >> np.uint64(29)
    mixed *= _ODD
    return (mixed >> np.uint64(32)).astype(np.uint32)


def fingerprints(text: Analysis, pairs: Hashes) -> NDArray[np.uint64]:
    """One hash for each sentence, blind to case, punctuation and inflection."""
    sums = np.zeros(len(pairs) + 1, np.uint64)
    np.cumsum(np.square(pairs, dtype=np.uint64), out=sums[1:])
    return sums[text.offsets[1:]] - sums[text.offsets[:-1]]
