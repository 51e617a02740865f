"""Putting documents and rejections into the log."""

import time
from collections.abc import Sequence
from functools import partial

import msgspec

from pnr_service.model.documents import Document, encode_document
from pnr_service.model.messages import Rejection
from pnr_service.ports import Backend, Message
from pnr_service.storage import outbox
from pnr_service.storage.keys import TopicKeys
from pnr_service.storage.transaction import Transaction, transact

_REJECTIONS_PER_COMMIT = 200


def publish(
    backend: Backend, documents: Sequence[Document], rejections: Sequence[Rejection] = ()
) -> None:
    """Return once the documents are durable, and the rejections are in the rejected log."""
    stream = backend.log.streams.documents
    if documents:
        backend.log.append([Message(stream, one.topic, encode_document(one)) for one in documents])
    for start in range(0, len(rejections), _REJECTIONS_PER_COMMIT):
        some = rejections[start : start + _REJECTIONS_PER_COMMIT]
        transact(backend.store, partial(queue_rejections, rejections=some, now=time.time()))
        outbox.deliver(backend, {rejection.topic or "" for rejection in some})


def queue_rejections(transaction: Transaction, rejections: Sequence[Rejection], now: float) -> None:
    for sequence, rejection in enumerate(rejections):
        count_rejections(transaction, rejection.topic, 1)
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


def count_rejections(transaction: Transaction, topic: str | None, more: int) -> None:
    key = TopicKeys(topic or "").rejections
    transaction.guard(key)
    total = (transaction.get(key, int) or 0) + more
    if total > 0:
        transaction.put(key, total)
    else:
        transaction.delete(key)
