"""A topic whose model cannot be loaded waits, and so do the documents that would close its batch.

They leave the log for a queue of the topic's own, so that their partition goes on. They are later
taken in with their first order and times, and give the batches that they would have given.
"""

from collections.abc import Iterator

from msgspec.structs import replace

from pnr_service.errors import ModelUnavailableError
from pnr_service.model.backoff import backoff_seconds
from pnr_service.ports import POLL_BYTES, POLL_RECORDS, Partition, Record
from pnr_service.storage.keys import TopicKeys
from pnr_service.storage.records import HeldRecord, Hold, Topic, compress, decompress
from pnr_service.storage.transaction import Transaction

_FIRST_RETRY_SECONDS, _LONGEST_RETRY_SECONDS = 2.0, 300.0
_RECORDS_PER_READ = 20


def after_failure(topic: Topic, error: ModelUnavailableError | str, now: float) -> Topic:
    hold = topic.hold or Hold(cause="", since=now, retry_at=now)
    wait = backoff_seconds(hold.failures, _FIRST_RETRY_SECONDS, _LONGEST_RETRY_SECONDS)
    hold = replace(hold, cause=str(error), failures=hold.failures + 1, retry_at=now + wait)
    return replace(topic, hold=hold)


def enqueue(transaction: Transaction, topic: Topic, partition: Partition, record: Record) -> Topic:
    assert topic.hold, "only a topic that is held has a queue"
    end = topic.hold.queue_end
    transaction.write(TopicKeys(topic.name).held(end), compress(HeldRecord(partition, record)))
    return replace(topic, hold=replace(topic.hold, queue_end=end + 1), partition=partition)


def next_records(transaction: Transaction, topic: Topic) -> Iterator[HeldRecord]:
    """The head of the queue, as much as a poll would bring."""
    numbers = topic.hold.queue[:POLL_RECORDS] if topic.hold else range(0)
    keys, size = TopicKeys(topic.name), 0
    while numbers and size < POLL_BYTES:
        some, numbers = numbers[:_RECORDS_PER_READ], numbers[_RECORDS_PER_READ:]
        for data in transaction.require(map(keys.held, some)):
            held = decompress(data, HeldRecord)
            size += len(held.record.value or b"")
            yield held


def dequeue(transaction: Transaction, topic: Topic) -> Topic:
    assert topic.hold, "only a topic that is held has a queue"
    start = topic.hold.queue_start
    transaction.delete(TopicKeys(topic.name).held(start))
    return replace(topic, hold=replace(topic.hold, queue_start=start + 1))
