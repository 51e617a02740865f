"""Messages that are committed to the store but not yet known to be in the log."""

from collections.abc import Collection
from typing import Literal

import msgspec

from pnr_service.ports import Backend, Change, Key, Message, Store
from pnr_service.state.layout import OUTBOX
from pnr_service.state.transaction import Transaction, unpack


class Letter(msgspec.Struct, frozen=True, kw_only=True):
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


def enqueue(transaction: Transaction, letter: Letter) -> None:
    transaction.put(letter.key, letter)


def waiting(store: Store) -> list[Letter]:
    letters = [unpack(data, Letter) for data in store.scan(OUTBOX).values()]
    return sorted(letters, key=lambda letter: (letter.topic, letter.sequence))


def deliver(backend: Backend, topics: Collection[str] | None = None) -> None:
    """Send all that waits for these topics, whoever queued it, so that batches stay in order."""
    letters = [one for one in waiting(backend.store) if topics is None or one.topic in topics]
    if not letters:
        return
    log = backend.log
    if summaries := [
        Message(log.streams.summaries, letter.topic, letter.value, letter.mark)
        for letter in letters
        if letter.stream == "summaries"
    ]:
        log.append(summaries, in_turn=True)
    if rejections := [
        Message(log.streams.rejected, letter.topic, letter.value, letter.mark)
        for letter in letters
        if letter.stream == "rejected"
    ]:
        log.append(rejections)
    backend.store.commit(Change(writes={letter.key: None for letter in letters}))
