"""Getting a feed from the web: through the page that advertises it, and back through its pages."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from pnr_service.errors import BadInputError
from pnr_service.ingest.feeds.answers import Page, feed_or_page
from pnr_service.ingest.feeds.apart import run_apart
from pnr_service.ingest.files.syndication import MAX_ENTRIES, ParsedFeed
from pnr_service.model.secret_urls import hide_credentials
from pnr_service.net.client import FetchError, Reply, WebClient, follow
from pnr_service.storage.feeds import Feed

MOST_PAGES = 100
_MOST_OLDER_BYTES = 64 * 2**20
_ACCEPT = {
    "Accept": "application/atom+xml, application/rss+xml, application/feed+json, "
    "application/xml;q=0.9, text/xml;q=0.9, */*;q=0.5"
}
_LONGEST_VALIDATOR = 1000


class Fetched(NamedTuple):
    # None if the feed has not changed.
    feed: ParsedFeed | None
    # Where it came from, and where to ask next time.
    url: str
    location: str
    etag: str | None = None
    last_modified: str | None = None
    is_advertised: bool = False


class OlderEntries(NamedTuple):
    entries: list[dict[str, str]]
    # Why there are not all of them.
    failure: FetchError | None = None


def fetch_feed(client: WebClient, feed: Feed, *, if_changed: bool = False) -> Fetched:
    """The feed at its URL, or the one that the web page there advertises."""
    url = feed.location or feed.url
    conditions = {"If-None-Match": feed.etag, "If-Modified-Since": feed.last_modified}
    headers = {name: value for name, value in conditions.items() if value and if_changed}
    reply = client.get(url, _ACCEPT | headers)
    if reply.status == 304 and headers:
        return Fetched(None, reply.url, reply.permanent_url, feed.etag, feed.last_modified)
    found = _read(reply)
    if isinstance(found, ParsedFeed):
        return _fetched(found, reply)

    link = _advertised(found, reply.url)
    is_passing = reply.url != reply.permanent_url
    has_moved = reply.url != url and not is_passing
    # A site that is down for repairs shows its front page, and that page's feed is another.
    if (feed.is_direct or feed.location) and not has_moved:
        raise FetchError(
            f"a web page has taken the feed's place; if {hide_credentials(link)}, "
            "which it advertises, is the feed now, add that",
            lasting=not (is_passing or feed.is_direct),
        )
    reply = client.get(link, _ACCEPT)
    parsed = _read_feed(reply)
    fetched = Fetched(parsed, reply.url, url) if is_passing else _fetched(parsed, reply)
    return fetched._replace(is_advertised=True)


def fetch_older(client: WebClient, newest: Fetched, has_time: Callable[[], bool]) -> OlderEntries:
    """The entries of the feed's further pages, newest first, until a page brings none."""
    assert newest.feed
    url, page, pages, size = newest.url, newest.feed, 1, 0
    known = set(map(_identity, page.entries))
    older: list[dict[str, str]] = []
    try:
        while page.next_url:
            is_full = len(older) >= MAX_ENTRIES or size >= _MOST_OLDER_BYTES
            if pages >= MOST_PAGES or is_full or not has_time():
                raise FetchError("that is the limit of one backfill")
            reply = client.get(follow(url, page.next_url), _ACCEPT)
            # Some feeds name a next page whether there is one or not.
            if reply.status in (404, 410):
                break
            url, page, pages = reply.url, _read_feed(reply), pages + 1
            if not (fresh := [one for one in page.entries if _identity(one) not in known]):
                break
            known.update(map(_identity, fresh))
            older += fresh
            size += len(reply.body)
    except FetchError as error:
        error.args = (f"the backfill ended after page {pages}: {error}",)
        return OlderEntries(older, error)
    return OlderEntries(older)


def _read(reply: Reply) -> ParsedFeed | Page:
    reply.raise_for_status()
    try:
        return run_apart(feed_or_page, reply.body, reply.charset, reply.url)
    except BadInputError as error:
        raise FetchError(str(error), lasting=True) from None


def _read_feed(reply: Reply) -> ParsedFeed:
    if isinstance(found := _read(reply), Page):
        raise FetchError("the link to the feed leads to a web page", lasting=True)
    return found


def _advertised(page: Page, url: str) -> str:
    if not page.feed_link:
        raise FetchError(
            "this is a web page that advertises no feed; give the feed's own URL", lasting=True
        )
    with suppress(FetchError):
        url = follow(url, page.base) if page.base else url
    return follow(url, page.feed_link)


def _fetched(feed: ParsedFeed, reply: Reply) -> Fetched:
    etag, last_modified = (_validator(reply, name) for name in ("etag", "last-modified"))
    return Fetched(feed, reply.url, reply.permanent_url, etag, last_modified)


def _validator(reply: Reply, name: str) -> str | None:
    value: str = reply.headers.get(name, "")
    return value if 0 < len(value) <= _LONGEST_VALIDATOR else None


def _identity(entry: dict[str, str]) -> str:
    return entry["id"] or entry["url"] or entry["title"] + entry["text"]
