"""The shapes of stored entries. Add a field only with a default, so that older data opens."""

import threading
from typing import NamedTuple, TypeVar

import msgspec
import zstandard

from pnr_service.model.composing import Citation
from pnr_service.model.messages import ClosedBy, Status
from pnr_service.model.rules import Progress, Tally
from pnr_service.model.settings import Settings
from pnr_service.model.since import parse_since
from pnr_service.model.windows import Window
from pnr_service.ports import Partition, Record
from pnr_service.storage.transaction import pack, unpack

T = TypeVar("T")


class Batch(msgspec.Struct, frozen=True, kw_only=True):
    """A closed batch."""

    number: int
    window: Window
    # The topic's document time when the batch closed.
    time: float
    tally: Tally
    closed_by: ClosedBy
    status: Status
    iterations: int
    warm: bool
    # The latest earlier batch that had sentences, or 0.
    previous: int


class Hold(msgspec.Struct, frozen=True, kw_only=True):
    """Why a topic cannot close a batch, and the records that wait for it to."""

    cause: str
    since: float
    retry_at: float
    failures: int = 0
    queue_start: int = 0
    queue_end: int = 0
    # Only a reset ends such a hold. Any other is for a model.
    is_damage: bool = False

    def for_damage(self, lost: str) -> "Hold":
        cause = f"the store has lost {lost}, as Redis does when it evicts keys"
        return msgspec.structs.replace(self, cause=cause, is_damage=True)

    @property
    def queue(self) -> range:
        return range(self.queue_start, self.queue_end)


class HeldRecord(NamedTuple):
    partition: Partition
    record: Record


class Topic(msgspec.Struct, frozen=True, kw_only=True):
    """A topic's header. Every change to the topic is conditional on it, and rewrites it."""

    name: str
    # Random, so that a store that was rolled back cannot reach the same version twice.
    version: bytes = b""
    # Random too. It tells the topic from a deleted one, whose document numbers it uses again.
    life: bytes = b""
    settings: Settings = Settings()
    progress: Progress | None = None
    # The partition of its latest document.
    partition: Partition | None = None
    last_batch: int = 0
    latest: Batch | None = None
    # The oldest batch that is retained, and the end of its window.
    first_batch: int = 1
    first_window_end: int | None = None
    last_with_sentences: int = 0
    # The batches whose vectors and ranks are kept for collection A, oldest first.
    context: tuple[int, ...] = ()
    # The analyser that the memory and the term counts were built with.
    analyser: str = ""
    hold: Hold | None = None
    # Whether any document has had a word of the query. None until a close has looked.
    query_mentioned: bool | None = None
    # The documents that its filter let in and kept out, since the filter last changed.
    matched: int = 0
    filtered: int = 0

    @property
    def is_damaged(self) -> bool:
        return self.hold is not None and self.hold.is_damage

    @property
    def retained_batches(self) -> range:
        return range(self.first_batch, self.last_batch + 1)

    def since(self, text: str, now: float) -> float:
        """A time that a reader names, in the topic's zone."""
        latest = self.progress.time if self.progress else None
        return parse_since(text, now, self.settings.timezone, latest)


class StoredDocument(msgspec.Struct, frozen=True, array_like=True):
    citation: Citation
    content: bytes
    # For a copy, the number of the document that first had this content.
    original: int | None = None
    # When it was reported. Unlike the date that it cites, this never lies in the future.
    time: float = 0.0
    # When it reached the log, or 0 if it was stored before that was noted.
    arrival: float = 0.0


class Body(msgspec.Struct, frozen=True, array_like=True):
    """The text is kept so that vectors can be rebuilt."""

    title: str
    text: str
    # For a revision, the sentences that it added.
    added: list[str] | None = None
    # In the archive, those of its `Version`.
    marks: bytes | None = None
    # Whether `text` is only what the revision added.
    is_excerpt: bool = False


class Derived(NamedTuple):
    """Vectors, ranks or cleanings, which only hold for the analyser that made them."""

    analyser: str
    data: bytes


class _Compressor(threading.local):
    """Making one takes longer than a short text does, and threads cannot share one."""

    def __init__(self) -> None:
        self.compress = zstandard.ZstdCompressor(level=1).compress


_COMPRESSOR = _Compressor()


def compress(value: object) -> bytes:
    return _COMPRESSOR.compress(pack(value))


def decompress(data: bytes, kind: type[T]) -> T:
    return unpack(zstandard.decompress(data), kind)
