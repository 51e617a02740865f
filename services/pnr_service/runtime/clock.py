"""Closing batches by the clock, once nothing for them can still be waiting in the log."""

import xxhash

from pnr_service.runtime.goal import Goal
from pnr_service.runtime.worker import CLOSES_PER_COMMIT, Worker
from pnr_service.storage.headers import find_topic, header_keys
from pnr_service.storage.transaction import Transaction

_REVIEW_SECONDS = 5.0


class ClockCloser:
    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        # Once reached, it vouches for the batches that were due when it was set.
        self._goal: Goal | None = None
        self._set_at = self._reviewed_at = 0.0

    def tick(self, now: float) -> bool:
        """Close some of the batches that are due. Returns whether more may be waiting."""
        worker, store = self._worker, self._worker.backend.store
        if self._goal is None:
            if not store.due(now):
                return False
            self._goal = Goal(worker.backend, worker.stream_filter)
            self._set_at = self._reviewed_at = now
        goal = self._goal
        if goal.left():
            if now - self._reviewed_at > _REVIEW_SECONDS:
                goal.review(give_up_on_transactions=True)
                self._reviewed_at = now
            return False
        names = self._unhindered(self._own(store.due(self._set_at), goal), goal)
        if len(names) <= CLOSES_PER_COMMIT:
            self._goal = None
        if not names:
            return False
        held = worker.close_batches(names[:CLOSES_PER_COMMIT], "clock", self._set_at).unfinished
        # A held topic's timer is its next try.
        resumed = [worker.resume(name) for name in held]
        return self._goal is not None or any(not work.held for work in resumed)

    def _own(self, names: list[str], goal: Goal) -> list[str]:
        """This worker's share, so that workers do not all rank the same batch."""
        stream = self._worker.stream_filter.stream
        count = sum(partition.stream == stream for partition in goal.partitions)
        mine = {p.number for p in self._worker.reader.cursors() if p.stream == stream}
        return [name for name in names if xxhash.xxh3_64_intdigest(name.encode()) % count in mine]

    def _unhindered(self, names: list[str], goal: Goal) -> list[str]:
        if not goal.obstacles:
            return names
        transaction = Transaction(self._worker.backend.store)
        transaction.read(header_keys(names))
        topics = filter(None, (find_topic(transaction, name) for name in names))
        return [topic.name for topic in topics if not goal.obstacle_of(topic)]
