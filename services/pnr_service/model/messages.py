"""The messages that the service sends: summaries and rejections."""

import base64
import hashlib
from itertools import groupby
from typing import Literal, Self

import msgspec

from pnr_service.model.dates import format_instant

SCHEMA = 1
KEPT_PAYLOAD_BYTES = 64_000
MAX_SUMMARY_BYTES = 900_000
MAX_OTHER_SOURCES = 20

ClosedBy = Literal["window", "count", "clock", "flush"]
Status = Literal["update", "nothing_new"]


class Period(msgspec.Struct, frozen=True):
    start: str
    end: str


class Revised(msgspec.Struct, frozen=True):
    batch: int
    text: str


class SummarySentence(msgspec.Struct, frozen=True, omit_defaults=True):
    text: str
    document: str
    url: str | None
    source: str | None
    published: str
    score: float
    sources: int
    revises: Revised | None
    story: str | None = None
    other_sources: tuple[str, ...] = ()


class SummaryStory(msgspec.Struct, frozen=True):
    """A story is `new` the first time that it is reported. The counts are of this batch."""

    id: str
    title: str
    status: Literal["new", "continuing"]
    since: str
    documents: int
    sources: int


class Counts(msgspec.Struct, frozen=True):
    documents: int
    copies: int
    late: int
    sentences: int
    previous_sentences: int


class Summary(msgspec.Struct, frozen=True, kw_only=True):
    """A batch's summary. A preview or a catch-up has this shape too, with no `closed_by`."""

    schema: int = SCHEMA
    id: str = ""
    topic: str
    batch: int
    status: Status
    closed_by: ClosedBy | None
    window: Period
    method: str
    query: str | None
    text: str
    sentences: list[SummarySentence]
    keywords: list[str]
    counts: Counts
    # In order of importance. Only a topic with the setting `stories` has this field.
    stories: list[SummaryStory] | msgspec.UnsetType = msgspec.UNSET

    @property
    def sections(self) -> list[tuple[SummaryStory | None, list[SummarySentence]]]:
        """The sentences under their stories, or under None."""
        stories = {story.id: story for story in self.stories or ()}
        runs = groupby(self.sentences, key=lambda sentence: sentence.story or "")
        return [(stories.get(story), list(sentences)) for story, sentences in runs]

    def sealed(self) -> Self:
        """The message with its `id`, a hash of all the rest."""
        return msgspec.structs.replace(self, id=digest(msgspec.structs.replace(self, id="")))


class Rejection(msgspec.Struct, frozen=True, kw_only=True):
    """Input that was refused, with enough of it to mend and send again."""

    schema: int = SCHEMA
    id: str = ""
    topic: str | None
    cause: str
    origin: str
    time: str
    payload: str
    encoding: Literal["utf-8", "base64"]
    truncated: bool
    # Stream, partition and offset, when the whole record is in the log.
    record: tuple[str, int, int] | None = None

    def payload_bytes(self) -> bytes:
        return (
            base64.b64decode(self.payload) if self.encoding == "base64" else self.payload.encode()
        )


def reject(
    cause: str,
    *,
    origin: str,
    payload: bytes,
    time: float,
    topic: str | None = None,
    record: tuple[str, int, int] | None = None,
) -> Rejection:
    kept = payload[:KEPT_PAYLOAD_BYTES]
    truncated = len(kept) < len(payload)
    # A cut may fall inside a character, and a truncated payload is only for reading anyway.
    text = kept.decode(errors="ignore")
    readable = len(kept) - len(text.encode()) <= (3 if truncated else 0)
    rejection = Rejection(
        topic=topic and _valid_unicode(topic),
        cause=_valid_unicode(cause),
        origin=_valid_unicode(origin),
        time=format_instant(time, exact=True),
        payload=text if readable else base64.b64encode(kept).decode(),
        encoding="utf-8" if readable else "base64",
        truncated=truncated,
        record=record,
    )
    return msgspec.structs.replace(rejection, id=digest(rejection))


def _valid_unicode(text: str) -> str:
    # File names that are not UTF-8 reach Python as lone surrogates.
    return text.encode(errors="backslashreplace").decode()


def digest(message: msgspec.Struct) -> str:
    return hashlib.sha256(msgspec.json.encode(message)).hexdigest()[:32]
