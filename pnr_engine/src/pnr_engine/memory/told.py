"""What a topic has been told: an inverted index of published sentences, kept on a shelf.

Each content term lists the latest sentences that hold it. The lists have a fixed greatest length,
so a look-up costs the same at any age. Common terms forget old sentences, but rare ones, which
identify a sentence, do not; and a key for the whole set of terms finds any plain repeat.
"""

import struct
from collections.abc import Collection, Sequence
from functools import partial
from itertools import chain, repeat

import numpy as np

from pnr_engine.arrays import numbered
from pnr_engine.facts import gist, may_relate
from pnr_engine.memory.ledger import Ledger, Report, Series
from pnr_engine.memory.shelf import Shelf
from pnr_engine.options import check_language
from pnr_engine.results import Told
from pnr_engine.text.terms import stem_hash

# A place names a told sentence by its batch and index, and sorts by age.
_INDEX_BITS, _PLACE_BITS, _PLACE_BYTES = 16, 48, 8
_LIST_PLACES = 32
_LIST_BYTES = _LIST_PLACES * _PLACE_BYTES
_MATCHES = 6
_LEAST_SHARE = 0.3
_NEWEST, _FORGOTTEN = b"newest", b"forgotten"
_TIME = struct.Struct(">d")
_term_key = partial(struct.Struct(">cI").pack, b"t")


class Memory:
    """The published sentences of one topic."""

    def __init__(self, shelf: Shelf, language: str = "en") -> None:
        check_language(language)
        self.shelf, self.language = shelf, language
        self.ledger = Ledger(shelf, language)

    def remember(
        self,
        batch: int,
        sentences: Sequence[str],
        times: Sequence[float] = (),
        sources: Sequence[str] = (),
    ) -> None:
        """Note that a batch's summary was published. `times` and `sources` are its articles'."""
        reports = zip(sentences, times or repeat(0.0), sources or repeat(""), strict=False)
        self.ledger.enter(batch, [Report(*report) for report in reports])
        self.shelf.write(_NEWEST, b"%d" % batch)
        keys = self._index_keys(sentences)
        lists = self._read_lists(keys)
        told = zip(_places(batch), sentences, times or repeat(0.0), keys, strict=False)
        for place, sentence, time, own in told:
            value = _TIME.pack(time) + sentence.encode(errors="replace")
            self.shelf.write(_sentence_key(place), value)
            for key in own:
                lists[key] = (lists[key] + place.to_bytes(_PLACE_BYTES))[-_LIST_BYTES:]
        for key, places in lists.items():
            self.shelf.write(key, places or None)

    def forget(self, batch: int, sentences: Sequence[str]) -> None:
        """Drop a batch's summary. Batches must be forgotten oldest first."""
        self.shelf.write(_FORGOTTEN, b"%d" % batch)
        self.ledger.forget(batch)
        for place in _places(batch)[: len(sentences)]:
            self.shelf.write(_sentence_key(place), None)
        for key, places in self._read_lists(self._index_keys(sentences)).items():
            if expired := int(np.frombuffer(places, ">i8").searchsorted(_places(batch).stop)):
                self.shelf.write(key, places[expired * _PLACE_BYTES :] or None)

    def figures(self) -> list[Series]:
        """The running figures of all that is remembered."""
        return self.ledger.series()

    def recall(self, sentences: Sequence[str]) -> list[list[Told]]:
        """For each sentence, the few told ones that share most terms with it, newest first."""
        keys = self._index_keys(sentences)
        matches = _best_places(keys, self._read_lists(keys))
        places = sorted({place for found in matches for place in found})
        texts = self.shelf.read(list(map(_sentence_key, places))) if places else []
        told = {
            place: Told(place >> _INDEX_BITS, text[_TIME.size :].decode(), *_TIME.unpack_from(text))
            for place, text in zip(places, texts, strict=True)
            if text is not None
        }
        return [
            [told[p] for p in found if p in told and self._alike(sentence, told[p].text)]
            for sentence, found in zip(sentences, matches, strict=True)
        ]

    def times_told(self, terms: Collection[str]) -> dict[str, int]:
        """How many told sentences hold each of a statement's terms, up to a list's length."""
        lists = self.shelf.read([_term_key(stem_hash(term)) for term in terms])
        return {t: len(one or b"") // _PLACE_BYTES for t, one in zip(terms, lists, strict=True)}

    def read_with_span(self, keys: Sequence[bytes]) -> tuple[range, list[bytes | None]]:
        """The batches that are remembered and some other keys' values, in one read."""
        forgotten, newest, *values = self.shelf.read([_FORGOTTEN, _NEWEST, *keys])
        return range(int(forgotten or -1) + 1, int(newest or 0) + 1), values

    def _alike(self, one: str, other: str) -> bool:
        return may_relate(gist(one, self.language), gist(other, self.language))

    def _index_keys(self, sentences: Sequence[str]) -> list[list[bytes]]:
        """For each sentence, a key for each content term, and last the key of them all."""
        term_sets = (gist(sentence, self.language) for sentence in sentences)
        return [[*map(_term_key, own), b"w%x" % sum(own)] for own in term_sets]

    def _read_lists(self, keys: list[list[bytes]]) -> dict[bytes, bytes]:
        distinct = list(dict.fromkeys(chain.from_iterable(keys)))
        values = self.shelf.read(distinct) if distinct else []
        return {key: value or b"" for key, value in zip(distinct, values, strict=True)}


def _places(batch: int) -> range:
    return range(batch << _INDEX_BITS, (batch + 1) << _INDEX_BITS)


def _sentence_key(place: int) -> bytes:
    return b"s%x" % place


def _best_places(keys: list[list[bytes]], lists: dict[bytes, bytes]) -> list[list[int]]:
    """For each sentence, the places that are in most of its lists, newest first."""
    matches: list[list[int]] = [[] for _ in keys]
    if not any(lists.values()):
        return matches
    parts = list(map(lists.__getitem__, chain.from_iterable(keys)))
    sizes = np.fromiter(map(len, parts), np.intp) // _PLACE_BYTES
    key_counts = np.fromiter(map(len, keys), np.intp)
    # The list of the whole set counts as much as all the others.
    votes = np.ones(len(parts))
    votes[key_counts.cumsum() - 1] = key_counts
    # A rare term says more than one whose list is full.
    weights = votes + votes * (sizes < _LIST_PLACES)
    asker = np.arange(len(keys)).repeat(key_counts).repeat(sizes)
    cells, hit = numbered(asker << _PLACE_BITS | np.frombuffer(b"".join(parts), ">i8"))
    shared, evidence = (np.bincount(hit, each.repeat(sizes)) for each in (votes, weights))
    enough = (shared >= _LEAST_SHARE * (key_counts - 1)[cells >> _PLACE_BITS]).nonzero()[0]
    for cell in cells[enough[evidence[enough].argsort(kind="stable")[::-1]]].tolist():
        if len(found := matches[cell >> _PLACE_BITS]) < _MATCHES:
            found.append(cell & (2**_PLACE_BITS - 1))
    return [sorted(found, reverse=True) for found in matches]
