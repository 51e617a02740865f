"""Working on leased records as they fall due, each in a thread of its own."""

import logging
import queue
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

from pnr_service.errors import UnavailableError
from pnr_service.ports import Store
from pnr_service.storage.leases import L, Lease, LeaseLostError, Table

logger = logging.getLogger(__name__)
R = TypeVar("R")

_MOST_THREADS = 256
_YOUNG_SECONDS = 0.5
_IDLE_SECONDS = 0.5
_OUTAGE_PAUSE_SECONDS = 5.0


class _Running(NamedTuple):
    host: str
    started: float
    thread: threading.Thread
    release: Callable[[], None]


@dataclass
class LeasedJob(Generic[L, R]):
    """Any number may share a store. `work` claims its lease, which is released after it."""

    table: Table[L]
    store: Store
    clock: Callable[[], float]
    work: Callable[[Lease[L]], R | None]
    # Work holds a place among these only while it is young, so that slow work delays no other.
    at_once: int = _MOST_THREADS
    at_once_per_host: int = _MOST_THREADS
    # How long a stop waits for work under way, before another process may repeat it.
    grace_seconds: float = 0.0
    _running: dict[str, _Running] = field(default_factory=dict)
    _ended: queue.SimpleQueue[tuple[str, R | UnavailableError | None]] = field(
        default_factory=queue.SimpleQueue
    )

    def run(
        self,
        due: Callable[[], Mapping[str, str]],
        stop: threading.Event,
        on_end: Callable[[str, R | None], None] = lambda name, result: None,
    ) -> None:
        """Work until `stop` is set, waiting out outages. `due` gives names with their hosts."""
        try:
            while not stop.is_set():
                try:
                    self._start(due())
                    if not self._running:
                        stop.wait(_IDLE_SECONDS)
                    for name, result in self._finished():
                        on_end(name, result)
                except UnavailableError as error:
                    logger.warning("%s are paused: %s", self.table.space.capitalize(), error)
                    stop.wait(_OUTAGE_PAUSE_SECONDS)
        finally:
            self._hand_over()

    def once(self, hosts: Mapping[str, str]) -> Iterator[R]:
        """One pass over these names. An outage ends it."""
        waiting = dict(hosts)
        try:
            while waiting:
                self._start(waiting)
                for name, result in self._finished():
                    del waiting[name]
                    if result is not None:
                        yield result
        finally:
            self._hand_over()

    def _start(self, hosts: Mapping[str, str]) -> None:
        now, running = time.monotonic(), self._running
        young = Counter(one.host for one in running.values() if now - one.started < _YOUNG_SECONDS)
        for name, host in hosts.items():
            if young.total() >= self.at_once or len(running) >= _MOST_THREADS:
                return
            if name not in running and young[host] < self.at_once_per_host:
                young[host] += 1
                lease = Lease(self.table, self.store, name, self.clock)
                thread = threading.Thread(target=self._attempt, args=(lease,), daemon=True)
                running[name] = _Running(host, now, thread, lease.release)
                thread.start()

    def _attempt(self, lease: Lease[L]) -> None:
        end: R | UnavailableError | None = None
        try:
            with suppress(LeaseLostError):
                end = self.work(lease)
            lease.release()
        except UnavailableError as error:
            end = error
            with suppress(UnavailableError):
                lease.release()
        except Exception:
            # The lease is left to run out, so that this is not tried again without a pause.
            logger.exception("work on %s %r raised", self.table.space, lease.name)
        self._ended.put((lease.name, end))

    def _finished(self) -> Iterator[tuple[str, R | None]]:
        """Wait briefly for work to end. A failure of the back end is raised here."""
        with suppress(queue.Empty):
            name, end = self._ended.get(bool(self._running), _YOUNG_SECONDS / 2)
            while True:
                del self._running[name]
                if isinstance(end, UnavailableError):
                    raise end
                yield name, end
                name, end = self._ended.get_nowait()

    def _hand_over(self) -> None:
        """Threads that have lost their lease can store nothing more."""
        deadline = time.monotonic() + self.grace_seconds
        with suppress(UnavailableError):
            for one in self._running.values():
                one.thread.join(max(0.0, deadline - time.monotonic()))
                one.release()
