"""Putting documents and rejections into the log, and counting the rejections."""

import time
from collections.abc import Callable, Sequence
from functools import partial

import msgspec

from pnr_service.model.documents import Document, encode_document
from pnr_service.model.messages import Rejection
from pnr_service.ports import Backend, Key, Message, Store
from pnr_service.storage import outbox
from pnr_service.storage.keys import REJECTIONS, RETRIED, TopicKeys
from pnr_service.storage.transaction import Transaction, scan, transact

_DOCUMENTS_PER_SEND = 1000
_REJECTIONS_PER_COMMIT = 200


def publish(
    backend: Backend,
    documents: Sequence[Document],
    rejections: Sequence[Rejection] = (),
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> None:
    """Return once the documents are durable, and the rejections are in the rejected log."""
    stream = backend.log.streams.documents
    for start in range(0, len(documents), _DOCUMENTS_PER_SEND):
        on_progress(start, len(documents))
        part = documents[start : start + _DOCUMENTS_PER_SEND]
        backend.log.append([Message(stream, one.topic, encode_document(one)) for one in part])
    for start in range(0, len(rejections), _REJECTIONS_PER_COMMIT):
        some = rejections[start : start + _REJECTIONS_PER_COMMIT]
        transact(backend.store, partial(queue_rejections, rejections=some, now=time.time()))
        outbox.deliver(backend, {rejection.topic or "" for rejection in some}, ["rejected"])


def queue_rejections(transaction: Transaction, rejections: Sequence[Rejection], now: float) -> None:
    for sequence, rejection in enumerate(rejections):
        _count_rejections(transaction, rejection.topic, 1)
        unsent = outbox.UnsentMessage(
            id=rejection.id,
            stream="rejected",
            topic=rejection.topic or "",
            sequence=sequence,
            mark=rejection.record[2] if rejection.record and rejection.truncated else -1,
            value=msgspec.json.encode(rejection),
            queued_at=now,
        )
        outbox.enqueue(transaction, unsent)


def mark_settled(transaction: Transaction, rejection: Rejection, now: float) -> None:
    """It was sent again, or dismissed."""
    key = Key(RETRIED, rejection.id.encode())
    if not transaction.get_guarded(key, float):
        transaction.put(key, now)
        _count_rejections(transaction, rejection.topic, -1)


def rejection_counts(store: Store) -> dict[str, int]:
    """Open rejections, by topic. Those with no readable topic are under ''."""
    return scan(store, REJECTIONS, int)


def _count_rejections(transaction: Transaction, topic: str | None, more: int) -> None:
    key = TopicKeys(topic or "").rejections
    total = (transaction.get_guarded(key, int) or 0) + more
    if total > 0:
        transaction.put(key, total)
    else:
        transaction.delete(key)
