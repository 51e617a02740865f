"""A story's record, and the rules of its life."""

from collections.abc import Iterable, Sequence
from typing import Literal

import msgspec
import xxhash
from msgspec.structs import replace

from pnr_service.model.documents import outlet
from pnr_service.model.settings import DAY_SECONDS, Settings

Mark = Literal["followed", "muted"]
Marking = Literal["follow", "mute", "unmark"]
MARKINGS: dict[Marking, Mark | None] = {"follow": "followed", "mute": "muted", "unmark": None}

_QUIET_DAYS, _QUIET_DAYS_OF_ONE_ARTICLE, _QUIET_WINDOWS = 7, 3, 3
_TITLE_HALF_LIFE_SECONDS = 6 * 3600
# However old a title is, one with less backing than this must be better to replace it.
_POOR_BACKING = 0.12


class Chapter(msgspec.Struct, frozen=True, array_like=True):
    """What one batch brought to a story."""

    batch: int
    time: float  # the topic's document time at the close
    documents: list[int]
    outlets: list[str]
    importance: float = 0.0
    # Each printed sentence's place in the batch's summary, and the time of its report.
    told: list[tuple[int, float]] = []


class Headline(msgspec.Struct, frozen=True, array_like=True):
    text: str = ""
    time: float = 0.0
    # How many documents it was chosen from, times its quality.
    backing: float = 0.0


class StoryRecord(msgspec.Struct, frozen=True, array_like=True):
    id: str
    since: float = 0.0
    headline: Headline = Headline()
    chapters: list[Chapter] = []
    was_reported: bool = False
    # The ids of the stories that it absorbed. Their records hold only `merged_into`.
    aliases: list[str] = []
    merged_into: str = ""

    @property
    def document_count(self) -> int:
        return sum(len(chapter.documents) for chapter in self.chapters)


def story_id(topic: str, document_id: str, batch: int, attempt: int = 0) -> str:
    """From the story's first document, so that a preview and a replay give the same."""
    return xxhash.xxh3_64_hexdigest(f"{topic}\n{document_id}\n{batch}\n{attempt}".encode())[:6]


def quiet_seconds(settings: Settings, documents: float) -> float:
    """How long a story waits for another article before it ends."""
    days = _QUIET_DAYS if documents > 1 else _QUIET_DAYS_OF_ONE_ARTICLE
    return max(days * DAY_SECONDS, _QUIET_WINDOWS * settings.window_seconds)


def outlet_name(source: str | None, url: str | None) -> str:
    return " ".join((source or "").split()) or outlet(None, url)


def distinct_outlets(names: Iterable[str]) -> list[str]:
    spellings: dict[str, str] = {}
    for name in names:
        spellings.setdefault(name.casefold(), name)
    return list(spellings.values())


def merge(records: Sequence[StoryRecord]) -> StoryRecord:
    """The id that a reader has seen survives, or else the oldest."""
    first, *others = sorted(records, key=lambda one: (not one.was_reported, one.since, one.id))
    if not others:
        return first
    by_batch: dict[int, Chapter] = {}
    for chapter in (chapter for one in (first, *others) for chapter in one.chapters):
        known = by_batch.get(chapter.batch)
        by_batch[chapter.batch] = _joined(known, chapter) if known else chapter
    return replace(
        first,
        since=min(one.since for one in records),
        headline=max(records, key=lambda one: one.document_count).headline,
        chapters=[by_batch[batch] for batch in sorted(by_batch)],
        aliases=first.aliases + [name for one in others for name in (one.id, *one.aliases)],
    )


def merged_mark(marks: Iterable[Mark | None]) -> Mark | None:
    """Missing what one follows is worse than seeing what one muted."""
    return min(filter(None, marks), key=lambda mark: mark != "followed", default=None)


def fresher_headline(held: Headline, offered: Headline) -> Headline:
    """One stray article does not retitle a big story, but the next day's news does."""
    standing = held.backing * 0.5 ** ((offered.time - held.time) / _TITLE_HALF_LIFE_SECONDS)
    standing = max(standing, min(held.backing, _POOR_BACKING))
    return offered if offered.text and offered.backing >= round(standing, 6) else held


def _joined(one: Chapter, other: Chapter) -> Chapter:
    return replace(
        one,
        documents=sorted(one.documents + other.documents),
        outlets=distinct_outlets(one.outlets + other.outlets),
        importance=round(one.importance + other.importance, 3),
        told=sorted(one.told + other.told),
    )
