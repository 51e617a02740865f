"""What a page says of itself in JSON-LD and microdata."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from html import unescape
from itertools import islice
from typing import Any

from selectolax.lexbor import LexborHTMLParser

_SCRIPT = re.compile(
    r"<!--.*?(?:-->|\Z)|<script\b([^<>]*+)>(.*?)(?:</script|\Z)", re.DOTALL | re.IGNORECASE
)
# These list other articles, with their dates.
_ELSEWHERE = re.compile(
    r"<!--.*?(?:-->|\Z)|<(script|aside|nav)\b.*?(?:</\1|\Z)", re.DOTALL | re.IGNORECASE
)
_TAG_WITH_TEXT = re.compile(r"<(\w++)(\s[^<>]*+)>([^<]{0,200})")
_DATED = re.compile(r"""\bitemprop\s*+=\s*+["']?[\w ]{0,60}?datePublished|\spubdate\b""", re.I)
_ARTICLE_TYPE = re.compile("Article|Posting|Report")
_OTHER_TYPE = re.compile("Comment|Review|Image|WebSite|Organization|Person")
_OF_THE_PAGE = ("@graph", "mainEntity", "mainEntityOfPage")
_MOST_CANDIDATES = 20


def linked_data(html: str) -> list[dict[str, Any]]:
    """The JSON-LD objects that describe this page, the article's first."""
    level: list[Any] = []
    for script in _SCRIPT.finditer(html):
        if "ld+json" in (script[1] or "").lower():
            body = script[2]
            start = min((at for at in map(body.find, "{[") if at >= 0), default=0)
            # Some wrap it in CDATA, or end it with a semicolon.
            start = body.find("{") if "<![CDATA[" in body[:50] else start
            with suppress(ValueError, RecursionError):
                level.append(json.JSONDecoder(strict=False).raw_decode(body, max(start, 0))[0])
    found: list[dict[str, Any]] = []
    for _ in range(3):
        items = [one for each in level for one in (each if isinstance(each, list) else [each])]
        objects = [one for one in items if isinstance(one, dict)]
        found += [
            one for one in objects if not _OTHER_TYPE.fullmatch(_type(one).removesuffix("Object"))
        ]
        level = [one[name] for one in objects for name in _OF_THE_PAGE if name in one]
    found.sort(key=lambda one: not _ARTICLE_TYPE.search(_type(one)))
    return found[:_MOST_CANDIDATES]


def _type(one: dict[str, Any]) -> str:
    kinds = one.get("@type")
    return " ".join(
        each for each in (kinds if isinstance(kinds, list) else [kinds]) if isinstance(each, str)
    )


def stated(objects: list[dict[str, Any]], name: str) -> Iterator[str]:
    """Each object's text for a property, which may be in a list, or be an object with a name."""
    for one in objects:
        value = one.get(name)
        value = value[0] if isinstance(value, list) and value else value
        value = value.get("name") or value.get("@value") if isinstance(value, dict) else value
        if isinstance(value, str) and value.strip():
            yield unescape(value[:1000]).encode(errors="replace").decode()


def microdata_dates(html: str) -> Iterator[str]:
    tags = _TAG_WITH_TEXT.finditer(_ELSEWHERE.sub("", html))
    dated = (tag for tag in tags if len(tag[2]) < 10_000 and _DATED.search(tag[2]))
    for tag in islice(dated, _MOST_CANDIDATES):
        for node in LexborHTMLParser(f"<span{tag[2]}>".encode(errors="replace")).css("span"):
            yield from filter(None, map(node.attributes.get, ("content", "datetime", "title")))
        yield unescape(tag[3])
