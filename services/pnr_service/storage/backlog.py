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
    time: float
    streams: list[str]
    # Of those of their partitions that could be asked.
    ends: list[tuple[Partition, int]]


def unread_now(backend: Backend, topic: Topic) -> Backlog | None:
    own = backend.log.streams.documents
    others = sorted({topic.partition.stream} - {own}) if topic.partition else []
    patterns = tuple(re.compile(re.escape(name)) for name in others)
    try:
        survey = backend.log.survey(StreamFilter(own, patterns))
    except UnavailableError:
        return Backlog(time.time(), [own], [])
    if not (survey.out_of_reach or any(positions.lag(backend.store, survey.written).values())):
        return None
    ends = [(partition, span.end) for partition, span in survey.written.items()]
    return Backlog(time.time(), [own, *others], ends)


def is_disowned(transaction: Transaction, name: str, partition: Partition, record: Record) -> bool:
    """Whether a record was sent to a topic of this name that has since been deleted."""
    backlog = transaction.get(TopicKeys(name).backlog, Backlog)
    # A stream that is made again gives out its offsets again, so time counts too.
    if backlog is None or record.arrival >= backlog.time + _SKEW_SECONDS:
        return False
    if (end := dict(backlog.ends).get(partition)) is None:
        return partition.stream in backlog.streams and record.arrival < backlog.time
    return record.offset < end
