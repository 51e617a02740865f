"""Subscribing to all the feeds of an OPML file."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from pnr_service.errors import BadInputError
from pnr_service.ingest.feeds.opml import Outline
from pnr_service.ingest.feeds.subscriptions import FeedOptions, add_feed, wanted_feed
from pnr_service.model.settings import Settings
from pnr_service.ports import Store
from pnr_service.storage.headers import change_settings, find_topic
from pnr_service.storage.transaction import Transaction, transact

# Stories are found across outlets, so feeds in no folder must not each be a topic.
LOOSE_FEEDS_TOPIC = "news"
# A front page is of one day, and a card has room for about this much.
_NEW_TOPIC_WITH_STORIES = {"window": "1d", "words": 60}


class Imported(NamedTuple):
    """One outline. It has a feed's id, or else the cause of its refusal."""

    origin: str
    topic: str
    feed: str = ""
    cause: str = ""


def import_outlines(
    store: Store,
    outlines: Sequence[Outline],
    topic: str | None,
    options: FeedOptions,
    changes: Mapping[str, object],
    *,
    if_new: Mapping[str, object] | None = None,
) -> Iterator[Imported]:
    """Folders become topics, with these settings. A topic that is new also takes `if_new`."""
    first_settings = {**(if_new or {}), **changes}
    if Settings().changed(first_settings).stories:
        topic, first_settings = topic or LOOSE_FEEDS_TOPIC, _NEW_TOPIC_WITH_STORIES | first_settings
    options, ready = options.checked(), set()

    def set_up(name: str, transaction: Transaction) -> None:
        is_new = find_topic(transaction, name) is None
        change_settings(transaction, name, first_settings if is_new else changes)

    for number, (url, title, folder) in enumerate(outlines, 1):
        origin, name = f"feed {number} ({title or 'untitled'})", folder or topic or title
        try:
            if not name:
                raise BadInputError("it has no folder or title; name a topic for such feeds")
            name = wanted_feed(name, url, options).subscriptions[0].topic
            # The settings come first, or the poller might fill a batch under the defaults.
            if name not in ready:
                transact(store, partial(set_up, name))
                ready.add(name)
            added = add_feed(store, name, url, options, check=False, title=title)
        except BadInputError as error:
            yield Imported(origin, name, cause=str(error))
        else:
            yield Imported(origin, name, added.feed.id)
