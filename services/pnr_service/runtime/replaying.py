"""Running documents through the worker from start to finish."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from pnr_service.model.documents import Document
from pnr_service.model.messages import Rejection, Summary
from pnr_service.model.settings import Settings
from pnr_service.ports import Backend
from pnr_service.runtime.draining import OnProgress, close_open_batches, drain
from pnr_service.runtime.observer import Observer, Work
from pnr_service.storage.headers import change_settings
from pnr_service.storage.publishing import publish
from pnr_service.storage.transaction import Transaction, transact
from pnr_service.topics.encoders import topic_encoder


class _Collector(Observer):
    def __init__(self, on_rejection: Callable[[int, Rejection], None]) -> None:
        self.summaries: list[Summary] = []
        self._on_rejection = on_rejection

    def committed(self, work: Work) -> None:
        self.summaries += [closed.summary for closed in work.closes]
        for rejection in work.rejections:
            assert rejection.record, "a worker's rejection names its record"
            self._on_rejection(rejection.record[2], rejection)


def replay(
    scratch: Backend,
    documents: Sequence[Document],
    changes: Mapping[str, object],
    on_rejection: Callable[[int, Rejection], None] = lambda index, rejection: None,
    on_progress: OnProgress = lambda done, total: None,
) -> list[Summary]:
    """All summaries of the documents, in order of time, using an empty embedded back end."""

    def configure(transaction: Transaction) -> None:
        for name in {document.topic for document in documents}:
            change_settings(transaction, name, changes)

    topic_encoder(Settings().changed(changes))  # a missing model stops this before any work
    transact(scratch.store, configure)
    publish(scratch, documents)
    collector = _Collector(on_rejection)
    drain(scratch, observer=collector, on_progress=on_progress)
    close_open_batches(scratch, observer=collector)
    return in_order_of_time(collector.summaries)


def in_order_of_time(summaries: Iterable[Summary]) -> list[Summary]:
    return sorted(summaries, key=lambda one: (one.window.start, one.topic, one.batch))
