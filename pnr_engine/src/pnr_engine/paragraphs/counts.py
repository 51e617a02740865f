"""What a topic's documents have been about, in a few kilobytes."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from pnr_engine.arrays import runs
from pnr_engine.text import Analysis, is_content
from pnr_engine.text.terms import Terms

KEPT_TERMS = 512
# Past this total every count is scaled down, so that old news fades and a count fits 16 bits.
_LARGEST_TOTAL = 60_000
_SAMPLED_DOCUMENTS = 200
_SAMPLED_WORDS = 3000  # shared by the documents of a small batch
_OPENING_WORDS = 200


def openings(analyses: Sequence[Analysis]) -> tuple[Sequence[Analysis], list[Terms]]:
    """Evenly spaced documents and their first terms: a sample of bounded size."""
    documents = analyses[:: 1 + len(analyses) // (_SAMPLED_DOCUMENTS + 1)]
    words_each = max(_OPENING_WORDS, _SAMPLED_WORDS // max(1, len(documents)))
    return documents, [document.terms[:words_each] for document in documents]


@dataclass(frozen=True, eq=False)
class TermCounts:
    """A topic's commonest content terms (ascending) with their counts, out of `total` words."""

    terms: Terms = field(default_factory=lambda: np.empty(0, np.uint32))
    counts: NDArray[np.uint16] = field(default_factory=lambda: np.empty(0, np.uint16))
    total: int = 0

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TermCounts) and self.pack() == other.pack()

    def __hash__(self) -> int:
        return hash(self.pack())

    def add(self, analyses: Sequence[Analysis]) -> "TermCounts":
        """The counts after these documents."""
        words = np.concatenate([self.terms[:0], *openings(analyses)[1]])
        words = words[is_content(words).nonzero()[0]]
        both = np.concatenate([self.terms, words])
        both.sort()
        firsts, counts = runs(both)
        terms = both[firsts]
        counts[terms.searchsorted(self.terms)] += self.counts - 1
        total = self.total + len(words)
        if total > _LARGEST_TOTAL:
            counts, total = (counts * _LARGEST_TOTAL + total // 2) // total, _LARGEST_TOTAL
        short_counts = counts.astype(np.uint16)
        kept = np.sort(short_counts.argsort(kind="stable")[-KEPT_TERMS:])
        kept = kept[counts[kept] > 0]
        return TermCounts(terms[kept], short_counts[kept], total)

    def of(self, terms: Terms) -> NDArray[np.float64]:
        """These terms' counts. One that may have been dropped gets half the lowest kept."""
        if not len(self.terms):
            return np.zeros(len(terms))
        at = self.terms[:-1].searchsorted(terms)
        unseen = self.counts.min() / 2 if len(self.terms) == KEPT_TERMS else 0.0
        return np.where(self.terms[at] == terms, self.counts[at], unseen)

    def pack(self) -> bytes:
        """Four bytes, and six for each term."""
        terms, counts = self.terms.astype("<u4").tobytes(), self.counts.astype("<u2").tobytes()
        return self.total.to_bytes(4, "little") + terms + counts

    @classmethod
    def unpack(cls, data: bytes) -> "TermCounts":
        size, spare = divmod(len(data) - 4, 6)
        if spare:
            raise ValueError(f"{len(data)} bytes cannot be packed term counts")
        terms = np.frombuffer(data, "<u4", size, offset=4)
        counts = np.frombuffer(data, "<u2", size, offset=4 + 4 * size)
        return cls(terms, counts, int.from_bytes(data[:4], "little"))
