"""Finding known words and word pairs in many sentences at once."""

from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

from pnr_engine.text.analysis import Analysis
from pnr_engine.text.pairs import Hashes, word_pairs
from pnr_engine.text.terms import Indices

_BUCKET_BITS = 16


class Lookup:
    """Hashes in buckets by their first bits, which is several times quicker than bisection."""

    def __init__(self, hashes: Iterable[int]) -> None:
        # The last entry ends every search.
        self.hashes = np.array([*sorted(hashes), 2**32 - 1], np.uint32)
        floors = np.arange(2 ** (32 - _BUCKET_BITS), dtype=np.uint32) << _BUCKET_BITS
        self._starts = self.hashes.searchsorted(floors).astype(np.int32)

    def find(self, hashes: Hashes) -> tuple[Indices, Indices]:
        """The places of the known hashes among those given, and their places in `self.hashes`."""
        entries = self._starts.take(hashes >> _BUCKET_BITS).astype(np.intp)
        behind = (self.hashes.take(entries) < hashes).nonzero()[0]
        while len(behind):
            entries[behind] += 1
            behind = behind[self.hashes[entries[behind]] < hashes[behind]]
        places = (self.hashes.take(entries) == hashes).nonzero()[0]
        places = places[entries[places] < len(self.hashes) - 1]
        return places, entries[places]


class Phrases:
    """Named groups of English phrases of one or two words, given between commas."""

    def __init__(self, groups: Mapping[str, str]) -> None:
        self._names = list(groups)
        members: dict[int, set[int]] = {}
        for group, phrases in enumerate(groups.values()):
            for phrase in phrases.split(", "):
                text = Analysis.of_sentences([phrase])
                mark = (word_pairs(text) if len(text.terms) > 1 else text.terms)[-1]
                members.setdefault(int(mark), set()).add(group)
        self._lookup = Lookup(members)
        self._groups = np.array([sum(1 << g for g in members[mark]) for mark in sorted(members)])

    def held_by(self, text: Analysis) -> dict[str, NDArray[np.bool_]]:
        """For each group, the sentences that have one of its phrases, whatever its case."""
        bits = np.zeros(len(text.sentences), np.int64)
        for hashes in (text.terms, word_pairs(text)):
            places, entries = self._lookup.find(hashes)
            np.bitwise_or.at(bits, text.rows[places], self._groups[entries])
        return {name: bits & (1 << group) != 0 for group, name in enumerate(self._names)}
