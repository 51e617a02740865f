"""Running a worker until it is told to stop."""

import logging
import re
import threading
import time
import uuid
from contextlib import closing, suppress

from pnr_service.errors import StoreFullError, UnavailableError
from pnr_service.ports import Backend, Partition
from pnr_service.runtime.archivist import archiving_beside
from pnr_service.runtime.clock import ClockCloser
from pnr_service.runtime.observer import Observer
from pnr_service.runtime.outage import Outage
from pnr_service.runtime.room import with_room
from pnr_service.runtime.worker import Worker
from pnr_service.storage import positions, presence
from pnr_service.storage.records import Topic

logger = logging.getLogger(__name__)

# A record ends the wait at once. A shorter one would only cost an idle worker CPU.
_POLL_SECONDS = 1.0
_TICK_SECONDS = 0.25
_TIDY_SECONDS = 2.0
_LAG_SECONDS = 7.0
_INSPECTION_SECONDS = 5.0
# A worker that alone is cut off from the store must not keep its partitions from the others.
_GIVE_WAY_SECONDS = 10.0


def run_worker(
    backend: Backend,
    stop: threading.Event,
    *,
    pattern: re.Pattern[str] | None = None,
    observer: Observer | None = None,
    recovery: positions.Recovery | None = None,
) -> None:
    """Share the log with the other workers, riding out outages. `stop` lets the poll finish."""
    outage, attached = Outage(stop), False
    worker = Worker(backend, [pattern] if pattern else [], observer, shared=True)
    rounds = _Rounds(worker, pattern.pattern if pattern else None)

    def is_mine(topic: Topic) -> bool:
        # A worker that waits for room has no partitions, and the archive is what can give it room.
        return topic.partition in rounds.partitions or isinstance(outage.error, StoreFullError)

    with closing(worker), archiving_beside(backend, worker.observer, is_mine):

        def on_failure() -> None:
            worker.observer.looped(ready=False)
            rounds.restart()
            if outage.seconds > _GIVE_WAY_SECONDS:
                worker.reader.close()

        while not stop.is_set():
            with outage.attempt(on_failure):
                if not attached:
                    positions.attach(backend, recovery)
                    attached = True
                rounds.next()
                worker.observer.looped(ready=True)
        with suppress(UnavailableError):
            rounds.finish()


class _Rounds:
    """One turn of the loop: a poll, and the periodic chores whose time has come."""

    def __init__(self, worker: Worker, pattern: str | None) -> None:
        self._worker, self._pattern, self._id = worker, pattern, uuid.uuid4().hex
        # For other threads, which may not ask the reader.
        self.partitions: frozenset[Partition] = frozenset()
        self._obstacles: set[str] = set()
        self._alarms: set[str] = set()
        self.restart()

    def restart(self) -> None:
        self._clock = ClockCloser(self._worker)
        self._tidied_at = self._measured_at = self._ticked_at = self._inspected_at = float("-inf")
        self._fresh, self._closes_waiting, self._has_acknowledged = True, False, False

    def next(self) -> None:
        worker = self._worker
        if time.monotonic() - self._inspected_at >= _INSPECTION_SECONDS:
            self._inspect_store()
        if time.monotonic() - self._tidied_at >= _TIDY_SECONDS:
            self._tidy()
        if time.monotonic() - self._measured_at >= _LAG_SECONDS:
            self._measure_lag()
        worked = worker.poll(0.0 if self._closes_waiting else _POLL_SECONDS)
        if worked and not self._has_acknowledged:
            # The group's offsets are the only sign, later, that an empty store was once full.
            worker.reader.acknowledge(worker.reader.cursors())
            self._has_acknowledged = True
        if self._closes_waiting or time.monotonic() - self._ticked_at >= _TICK_SECONDS:
            self._closes_waiting = self._clock.tick(time.time())
            self._ticked_at = time.monotonic()

    def finish(self) -> None:
        presence.withdraw(self._worker.backend.store, self._id)
        if not self._fresh:
            self._worker.tidy()

    def _tidy(self) -> None:
        store = self._worker.backend.store
        self._worker.tidy(send_all=self._fresh)
        heartbeat = presence.Heartbeat(time.time(), self._pattern)
        with_room(store, lambda: presence.announce(store, self._id, heartbeat))
        self.partitions = frozenset(self._worker.reader.cursors())
        self._fresh, self._tidied_at = False, time.monotonic()

    def _inspect_store(self) -> None:
        alarms = set(self._worker.backend.store.alarms())
        for alarm in sorted(alarms - self._alarms):
            logger.warning("%s", alarm)
        self._alarms, self._inspected_at = alarms, time.monotonic()

    def _measure_lag(self) -> None:
        """This is also what notices a lost broker: a consumer waits in silence."""
        worker = self._worker
        log, store = worker.backend.log, worker.backend.store
        survey, mine = log.survey(worker.stream_filter), worker.reader.cursors()
        obstacles = set(survey.out_of_reach.values())
        for cause in sorted(obstacles - self._obstacles):
            logger.warning("%s; going on with the rest", cause)
        self._obstacles = obstacles
        lag = positions.lag(store, {p: span for p, span in survey.written.items() if p in mine})
        worker.observer.measured_lag(sum(lag.values()))
        self._measured_at = time.monotonic()
