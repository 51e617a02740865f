"""A topic whose entries the store has lost stops alone, and keeps its documents until a reset."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager

from msgspec.structs import replace

from pnr_service.errors import BadInputError
from pnr_service.ports import Store
from pnr_service.storage.headers import clear_history, find_topic, require_topic, save_topic
from pnr_service.storage.keys import TopicKeys
from pnr_service.storage.records import Hold, Topic
from pnr_service.storage.transaction import MissingValueError, Transaction, transact


class DamagedTopicError(MissingValueError):
    def __init__(self, topic: Topic) -> None:
        super().__init__(f"the store lacks entries of {topic.name!r}")
        self.topic = topic


@contextmanager
def blaming(topic: Topic) -> Iterator[None]:
    try:
        yield
    except MissingValueError as error:
        raise DamagedTopicError(topic) from error


def hold_damaged(transaction: Transaction, seen: Topic) -> Topic | None:
    """None if the topic has changed since it was `seen` to lack entries."""
    topic, now = find_topic(transaction, seen.name), time.time()
    if topic is None or topic.version != seen.version:
        return None
    hold = topic.hold or Hold(cause="", since=now, retry_at=now)
    topic = replace(topic, hold=hold.for_damage("some of its documents or batches"))
    save_topic(transaction, topic)
    return topic


def reset_topic(store: Store, name: str) -> Topic:
    """Forget all but its settings, its batch numbers and the documents that are held back."""

    def decide(transaction: Transaction) -> Topic:
        old = require_topic(transaction, name)
        if not (old.is_damaged or _lacks_entries(transaction, old)):
            raise BadInputError(f"{old.name!r} is not damaged, so it was left as it is")
        queue, hold = clear_history(transaction, old), None
        if queue:
            now = time.time()
            hold = Hold(cause="it was reset, and waits for a worker", since=now, retry_at=now)
            hold = replace(hold, queue_start=queue.start, queue_end=queue.stop)
        topic = Topic(
            name=old.name,
            life=os.urandom(8),
            settings=old.settings,
            partition=old.partition,
            last_batch=old.last_batch,
            first_batch=old.last_batch + 1,
            hold=hold,
        )
        save_topic(transaction, topic)
        return topic

    return transact(store, decide)


def _lacks_entries(transaction: Transaction, topic: Topic) -> bool:
    """Before any close has found out. Entries are evicted all at once, so the oldest tell."""
    keys, tally = TopicKeys(topic.name), topic.progress.open if topic.progress else None
    oldest = [keys.batch(number) for number in topic.retained_batches[:1]]
    return None in transaction.read(oldest + ([keys.document(tally.numbers[0])] if tally else []))
