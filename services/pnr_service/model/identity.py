"""Telling redeliveries, revisions and copies from new documents."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec
import xxhash

_MARK_BYTES = 8
# A version this much older than one in hand was withdrawn by its publisher. A smaller gap may be
# only a date without its time or its zone.
SUPERSEDED_SECONDS = 86_400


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


class Novelty(NamedTuple):
    indices: list[int]
    marks: bytes


def is_redelivery(versions: Sequence[Version], content: bytes) -> bool:
    return any(version.content == content for version in versions)


def seconds_behind(versions: Sequence[Version], published: float | None) -> float:
    """How much earlier than the latest version a further one is dated."""
    dates = [version.published for version in versions if version.published is not None]
    return max(0.0, max(dates) - published) if dates and published is not None else 0.0


def unseen_sentences(versions: Sequence[Version], sentences: Sequence[str]) -> Novelty:
    """The sentences that no earlier version of the id had."""
    had = {
        marks[start : start + _MARK_BYTES]
        for marks in (version.marks or b"" for version in versions)
        for start in range(0, len(marks), _MARK_BYTES)
    }
    # Blind to white space, of which a sentence holds only plain spaces.
    squeezed = "\n".join(sentences).encode().replace(b" ", b"").splitlines()
    marks = list(map(xxhash.xxh3_64_digest, squeezed))
    indices = [index for index, mark in enumerate(marks) if mark not in had]
    return Novelty(indices, b"".join([marks[index] for index in indices]))
