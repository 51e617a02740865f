"""Getting a feed, and the articles behind it, from the web."""

import logging
from typing import NamedTuple

from msgspec.structs import replace

from pnr_service.errors import BadDocumentError, BadInputError
from pnr_service.ingest.files.kinds import HEAD_BYTES, tell_kind
from pnr_service.ingest.files.pages import advertised_feed, main_text
from pnr_service.ingest.files.syndication import ParsedFeed, parse_feed
from pnr_service.model.documents import Document, encode_document
from pnr_service.net.client import FetchError, Reply, WebClient, follow
from pnr_service.storage.feeds import hide_credentials

log = logging.getLogger(__name__)

_FEED_TYPES = (
    "application/atom+xml, application/rss+xml, application/feed+json, "
    "application/xml;q=0.9, text/xml;q=0.9, */*;q=0.5"
)
_LONGEST_VALIDATOR = 1000


class Fetched(NamedTuple):
    # None if the feed has not changed.
    feed: ParsedFeed | None
    # Where to ask next time.
    location: str
    etag: str | None
    last_modified: str | None


def fetch_feed(
    client: WebClient, url: str, etag: str | None = None, last_modified: str | None = None
) -> Fetched:
    """The feed at a URL, or the one that the web page there advertises."""
    conditions = {"If-None-Match": etag, "If-Modified-Since": last_modified}
    headers = {name: value for name, value in conditions.items() if value}
    reply = client.get(url, {"Accept": _FEED_TYPES, **headers})
    if reply.status == 304 and headers:
        return Fetched(None, reply.permanent_url, etag, last_modified)
    reply.raise_for_status()
    if _is_page(reply):
        link = advertised_feed(reply.body.decode(errors="replace"))
        if not link:
            raise FetchError(
                "this is a web page that advertises no feed; give the feed's own URL", lasting=True
            )
        reply = client.get(follow(reply.url, link), {"Accept": _FEED_TYPES})
        reply.raise_for_status()
    try:
        feed = parse_feed(reply.body, url=reply.url, charset=reply.charset)
    except BadInputError as error:
        raise FetchError(str(error), lasting=True) from None
    return Fetched(
        feed, reply.permanent_url, _validator(reply, "etag"), _validator(reply, "last-modified")
    )


def fetch_article(client: WebClient, url: str) -> str:
    """The main text of a page, or "" if it cannot be had."""
    try:
        reply = client.get(url, {"Accept": "text/html, application/xhtml+xml"})
        reply.raise_for_status()
        if not _is_page(reply):
            raise FetchError("not a web page")
        return main_text(
            reply.body.decode(reply.charset, "replace") if reply.charset else reply.body
        )
    except (FetchError, LookupError) as error:
        log.warning("Kept the feed's own text for %r: %s", hide_credentials(url), error)
        return ""


def with_article(document: Document, article: str) -> Document:
    """A paywall or a consent page is mostly shorter than the teaser, and must not replace it."""
    if len(article) <= len(document.text):
        return document
    whole = replace(document, text=article)
    try:
        encode_document(whole)
    except BadDocumentError:
        return document
    return whole


def _is_page(reply: Reply) -> bool:
    # Servers label feeds text/html often enough that only the content can tell.
    return tell_kind(reply.body[:HEAD_BYTES].decode(errors="replace")) == "html"


def _validator(reply: Reply, name: str) -> str | None:
    value: str = reply.headers.get(name, "")
    return value if 0 < len(value) <= _LONGEST_VALIDATOR else None
