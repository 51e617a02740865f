"""Which of a feed's entries a topic gets, and in what order. No I/O."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import xxhash

from pnr_engine.text import stem, tokenise
from pnr_service.errors import BadInputError
from pnr_service.ingest.files.records import Incoming, Parsed
from pnr_service.model.documents import Document, content_hash
from pnr_service.model.messages import Rejection
from pnr_service.model.rules import Progress, retention_cutoff
from pnr_service.model.settings import DAY_SECONDS, Settings
from pnr_service.model.windows import window_at
from pnr_service.storage.feeds import Subscription

FIRST_POLL_SECONDS = DAY_SECONDS
# Beyond those in the feed now: entries drop out and come back, and caches serve old copies.
REMEMBERED_PAST_ENTRIES = 1000
MAX_MATCH_CHARACTERS = 1000
_MARK_BYTES = 8


class FreshEntries(NamedTuple):
    documents: list[Document]
    rejections: list[Rejection]
    # What to remember, once both are published.
    seen: bytes


class Matcher:
    """Commas separate alternatives. One of them must have all its words in the entry."""

    def __init__(self, words: str, language: str = "en") -> None:
        if len(words) > MAX_MATCH_CHARACTERS:
            raise BadInputError(f"match is over the limit of {MAX_MATCH_CHARACTERS:,} characters")
        self._language = language
        parts = words.replace("，", ",").replace("、", ",").split(",")
        self._alternatives = [stems for part in parts if (stems := self._stems(part))]
        if not self._alternatives:
            raise BadInputError("match needs at least one word")

    def matches(self, document: Document) -> bool:
        text = f"{document.title}\n{document.text}"
        # Han words are indexed in pairs, so a word of one character is sought among all of them.
        found = self._stems(text) | {each for each in set(text) if "\u3040" <= each <= "\u9fff"}
        return any(stems <= found for stems in self._alternatives)

    def _stems(self, text: str) -> set[str]:
        return {stem(word, self._language) for word in set(tokenise(text))}


def fresh_entries(
    outcomes: Sequence[Parsed],
    subscription: Subscription,
    seen: bytes,
    settings: Settings,
    progress: Progress | None,
    now: float,
) -> FreshEntries:
    """The entries that are new or changed since `seen`, and wanted."""
    earlier = [seen[at : at + _MARK_BYTES] for at in range(0, len(seen), _MARK_BYTES)]
    known = set(earlier) if subscription.started else set()
    present: dict[bytes, None] = {}
    fresh, rejections = [], []
    for outcome in outcomes:
        mark = _mark(outcome)
        if isinstance(outcome, Incoming) and (passed := _passed_mark(outcome.document)) in known:
            mark = passed
        elif mark not in known and mark not in present:
            if isinstance(outcome, Incoming):
                fresh.append(outcome.document)
            else:
                rejections.append(outcome)
        present[mark] = None

    # Feeds list the newest first, which settles the order of entries with one date or none.
    fresh.reverse()
    fresh.sort(key=_date)
    wanted = fresh
    if subscription.match:
        wanted = list(filter(Matcher(subscription.match, settings.language).matches, fresh))
    cutoff = retention_cutoff(progress, settings) if progress else -math.inf
    wanted = [document for document in wanted if _date(document) >= cutoff]
    if not subscription.started and not subscription.backfill:
        wanted = _first_poll(wanted, settings, now)
        taken = {document.id for document in wanted}
        # A later edit, or a comment counter in the text, must not bring these back as news.
        old = [each for each in fresh if each.id not in taken and not _is_recent(each, now)]
        present |= dict.fromkeys(map(_passed_mark, old))

    past = [mark for mark in earlier if mark in known and mark not in present]
    return FreshEntries(wanted, rejections, b"".join([*present, *past[:REMEMBERED_PAST_ENTRIES]]))


def _first_poll(oldest_first: list[Document], settings: Settings, now: float) -> list[Document]:
    """The last day's entries, ordered so that those of finished windows make one batch.

    The newest of them goes first and opens the batch. The older ones then join it as late
    documents, where oldest first they would each have closed a window of their own.
    """
    recent = [each for each in oldest_first if _is_recent(each, now)] or oldest_first[-1:]
    current_start = window_at(now, settings).start
    finished = [each for each in recent if _date(each) < current_start]
    if not finished:
        return recent
    *older, opener = finished
    cutoff = window_at(_date(opener), settings).start - settings.retain_seconds
    return [opener, *(each for each in older if _date(each) >= cutoff), *recent[len(finished) :]]


def _is_recent(document: Document, now: float) -> bool:
    return _date(document) >= now - FIRST_POLL_SECONDS


def _date(document: Document) -> float:
    """An undated entry will be dated on arrival, after all others."""
    return math.inf if document.published is None else document.published


def _mark(outcome: Parsed) -> bytes:
    if isinstance(outcome, Rejection):
        return xxhash.xxh3_64_digest(outcome.payload.encode())
    document = outcome.document
    return xxhash.xxh3_64_digest(document.id.encode() + content_hash(document.title, document.text))


def _passed_mark(document: Document) -> bytes:
    """Stands for every version of an entry that a first poll passed over."""
    return xxhash.xxh3_64_digest(document.id.encode())
