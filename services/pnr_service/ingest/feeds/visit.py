"""One poll of one leased feed: fetch, publish, and only then remember."""

import dataclasses
import logging
import random
from collections.abc import Callable, Mapping
from typing import Literal, NamedTuple
from urllib.parse import urlsplit

from msgspec.structs import replace

from pnr_service.errors import UnavailableError
from pnr_service.ingest.feeds.articles import Articles
from pnr_service.ingest.feeds.fetching import Fetched, OlderEntries, fetch_feed, fetch_older
from pnr_service.ingest.feeds.fresh_entries import FreshEntries, fresh_entries
from pnr_service.ingest.feeds.hosts import Hosts, PausedError
from pnr_service.ingest.files.records import Source
from pnr_service.model.backoff import backoff_seconds
from pnr_service.model.documents import Document
from pnr_service.model.messages import Rejection
from pnr_service.model.secret_urls import hide_credentials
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
# For all the older pages of one poll, and again for its articles.
FURTHER_SECONDS = 600.0
# Feeds that were added together drift apart by up to this share of each wait.
_JITTER = 0.1


class PollResult(NamedTuple):
    """`waiting` is for a server that asked for a pause, and `busy` for another poller."""

    feed: FeedStatus
    outcome: Literal["read", "unchanged", "failed", "waiting", "busy"]
    published: int = 0
    rejections: tuple[Rejection, ...] = ()


class Visit:
    def __init__(
        self, backend: Backend, client: WebClient, hosts: Hosts, feed: Feed, lease: Lease[Feed]
    ) -> None:
        self._backend, self._feed, self._lease, self._clock = backend, feed, lease, lease.clock
        client = dataclasses.replace(
            client, allow_private=client.allow_private or feed.allow_private
        )
        self._hosts, self._article_client = hosts, client
        self._client = client.before_each(lambda url: hosts.check_pause(url, "feeds"))

    def run(self) -> PollResult:
        """Raises only if the back end fails or the lease is lost, and then remembers nothing."""
        try:
            return self._read()
        except (UnavailableError, LeaseLostError):
            raise
        except PausedError as error:
            until = error.until
            paused = self._lease.update(lambda feed: replace(feed.released(), not_before=until))
            return PollResult(feeds.status_of(paused), "waiting")
        except FetchError as error:
            self._hosts.heed(error, "feeds")
            cause = error
        except Exception as error:
            log.exception("Polling %s raised", hide_credentials(self._feed.url))
            cause = FetchError(f"internal error ({type(error).__name__})")
        failed = self._lease.update(lambda feed: after_failure(feed, cause, self._clock()))
        return PollResult(feeds.status_of(failed), "failed")

    def _read(self) -> PollResult:
        feed = self._feed
        # A topic that has just subscribed needs the entries that the others have had.
        is_known = all(subscription.started for subscription in feed.subscriptions)
        fetched = fetch_feed(self._client, feed, if_changed=is_known)
        by_subscription = self._find_fresh(fetched)
        documents, rejections = self._publish(by_subscription)
        seen = {subscription.topic: fresh.seen for subscription, fresh in by_subscription.items()}
        feed = self._lease.update(
            lambda feed: after_success(feed, fetched, by_subscription, self._clock()),
            lambda transaction, feed: feeds.save_seen(transaction, feed, seen),
        )
        outcome: Literal["read", "unchanged"] = "read" if fetched.feed else "unchanged"
        return PollResult(feeds.status_of(feed), outcome, len(documents), tuple(rejections))

    def _find_fresh(self, fetched: Fetched) -> dict[Subscription, FreshEntries]:
        if not (newest := fetched.feed):
            return {}
        store, subscriptions = self._backend.store, self._feed.subscriptions
        older, failure = OlderEntries([])
        if any(subscription.backfill for subscription in subscriptions):
            older, failure = fetch_older(self._client, fetched, self._allowance())
        if failure:
            self._hosts.heed(failure, "feeds")
        whole = newest._replace(entries=newest.entries + older)
        for entry in whole.entries:
            entry["source"] = entry["source"] or urlsplit(self._feed.url).hostname or ""
        seen = feeds.read_seen(store, self._feed.id, [each.topic for each in subscriptions])
        articles = Articles(self._article_client, self._hosts, self._allowance())
        by_subscription = {}
        for subscription, marks in zip(subscriptions, seen, strict=True):
            topic = read_topic(store, subscription.topic)
            settings, progress = (topic.settings, topic.progress) if topic else (Settings(), None)
            source = Source(hide_credentials(self._feed.url), subscription.topic)
            outcomes = list((whole if subscription.backfill else newest).outcomes(source))
            fresh = fresh_entries(outcomes, subscription, marks, settings, progress, self._clock())
            if failure and subscription.backfill:
                fresh.rejections.append(source.refuse(str(failure)))
            if subscription.full_text:
                in_full = [articles.in_full(each, settings.language) for each in fresh.documents]
                fresh = fresh._replace(documents=in_full)
            by_subscription[subscription] = fresh
        return by_subscription

    def _allowance(self) -> Callable[[], bool]:
        """Tells whether there is time for another request, and keeps the lease meanwhile."""
        end = self._clock() + FURTHER_SECONDS

        def has_time() -> bool:
            self._lease.update(self._lease.renewed)
            return self._clock() < end

        return has_time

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
        is_direct=feed.is_direct if feed.location else not fetched.is_advertised,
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
    if not error.lasting and not error.busy_server:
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
