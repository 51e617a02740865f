"""Finding where to read each partition from, and saying so when the log has lost that place."""

import time
from collections.abc import Collection, Mapping
from typing import NamedTuple

from pnr_service.model.messages import Rejection, reject
from pnr_service.ports import Partition, Span
from pnr_service.storage.positions import move_position, read_position
from pnr_service.storage.publishing import queue_rejections
from pnr_service.storage.transaction import Transaction


class Located(NamedTuple):
    offsets: dict[Partition, int]
    losses: list[Rejection]
    lost_records: int


def locate(
    transaction: Transaction, partitions: Collection[Partition], spans: Mapping[Partition, Span]
) -> Located:
    offsets, losses, lost_records, now = {}, [], 0, time.time()
    for partition in partitions:
        position = read_position(transaction, partition)
        # A partition has no span while it has no leader, or when its topic has been deleted.
        start, end = spans.get(partition) or Span(position or 0, position or 0)
        if position is not None and start <= position <= end:
            offsets[partition] = position
            continue
        move_position(transaction, partition, start)
        offsets[partition] = start
        if position is None:
            continue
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
