"""Deciding when each feed is polled. Every poll runs in a thread of its own."""

import logging
import math
import queue
import secrets
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import urlsplit

from pnr_service.errors import PnrError, UnavailableError
from pnr_service.ingest.feeds.visit import PollResult, Visit, released
from pnr_service.net.client import FetchError, WebClient
from pnr_service.ports import Backend, Store
from pnr_service.storage import feeds
from pnr_service.storage.feeds import Feed

__all__ = ["PollResult", "Poller", "log_result"]

log = logging.getLogger(__name__)

# A poll holds a place among these only while it is young, so slow ones delay no other.
_AT_ONCE = 8
_AT_ONCE_PER_HOST = 4
_YOUNG_SECONDS = 0.5
_MOST_THREADS = 256
_IDLE_SECONDS = 0.5
# Catches what other pollers have changed. Subscriptions are noticed at once, by the revision.
_RESCAN_SECONDS = 60.0
_LEASE_CHECK_SECONDS = 5.0
_OUTAGE_PAUSE_SECONDS = 5.0


def log_result(result: PollResult) -> None:
    if result.outcome == "failed":
        log.warning("Feed %s failed: %s", result.feed.url, result.feed.last_error)
    elif result.published:
        log.info("Feed %s: %d new", result.feed.url, result.published)
    for rejection in result.rejections:
        log.warning("Rejected %s: %s", rejection.origin, rejection.cause)


class Poller:
    """Any number may share a store: a lease gives each feed to one of them at a time."""

    def __init__(
        self,
        backend: Backend,
        *,
        allow_private: bool = False,
        client: WebClient | None = None,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self._backend = backend
        self._client = client or WebClient(allow_private=allow_private)
        self._clock = clock

    def poll_due(self) -> list[PollResult]:
        """One pass over the feeds whose time has come."""
        now = self._clock()
        due = [feed for feed in feeds.read_feeds(self._backend.store) if feed.due_at <= now]
        return list(self._pass(due, self._is_due))

    def poll_all(self, topics: frozenset[str] = frozenset()) -> Iterator[PollResult]:
        """One pass over all feeds, or those of some topics, due or not. Retry-After holds."""
        chosen = {
            feed.id: feed
            for feed in feeds.read_feeds(self._backend.store)
            if not topics or any(each.topic in topics for each in feed.subscriptions)
        }
        # A feed that another poller has read since this pass began is not read again.
        return self._pass(
            list(chosen.values()), lambda feed: feed.last_attempt == chosen[feed.id].last_attempt
        )

    def run(self, stop: threading.Event, report: Callable[[PollResult], None] = log_result) -> None:
        """Poll each feed as it falls due, until `stop` is set. Outages are waited out."""
        polls = _Polls(self._backend, self._client, self._clock, self._is_due)
        schedule = _Schedule(self._backend.store, self._clock)
        try:
            while not stop.is_set():
                try:
                    polls.start(schedule.due(), schedule.forget)
                    if polls.running:
                        for feed, result in polls.finished():
                            schedule.note(feed)
                            if result.outcome not in ("busy", "waiting"):
                                report(result)
                    else:
                        stop.wait(_IDLE_SECONDS)
                except PnrError as error:
                    log.warning("Feeds are paused: %s", error)
                    schedule = _Schedule(self._backend.store, self._clock)
                    stop.wait(_OUTAGE_PAUSE_SECONDS)
        finally:
            polls.abandon()

    def _pass(self, chosen: list[Feed], is_wanted: Callable[[Feed], bool]) -> Iterator[PollResult]:
        polls = _Polls(self._backend, self._client, self._clock, is_wanted)
        waiting = {feed.id: _host(feed) for feed in chosen}
        try:
            while waiting or polls.running:
                polls.start(list(waiting.items()), waiting.pop)
                yield from (result for _, result in polls.finished())
        finally:
            polls.abandon()

    def _is_due(self, feed: Feed) -> bool:
        return feed.next_poll <= self._clock()


class _Schedule:
    """When each feed falls due, as last seen. The claim checks again, so this may be stale."""

    def __init__(self, store: Store, clock: Callable[[], float]) -> None:
        self._store = store
        self._clock = clock
        self._revision: bytes | None = None
        self._rescan_at = -math.inf
        self._due: dict[str, tuple[float, str]] = {}

    def due(self) -> list[tuple[str, str]]:
        """Ids and hosts, the longest overdue first."""
        revision = feeds.read_revision(self._store)
        if revision != self._revision or time.monotonic() >= self._rescan_at:
            self._due = {}
            for feed in feeds.read_feeds(self._store):
                self.note(feed)
            self._revision, self._rescan_at = revision, time.monotonic() + _RESCAN_SECONDS
        now = self._clock()
        overdue = sorted((at, name, host) for name, (at, host) in self._due.items() if at <= now)
        return [(name, host) for _, name, host in overdue]

    def note(self, feed: Feed) -> None:
        # Another poller's lease mostly ends long before its term, so look again soon.
        lease_end = min(feed.leased_until, self._clock() + _LEASE_CHECK_SECONDS)
        entry = (max(feed.next_poll, feed.not_before, lease_end), _host(feed))
        # A rescan may know better than a poll that has just ended. Too early does no harm.
        self._due[feed.id] = min(entry, self._due.get(feed.id, entry))

    def forget(self, identifier: str) -> None:
        del self._due[identifier]


class _Running(NamedTuple):
    host: str
    lease: str
    started: float


class _Polls:
    """The polls under way."""

    def __init__(
        self,
        backend: Backend,
        client: WebClient,
        clock: Callable[[], float],
        is_wanted: Callable[[Feed], bool],
    ) -> None:
        self._backend = backend
        self._client = client
        self._clock = clock
        self._is_wanted = is_wanted
        self._ended: queue.SimpleQueue[tuple[str, tuple[Feed, PollResult] | Exception | None]] = (
            queue.SimpleQueue()
        )
        self.running: dict[str, _Running] = {}

    def start(self, candidates: list[tuple[str, str]], on_start: Callable[[str], object]) -> None:
        """Start as many as politeness allows."""
        now = time.monotonic()
        young = Counter(
            poll.host for poll in self.running.values() if now - poll.started < _YOUNG_SECONDS
        )
        for identifier, host in candidates:
            if young.total() >= _AT_ONCE or len(self.running) >= _MOST_THREADS:
                return
            if identifier not in self.running and young[host] < _AT_ONCE_PER_HOST:
                young[host] += 1
                lease = secrets.token_hex(8)
                self.running[identifier] = _Running(host, lease, now)
                on_start(identifier)
                threading.Thread(
                    target=self._work, args=(identifier, lease), name="feed", daemon=True
                ).start()

    def finished(self) -> Iterator[tuple[Feed, PollResult]]:
        """Wait briefly for polls to end. A failure of the back end is raised here."""
        with suppress(queue.Empty):
            identifier, end = self._ended.get(timeout=_YOUNG_SECONDS / 2)
            while True:
                del self.running[identifier]
                if isinstance(end, Exception):
                    raise end
                if end:
                    yield end
                identifier, end = self._ended.get_nowait()

    def abandon(self) -> None:
        """Hand unfinished feeds to the next poller. Their threads can then publish nothing."""
        with suppress(PnrError):
            for identifier, poll in self.running.items():
                feeds.update_leased(self._backend.store, identifier, poll.lease, released)

    def _work(self, identifier: str, lease: str) -> None:
        try:
            self._ended.put((identifier, self._poll(identifier, lease)))
        except Exception as error:
            with suppress(Exception):
                feeds.update_leased(self._backend.store, identifier, lease, released)
            self._ended.put((identifier, error))

    def _poll(self, identifier: str, lease: str) -> tuple[Feed, PollResult] | None:
        store, now = self._backend.store, self._clock()
        feed = feeds.claim(store, identifier, lease, now, self._is_wanted)
        if feed is None:
            return None
        if feed.lease != lease:
            status = feeds.status_of(feed)
            return feed, PollResult(status, "waiting" if feed.not_before > now else "busy")
        visit = Visit(self._backend, self._client, feed, self._clock)
        try:
            result = visit.run()
        except UnavailableError:
            raise
        except Exception as error:
            # One feed that trips a parser must not stop the others, nor be tried without pause.
            log.exception("Polling %s raised", feeds.hide_credentials(feed.url))
            result = visit.fail(FetchError(f"internal error ({type(error).__name__})"))
        latest = feeds.read_feed(store, identifier)
        return (latest, result) if latest else None


def _host(feed: Feed) -> str:
    return urlsplit(feed.location or feed.url).hostname or ""
