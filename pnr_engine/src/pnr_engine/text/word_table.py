"""The terms of a long text's words, looked up all at once."""

import threading
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from pnr_engine.arrays import mask

_SLOT_BITS = 17
# With a byte to spare in its sixteen, a word cannot be taken for the start of a longer one.
_LONGEST_BYTES = 15
_SPACE = ord(" ")
_HEAD_MASKS = np.array([2 ** (8 * min(size, 8)) - 1 for size in range(17)], np.uint64)
_TAIL_MASKS = np.array([2 ** (8 * max(size - 8, 0)) - 1 for size in range(17)], np.uint64)
_ODD, _SHIFT = np.uint64(0x9E3779B97F4A7C15), np.uint64(64 - _SLOT_BITS)


class WordTable:
    """A cache in front of `packed_terms`, about twice as quick as a dict.

    A word is spelt as two numbers, its first eight bytes and its next eight. It has one slot, which
    it takes over from any other word.
    """

    def __init__(self, packed_terms: Callable[[bytes], bytes]) -> None:
        self._packed_terms = packed_terms
        self._slots = np.zeros((2**_SLOT_BITS, 3), np.uint64)  # head, tail, term
        self._lock = threading.Lock()

    def terms(self, text: bytes) -> NDArray[np.uint32]:
        """Of the words between spaces. The text holds no zero byte."""
        text = b" %b%b" % (text, b" " * 16)
        in_word = np.frombuffer(text, np.uint8) != _SPACE
        edges = (in_word[1:] != in_word[:-1]).nonzero()[0] + 1
        starts, stops = edges[::2], edges[1::2]
        sizes = stops - starts
        halves = np.ndarray(len(text) - 15, "V16", text, strides=1)[starts].view("<u8")
        heads = halves[::2] & _HEAD_MASKS.take(sizes, mode="clip")
        tails = halves[1::2] & _TAIL_MASKS.take(sizes, mode="clip")
        slots = ((heads * _ODD + tails) * _ODD >> _SHIFT).view(np.int64)
        with self._lock:
            held = self._slots.take(slots, axis=0)
        terms: NDArray[np.uint32] = held[:, 2].astype(np.uint32)
        missed = ((held[:, 0] ^ heads) | (held[:, 1] ^ tails)).nonzero()[0]
        if not len(missed):
            return terms

        bounds = zip(starts[missed].tolist(), stops[missed].tolist(), strict=True)
        packed = [self._packed_terms(text[start:stop]) for start, stop in bounds]
        found = np.frombuffer(b"".join(packed), "<u4")
        if set(map(len, packed)) == {found.itemsize}:
            terms[missed] = new_terms = found
            new = missed
        else:
            # A sign beyond ASCII may part a word in two, or be no word.
            counts = np.ones(len(terms), np.intp)
            counts[missed] = np.fromiter(map(len, packed), np.intp) // found.itemsize
            terms = terms.repeat(counts)
            terms[mask(len(counts), missed).repeat(counts)] = found
            new = missed[counts[missed] == 1]
            new_terms = terms[counts.cumsum()[new] - 1]
        entries = np.empty((len(new), 3), np.uint64)
        entries[:, 0], entries[:, 1], entries[:, 2] = heads[new], tails[new], new_terms
        is_short = sizes[new] <= _LONGEST_BYTES
        with self._lock:
            # As whole entries, since two of these words may have one slot.
            self._slots.view("V24")[slots[new][is_short]] = entries.view("V24")[is_short]
        return terms
