"""Telling redeliveries, revisions and copies from new documents."""

from collections.abc import Iterable, Sequence

import msgspec
import xxhash

_MARK_BYTES = 8
# A version this much older than one in hand was withdrawn by its publisher. A smaller gap may be
# only a date without its time or its zone.
SUPERSEDED_SECONDS = 86_400
# Later versions of an id keep only what they added, or a live blog would be stored many times over.
WHOLE_VERSIONS = 10


class Version(msgspec.Struct, frozen=True, array_like=True):
    """One content that an id has had, with marks of the sentences that it was first to bring."""

    document: int
    batch: int
    content: bytes
    # None while they lie with its text in the archive.
    marks: bytes | None
    # The analyser whose sentences the marks are of.
    analyser: str = ""
    # The date that it gave itself, if that could be true.
    published: float | None = None


def latest_date(dates: Iterable[float | None]) -> float | None:
    return max((date for date in dates if date is not None), default=None)


def seconds_behind(latest: float | None, published: float | None) -> float:
    """How much earlier than the latest version a further one is dated."""
    return 0.0 if latest is None or published is None else max(0.0, latest - published)


def marks_of(sentences: Sequence[str]) -> list[bytes]:
    # Blind to white space, of which a sentence holds only plain spaces.
    squeezed = "\n".join(sentences).encode().replace(b" ", b"").splitlines()
    return list(map(xxhash.xxh3_64_digest, squeezed))


def marks_in(version: Version) -> list[bytes]:
    marks = version.marks or b""
    return [marks[start : start + _MARK_BYTES] for start in range(0, len(marks), _MARK_BYTES)]
