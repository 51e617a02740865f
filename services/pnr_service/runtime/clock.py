"""Closing batches by the clock, once nothing for them can still be waiting in the log."""

from typing import NamedTuple

import xxhash

from pnr_service.ports import Partition, Span
from pnr_service.runtime.worker import CLOSES_PER_COMMIT, Worker
from pnr_service.storage.positions import lag, still_readable

_RECHECK_SECONDS = 10.0


class Barrier(NamedTuple):
    """The end of the log as it was at a time. It vouches for the batches that were due by then."""

    time: float
    spans: dict[Partition, Span]


class ClockCloser:
    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        self._barrier: Barrier | None = None

    def tick(self, now: float) -> bool:
        """Close some of the batches that are due. Returns whether more may be waiting."""
        worker, store = self._worker, self._worker.backend.store
        if self._barrier is None:
            if not store.due(now):
                return False
            self._barrier = Barrier(now, worker.backend.log.spans(worker.stream_filter))
        barrier = self._barrier
        if any(lag(store, barrier.spans).values()):
            # A topic that was deleted or replaced would never be read to its noted end.
            if now - barrier.time > _RECHECK_SECONDS:
                self._barrier = self._without_vanished(barrier)
            return False
        names = self._own(store.due(barrier.time), barrier)
        if len(names) <= CLOSES_PER_COMMIT:
            self._barrier = None
        if not names:
            return False
        held = worker.close_batches(names[:CLOSES_PER_COMMIT], "clock", barrier.time).unfinished
        # A held topic's timer is its next try.
        resumed = [worker.resume(name) for name in held]
        return self._barrier is not None or any(not work.held for work in resumed)

    def _own(self, names: list[str], barrier: Barrier) -> list[str]:
        """This worker's share, so that workers do not all rank the same batch."""
        stream = self._worker.stream_filter.stream
        count = sum(partition.stream == stream for partition in barrier.spans)
        mine = {p.number for p in self._worker.reader.cursors() if p.stream == stream}
        return [name for name in names if xxhash.xxh3_64_intdigest(name.encode()) % count in mine]

    def _without_vanished(self, barrier: Barrier) -> Barrier:
        spans = self._worker.backend.log.spans(self._worker.stream_filter)
        return Barrier(barrier.time, still_readable(barrier.spans, spans))
