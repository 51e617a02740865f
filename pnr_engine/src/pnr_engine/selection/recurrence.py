"""Sentences that come round again: an outlet's boilerplate, and yesterday's text sent anew.

Boilerplate is what one outlet puts under unrelated stories. A syndicated lead recurs too, but it
opens its articles or other outlets carry it; and background recurs, but shares its story's words.

The first and last sentences of each article are noted on the shelf. Outlets share a fixed number
of keys there, each of a fixed greatest size.
"""

import struct
from collections import defaultdict
from itertools import repeat

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from pnr_engine.corpus import Corpus
from pnr_engine.memory.told import Memory
from pnr_engine.selection.verdicts import BOILERPLATE, SEEN, Verdict

_KEYS = 32
_EDGE_SENTENCES = 4
_KEPT_SIGHTINGS = 1024
_COMPARED_ARTICLES = 8
_STORY_TERMS = 2  # a sentence that shares this many terms with a lead belongs to its story

_SIGHTING = np.dtype([("mark", "<u8"), ("batch", "<u4")])
_pack_sighting = struct.Struct("<QI").pack


class Recurrence:
    """Creating one notes B's sentences on the memory's shelf."""

    def __init__(self, corpus: Corpus, memory: Memory) -> None:
        self.corpus = corpus
        self._outlets = [
            article.sources[0].casefold() if article.sources else "" for article in corpus.articles
        ]
        hashes = [xxh3_64_intdigest(name.encode(errors="replace")) for name in self._outlets]
        self._marks = corpus.fingerprints ^ np.array(hashes, np.uint64)[corpus.article]
        edges: defaultdict[bytes, list[int]] = defaultdict(list)
        for article in range(corpus.old_articles, len(corpus.articles)):
            rows = corpus.rows_of(article)
            key = b"b%d" % (hashes[article] % _KEYS)
            edges[key] += (*rows[:_EDGE_SENTENCES], *rows[_EDGE_SENTENCES:][-_EDGE_SENTENCES:])
        self._known: dict[int, NDArray[np.void]] = {}  # for each edge row, its outlet's sightings
        kept, stored = memory.read_with_span(list(edges))
        for (key, edge_rows), value in zip(edges.items(), stored, strict=True):
            known = np.frombuffer(value or b"", _SIGHTING)
            if (is_kept := known["batch"] >= kept.start).sum() < len(known):
                known = known[is_kept]
            self._known |= dict.fromkeys(edge_rows, known)
            # A line that is on every page is noted again and again, so it never drops off the end.
            fresh = map(_pack_sighting, self._marks[edge_rows].tolist(), repeat(kept.stop))
            sightings = b"".join([known.tobytes(), *fresh])
            memory.shelf.write(key, sightings[-_KEPT_SIGHTINGS * _SIGHTING.itemsize :] or None)

    def verdict(self, row: int) -> Verdict | None:
        """Why a row of B is no news, if its recurrence says so."""
        corpus = self.corpus
        if row in self._known and self._marks[row] in self._known[row]["mark"]:
            return BOILERPLATE if corpus.position[row] and not self._on_story(row) else SEEN
        twins = (corpus.fingerprints == corpus.fingerprints[row]).nonzero()[0]
        if len(twins) == 1:
            return None
        own = twins[self._marks[twins] == self._marks[row]]
        # A lead that was never told gets another chance when a new outlet takes it up.
        if (own if corpus.position[row] == 0 else twins)[0] < corpus.old_count:
            return SEEN
        if len(own) == len(twins) and self._under_unrelated_stories(
            own[:_COMPARED_ARTICLES].tolist()
        ):
            return BOILERPLATE
        return None

    def _under_unrelated_stories(self, rows: list[int]) -> bool:
        corpus = self.corpus
        named = bool(self._outlets[corpus.article[rows[0]]])
        if not named and not corpus.position[rows].all():
            return False
        closing = all(row == corpus.rows_of(corpus.article[row])[-1] for row in rows)
        stories = {int(corpus.fingerprints[lead]) for lead in map(self._lead, rows)}
        if len(stories) < (2 if named and closing else 3) or any(self._lead(r) == r for r in rows):
            return False
        return 2 * sum(map(self._on_story, rows)) < len(rows)

    def _lead(self, row: int) -> int:
        """The first other sentence of a row's article, or the row itself if there is none."""
        rows, kept = self.corpus.rows_of(self.corpus.article[row]), self.corpus.cleaned.kept
        return next((other for other in rows if other != row and kept[other]), row)

    def _on_story(self, row: int) -> bool:
        terms = self.corpus.content_terms
        return len(terms(row) & terms(self._lead(row))) >= _STORY_TERMS
