"""Why an edition may lack news, so that silence is not taken for calm."""

from collections.abc import Callable, Collection
from contextlib import suppress
from urllib.parse import urlsplit

from pnr_service.errors import UnavailableError
from pnr_service.model.briefings.phrases import heading, listed
from pnr_service.model.wording import count, moment
from pnr_service.ports import POLL_RECORDS, Backend
from pnr_service.storage.feeds import FeedStatus, list_feeds
from pnr_service.topics.status import service_status

NO_WORKER = "No worker is running, so some news may be missing."

_NAMED_FEEDS = 5
_OVERDUE_SECONDS = 1800
# For a worker to show itself, and for it to catch up.
_START_SECONDS, _WARMUP_SECONDS = 15.0, 180.0


class Warmup:
    """After downtime an edition is overdue at once, but the news of the gap is not in yet."""

    def __init__(self, backend: Backend, clock: Callable[[], float]) -> None:
        self._backend, self._clock, self._started = backend, clock, clock()
        self._is_over = False

    def is_over(self) -> bool:
        now = self._clock()
        waited = now - self._started
        if not self._is_over and waited < _WARMUP_SECONDS:
            with suppress(UnavailableError):
                # Feeds first, since one that has just been read leaves documents waiting.
                feeds = list_feeds(self._backend.store)
                is_polling = any((feed.next_poll or 0.0) < self._started for feed in feeds)
                status = service_status(self._backend, now)
                is_busy = is_polling or status.lag > 0
                self._is_over = not is_busy if status.workers else waited > _START_SECONDS
        return self._is_over or waited >= _WARMUP_SECONDS


def find_notices(backend: Backend, names: Collection[str], now: float, timezone: str) -> list[str]:
    feeds = [one for one in list_feeds(backend.store) if not set(one.topics).isdisjoint(names)]
    failing = [feed for feed in feeds if feed.failing_since]
    notices = [
        f"The feed {_name(feed)} ({heading(next(t for t in feed.topics if t in names))}) has "
        f"failed since {moment(feed.failing_since or now, timezone)}: {feed.last_error}."
        for feed in failing[:_NAMED_FEEDS]
    ]
    if others := failing[_NAMED_FEEDS:]:
        notices.append(f"Also failing: {listed([_name(feed) for feed in others])}.")
    if unread := [feed for feed in feeds if not feed.failing_since and _is_unread(feed, now)]:
        notices.append(f"Not being read: the {_feeds(unread)}. Is the feed poller running?")
    try:
        status = service_status(backend, now)
    except UnavailableError:
        return ["New documents cannot be taken in, since the log does not answer.", *notices]
    topics = [topic for topic in status.topics if topic.topic in names]
    lag = max((topic.lag for topic in topics), default=0)
    # Where feeds are polled and editions sent by cron, no worker is needed.
    is_polled = feeds and not notices and not lag
    if not status.workers and not is_polled:
        notices.insert(0, NO_WORKER)
    elif lag > POLL_RECORDS:
        notices.append(f"Workers are {count(lag, 'document')} behind. The next edition catches up.")
    notices += [
        f"{heading(topic.topic)} waits for its model, so some news may be missing."
        for topic in topics
        if topic.waits_for_model
    ]
    notices += [
        f"{heading(topic.topic)} has stopped with a fault, so some news may be missing."
        for topic in topics
        if topic.damaged
    ]
    return notices


def _is_unread(feed: FeedStatus, now: float) -> bool:
    due = feed.next_poll or feed.last_success
    return due is None or now - due > _OVERDUE_SECONDS


def _feeds(feeds: list[FeedStatus]) -> str:
    return f"feed{'s' if feeds[1:] else ''} {listed([_name(feed) for feed in feeds])}"


def _name(feed: FeedStatus) -> str:
    """Not its whole URL, which is none of the readers' business."""
    parts = urlsplit(feed.url)
    return feed.title or f"{parts.hostname}{parts.path if len(parts.path) < 20 else ''}"
