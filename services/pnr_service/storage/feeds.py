"""Feeds in the store: who subscribes, how polling goes, and who may poll now."""

import secrets
from collections.abc import Mapping, Sequence

import msgspec
import xxhash
from msgspec.structs import replace

from pnr_service.model.secret_urls import hide_credentials
from pnr_service.ports import Key, Store
from pnr_service.storage import keys
from pnr_service.storage.leases import Leased, Table
from pnr_service.storage.transaction import Transaction

DEFAULT_INTERVAL_SECONDS = 600.0
# Outlasts any one request. A poller renews it between requests.
LEASE_SECONDS = 120.0


class Subscription(msgspec.Struct, frozen=True, kw_only=True):
    topic: str
    match: str | None = None
    full_text: bool = False
    backfill: bool = False
    # False until a first poll has succeeded.
    started: bool = False
    # The entries that `match` has let in and kept out.
    matched: int = 0
    filtered: int = 0


class Feed(Leased, frozen=True, kw_only=True):
    """A feed as it is stored. `url` and `location` may hold credentials: show `FeedStatus`."""

    url: str
    subscriptions: tuple[Subscription, ...] = ()
    allow_private: bool = False
    interval_seconds: float = DEFAULT_INTERVAL_SECONDS
    title: str | None = None
    # Where a permanent redirect or a web page has led.
    location: str | None = None
    etag: str | None = None
    last_modified: str | None = None
    last_attempt: float | None = None
    last_success: float | None = None
    failing_since: float | None = None
    failures: int = 0
    last_error: str | None = None
    next_poll: float = 0.0
    # From Retry-After. Not even a poll by hand comes sooner.
    not_before: float = 0.0
    lease: str | None = None
    leased_until: float = 0.0
    # Whether `url` has given the feed itself, rather than a page that advertises it.
    is_direct: bool = False

    @property
    def id(self) -> str:
        return feed_id(self.url)


FEEDS = Table(keys.FEEDS, Feed, LEASE_SECONDS)


class FeedStatus(msgspec.Struct, frozen=True, kw_only=True):
    """A feed as it may be shown. Times are epoch seconds; no `next_poll` means at once."""

    id: str
    url: str
    title: str | None
    subscriptions: tuple[Subscription, ...]
    allow_private: bool
    interval_seconds: float
    last_success: float | None
    failing_since: float | None
    last_error: str | None
    next_poll: float | None
    # Where it is polled, if not at `url`.
    location: str | None = None
    # When a server that has asked for a pause may be asked again.
    not_before: float = 0.0

    @property
    def topics(self) -> list[str]:
        return [subscription.topic for subscription in self.subscriptions]


def feed_id(url: str) -> str:
    return xxhash.xxh3_64_hexdigest(url.encode())


def status_of(feed: Feed) -> FeedStatus:
    shown = msgspec.convert(feed, FeedStatus, from_attributes=True)
    next_poll = max(feed.next_poll, feed.not_before) or None
    location = feed.location and hide_credentials(feed.location)
    return replace(shown, url=hide_credentials(feed.url), next_poll=next_poll, location=location)


def list_feeds(store: Store, topic: str | None = None) -> list[FeedStatus]:
    """All feeds, or those that serve a topic, by URL."""
    feeds = [feed for feed in FEEDS.all(store) if topic is None or subscription_of(feed, topic)]
    return sorted(map(status_of, feeds), key=lambda status: status.url)


def read_revision(store: Store) -> bytes | None:
    return store.read([keys.FEEDS_REVISION])[0]


def subscribe(transaction: Transaction, wanted: Feed, *, keep_interval: bool = True) -> Feed:
    """Store a feed, or merge its subscriptions into the stored one, which falls due at once."""
    stored = FEEDS.find(transaction, wanted.id) or replace(wanted, subscriptions=())
    subscriptions = {each.topic: each for each in stored.subscriptions}
    for subscription in wanted.subscriptions:
        earlier = subscriptions.get(subscription.topic)
        # Another filter or a backfill must look at the entries afresh.
        goes_on = earlier and earlier.match == subscription.match and not subscription.backfill
        subscriptions[subscription.topic] = (
            replace(earlier, full_text=subscription.full_text, backfill=False)
            if earlier and goes_on
            else replace(subscription, started=False)
        )
    feed = replace(
        stored,
        subscriptions=tuple(subscriptions.values()),
        allow_private=stored.allow_private or wanted.allow_private,
        interval_seconds=(stored if keep_interval else wanted).interval_seconds,
        title=stored.title or wanted.title,
        next_poll=0.0,
    )
    FEEDS.save(transaction, feed.id, feed)
    transaction.write(keys.FEEDS_REVISION, secrets.token_bytes(8))
    return feed


def unsubscribe(transaction: Transaction, identifier: str, topic: str) -> None:
    """A feed that serves no topic any more is forgotten."""
    feed = FEEDS.find(transaction, identifier)
    if feed is None:
        return
    if remaining := tuple(each for each in feed.subscriptions if each.topic != topic):
        FEEDS.save(transaction, identifier, replace(feed, subscriptions=remaining))
    else:
        FEEDS.remove(transaction, identifier)
    transaction.delete(_seen_key(identifier, topic))
    transaction.write(keys.FEEDS_REVISION, secrets.token_bytes(8))


def unsubscribe_topic(transaction: Transaction, topic: str) -> None:
    transaction.guard(keys.FEEDS_REVISION)
    for feed in FEEDS.all(transaction.store):
        if subscription_of(feed, topic):
            unsubscribe(transaction, feed.id, topic)


def save_seen(transaction: Transaction, feed: Feed, seen: Mapping[str, bytes]) -> None:
    for topic, marks in seen.items():
        if subscription_of(feed, topic):
            transaction.write(_seen_key(feed.id, topic), marks)


def read_seen(store: Store, identifier: str, topics: Sequence[str]) -> list[bytes]:
    return [marks or b"" for marks in store.read([_seen_key(identifier, name) for name in topics])]


def subscription_of(feed: Feed, topic: str) -> Subscription | None:
    return next((each for each in feed.subscriptions if each.topic == topic), None)


def _seen_key(identifier: str, topic: str) -> Key:
    return Key(keys.FEEDS_SEEN, f"{identifier}:{topic}".encode())
