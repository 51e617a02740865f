"""Finding known words and word pairs in many sentences at once."""

from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

from pnr_engine.arrays import Indices, runs
from pnr_engine.text.analysis import Analysis
from pnr_engine.text.pairs import Hashes, word_pairs

_BUCKET_BITS = 16


class Lookup:
    """Hashes in buckets by their first bits, which is several times quicker than bisection."""

    def __init__(self, hashes: Iterable[int]) -> None:
        # A search past the end comes to the 0, which it cannot be looking for.
        self.hashes = np.array([*sorted(hashes), 0], np.uint32)
        buckets = self.hashes[:-1] >> _BUCKET_BITS
        firsts, _ = runs(buckets)
        self._first = np.full(2 ** (32 - _BUCKET_BITS), -1, np.min_scalar_type(-len(self.hashes)))
        self._first[buckets[firsts]] = firsts

    def find(self, hashes: Hashes) -> tuple[Indices, Indices]:
        """The places of the known hashes among those given, and their places in `self.hashes`."""
        entries = self._first.take(hashes >> _BUCKET_BITS)
        places = (entries >= 0).nonzero()[0]
        entries, asked = entries[places].astype(np.intp), hashes[places]
        behind = (self.hashes[entries] < asked).nonzero()[0]
        entries[behind] = self.hashes[:-1].searchsorted(asked[behind])
        found = self.hashes[entries] == asked
        return places[found], entries[found]


class Phrases:
    """Named groups of English phrases of one or two words, given between commas."""

    def __init__(self, groups: Mapping[str, str]) -> None:
        self._names, self._bits = list(groups), 1 << np.arange(len(groups))[:, None]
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
        places, entries = self._lookup.find(np.concatenate((text.terms, word_pairs(text))))
        np.bitwise_or.at(bits, text.rows.take(places, mode="wrap"), self._groups[entries])
        return dict(zip(self._names, bits & self._bits != 0, strict=True))
