"""Listing rejected input, and sending it again."""

from collections.abc import Iterator
from contextlib import closing

from pnr_service.errors import BadDocumentError, UnavailableError
from pnr_service.model import rules
from pnr_service.model.documents import decode_document
from pnr_service.model.messages import Rejection
from pnr_service.ports import Backend, Log, Partition, Store, StreamFilter
from pnr_service.runtime.follower import Follower
from pnr_service.storage.headers import read_topic
from pnr_service.storage.publishing import mark_settled, publish
from pnr_service.storage.rejections import Logged, clearings, still_open
from pnr_service.storage.transaction import transact


def list_rejections(backend: Backend) -> Iterator[Rejection]:
    """The rejections that have been neither retried with success nor dismissed."""
    cleared = clearings(backend.store)
    with Follower(backend.log, backend.log.streams.rejected, Rejection, {}) as follower:
        for messages in follower.polls_to_end():
            logged = list(map(Logged._make, messages))
            yield from (one.rejection for one in still_open(backend.store, logged, cleared))


def dismiss(store: Store, rejection: Rejection, now: float) -> None:
    transact(store, lambda transaction: mark_settled(transaction, rejection, now))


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
    dismiss(backend.store, rejection, now)


def _whole_record(log: Log, rejection: Rejection) -> bytes | None:
    if rejection.record:
        stream, number, offset = rejection.record
        partition, stream_filter = Partition(stream, number), StreamFilter(stream)
        spans, _, out_of_reach = log.survey(stream_filter)
        if partition in out_of_reach:
            raise UnavailableError(out_of_reach[partition])
        if partition in spans and spans[partition].start <= offset < spans[partition].end:
            starts = dict.fromkeys(out_of_reach, 0) | {one: end for one, (_, end) in spans.items()}
            starts[partition] = offset
            with closing(log.reader(stream_filter, lambda _: starts)) as reader:
                for fetch in reader.poll(10.0):
                    if fetch.partition == partition and fetch.records[:1]:
                        record = fetch.records[0]
                        if record.offset == offset:
                            return record.value
    raise BadDocumentError(f"only its first 64 kB were kept; mend {rejection.origin} and send it")
