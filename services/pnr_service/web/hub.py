"""One reader of the summaries, shared by every event stream."""

import asyncio
import math
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import takewhile
from typing import NamedTuple

import msgspec

from pnr_service.model.messages import Summary
from pnr_service.ports import Backend
from pnr_service.runtime.follower import Cursor, Follower, Reading
from pnr_service.runtime.outage import Outage
from pnr_service.storage.migrations import is_current
from pnr_service.storage.transaction import Transaction

KEPT_PER_PARTITION = 500
_POLL_SECONDS = 0.25
_CHECK_SECONDS = 2.0
# A server that hangs is named long before a request to it times out.
_SILENCE_SECONDS = 6.0


class Event(NamedTuple):
    partition: int
    offset: int
    id: str
    topic: str
    data: bytes


class EventRange(NamedTuple):
    """Every summary from some cursor up to `end`."""

    events: list[Event]
    end: Cursor


class Hub:
    """Keeps the latest summaries in memory. One more reader serves all who are further behind."""

    def __init__(self, backend: Backend) -> None:
        log, self._store = backend.log, backend.store
        self._live = Follower(log, log.streams.summaries, Summary)
        self._backlog = Follower(log, log.streams.summaries, Summary, {})
        self._lock, self._backlog_lock = threading.Lock(), threading.Lock()
        # Memory holds all that lies between the floor and the head.
        self._floor, self._head = dict(self._live.cursor), dict(self._live.cursor)
        self._recent: dict[int, deque[Event]] = {}
        self._listeners: dict[asyncio.Event, asyncio.AbstractEventLoop] = {}
        # The id of each topic's latest summary, and under "" that of any topic.
        self.latest_ids: dict[str, str] = {}
        self.is_stopped = False
        self._outage: str | None = None
        self._awaited, self._answered_at, self._failed_at = "the log", time.monotonic(), -math.inf
        # This blocks.
        self.fitted = self._backlog.fitted

    @property
    def head(self) -> Cursor:
        with self._lock:
            return dict(self._head)

    @property
    def listeners(self) -> int:
        return len(self._listeners)

    @property
    def has_outage(self) -> bool:
        return self._outage is not None

    @property
    def trouble(self) -> str | None:
        """Why no update can come just now, if that is so."""
        is_silent = time.monotonic() - self._answered_at > _SILENCE_SECONDS
        return self._outage or (f"{self._awaited} does not answer" if is_silent else None)

    @property
    def seconds_since_trouble(self) -> float:
        return 0.0 if self.trouble else time.monotonic() - self._failed_at

    def run(self, stop: threading.Event) -> None:
        outage, checked_at = Outage(stop), time.monotonic()
        with self._live:
            while not stop.is_set():
                with outage.attempt(lambda: setattr(self, "_outage", str(outage.error))):
                    if self.has_outage or time.monotonic() - checked_at > _CHECK_SECONDS:
                        self._check_servers()
                        checked_at = time.monotonic()
                    self._keep(self._live.read(_POLL_SECONDS))
                    self._failed_at = time.monotonic() if self.trouble else self._failed_at
                    self._outage, self._answered_at = None, time.monotonic()
        with self._backlog_lock:
            self._backlog.close()

    def end_streams(self) -> None:
        self.is_stopped = True
        self._wake()

    @contextmanager
    def listening(self) -> Iterator[asyncio.Event]:
        """An event of the running loop that is set whenever there may be more to read."""
        arrived = asyncio.Event()
        with self._lock:
            self._listeners[arrived] = asyncio.get_running_loop()
        try:
            yield arrived
        finally:
            with self._lock:
                del self._listeners[arrived]

    def recent(self, cursor: Cursor) -> EventRange | None:
        """What follows the cursor, unless memory does not reach back to it."""
        with self._lock:
            if any(cursor.get(number, 0) < floor for number, floor in self._floor.items()):
                return None
            events = [
                event
                for number, kept in self._recent.items()
                for event in _from_offset(kept, cursor.get(number, 0))
            ]
            return EventRange(
                events, {n: max(end, cursor.get(n, 0)) for n, end in self._head.items()}
            )

    def older(self, cursor: Cursor) -> EventRange:
        """The next part of what follows the cursor, from the log. This blocks."""
        with self._backlog_lock:
            self._backlog.seek(cursor)
            reading = self._backlog.read(1.0)
        return EventRange(_events(reading), reading.end)

    def _check_servers(self) -> None:
        self._awaited = "the store"
        is_current(Transaction(self._store))
        self._awaited = "the log"
        self._live.ends()

    def _keep(self, reading: Reading[Summary]) -> None:
        events = _events(reading)
        with self._lock:
            for number, offset in reading.start.items():
                if self._head.get(number) != offset:
                    self._floor[number], self._recent[number] = offset, deque()
            for event in events:
                kept = self._recent.setdefault(event.partition, deque())
                kept.append(event)
                self.latest_ids[event.topic] = self.latest_ids[""] = event.id
                if len(kept) > KEPT_PER_PARTITION:
                    self._floor[event.partition] = kept.popleft().offset + 1
            self._head = reading.end
        if reading.end != reading.start:
            self._wake()

    def _wake(self) -> None:
        with self._lock:
            for arrived, loop in self._listeners.items():
                loop.call_soon_threadsafe(arrived.set)


def _from_offset(kept: deque[Event], offset: int) -> list[Event]:
    return list(takewhile(lambda event: event.offset >= offset, reversed(kept)))[::-1]


def _events(reading: Reading[Summary]) -> list[Event]:
    # Encoded again, so that the data is one line whoever wrote the record.
    return [
        Event(partition, offset, summary.id, summary.topic, msgspec.json.encode(summary))
        for partition, offset, summary in reading.messages
    ]
