"""One poll of one leased feed: fetch, publish, and only then remember."""

import dataclasses
import logging
import random
from collections.abc import Mapping
from typing import Literal, NamedTuple
from urllib.parse import urlsplit

from msgspec.structs import replace

from pnr_service.errors import UnavailableError
from pnr_service.ingest.feeds.fetching import Fetched, fetch_article, fetch_feed, with_article
from pnr_service.ingest.feeds.fresh_entries import FreshEntries, fresh_entries
from pnr_service.ingest.files.records import Source
from pnr_service.ingest.files.syndication import ParsedFeed
from pnr_service.model.backoff import backoff_seconds
from pnr_service.model.documents import Document
from pnr_service.model.messages import Rejection
from pnr_service.model.settings import Settings
from pnr_service.net.client import FetchError, WebClient
from pnr_service.ports import Backend
from pnr_service.storage import feeds
from pnr_service.storage.feeds import Feed, FeedStatus, Subscription
from pnr_service.storage.headers import read_topic
from pnr_service.storage.leases import Lease, LeaseLostError
from pnr_service.storage.publishing import publish

log = logging.getLogger(__name__)

FIRST_RETRY_SECONDS = 60.0
LONGEST_RETRY_SECONDS = 6 * 3600.0
# For all the articles of one poll. The entries left over keep the feed's own text.
FULL_TEXT_SECONDS = 600.0
# Feeds that were added together drift apart by up to this share of each wait.
_JITTER = 0.1


class PollResult(NamedTuple):
    """`waiting` is for a Retry-After, and `busy` for another poller."""

    feed: FeedStatus
    outcome: Literal["read", "unchanged", "failed", "waiting", "busy"]
    published: int = 0
    rejections: tuple[Rejection, ...] = ()


class Visit:
    def __init__(self, backend: Backend, client: WebClient, feed: Feed, lease: Lease[Feed]) -> None:
        self._backend, self._feed, self._lease, self._clock = backend, feed, lease, lease.clock
        self._client = dataclasses.replace(
            client, allow_private=client.allow_private or feed.allow_private
        )
        self._started = lease.clock()
        self._articles: dict[str, str] = {}

    def run(self) -> PollResult:
        """Raises only if the back end fails or the lease is lost, and then remembers nothing."""
        try:
            return self._read()
        except (UnavailableError, LeaseLostError):
            raise
        except FetchError as error:
            cause = error
        except Exception as error:
            log.exception("Polling %s raised", feeds.hide_credentials(self._feed.url))
            cause = FetchError(f"internal error ({type(error).__name__})")
        failed = self._lease.update(lambda feed: after_failure(feed, cause, self._clock()))
        return PollResult(feeds.status_of(failed), "failed")

    def _read(self) -> PollResult:
        feed = self._feed
        # A topic that has just subscribed needs the entries that the others have had.
        is_known = all(subscription.started for subscription in feed.subscriptions)
        validators = (feed.etag, feed.last_modified) if is_known else ()
        fetched = fetch_feed(self._client, feed.location or feed.url, *validators)
        by_subscription = self._find_fresh(fetched.feed) if fetched.feed else {}
        documents, rejections = self._publish(by_subscription)
        seen = {subscription.topic: fresh.seen for subscription, fresh in by_subscription.items()}
        feed = self._lease.update(
            lambda feed: after_success(feed, fetched, by_subscription, self._clock()),
            lambda transaction, feed: feeds.save_seen(transaction, feed, seen),
        )
        outcome: Literal["read", "unchanged"] = "read" if fetched.feed else "unchanged"
        return PollResult(feeds.status_of(feed), outcome, len(documents), tuple(rejections))

    def _find_fresh(self, parsed: ParsedFeed) -> dict[Subscription, FreshEntries]:
        store, subscriptions = self._backend.store, self._feed.subscriptions
        seen = feeds.read_seen(store, self._feed.id, [each.topic for each in subscriptions])
        for entry in parsed.entries:
            entry["source"] = entry["source"] or urlsplit(self._feed.url).hostname or ""
        by_subscription = {}
        for subscription, marks in zip(subscriptions, seen, strict=True):
            topic = read_topic(store, subscription.topic)
            source = Source(feeds.hide_credentials(self._feed.url), subscription.topic)
            fresh = fresh_entries(
                list(parsed.outcomes(source)),
                subscription,
                marks,
                topic.settings if topic else Settings(),
                topic.progress if topic else None,
                self._clock(),
            )
            if subscription.full_text:
                fresh = fresh._replace(documents=list(map(self._in_full, fresh.documents)))
            by_subscription[subscription] = fresh
        return by_subscription

    def _in_full(self, document: Document) -> Document:
        url = document.url
        if url and url not in self._articles and self._clock() < self._started + FULL_TEXT_SECONDS:
            self._lease.update(self._lease.renewed)
            self._articles[url] = fetch_article(self._client, url)
        return with_article(document, self._articles.get(url or "", ""))

    def _publish(
        self, by_subscription: dict[Subscription, FreshEntries]
    ) -> tuple[list[Document], list[Rejection]]:
        if not any(fresh.documents or fresh.rejections for fresh in by_subscription.values()):
            return [], []
        # A document would bring a topic back that was deleted during the fetch.
        topics = {
            subscription.topic
            for subscription in self._lease.update(self._lease.renewed).subscriptions
        }
        wanted = [fresh for each, fresh in by_subscription.items() if each.topic in topics]
        documents = [document for fresh in wanted for document in fresh.documents]
        rejections = [rejection for fresh in wanted for rejection in fresh.rejections]
        publish(self._backend, documents, rejections)
        return documents, rejections


def after_success(
    feed: Feed, fetched: Fetched, served: Mapping[Subscription, FreshEntries], now: float
) -> Feed:
    subscriptions = tuple(
        _after_poll(each, served[each]) if each in served else each for each in feed.subscriptions
    )
    # One that was added or changed during the poll still awaits its first.
    is_complete = all(each.started for each in subscriptions)
    return replace(
        feed.released().succeeded(now),
        subscriptions=subscriptions,
        title=(fetched.feed and fetched.feed.title) or feed.title,
        location=fetched.location if fetched.location != feed.url else None,
        etag=fetched.etag,
        last_modified=fetched.last_modified,
        last_attempt=now,
        next_poll=now + _jittered(feed.interval_seconds) if is_complete else now,
    )


def _after_poll(subscription: Subscription, fresh: FreshEntries) -> Subscription:
    matched, filtered = subscription.matched + fresh.matched, subscription.filtered + fresh.filtered
    return replace(subscription, started=True, backfill=False, matched=matched, filtered=filtered)


def after_failure(feed: Feed, error: FetchError, now: float) -> Feed:
    first_wait = feed.interval_seconds
    if not error.lasting:
        first_wait = min(first_wait, FIRST_RETRY_SECONDS)
    longest_wait = max(feed.interval_seconds, LONGEST_RETRY_SECONDS)
    wait = backoff_seconds(feed.failures, first_wait, longest_wait)
    if error.lasting and feed.location:
        # The redirect or the page that led there may by now lead somewhere better.
        feed = replace(feed, location=None, etag=None, last_modified=None)
    return replace(
        feed.released().failed(error, now),
        last_attempt=now,
        next_poll=now + _jittered(wait),
        not_before=now + error.retry_after_seconds if error.retry_after_seconds else 0.0,
    )


def _jittered(seconds: float) -> float:
    return seconds * (1 + _JITTER * random.random())
