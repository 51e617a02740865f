"""Listing rejected input, and sending it again."""

from collections.abc import Iterator
from contextlib import closing

from pnr_service.errors import BadDocumentError
from pnr_service.ports import Backend, Key, Log, Partition, Selection
from pnr_service.state.intake import count_rejections, publish
from pnr_service.state.layout import RETRIED
from pnr_service.state.tail import Tail
from pnr_service.state.topics import read_topic
from pnr_service.state.transaction import Transaction, transact
from pnr_service.stream import rules
from pnr_service.stream.documents import decode_document
from pnr_service.stream.messages import Rejection


def list_rejections(backend: Backend) -> Iterator[Rejection]:
    """The rejections that have not been retried with success."""
    retried = backend.store.scan(RETRIED)
    with Tail(backend.log, backend.log.streams.rejected, Rejection, {}) as tail:
        yield from (one for one in tail.to_end() if one.id.encode() not in retried)


def retry(backend: Backend, rejection: Rejection, topic: str | None, now: float) -> None:
    """Publish the input again, or raise `BadDocumentError` with why it would still be refused."""
    raw = (
        _whole_record(backend.log, rejection) if rejection.truncated else rejection.payload_bytes()
    )
    if not raw:
        raise BadDocumentError(rejection.cause)
    document = decode_document(raw, rejection.topic or topic)
    if header := read_topic(backend.store, document.topic):
        rules.place(header.progress, header.settings, document.published, now)
    publish(backend, [document])

    def mark(transaction: Transaction) -> None:
        key = Key(RETRIED, rejection.id.encode())
        transaction.guard(key)
        if not transaction.get(key, float):
            transaction.put(key, now)
            count_rejections(transaction, rejection.topic, -1)

    transact(backend.store, mark)


def _whole_record(log: Log, rejection: Rejection) -> bytes | None:
    if rejection.record:
        stream, number, offset = rejection.record
        partition, selection = Partition(stream, number), Selection(stream)
        spans = log.spans(selection)
        if partition in spans and spans[partition].start <= offset < spans[partition].end:
            starts = {one: span.end for one, span in spans.items()} | {partition: offset}
            with closing(log.reader(selection, lambda _: starts)) as reader:
                for fetch in reader.poll(10.0):
                    if fetch.partition == partition and fetch.records[:1]:
                        record = fetch.records[0]
                        if record.offset == offset:
                            return record.value
    raise BadDocumentError(f"only its first 64 kB were kept; mend {rejection.origin} and send it")
