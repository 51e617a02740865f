"""Messages that are committed to the store but not yet known to be in the log."""

from collections.abc import Collection
from typing import Literal

import msgspec

from pnr_service.ports import Backend, Change, Key, Message, Store
from pnr_service.storage.keys import OUTBOX
from pnr_service.storage.transaction import Transaction, unpack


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
    backlog = [unpack(data, UnsentMessage) for data in store.scan(OUTBOX).values()]
    return sorted(backlog, key=lambda unsent: (unsent.topic, unsent.sequence))


def deliver(backend: Backend, topics: Collection[str] | None = None) -> None:
    """Send all that waits for these topics, whoever queued it, so that batches stay in order."""
    backlog = [one for one in waiting(backend.store) if topics is None or one.topic in topics]
    if not backlog:
        return
    log = backend.log
    if summaries := [
        Message(log.streams.summaries, unsent.topic, unsent.value, unsent.mark)
        for unsent in backlog
        if unsent.stream == "summaries"
    ]:
        log.append(summaries, in_turn=True)
    if rejections := [
        Message(log.streams.rejected, unsent.topic, unsent.value, unsent.mark)
        for unsent in backlog
        if unsent.stream == "rejected"
    ]:
        log.append(rejections)
    backend.store.commit(Change(writes={unsent.key: None for unsent in backlog}))
