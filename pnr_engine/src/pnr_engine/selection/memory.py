"""What a topic has been told: an inverted index of published sentences, kept on a shelf.

Each content term lists the latest sentences that hold it. The lists have a fixed greatest length,
so a look-up costs the same at any age. Common terms forget old sentences, but rare ones, which
identify a sentence, do not; and a key for the whole set of terms finds any plain repeat.
"""

import struct
from collections.abc import Sequence

import numpy as np
from xxhash import xxh3_64_digest

from pnr_engine.options import check_language
from pnr_engine.results import Told
from pnr_engine.selection.shelf import Shelf
from pnr_engine.text import Analysis
from pnr_engine.text.vectors import run_starts

_PLACE = struct.Struct(">II")  # batch and index: names a told sentence, and sorts by age
_LIST_BYTES = 32 * _PLACE.size
_NEWEST, _FORGOTTEN = b"newest", b"forgotten"
_MATCHES = 6
_LEAST_SHARE = 0.3


class Memory:
    """The published sentences of one topic."""

    def __init__(self, shelf: Shelf, language: str = "en") -> None:
        check_language(language)
        self.shelf, self.language = shelf, language

    def remember(self, batch: int, sentences: Sequence[str]) -> None:
        """Note that a batch's summary was published."""
        self.shelf.write(_NEWEST, b"%d" % batch)
        keys = self._index_keys(sentences)
        lists = self._read_lists(keys)
        for index, sentence in enumerate(sentences):
            place = _PLACE.pack(batch, index)
            self.shelf.write(b"s" + place, sentence.encode(errors="replace"))
            for key in keys[index]:
                lists[key] = (lists[key] + place)[-_LIST_BYTES:]
        for key, places in lists.items():
            self.shelf.write(key, places)

    def forget(self, batch: int, sentences: Sequence[str]) -> None:
        """Drop a batch's summary. Batches must be forgotten oldest first."""
        self.shelf.write(_FORGOTTEN, b"%d" % batch)
        for index in range(len(sentences)):
            self.shelf.write(b"s" + _PLACE.pack(batch, index), None)
        for key, places in self._read_lists(self._index_keys(sentences)).items():
            expired = sum(told <= batch for told, _ in _PLACE.iter_unpack(places))
            if expired:
                self.shelf.write(key, places[expired * _PLACE.size :] or None)

    def recall(self, sentences: Sequence[str]) -> list[list[Told]]:
        """For each sentence, the few told ones that share most terms with it, newest first."""
        keys = self._index_keys(sentences)
        lists = self._read_lists(keys)
        matches = [_best_places([lists[key] for key in own]) for own in keys]
        places = sorted({place for found in matches for place in found})
        texts = self.shelf.read([b"s" + place for place in places]) if places else []
        told = {
            place: Told(_PLACE.unpack(place)[0], text.decode())
            for place, text in zip(places, texts, strict=True)
            if text is not None
        }
        return [[told[place] for place in found if place in told] for found in matches]

    def read_with_span(self, keys: Sequence[bytes]) -> tuple[range, list[bytes | None]]:
        """The batches that are remembered and some other keys' values, in one read."""
        forgotten, newest, *values = self.shelf.read([_FORGOTTEN, _NEWEST, *keys])
        return range(int(forgotten or -1) + 1, int(newest or 0) + 1), values

    def _index_keys(self, sentences: Sequence[str]) -> list[list[bytes]]:
        """For each sentence, a key for each content term, and last the key of them all."""
        text = Analysis.of_sentences(sentences, self.language)
        keys = []
        for row in range(len(sentences)):
            terms = sorted(set(text.terms_of(row).tolist()))
            own = [b"t" + term.to_bytes(4) for term in terms if term & 1]
            keys.append([*own, b"w" + xxh3_64_digest(b"".join(own))])
        return keys

    def _read_lists(self, keys: list[list[bytes]]) -> dict[bytes, bytes]:
        distinct = list(dict.fromkeys(key for own in keys for key in own))
        values = self.shelf.read(distinct) if distinct else []
        return {key: value or b"" for key, value in zip(distinct, values, strict=True)}


def _best_places(lists: list[bytes]) -> list[bytes]:
    """The places that are in most of a sentence's lists, newest first."""
    needed = max(1, _LEAST_SHARE * (len(lists) - 1))
    places = np.frombuffer(b"".join(lists + lists[-1:] * len(lists)), ">i8").astype(np.int64)
    places.sort()
    starts = run_starts(places)
    shared = np.diff(starts, append=len(places))
    best = shared.argsort(kind="stable")[-_MATCHES:]
    best = best[shared[best] >= needed]
    return [place.to_bytes(_PLACE.size) for place in sorted(places[starts[best]].tolist())[::-1]]
