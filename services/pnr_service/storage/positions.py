"""How far each partition has been worked through. The store's position is the true one."""

import os
from collections.abc import Collection, Iterable, Mapping
from typing import Literal

from pnr_service.errors import StoreEmptiedError
from pnr_service.ports import Backend, Key, Log, Partition, Span, Store, StreamFilter
from pnr_service.storage.keys import ATTACHED, BOOKMARK, FORMAT, position_key
from pnr_service.storage.migrations import is_current, migrate
from pnr_service.storage.transaction import MissingValueError, Transaction, transact, unpack

Recovery = Literal["rebuild", "resume"]

_EMPTIED = (
    "Redis is empty, but workers have read this log before: topic settings and open batches are "
    "gone. Restore Redis, or set the topics up again and start `pnr worker` with --rebuild (read "
    "the log from its start, which sends old summaries again) or --resume (go on from the "
    "group's offsets)"
)


def stored_positions(store: Store, partitions: Collection[Partition]) -> dict[Partition, int]:
    values = store.read([position_key(partition) for partition in partitions])
    return {
        partition: unpack(value, int)
        for partition, value in zip(partitions, values, strict=True)
        if value is not None
    }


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
        if transaction.get_guarded(ATTACHED, bytes):
            return
        acknowledged = backend.log.acknowledged()
        if recovery is None and (any(acknowledged.values()) or _has_summaries(backend.log)):
            # Another worker may have attached and got going since the read above.
            if transaction.is_stale():
                return
            raise StoreEmptiedError(_EMPTIED)
        spans = backend.log.spans(StreamFilter(backend.log.streams.documents))
        # A rebuild starts at zero, so that what the log has dropped is reported as missing.
        starts = {p: 0 if recovery == "rebuild" else span.start for p, span in spans.items()}
        for partition, offset in (starts | (acknowledged if recovery == "resume" else {})).items():
            transaction.put(position_key(partition), offset)
        transaction.put(ATTACHED, os.urandom(12))

    migrate(backend.store)
    transact(backend.store, decide)


def require_attached(
    transaction: Transaction, partitions: Iterable[Partition] = (), ahead: Iterable[Key] = ()
) -> None:
    """The first read of a worker's transaction, which also brings positions and keys `ahead`."""
    transaction.read([ATTACHED, FORMAT, BOOKMARK, *map(position_key, partitions), *ahead])
    if not transaction.get_guarded(ATTACHED, bytes):
        raise StoreEmptiedError(_EMPTIED)
    if not is_current(transaction):
        migrate(transaction.store)
        raise MissingValueError("the store was restored from an older format")


def read_position(transaction: Transaction, partition: Partition) -> int | None:
    return transaction.get(position_key(partition), int)


def move_position(transaction: Transaction, partition: Partition, offset: int) -> None:
    transaction.guard(position_key(partition))
    transaction.put(position_key(partition), offset)


def _has_summaries(log: Log) -> bool:
    """Kafka forgets a group's offsets after a week without workers. This sign stays."""
    return any(span.end for span in log.spans(StreamFilter(log.streams.summaries)).values())
