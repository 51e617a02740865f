"""Working through what has been published so far, and flushing after it."""

import re
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import closing

from pnr_service.model.messages import Summary
from pnr_service.ports import Backend
from pnr_service.runtime.observer import Observer, RejectionLogger
from pnr_service.runtime.outage import Outage
from pnr_service.runtime.worker import CLOSES_PER_COMMIT, Worker
from pnr_service.storage import positions, presence
from pnr_service.storage.headers import require_topic
from pnr_service.storage.transaction import Transaction
from pnr_service.topics.status import watched_streams

# Records done, and records in all.
OnProgress = Callable[[int, int], None]

_PATIENCE_SECONDS = 60.0
_STALL_SECONDS = 2.0


def drain(
    backend: Backend,
    *,
    patterns: Sequence[re.Pattern[str]] = (),
    observer: Observer | None = None,
    recovery: positions.Recovery | None = None,
    stop: threading.Event | None = None,
    on_progress: OnProgress = lambda done, total: None,
) -> None:
    """Finish everything published before now. Nothing closes by the clock.

    It reads every partition without joining the group, so it waits for no dead member.
    """
    stop = stop or threading.Event()
    positions.attach(backend, recovery)
    outage = Outage(stop, _PATIENCE_SECONDS)
    with closing(Worker(backend, patterns, observer)) as worker:
        goal = backend.log.spans(worker.stream_filter)
        total = sum(positions.lag(backend.store, goal).values())
        while True:
            with outage.attempt(lambda: worker.observer.looped(ready=False)):
                # Even with nothing to read, this finds out whether the log has lost records.
                worked = worker.poll(0.0 if not worker.reader.cursors() else 0.5)
                if not worked:
                    goal = positions.still_readable(goal, backend.log.spans(worker.stream_filter))
                left = sum(positions.lag(backend.store, goal).values())
                on_progress(total - left, total)
                worker.tidy(send_all=True)
                worker.observer.looped(ready=True)
            if outage.error and stop.is_set():
                raise outage.error
            if not outage.error and (not left or stop.is_set()):
                return


def settle(backend: Backend, on_progress: OnProgress = lambda done, total: None) -> None:
    """Return once all that was published before is in: by running workers, or else by us."""
    workers = presence.live_workers(backend.store, time.time())
    stream_filter = watched_streams(backend, workers)
    goal = backend.log.spans(stream_filter)
    total = left = sum(positions.lag(backend.store, goal).values())
    advanced_at = time.monotonic()
    while left and workers and time.monotonic() - advanced_at < _STALL_SECONDS:
        time.sleep(0.05)
        if (now_left := sum(positions.lag(backend.store, goal).values())) < left:
            left, advanced_at = now_left, time.monotonic()
            on_progress(total - left, total)
    if left:
        drain(
            backend,
            patterns=stream_filter.patterns,
            observer=RejectionLogger(),
            on_progress=on_progress,
        )


def flush(
    backend: Backend,
    names: Sequence[str] = (),
    on_progress: OnProgress = lambda done, total: None,
) -> list[Summary]:
    """Close the open batches of these topics, or of all, after what was published before."""
    settle(backend, on_progress)
    return close_open_batches(backend, names)


def close_open_batches(
    backend: Backend, names: Sequence[str] = (), observer: Observer | None = None
) -> list[Summary]:
    positions.attach(backend)
    transaction = Transaction(backend.store)
    chosen = [require_topic(transaction, name).name for name in names]
    chosen = sorted(set(chosen or backend.store.due(float("inf"))))
    with closing(Worker(backend, observer=observer)) as worker:
        summaries = [
            closed.summary
            for start in range(0, len(chosen), CLOSES_PER_COMMIT)
            for closed in worker.close_batches(
                chosen[start : start + CLOSES_PER_COMMIT], "flush"
            ).closes
        ]
        worker.tidy(send_all=True)
    return summaries
