"""What the service asks of a back end: an ordered log, and a store with conditional commits.

Both raise `UnavailableError` for any failure of their server.
"""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import repeat
from typing import NamedTuple, Protocol

# A poll stops taking records at either of these.
POLL_RECORDS = 500
POLL_BYTES = 4_000_000


class Partition(NamedTuple):
    stream: str
    number: int

    def __str__(self) -> str:
        return f"{self.stream} partition {self.number}"


class Span(NamedTuple):
    """The first offset that a partition still holds, and the one that it will give out next."""

    start: int
    end: int


class Record(NamedTuple):
    offset: int
    arrival: float
    value: bytes | None


class Fetch(NamedTuple):
    """Every record of a partition from `start` up to `end`. Offsets may have gaps."""

    partition: Partition
    start: int
    end: int
    records: list[Record]


class Message(NamedTuple):
    stream: str
    key: str
    value: bytes
    # For a log that trims itself: a summary's batch, or the offset of the document that a
    # rejection holds only in part.
    mark: int = -1


class Streams(NamedTuple):
    documents: str
    summaries: str
    rejected: str

    @classmethod
    def of(cls, prefix: str) -> "Streams":
        return cls(f"{prefix}.documents", f"{prefix}.summaries", f"{prefix}.rejected")


class Selection(NamedTuple):
    """One of our streams, and any other whose whole name matches a pattern."""

    stream: str
    patterns: tuple[re.Pattern[str], ...] = ()


# Asked whenever a reader does not know where to read some partitions from.
Locate = Callable[[Collection[Partition]], Mapping[Partition, int]]


class Reader(Protocol):
    def poll(self, timeout_seconds: float) -> list[Fetch]:
        """Wait for records, and return those that are there."""

    def cursors(self) -> Mapping[Partition, int]:
        """This reader's partitions, and where the next poll reads each from."""

    def relocate(self) -> None:
        """Forget the cursors, so that the next poll asks for them again."""

    def acknowledge(self, positions: Mapping[Partition, int]) -> None:
        """Tell lag tools how far the work is done. This may silently fail."""

    def close(self) -> None: ...


class Log(Protocol):
    streams: Streams

    def append(self, messages: Sequence[Message], *, in_turn: bool = False) -> None:
        """Return once every message is durable.

        With `in_turn`, no message overtakes an earlier one of its key, even when that one fails.
        """

    def spans(self, selection: Selection) -> dict[Partition, Span]: ...

    def partition_number(self, key: str, count: int) -> int:
        """Which of a stream's `count` partitions `append` puts a key in."""

    def reader(self, selection: Selection, locate: Locate, *, shared: bool = False) -> Reader:
        """Read all selected partitions or, if `shared`, this member's share among the workers."""

    def acknowledged(self) -> dict[Partition, int]:
        """The positions that workers last acknowledged."""

    def retention_seconds(self) -> float | None:
        """How long documents stay in the log, if a lost store would be rebuilt from it."""

    def release_documents(self, positions: Mapping[Partition, int]) -> None:
        """Allow the log to drop the documents before these positions."""

    def release_summaries(self, topic: str, before_batch: int) -> None:
        """Allow the log to drop a topic's earlier summaries."""

    def close(self) -> None: ...


class Key(NamedTuple):
    space: str
    field: bytes


def keys_in(space: str, fields: Iterable[bytes]) -> list[Key]:
    """Many keys at once, without a Python call for each."""
    return list(map(tuple.__new__, repeat(Key), zip(repeat(space), fields)))


def fields_by_space(keys: Sequence[Key]) -> dict[str, list[bytes]]:
    grouped: dict[str, list[bytes]] = {}
    for space, name in keys:
        grouped.setdefault(space, []).append(name)
    return grouped


@dataclass
class Change:
    """Applied whole, or not at all if any `expected` value (None: absent) no longer holds."""

    expected: dict[Key, bytes | None] = field(default_factory=dict)
    # Dropped before the writes are made.
    dropped_spaces: set[str] = field(default_factory=set)
    # None deletes.
    writes: dict[Key, bytes | None] = field(default_factory=dict)
    # When each topic's batch falls due. None cancels.
    timers: dict[str, float | None] = field(default_factory=dict)


class Store(Protocol):
    def read(self, keys: Sequence[Key]) -> list[bytes | None]:
        """Not a snapshot: spaces are read in turn, so name the keys that guard others first."""

    def scan(self, space: str) -> dict[bytes, bytes]:
        """All of a space as it is at one moment."""

    def due(self, now: float) -> list[str]:
        """The topics whose timer is at or before `now`, earliest first."""

    def commit(self, change: Change) -> bool: ...

    def concerns(self) -> list[str]:
        """What an operator should know about how safe the data is."""

    def close(self) -> None: ...


class Backend(NamedTuple):
    """A log and a store that belong together. Both may be used from several threads."""

    log: Log
    store: Store

    def close(self) -> None:
        self.log.close()
        self.store.close()
