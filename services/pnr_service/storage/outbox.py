"""Messages that are committed to the store but not yet known to be in the log."""

from collections.abc import Collection
from typing import Literal

import msgspec

from pnr_service.ports import Backend, Change, Key, Message, Store
from pnr_service.storage.buckets import bucket_of
from pnr_service.storage.keys import OUTBOX, in_bucket
from pnr_service.storage.transaction import Transaction, scan

KINDS = ("summaries", "rejected")


class UnsentMessage(msgspec.Struct, frozen=True, kw_only=True):
    id: str
    stream: Literal["summaries", "rejected"]
    topic: str
    # The order of sending within the topic.
    sequence: int
    mark: int = -1
    value: bytes
    queued_at: float

    def key_in(self, store: Store) -> Key:
        return in_bucket(Key(OUTBOX, self.id.encode()), bucket_of(store, self.topic))


def enqueue(transaction: Transaction, unsent: UnsentMessage) -> None:
    transaction.put(unsent.key_in(transaction.store), unsent)


def waiting(store: Store) -> list[UnsentMessage]:
    backlog = scan(store, OUTBOX, UnsentMessage).values()
    return sorted(backlog, key=lambda unsent: (unsent.topic, unsent.sequence))


def deliver(
    backend: Backend, topics: Collection[str] | None = None, kinds: Collection[str] = KINDS
) -> list[str]:
    """Send all that waits for these topics, whoever queued it, so that batches stay in order.

    Returns why some of it has to wait on, if the log takes the rest.
    """
    backlog = [one for one in waiting(backend.store) if topics is None or one.topic in topics]
    causes: list[str] = []
    for kind in kinds:
        stream, some = getattr(backend.log.streams, kind), [m for m in backlog if m.stream == kind]
        refused = backend.log.refused_keys(stream, {one.topic for one in some}) if some else {}
        causes += refused.values()
        if some := [one for one in some if one.topic not in refused]:
            messages = [Message(stream, one.topic, one.value, one.mark) for one in some]
            backend.log.append(messages)
            backend.store.commit(Change(writes={one.key_in(backend.store): None for one in some}))
    return causes
