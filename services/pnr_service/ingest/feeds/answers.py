"""What a server's answer holds. These run apart, and do no I/O."""

import re
from functools import lru_cache
from typing import NamedTuple

from protego import Protego

from pnr_service.errors import BadInputError
from pnr_service.ingest.files.decoding import decode_markup
from pnr_service.ingest.files.foreign import foreign_format
from pnr_service.ingest.files.kinds import HEAD_BYTES, tell_kind
from pnr_service.ingest.files.pages import head_tags, main_text, page_fields
from pnr_service.ingest.files.syndication import ParsedFeed, parse_feed

ROBOT_NAME = "pnr"
_FEED_TYPES = {"application/rss+xml", "application/atom+xml", "application/feed+json"}
_COMMENTS = re.compile(
    r"\b(?:comments|comment[ -](?:feed|rss)|commentaires|commenti|comentari(?:os|s|i)|comentários"
    r"|kommenta(?:re|rer|r-feed|rsflöde|rfeed)|komentarz\w*|komentář\w*|kommenttien|reacties"
    r"|yorum\w*|комментари\w*|коментар\w*)\b|コメント|评论|댓글",
    re.IGNORECASE,
)


class Page(NamedTuple):
    """A web page where a feed was asked for."""

    feed_link: str | None
    base: str


class Permission(NamedTuple):
    is_allowed: bool
    delay_seconds: float


def feed_or_page(body: bytes, charset: str | None, url: str) -> ParsedFeed | Page:
    text = decode_markup(body, charset)
    if not _is_page(text):
        return parse_feed(text, url=url)
    tags = head_tags(text)
    base = next((tag["href"] for tag in tags if tag["<"] == "base" and tag.get("href")), "")
    # By custom the first is the main one, but some list their readers' comments before it.
    feed = min(filter(_is_feed_link, tags), key=_signs_of_comments, default=None)
    return Page(feed["href"] if feed else None, base)


def article_text(body: bytes, charset: str | None) -> str:
    text = decode_markup(body, charset)
    if not _is_page(text):
        raise BadInputError("not a web page")
    return main_text(text)


def article_fields(body: bytes, charset: str | None) -> dict[str, str]:
    text = decode_markup(body, charset)
    if not _is_page(text):
        raise BadInputError(foreign_format(body) or "not a web page")
    return page_fields(text, has_site=True)


def permission(robots: bytes, url: str) -> Permission:
    rules = _rules(robots)
    return Permission(rules.can_fetch(url, ROBOT_NAME), rules.crawl_delay(ROBOT_NAME) or 0.0)


@lru_cache(maxsize=8)
def _rules(robots: bytes) -> Protego:
    return Protego.parse(robots.decode("utf-8-sig", "replace"))


def _is_page(text: str) -> bool:
    # Servers label feeds text/html often enough that only the content can tell.
    return tell_kind(text[:HEAD_BYTES]) == "html"


def _is_feed_link(tag: dict[str, str]) -> bool:
    is_alternate = "alternate" in tag.get("rel", "").lower().split()
    media_type = tag.get("type", "").partition(";")[0].strip().lower()
    return is_alternate and media_type in _FEED_TYPES and bool(tag.get("href", "").strip())


def _signs_of_comments(tag: dict[str, str]) -> int:
    return sum(bool(_COMMENTS.search(tag.get(name, ""))) for name in ("title", "href"))
