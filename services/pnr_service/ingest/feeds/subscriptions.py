"""Adding and removing feeds, one at a time or from an OPML file."""

import dataclasses
import re
import time
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from pnr_service.errors import BadInputError, Causes, NotFoundError
from pnr_service.ingest.feeds.fetching import fetch_feed
from pnr_service.ingest.files.syndication import MAX_TITLE_CHARACTERS
from pnr_service.model.documents import check_topic_name
from pnr_service.model.matching.syntax import parse
from pnr_service.model.secret_urls import HIDDEN, hide_credentials
from pnr_service.model.settings import DAY_SECONDS, duration_seconds
from pnr_service.net.client import FetchError, WebClient, check_url
from pnr_service.ports import Store
from pnr_service.storage import feeds
from pnr_service.storage.feeds import FEEDS, Feed, FeedStatus, Subscription
from pnr_service.storage.headers import change_settings
from pnr_service.storage.transaction import Transaction, transact

# Someone is waiting for the answer.
CHECK_SECONDS = 10.0
_LONGEST_INTERVAL_DAYS = 30


class UnusableFeedError(BadInputError):
    """The check fetched something that is no feed, or was refused."""


class FeedOptions(NamedTuple):
    """None leaves an option of a known feed as it is. An empty `match` clears it."""

    match: str | None = None
    full_text: bool | None = None
    backfill: bool = False
    allow_private: bool = False
    # A duration such as "15m".
    every: str | None = None

    def checked(self) -> "FeedOptions":
        match = self.match and " ".join(self.match.encode(errors="replace").decode().split())
        causes, longest_seconds = Causes(), _LONGEST_INTERVAL_DAYS * DAY_SECONDS
        with causes.of("match"):
            if match:
                parse(match)
        with causes.of("every"):
            if self.every and not 1 <= duration_seconds(self.every) <= longest_seconds:
                raise BadInputError(f"must be between 1s and {_LONGEST_INTERVAL_DAYS}d")
        causes.raise_any()
        return self._replace(match=match)


class Prepared(NamedTuple):
    """A feed that is fit to be stored, with its one subscription."""

    feed: Feed
    keep_interval: bool
    entries: int | None = None

    def subscribe(self, transaction: Transaction) -> Feed:
        return feeds.subscribe(transaction, self.feed, keep_interval=self.keep_interval)


class Added(NamedTuple):
    feed: FeedStatus
    # How many entries the check found, or why it found none.
    entries: int | None = None
    warning: str | None = None


def add_feed(
    store: Store,
    topic: str,
    url: str,
    options: FeedOptions | None = None,
    *,
    check: bool = True,
    title: str | None = None,
    client: WebClient | None = None,
) -> Added:
    """Subscribe a topic, creating it if need be. Adding again changes the options that are given.

    `check` fetches the feed first, and raises `UnusableFeedError` if it cannot work as it is
    given. A server that is merely down only earns a warning.
    """
    prepared = prepare_feed(store, topic, url, options, check=check, title=title, client=client)

    def decide(transaction: Transaction) -> Feed:
        change_settings(transaction, topic, {})
        return prepared.subscribe(transaction)

    stored = feeds.status_of(transact(store, decide))
    return Added(stored, prepared.entries, prepared.feed.last_error)


def prepare_feed(
    store: Store,
    topic: str,
    url: str,
    options: FeedOptions | None = None,
    *,
    check: bool = True,
    title: str | None = None,
    client: WebClient | None = None,
) -> Prepared:
    """All of `add_feed` that stores nothing. A topic's own feed may be named as it is shown."""
    options, topic, url = options or FeedOptions(), check_topic_name(topic), url.strip()
    if HIDDEN in url and len(whole := stored_as(store, topic, url)) == 1:
        [url] = whole
    known = FEEDS.read(store, feeds.feed_id(_feed_url(url)))
    if own := known and feeds.subscription_of(known, topic):
        options = options._replace(
            match=own.match if options.match is None else options.match,
            full_text=own.full_text if options.full_text is None else options.full_text,
        )
    feed, entries = wanted_feed(topic, url, options, title), None
    # One fetch serves all of a feed's topics, so a working feed needs no second check.
    if check and not (known and known.last_success and not known.failures):
        client = client or WebClient(deadline_seconds=CHECK_SECONDS)
        if options.allow_private or (known and known.allow_private):
            client = dataclasses.replace(client, allow_private=True)
        feed, entries = _check(feed, client)
    return Prepared(feed, not options.every, entries)


def stored_as(store: Store, topic: str, shown: str) -> list[str]:
    """The whole URLs of the topic's feeds that are shown like this."""
    return [
        feed.url
        for feed in FEEDS.all(store)
        if feeds.subscription_of(feed, topic) and hide_credentials(feed.url) == shown
    ]


def wanted_feed(topic: str, url: str, options: FeedOptions, title: str | None = None) -> Feed:
    """A new feed with this one subscription, if all of that is valid."""
    topic, url, options = check_topic_name(topic), _feed_url(url), options.checked()
    if HIDDEN in url:
        raise BadInputError(f"{HIDDEN} stands for a secret that was left out; give the whole URL")
    subscription = Subscription(
        topic=topic,
        match=options.match or None,
        full_text=bool(options.full_text),
        backfill=options.backfill,
    )
    feed = Feed(
        url=url,
        subscriptions=(subscription,),
        allow_private=options.allow_private,
        title=(title or "")[:MAX_TITLE_CHARACTERS] or None,
    )
    if options.every:
        feed = replace(feed, interval_seconds=duration_seconds(options.every))
    return feed


def remove_feed(store: Store, topic: str | None, feed: str) -> FeedStatus:
    """Unsubscribe one topic, or all with None. `feed` is an id, or a URL as given or as listed.

    Returns the feed with just the subscriptions that were removed.
    """
    found = _find(FEEDS.all(store), feed.strip(), topic)
    removed = tuple(each for each in found.subscriptions if topic in (None, each.topic))

    def decide(transaction: Transaction) -> None:
        for subscription in removed:
            feeds.unsubscribe(transaction, found.id, subscription.topic)

    transact(store, decide)
    return feeds.status_of(replace(found, subscriptions=removed))


def _feed_url(url: str) -> str:
    # Browsers and podcast directories hand out feed://host/path and feed:https://host/path.
    url = re.sub(r"(?i)^feed:(?=http)", "", url.strip())
    return check_url(re.sub(r"(?i)^feed://", "http://", url))


def _check(feed: Feed, client: WebClient) -> tuple[Feed, int | None]:
    try:
        fetched = fetch_feed(client, feed)
    except FetchError as error:
        if error.lasting:
            shown = hide_credentials(feed.url)
            raise UnusableFeedError(f"cannot add {shown}: {error}") from None
        return replace(feed, failing_since=time.time(), last_error=str(error)), None
    assert fetched.feed, "only a conditional request can find a feed unchanged"
    location = fetched.location if fetched.location != feed.url else None
    title, is_direct = fetched.feed.title or None, not fetched.is_advertised
    feed = replace(feed, title=title, location=location, is_direct=is_direct)
    return feed, len(fetched.feed.entries)


def _find(stored: Sequence[Feed], name: str, topic: str | None) -> Feed:
    try:
        url = _feed_url(name)
    except BadInputError:
        url = name
    served = [
        feed for feed in stored if any(topic in (None, each.topic) for each in feed.subscriptions)
    ]
    found = [feed for feed in served if url in (feed.id, feed.url)] or [
        feed for feed in served if name == hide_credentials(feed.url) or url == feed.location
    ]
    shown = hide_credentials(name)
    if not found:
        where = f"the topic {topic!r} has" if topic else "there is"
        raise NotFoundError(f"{where} no feed {shown}; `pnr feed list` shows them all")
    if len(found) > 1:
        ids = ", ".join(sorted(feed.id for feed in found))
        raise BadInputError(f"several feeds are listed as {shown}; name one by its id: {ids}")
    return found[0]
