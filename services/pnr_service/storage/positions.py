"""How far each partition has been worked through. The store's position is the true one."""

import os
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Literal

from pnr_service.errors import StoreEmptiedError
from pnr_service.ports import Backend, Key, Log, Partition, Span, Store, StreamFilter
from pnr_service.storage.keys import (
    ATTACHED,
    BOOKMARK,
    FORMAT,
    POSITIONS,
    in_bucket,
    named_bucket,
    named_partition,
    position_key,
)
from pnr_service.storage.migrations import is_current, migrate
from pnr_service.storage.transaction import MissingValueError, Transaction, transact, unpack

Recovery = Literal["rebuild", "resume"]

_EMPTIED = (
    "{} empty, but workers have read this log before: {}topic settings and open batches are "
    "gone. Restore Redis, or set the topics up again and start `pnr worker` with --rebuild (read "
    "the log from its start, which sends old summaries again) or --resume (go on from the "
    "group's offsets)"
)


def stored_positions(store: Store, partitions: Collection[Partition]) -> dict[Partition, int]:
    """Each bucket has its own positions. A partition is done as far as the least of them."""
    count = store.bucket_count
    values = store.read(
        [position_key(one, bucket) for one in partitions for bucket in range(count)]
    )
    found = {one: set(values[n * count : (n + 1) * count]) for n, one in enumerate(partitions)}
    return {
        partition: min(unpack(value, int) for value in distinct if value)
        for partition, distinct in found.items()
        if None not in distinct
    }


def all_positions(store: Store) -> list[dict[Partition, int]]:
    """By bucket."""
    found: list[dict[Partition, int]] = [{} for _ in range(store.bucket_count)]
    for field, value in store.scan(POSITIONS).items():
        found[named_bucket(field)][named_partition(field)] = unpack(value, int)
    return found


def other_streams(backend: Backend) -> list[re.Pattern[str]]:
    """Patterns for the streams that workers have read beside the documents."""
    streams = {one.stream for positions in all_positions(backend.store) for one in positions}
    return [re.compile(re.escape(one)) for one in streams - {backend.log.streams.documents}]


def lag(store: Store, spans: Mapping[Partition, Span]) -> dict[Partition, int]:
    """How many offsets of each span are still to be worked through."""
    positions = stored_positions(store, spans)
    return {
        partition: max(0, span.end - max(span.start, positions.get(partition, 0)))
        for partition, span in spans.items()
    }


def attach(backend: Backend, recovery: Recovery | None = None) -> None:
    """Tie the store to the log before any work, unless it has been emptied behind our back."""

    def decide(transaction: Transaction) -> None:
        marks = [in_bucket(ATTACHED, bucket) for bucket in range(backend.store.bucket_count)]
        transaction.read(marks)
        empty = [n for n, mark in enumerate(marks) if not transaction.get_guarded(mark, bytes)]
        if not empty:
            return
        acknowledged = backend.log.acknowledged()
        if recovery is None and (any(acknowledged.values()) or _has_summaries(backend.log)):
            # Another worker may have attached and got going since the read above.
            if transaction.is_stale():
                return
            raise _emptied(is_partly=len(empty) < len(marks))
        spans = backend.log.spans(StreamFilter(backend.log.streams.documents))
        # A rebuild starts at zero, so that what the log has dropped is reported as missing.
        starts = {p: 0 if recovery == "rebuild" else span.start for p, span in spans.items()}
        starts |= acknowledged if recovery == "resume" else {}
        for bucket in empty:
            for partition, offset in starts.items():
                transaction.put(position_key(partition, bucket), offset)
            transaction.put(marks[bucket], os.urandom(12))

    migrate(backend.store)
    transact(backend.store, decide)


def require_attached(
    transaction: Transaction,
    partitions: Collection[Partition] = (),
    ahead: Iterable[Key] = (),
    buckets: Sequence[int] | None = None,
) -> None:
    """The first read of a worker's transaction, which also brings positions and keys `ahead`.

    The transaction then depends on these buckets, or on all.
    """
    store = transaction.store
    buckets = range(store.bucket_count) if buckets is None else buckets
    marks = [in_bucket(ATTACHED, bucket) for bucket in buckets]
    positions = [position_key(partition, bucket) for bucket in buckets for partition in partitions]
    transaction.read([*marks, FORMAT, BOOKMARK, *positions, *ahead])
    if not all(transaction.get_guarded(mark, bytes) for mark in marks):
        everywhere = [in_bucket(ATTACHED, bucket) for bucket in range(store.bucket_count)]
        raise _emptied(is_partly=len(everywhere) > 1 and any(store.read(everywhere)))
    if not is_current(transaction, guarded=0 in buckets):
        migrate(store)
        transaction.guard(FORMAT)
        transaction.guard(BOOKMARK)
        raise MissingValueError("the store was restored from an older format")


def read_position(transaction: Transaction, partition: Partition, bucket: int) -> int | None:
    return transaction.get(position_key(partition, bucket), int)


def move_position(transaction: Transaction, partition: Partition, bucket: int, offset: int) -> None:
    transaction.guard(key := position_key(partition, bucket))
    transaction.put(key, offset)


def _emptied(*, is_partly: bool) -> StoreEmptiedError:
    words = ("part of the Redis Cluster is", "that part's ") if is_partly else ("Redis is", "")
    return StoreEmptiedError(_EMPTIED.format(*words))


def _has_summaries(log: Log) -> bool:
    """Kafka forgets a group's offsets after a week without workers. This sign stays."""
    return any(span.end for span in log.spans(StreamFilter(log.streams.summaries)).values())
