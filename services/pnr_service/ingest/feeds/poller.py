"""Deciding when each feed is polled."""

import logging
import math
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from urllib.parse import urlsplit

from pnr_service.ingest.feeds.hosts import Hosts
from pnr_service.ingest.feeds.visit import PollResult, Visit
from pnr_service.jobs import LeasedJob
from pnr_service.net.client import WebClient
from pnr_service.ports import Backend, Store
from pnr_service.storage.feeds import FEEDS, Feed, read_revision, status_of
from pnr_service.storage.leases import Lease, LeaseLostError

log = logging.getLogger(__name__)

# Catches what other pollers have changed. Subscriptions are noticed at once, by the revision.
_RESCAN_SECONDS = 60.0
_LEASE_CHECK_SECONDS = 5.0


def log_result(result: PollResult) -> None:
    if result.outcome == "failed":
        log.warning("Feed %s failed: %s", result.feed.url, result.feed.last_error)
    elif result.published:
        log.info("Feed %s: %d new", result.feed.url, result.published)
    for rejection in result.rejections:
        log.warning("Rejected %s: %s", rejection.origin, rejection.cause)


class Poller:
    def __init__(
        self,
        backend: Backend,
        *,
        allow_private: bool = False,
        client: WebClient | None = None,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self._backend, self._store, self._clock = backend, backend.store, clock
        self._client = client or WebClient(allow_private=allow_private)
        self._hosts = Hosts(backend.store, clock)

    def poll_due(self) -> list[PollResult]:
        """One pass over the feeds whose time has come."""
        return list(self._job(self._is_due).once(_Schedule(self._store, self._clock).due()))

    def poll_all(self, topics: frozenset[str] = frozenset()) -> Iterator[PollResult]:
        """One pass over all feeds, or those of some topics, due or not. Retry-After holds."""
        return self.poll_now(
            feed
            for feed in FEEDS.all(self._store)
            if not topics or any(each.topic in topics for each in feed.subscriptions)
        )

    def poll_now(self, feeds: Iterable[Feed]) -> Iterator[PollResult]:
        chosen = {feed.id: feed for feed in feeds}
        # A feed that another poller has read since this pass began is not read again.
        job = self._job(lambda feed: feed.last_attempt == chosen[feed.id].last_attempt)
        return job.once({name: _host(feed) for name, feed in chosen.items()})

    def run(self, stop: threading.Event, report: Callable[[PollResult], None] = log_result) -> None:
        """Poll each feed as it falls due, until `stop` is set."""
        schedule = _Schedule(self._store, self._clock)

        def on_end(name: str, result: PollResult | None) -> None:
            if result and result.outcome not in ("busy", "waiting"):
                report(result)
            schedule.refresh(name)

        self._job(self._is_due).run(schedule.due, stop, on_end)

    def _is_due(self, feed: Feed) -> bool:
        return feed.next_poll <= self._clock()

    def _job(self, is_wanted: Callable[[Feed], bool]) -> LeasedJob[Feed, PollResult]:
        def poll(lease: Lease[Feed]) -> PollResult | None:
            now = self._clock()
            with suppress(LeaseLostError):
                if feed := lease.claim(lambda feed: feed.not_before <= now and is_wanted(feed)):
                    return Visit(self._backend, self._client, self._hosts, feed, lease).run()
            if feed := FEEDS.read(self._store, lease.name):
                return PollResult(status_of(feed), "waiting" if feed.not_before > now else "busy")
            return None

        return LeasedJob(FEEDS, self._store, self._clock, poll, at_once=8, at_once_per_host=4)


class _Schedule:
    """When each feed falls due, as last seen. The claim checks again, so this may be stale."""

    def __init__(self, store: Store, clock: Callable[[], float]) -> None:
        self._store, self._clock = store, clock
        self._revision: bytes | None = None
        self._rescan_at = -math.inf
        self._due: dict[str, tuple[float, str]] = {}

    def due(self) -> dict[str, str]:
        """Ids and hosts, the longest overdue first."""
        revision = read_revision(self._store)
        if revision != self._revision or time.monotonic() >= self._rescan_at:
            self._due = {feed.id: self._time_and_host(feed) for feed in FEEDS.all(self._store)}
            self._revision, self._rescan_at = revision, time.monotonic() + _RESCAN_SECONDS
        now = self._clock()
        overdue = sorted((at, name, host) for name, (at, host) in self._due.items() if at <= now)
        return {name: host for _, name, host in overdue}

    def refresh(self, name: str) -> None:
        # Removing a feed changes the revision.
        if feed := FEEDS.read(self._store, name):
            self._due[name] = self._time_and_host(feed)

    def _time_and_host(self, feed: Feed) -> tuple[float, str]:
        # Another poller's lease mostly ends long before its term, so look again soon.
        lease_end = min(feed.leased_until, self._clock() + _LEASE_CHECK_SECONDS)
        return max(feed.next_poll, feed.not_before, lease_end), _host(feed)


def _host(feed: Feed) -> str:
    return urlsplit(feed.location or feed.url).hostname or ""
