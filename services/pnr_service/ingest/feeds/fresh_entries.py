"""Which of a feed's entries a topic gets, and in what order. No I/O."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import xxhash

from pnr_service.ingest.files.records import Incoming, Parsed
from pnr_service.model.documents import Document, content_hash
from pnr_service.model.filters import feed_matcher
from pnr_service.model.messages import Rejection
from pnr_service.model.rules import Progress, retention_cutoff
from pnr_service.model.settings import DAY_SECONDS, Settings
from pnr_service.model.windows import window_at
from pnr_service.storage.feeds import Subscription

FIRST_POLL_SECONDS = DAY_SECONDS
# Beyond those in the feed now: entries drop out and come back, and caches serve old copies.
REMEMBERED_PAST_ENTRIES = 1000
_MARK_BYTES = 8


class FreshEntries(NamedTuple):
    documents: list[Document]
    rejections: list[Rejection]
    # What to remember, once both are published.
    seen: bytes
    # How many new entries the match let in and kept out.
    matched: int = 0
    filtered: int = 0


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
    wanted, counts = fresh, (0, 0)
    if subscription.match:
        matcher = feed_matcher(subscription.match, settings.language)
        wanted = [each for each in fresh if matcher.matches_article(each.title, each.text)]
        counts = len(wanted), len(fresh) - len(wanted)
    cutoff = retention_cutoff(progress, settings) if progress else -math.inf
    wanted = [document for document in wanted if _date(document) >= cutoff]
    if not subscription.started and not subscription.backfill:
        wanted = _first_poll(wanted, settings, now)
        taken = {document.id for document in wanted}
        # A later edit, or a comment counter in the text, must not bring these back as news.
        old = [each for each in fresh if each.id not in taken and not _is_recent(each, now)]
        present |= dict.fromkeys(map(_passed_mark, old))

    past = [mark for mark in earlier if mark in known and mark not in present]
    remembered = b"".join([*present, *past[:REMEMBERED_PAST_ENTRIES]])
    return FreshEntries(wanted, rejections, remembered, *counts)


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
