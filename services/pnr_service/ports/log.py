"""An ordered log of records, in streams and partitions."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple, Protocol

from pnr_service.errors import UnavailableError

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


class Survey(NamedTuple):
    """A look at the partitions of some streams."""

    spans: dict[Partition, Span]
    # How many offsets lie beyond a span's end, unreadable until a producer ends its transaction.
    undecided: dict[Partition, int]
    # These have no span. Each comes with its cause.
    out_of_reach: dict[Partition, str]

    def whole(self) -> dict[Partition, Span]:
        """The spans, for a caller who cannot do without any."""
        for cause in self.out_of_reach.values():
            raise UnavailableError(cause)
        return self.spans

    @property
    def written(self) -> dict[Partition, Span]:
        return {
            one: Span(start, end + self.undecided.get(one, 0))
            for one, (start, end) in self.spans.items()
        }

    @property
    def open_transactions(self) -> dict[Partition, str]:
        return {
            one: f"{one} cannot be read past offset {self.spans[one].end} until another "
            "producer ends its open transaction"
            for one in self.undecided
        }


class Record(NamedTuple):
    offset: int
    arrival: float
    value: bytes | None
    # Why the log cannot hand over the whole value. It is rejected once, and blocks nothing.
    cause: str | None = None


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


class StreamFilter(NamedTuple):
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

    def set_aside(self, partitions: Collection[Partition], seconds: float) -> None:
        """Read only the others, until they have nothing more or the time is up."""

    def acknowledge(self, positions: Mapping[Partition, int]) -> None:
        """Tell lag tools how far the work is done. This may silently fail."""

    def close(self) -> None: ...


class Log(Protocol):
    streams: Streams

    def append(self, messages: Sequence[Message]) -> None:
        """Return once every message is durable.

        No message overtakes an earlier one of its key, even when that one fails.
        """

    def spans(self, stream_filter: StreamFilter) -> dict[Partition, Span]:
        """Of the partitions that can be read now."""

    def survey(self, stream_filter: StreamFilter) -> Survey: ...

    def refused_keys(self, stream: str, keys: Collection[str]) -> dict[str, str]:
        """Those that `append` is known to fail for just now, though it takes others, and why."""

    def partition_number(self, key: str, count: int) -> int:
        """Which of a stream's `count` partitions `append` puts a key in."""

    def reader(
        self, stream_filter: StreamFilter, locate: Locate, *, shared: bool = False
    ) -> Reader:
        """Read all selected partitions or, if `shared`, this member's share among the workers."""

    def acknowledged(self) -> dict[Partition, int]:
        """The positions that workers last acknowledged."""

    def retention_seconds(self) -> float | None:
        """How long documents stay in the log, if a lost store would be rebuilt from it."""

    def concerns(self) -> list[str]:
        """What an operator should know about how the log is set up."""

    def release_documents(self, positions: Mapping[Partition, int]) -> None:
        """Allow the log to drop the documents before these positions."""

    def release_summaries(self, topic: str, before_batch: int) -> None:
        """Allow the log to drop a topic's earlier summaries."""

    def close(self) -> None: ...
