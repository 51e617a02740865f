"""The documents that were still in the log when their topic was deleted."""

import re
import time

import msgspec

from pnr_service.errors import UnavailableError
from pnr_service.ports import Backend, Partition, Record, StreamFilter
from pnr_service.storage import positions
from pnr_service.storage.keys import TopicKeys
from pnr_service.storage.records import Topic
from pnr_service.storage.transaction import Transaction

# How far the log's clock may be ahead of ours.
_SKEW_SECONDS = 300.0


class Backlog(msgspec.Struct, frozen=True):
    # Also needed beside `ends`, since a stream that is made again gives out its offsets again.
    time: float
    # Of the partitions with unread records. None if the log could not be asked.
    ends: list[tuple[Partition, int]] | None


def unread_now(backend: Backend, topic: Topic) -> Backlog | None:
    own = backend.log.streams.documents
    others = {topic.partition.stream} - {own} if topic.partition else set()
    streams = StreamFilter(own, tuple(re.compile(re.escape(name)) for name in others))
    try:
        spans = backend.log.spans(streams)
    except UnavailableError:
        return Backlog(time.time(), None)
    lag = positions.lag(backend.store, spans)
    ends = [(partition, span.end) for partition, span in spans.items() if lag[partition]]
    return Backlog(time.time(), ends) if ends else None


def is_disowned(transaction: Transaction, name: str, partition: Partition, record: Record) -> bool:
    """Whether a record was sent to a topic of this name that has since been deleted."""
    if (backlog := transaction.get(TopicKeys(name).backlog, Backlog)) is None:
        return False
    if backlog.ends is None:
        return partition.stream.endswith(".documents") and record.arrival < backlog.time
    is_early = record.arrival < backlog.time + _SKEW_SECONDS
    return is_early and record.offset < dict(backlog.ends).get(partition, 0)
