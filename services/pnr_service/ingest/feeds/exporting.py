"""A topic's feeds in `topic export`, and back."""

from collections import defaultdict

import msgspec

from pnr_service.errors import BadInputError
from pnr_service.ingest.feeds.subscriptions import FeedOptions, stored_as, wanted_feed
from pnr_service.model.secret_urls import HIDDEN, hide_credentials
from pnr_service.model.settings import short_duration
from pnr_service.ports import Store
from pnr_service.storage import feeds
from pnr_service.storage.feeds import FEEDS
from pnr_service.storage.transaction import Transaction


class ExportedFeed(
    msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True
):
    url: str
    title: str | None = None
    match: str | None = None
    full_text: bool = False
    backfill: bool = False
    allow_private: bool = False
    every: str | None = None


def export_feeds(store: Store, *, with_secrets: bool) -> dict[str, list[ExportedFeed]]:
    """By topic, in the order of their URLs."""
    by_topic = defaultdict(list)
    for feed in sorted(FEEDS.all(store), key=lambda feed: feed.url):
        for subscription in feed.subscriptions:
            exported = ExportedFeed(
                url=feed.url if with_secrets else hide_credentials(feed.url),
                title=feed.title,
                match=subscription.match,
                full_text=subscription.full_text,
                backfill=subscription.backfill,
                allow_private=feed.allow_private,
                every=short_duration(feed.interval_seconds),
            )
            by_topic[subscription.topic].append(exported)
    return dict(by_topic)


def import_feeds(transaction: Transaction, topic: str, given: object) -> list[str]:
    """Add these to the topic's feeds. Returns the URLs that are left out for a hidden secret."""
    try:
        listed = msgspec.convert(given, list[ExportedFeed])
    except msgspec.ValidationError as error:
        raise BadInputError(f"feeds: {error}") from None
    left_out = []
    for one in listed:
        urls = stored_as(transaction.store, topic, one.url) if HIDDEN in one.url else [one.url]
        if len(urls) == 1:
            options = FeedOptions(**{name: getattr(one, name) for name in FeedOptions._fields})
            wanted = wanted_feed(topic, urls[0], options, one.title)
            feeds.subscribe(transaction, wanted, keep_interval=not one.every)
        else:
            left_out.append(one.url)
    return left_out
