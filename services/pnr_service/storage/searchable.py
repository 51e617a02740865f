"""What search reads of the store. Anything may have expired since it was indexed."""

from collections.abc import Sequence
from typing import NamedTuple

import xxhash

from pnr_service.model.identity import Version
from pnr_service.model.messages import Summary
from pnr_service.ports import Store
from pnr_service.ports.index import Kind
from pnr_service.storage.keys import TopicKeys
from pnr_service.storage.records import Batch, Body, StoredDocument, Topic, decompress
from pnr_service.storage.transaction import Transaction, consult, unpack
from pnr_service.storage.versions import Versions


class StoredUpdate(NamedTuple):
    time: float
    summary: Summary


class StoredArticle(NamedTuple):
    document: StoredDocument
    body: Body


def next_number(topic: Topic, kind: Kind) -> int:
    if kind == "update":
        return topic.last_batch + 1
    return topic.progress.next_document if topic.progress else 0


def first_number(transaction: Transaction, topic: Topic, kind: Kind) -> int:
    if kind == "update":
        return topic.first_batch
    if topic.retained_batches:
        [oldest] = transaction.load([TopicKeys(topic.name).batch(topic.first_batch)], Batch)
        return oldest.tally.first_document
    tally = topic.progress.open if topic.progress else None
    return tally.first_document if tally else next_number(topic, kind)


def fingerprint(transaction: Transaction, name: str, kind: Kind, number: int) -> bytes:
    keys = TopicKeys(name)
    [data] = transaction.read([keys.summary(number) if kind == "update" else keys.document(number)])
    return xxhash.xxh3_64_digest(data or b"")


def read_updates(
    transaction: Transaction, name: str, numbers: Sequence[int]
) -> dict[int, StoredUpdate]:
    """Batches with nothing new are left out."""
    keys = TopicKeys(name)
    stored = transaction.read(key(n) for n in numbers for key in (keys.batch, keys.summary))
    updates = (
        (number, StoredUpdate(unpack(batch, Batch).time, decompress(summary, Summary)))
        for number, batch, summary in zip(numbers, stored[::2], stored[1::2], strict=True)
        if batch and summary
    )
    return {number: update for number, update in updates if update.summary.sentences}


def read_articles(
    transaction: Transaction, name: str, numbers: Sequence[int]
) -> dict[int, StoredArticle]:
    """Copies are left out: they have no text of their own."""
    keys = TopicKeys(name)
    stored = transaction.read(key(n) for n in numbers for key in (keys.document, keys.body))
    return {
        number: StoredArticle(unpack(document, StoredDocument), decompress(body, Body))
        for number, document, body in zip(numbers, stored[::2], stored[1::2], strict=True)
        if document and body
    }


def versions_from(store: Store, name: str, document_id: str, number: int) -> list[Version]:
    """A document's own version of its id, and the next."""

    def look(transaction: Transaction) -> list[Version]:
        keys = TopicKeys(name)
        transaction.read([keys.header, keys.versions(document_id)])
        transaction.guard(keys.header)
        return Versions(transaction, keys, document_id).from_document(number)

    return consult(store, look)
