"""Deciding what one poll's records change."""

import heapq
import logging
import time
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from pnr_service.errors import BadDocumentError, ModelUnavailableError
from pnr_service.model.documents import decode_document
from pnr_service.model.messages import Rejection, reject
from pnr_service.ports import Fetch, Partition, Record
from pnr_service.runtime.observer import Work
from pnr_service.storage.backlog import is_disowned
from pnr_service.storage.buckets import bucket_of
from pnr_service.storage.headers import find_topic, header_keys, load_topic, save_topic
from pnr_service.storage.positions import move_position, read_position, require_attached
from pnr_service.storage.publishing import queue_rejections
from pnr_service.storage.records import Topic
from pnr_service.storage.transaction import Transaction
from pnr_service.topics import holding
from pnr_service.topics.admission import Arrival, admit
from pnr_service.topics.damage import blaming
from pnr_service.topics.encoders import EncoderOf

logger = logging.getLogger(__name__)


class StoreBehindError(Exception):
    """The store is older than the records in hand: it was rolled back."""


class PolledRecord(NamedTuple):
    partition: Partition
    record: Record
    decoded: Arrival | BadDocumentError

    @property
    def topic(self) -> str:
        decoded = self.decoded
        return decoded.document.topic if isinstance(decoded, Arrival) else decoded.topic or ""


def decode(fetches: Sequence[Fetch], own_stream: str) -> list[PolledRecord]:
    """The poll's records in order of arrival, each partition keeping its own order."""
    by_partition = [
        [
            _polled(partition, one, None if partition.stream == own_stream else partition.stream)
            for one in records
        ]
        for partition, _, _, records in fetches
    ]
    return list(heapq.merge(*by_partition, key=lambda one: one.record.arrival))


def decide(
    transaction: Transaction,
    fetches: Sequence[Fetch],
    polled: Sequence[PolledRecord],
    encoder_of: EncoderOf,
    bucket: int,
    deadline: float,
) -> Work:
    """`polled` are those records of the fetches that belong in the bucket.

    A close that ends after the deadline is the last. That changes no summary, only who waits.
    """
    # One round trip for all that admission needs, with the guarding keys first.
    arrivals = [one.decoded for one in polled if isinstance(one.decoded, Arrival)]
    ahead = header_keys({arrival.document.topic for arrival in arrivals})
    ahead += [key for arrival in arrivals for key in (arrival.versions_key, arrival.content_key)]
    require_attached(transaction, [fetch.partition for fetch in fetches], ahead, [bucket])
    done_before = {fetch.partition: _advance(transaction, fetch, bucket) for fetch in fetches}

    work, changed = Work(), dict[str, Topic]()
    for index, one in enumerate(polled, 1):
        arrival = one.decoded
        if one.record.offset < done_before[one.partition]:
            continue
        if isinstance(arrival, BadDocumentError):
            work.rejections.append(_reject(one, str(arrival), arrival.topic))
            continue
        name = arrival.document.topic
        before = changed.get(name) or load_topic(transaction, name)
        if is_disowned(transaction, name, one.partition, one.record):
            work.outcomes.append("ignored")
            continue
        if (topic := _admit_or_hold(transaction, before, one, work, encoder_of)) is not before:
            changed[name] = topic
        if topic.last_batch > before.last_batch and time.monotonic() > deadline and polled[index:]:
            work.slow.append(one.partition)
            for left in reversed(polled[index:]):
                offset = max(left.record.offset, done_before[left.partition])
                move_position(transaction, left.partition, bucket, offset)
            break
    for topic in changed.values():
        save_topic(transaction, topic)
    queue_rejections(transaction, work.rejections, time.time())
    return work


def pass_over(transaction: Transaction, fetches: Sequence[Fetch], buckets: Sequence[int]) -> None:
    """Move on the buckets for which the fetches hold nothing."""
    transaction.allow_division()
    require_attached(transaction, [fetch.partition for fetch in fetches], buckets=buckets)
    for bucket in buckets:
        for fetch in fetches:
            _advance(transaction, fetch, bucket)


def resume(transaction: Transaction, name: str, encoder_of: EncoderOf, deadline: float) -> Work:
    """Try a held topic's model again, and take in the next of the records that wait for it."""
    require_attached(transaction, buckets=[bucket_of(transaction.store, name)])
    work, topic = Work(), find_topic(transaction, name)
    if not (topic and topic.hold):
        return work
    if topic.hold.is_damage:
        # There is nothing to try, but the log is reminded.
        work.held.append(holding.after_failure(topic, topic.hold.cause, time.time()))
        save_topic(transaction, work.held[-1])
        return work
    try:
        encoder = encoder_of(topic.settings)
    except ModelUnavailableError as error:
        work.held.append(holding.after_failure(topic, error, time.time()))
        save_topic(transaction, work.held[-1])
        return work
    with blaming(topic):
        records = list(holding.next_records(transaction, topic))
    for partition, record in records:
        one = _polled(partition, record, name)
        topic = _admit(transaction, topic, one, work, lambda settings: encoder)
        topic = holding.dequeue(transaction, topic)
        if work.closes and time.monotonic() > deadline:
            break
    hold = replace(topic.hold, retry_at=0.0) if topic.hold and topic.hold.queue else None
    work.unfinished += [name] if hold else []
    save_topic(transaction, replace(topic, hold=hold))
    queue_rejections(transaction, work.rejections, time.time())
    return work


def _admit_or_hold(
    transaction: Transaction, topic: Topic, one: PolledRecord, work: Work, encoder_of: EncoderOf
) -> Topic:
    if not (topic.hold and (topic.hold.queue or topic.hold.is_damage)):
        closes_before = len(work.closes)
        try:
            topic = _admit(transaction, topic, one, work, encoder_of)
            return replace(topic, hold=None) if len(work.closes) > closes_before else topic
        except ModelUnavailableError as error:
            topic = holding.after_failure(topic, error, time.time())
            work.held.append(topic)
    return holding.enqueue(transaction, topic, one.partition, one.record)


def _admit(
    transaction: Transaction, topic: Topic, one: PolledRecord, work: Work, encoder_of: EncoderOf
) -> Topic:
    try:
        if isinstance(one.decoded, BadDocumentError):
            raise one.decoded
        with blaming(topic):
            topic, outcome, closes = admit(transaction, topic, one.decoded, encoder_of)
    except BadDocumentError as error:
        work.rejections.append(_reject(one, str(error), topic.name))
        return topic
    work.outcomes.append(outcome)
    work.closes += closes
    return topic


def _polled(partition: Partition, record: Record, topic: str | None) -> PolledRecord:
    """`topic` stands in for a missing one."""
    return PolledRecord(partition, record, _decode(partition, record, topic))


def _decode(partition: Partition, record: Record, topic: str | None) -> Arrival | BadDocumentError:
    if record.cause:
        return BadDocumentError(record.cause)
    try:
        return Arrival(decode_document(record.value, topic), record.arrival, partition)
    except BadDocumentError as error:
        return error.with_traceback(None)
    except Exception as error:
        logger.exception("decoding failed at %s offset %d", partition, record.offset)
        return BadDocumentError(f"cannot be read: {error!r}", topic)


def _advance(transaction: Transaction, fetch: Fetch, bucket: int) -> int:
    """Move the partition's position past the fetch, and return where it was."""
    position = read_position(transaction, fetch.partition, bucket)
    if position is None or position < fetch.start:
        raise StoreBehindError(fetch.partition)
    move_position(transaction, fetch.partition, bucket, max(position, fetch.end))
    return position


def _reject(one: PolledRecord, cause: str, topic: str | None) -> Rejection:
    partition, record = one.partition, one.record
    return reject(
        cause,
        origin=f"{partition} offset {record.offset}",
        payload=record.value or b"",
        time=record.arrival,
        topic=topic,
        record=(*partition, record.offset),
    )
