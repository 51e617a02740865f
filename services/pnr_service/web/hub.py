"""One reader of the summaries, shared by every event stream."""

import asyncio
import logging
import threading
import time
from collections import deque
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager
from itertools import takewhile
from typing import NamedTuple

import msgspec

from pnr_service.errors import UnavailableError
from pnr_service.model.messages import Summary
from pnr_service.ports import Backend, Fetch, Partition, StreamFilter
from pnr_service.runtime.backoff import Backoff
from pnr_service.storage.positions import stored_positions

logger = logging.getLogger(__name__)

# By partition number, the next offset to read.
Cursor = dict[int, int]

KEPT_PER_PARTITION = 500
_POLL_SECONDS = 0.25
_CHECK_SECONDS = 2.0
_DECODER = msgspec.json.Decoder(Summary)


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
        self._backend, self._stream_filter = backend, StreamFilter(backend.log.streams.summaries)
        self._lock = threading.Lock()
        self._head = {
            p.number: end for p, (_, end) in backend.log.spans(self._stream_filter).items()
        }
        # Memory holds all that lies between the floor and the head.
        self._floor = dict(self._head)
        self._recent: dict[int, deque[Event]] = {}
        self._listeners: dict[asyncio.Event, asyncio.AbstractEventLoop] = {}
        self._wanted: Cursor = {}
        self._backlog = backend.log.reader(
            self._stream_filter, lambda partitions: self._locate(partitions, self._wanted)
        )
        self._backlog_lock = threading.Lock()
        self.is_stopped = False
        # Why the servers cannot be used, if they cannot.
        self.outage: str | None = None

    @property
    def head(self) -> Cursor:
        with self._lock:
            return dict(self._head)

    @property
    def listeners(self) -> int:
        return len(self._listeners)

    def run(self, stop: threading.Event) -> None:
        backoff, checked_at = Backoff(stop), time.monotonic()
        with closing(self._backend.log.reader(self._stream_filter, self._locate_head)) as reader:
            while not stop.is_set():
                try:
                    if self.outage or time.monotonic() - checked_at > _CHECK_SECONDS:
                        # A consumer waits for a lost broker in silence.
                        log, store = self._backend
                        stored_positions(store, log.spans(self._stream_filter))
                        checked_at = time.monotonic()
                    self._keep(reader.poll(_POLL_SECONDS))
                except UnavailableError as error:
                    self.outage = str(error)
                    backoff.wait(error)
                else:
                    self.outage = None
                    backoff.succeeded()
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
            self._wanted = cursor
            self._backlog.relocate()
            events = [event for fetch in self._backlog.poll(1.0) for event in _events(fetch)]
            reached = {p.number: offset for p, offset in self._backlog.cursors().items()}
        return EventRange(events, cursor | reached)

    def fitted(self, cursor: Cursor) -> Cursor:
        """The cursor, with what the log does not hold replaced by the log's start. This blocks."""
        spans = self._backend.log.spans(self._stream_filter)
        return {
            p.number: offset if start <= (offset := cursor.get(p.number, start)) <= end else start
            for p, (start, end) in spans.items()
        }

    def _locate(self, partitions: Collection[Partition], cursor: Cursor) -> dict[Partition, int]:
        fitted = self.fitted(cursor)
        return {partition: fitted[partition.number] for partition in partitions}

    def _locate_head(self, partitions: Collection[Partition]) -> Mapping[Partition, int]:
        located = self._locate(partitions, self.head)
        with self._lock:
            for (_, number), offset in located.items():
                if self._head.get(number) != offset:
                    self._head[number] = self._floor[number] = offset
                    self._recent.pop(number, None)
        return located

    def _keep(self, fetches: list[Fetch]) -> None:
        for fetch in fetches:
            events, number = list(_events(fetch)), fetch.partition.number
            with self._lock:
                kept = self._recent.setdefault(number, deque())
                kept.extend(events)
                while len(kept) > KEPT_PER_PARTITION:
                    self._floor[number] = kept.popleft().offset + 1
                self._head[number] = fetch.end
        if fetches:
            self._wake()

    def _wake(self) -> None:
        with self._lock:
            for arrived, loop in self._listeners.items():
                loop.call_soon_threadsafe(arrived.set)


def _from_offset(kept: deque[Event], offset: int) -> list[Event]:
    return list(takewhile(lambda event: event.offset >= offset, reversed(kept)))[::-1]


def _events(fetch: Fetch) -> Iterator[Event]:
    for offset, _, value, _ in fetch.records:
        try:
            summary = _DECODER.decode(value or b"")
        except (ValueError, RecursionError) as error:
            logger.warning("skipped %s offset %d: %s", fetch.partition, offset, error)
            continue
        # Encoded again, so that the data is one line whoever wrote the record.
        data = msgspec.json.encode(summary)
        yield Event(fetch.partition.number, offset, summary.id, summary.topic, data)
