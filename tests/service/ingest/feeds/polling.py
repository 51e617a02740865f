"""What the tests of polling share."""

from pnr_service.ingest.feeds.subscriptions import FeedOptions, add_feed
from pnr_service.model.documents import decode_document
from pnr_service.ports import StreamFilter


def add(backend, url, topic="port", check=False, **options):
    options = FeedOptions(**{"allow_private": True, **options})
    return add_feed(backend.store, topic, url, options, check=check)


def published(backend):
    selection = StreamFilter(backend.log.streams.documents)
    count = sum(span.end for span in backend.log.spans(selection).values())
    reader, documents = backend.log.reader(selection, lambda some: dict.fromkeys(some, 0)), []
    while len(documents) < count:
        documents += [decode_document(r.value) for f in reader.poll(1) for r in f.records]
    reader.close()
    return documents


def outcomes(results):
    return [(result.outcome, result.published) for result in results]
