"""Messages that are committed to the store but not yet known to be in the log."""

from collections.abc import Collection
from typing import Literal

import msgspec

from pnr_service.ports import Backend, Change, Key, Message, Store
from pnr_service.storage.keys import OUTBOX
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

    @property
    def key(self) -> Key:
        return Key(OUTBOX, self.id.encode())


def enqueue(transaction: Transaction, unsent: UnsentMessage) -> None:
    transaction.put(unsent.key, unsent)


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
            backend.log.append(messages, in_turn=kind == "summaries")
            backend.store.commit(Change(writes={unsent.key: None for unsent in some}))
    return causes
