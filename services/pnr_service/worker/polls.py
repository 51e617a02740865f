"""Deciding what one poll's records change."""

import heapq
import logging
import time
from collections.abc import Sequence
from typing import NamedTuple

from pnr_service.errors import BadDocumentError
from pnr_service.ports import Fetch, Partition, Record
from pnr_service.state.admission import Arrival, admit
from pnr_service.state.intake import queue_rejections
from pnr_service.state.layout import ATTACHED, FORMAT, TopicKeys, position_key
from pnr_service.state.positions import require_attached
from pnr_service.state.records import Topic
from pnr_service.state.topics import load_topic, save_topic
from pnr_service.state.transaction import Transaction
from pnr_service.stream.documents import decode_document
from pnr_service.stream.messages import Rejection, reject
from pnr_service.worker.observer import Work

logger = logging.getLogger(__name__)


class StoreBehindError(Exception):
    """The store is older than the records in hand: it was rolled back."""


class Entry(NamedTuple):
    partition: Partition
    record: Record
    decoded: Arrival | BadDocumentError


def decode(fetches: Sequence[Fetch], own_stream: str) -> list[Entry]:
    """The poll's records in order of arrival, each partition keeping its own order."""
    by_partition = [
        [_decode(fetch.partition, record, own_stream) for record in fetch.records]
        for fetch in fetches
    ]
    return list(heapq.merge(*by_partition, key=lambda entry: entry.record.arrival))


def decide(transaction: Transaction, fetches: Sequence[Fetch], entries: Sequence[Entry]) -> Work:
    _read_ahead(transaction, fetches, entries)
    require_attached(transaction)
    done_before = {fetch.partition: _advance(transaction, fetch) for fetch in fetches}

    work, changed = Work(), dict[str, Topic]()
    for entry in entries:
        arrival = entry.decoded
        if entry.record.offset < done_before[entry.partition]:
            continue
        if isinstance(arrival, BadDocumentError):
            work.rejections.append(_reject(entry, str(arrival), arrival.topic))
            continue
        name = arrival.document.topic
        try:
            topic = changed.get(name) or load_topic(transaction, name)
            topic, outcome, closes = admit(transaction, topic, arrival)
        except BadDocumentError as error:
            work.rejections.append(_reject(entry, str(error), name))
            continue
        work.outcomes.append(outcome)
        work.closes += closes
        if outcome != "ignored":
            changed[name] = topic
    for topic in changed.values():
        save_topic(transaction, topic)
    queue_rejections(transaction, work.rejections, time.time())
    return work


def _decode(partition: Partition, record: Record, own_stream: str) -> Entry:
    topic = None if partition.stream == own_stream else partition.stream
    try:
        document = decode_document(record.value, topic)
        return Entry(partition, record, Arrival(document, record.arrival, partition))
    except BadDocumentError as error:
        return Entry(partition, record, error.with_traceback(None))
    except Exception as error:
        logger.exception("decoding failed at %s offset %d", partition, record.offset)
        return Entry(partition, record, BadDocumentError(f"cannot be read: {error!r}", topic))


def _read_ahead(
    transaction: Transaction, fetches: Sequence[Fetch], entries: Sequence[Entry]
) -> None:
    """One round trip for all that admission needs, with the guarding keys first."""
    arrivals = [entry.decoded for entry in entries if isinstance(entry.decoded, Arrival)]
    topics = [TopicKeys(name) for name in {arrival.document.topic for arrival in arrivals}]
    transaction.read(
        [ATTACHED, FORMAT, *(position_key(fetch.partition) for fetch in fetches)]
        + [key for keys in topics for key in (keys.header, keys.deleted)]
        + [key for arrival in arrivals for key in (arrival.versions_key, arrival.content_key)]
    )


def _advance(transaction: Transaction, fetch: Fetch) -> int:
    """Move the partition's position past the fetch, and return where it was."""
    key = position_key(fetch.partition)
    transaction.guard(key)
    position = transaction.get(key, int)
    if position is None or position < fetch.start:
        raise StoreBehindError(fetch.partition)
    if fetch.end > position:
        transaction.put(key, fetch.end)
    return position


def _reject(entry: Entry, cause: str, topic: str | None) -> Rejection:
    partition, record = entry.partition, entry.record
    return reject(
        cause,
        origin=f"{partition} offset {record.offset}",
        payload=record.value or b"",
        time=record.arrival,
        topic=topic,
        record=(*partition, record.offset),
    )
