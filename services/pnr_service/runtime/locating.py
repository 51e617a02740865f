"""Finding where to read each partition from, and saying so when the log has lost that place."""

import time
from collections.abc import Collection, Mapping
from typing import NamedTuple

from pnr_service.model.messages import Rejection, reject
from pnr_service.ports import Log, Partition, Span, StreamFilter
from pnr_service.storage.positions import move_position, read_position
from pnr_service.storage.publishing import queue_rejections
from pnr_service.storage.transaction import Transaction

_SECOND_LOOK_SECONDS = 2.0


class Located(NamedTuple):
    offsets: dict[Partition, int]
    losses: list[Rejection]
    lost_records: int


def trusted_spans(
    transaction: Transaction, partitions: Collection[Partition], log: Log, streams: StreamFilter
) -> dict[Partition, Span]:
    """A broker that wakes from a pause gives its old ends, until it learns that another leads."""
    spans, buckets = log.spans(streams), range(transaction.store.bucket_count)
    known = [one for one in partitions if one in spans]
    if any((read_position(transaction, p, n) or 0) > spans[p].end for p in known for n in buckets):
        time.sleep(_SECOND_LOOK_SECONDS)
        return log.spans(streams)
    return spans


def locate(
    transaction: Transaction, partitions: Collection[Partition], spans: Mapping[Partition, Span]
) -> Located:
    offsets, losses, lost_records, now = {}, [], 0, time.time()
    buckets = range(transaction.store.bucket_count)
    for partition in partitions:
        stored = [read_position(transaction, partition, bucket) for bucket in buckets]
        known = [position for position in stored if position is not None]
        least, most = min(known, default=0), max(known, default=0)
        # A partition has no span while it has no leader, or when its topic has been deleted.
        start, end = spans.get(partition) or Span(0 if None in stored else least, most)
        moved = [
            bucket
            for bucket, position in enumerate(stored)
            if position is None or position < start or most > end
        ]
        for bucket in moved:
            move_position(transaction, partition, bucket, start)
        offsets[partition] = start if moved else least
        if not known or start <= least <= most <= end:
            continue
        position = most if most > end else least
        if position < start:
            lost_records += start - position
            cause = (
                f"{start - position:,} records are missing: offsets {position} to {start - 1} "
                "left the log before their work was stored"
            )
        else:
            cause = (
                f"records may be missing: the log ends at offset {end}, before the stored "
                f"position {position}, so it was replaced or cut; reading it from its start"
            )
        losses.append(reject(cause, origin=str(partition), payload=b"", time=now))
    queue_rejections(transaction, losses, now)
    return Located(offsets, losses, lost_records)
