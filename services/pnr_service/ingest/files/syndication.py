"""RSS, Atom and JSON Feed, read into the fields of documents."""

import io
import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple
from urllib.parse import urljoin, urlsplit

from pnr_engine.text import html_to_text
from pnr_service.errors import BadInputError
from pnr_service.ingest.files.pages import readable_date
from pnr_service.ingest.files.records import Parsed, Source
from pnr_service.model.documents import (
    MAX_BODY_BYTES,
    MAX_LABEL_CHARACTERS,
    content_hash,
    safe_link,
)

MAX_TITLE_CHARACTERS = 200
_BLOCK_TAG = re.compile(r"<(?:p|br|div|li|h[1-6]|pre)[\s/>]", re.IGNORECASE)
_BLANK_LINE = re.compile(r"\n[ \t\r]*+\n")
_OTHER_THAN_STYLE = re.compile(r"<(?!(?:[abiu]|br|em|strong|span|su[bp]|cite|code)\b)[a-z]", re.I)
_NUMBERED_CHARACTERS = re.compile(rb"(?:&#(?:[xX][0-9a-fA-F]{4,}+|\d{5,}+);)++")
_FIRST_ELEMENT = re.compile(rb"<\w|\0")  # a zero means UTF-16, where bytes must stay as they are
_CATEGORY_TAG = re.compile(rb"(</?(?:\w++:)?)(category|subject|keywords|tags)\b", re.IGNORECASE)
_ENTITY_DECLARATION = re.compile(rb"<!ENTITY[^>]*+")
_ROOT_END = re.compile(rb"</(?:\w+:)?(?:rss|feed|rdf|channel)\s*+>", re.IGNORECASE)
_ENTRY_TAG = re.compile(rb"<(/?)(?:item|entry)[\s>]")


class ParsedFeed(NamedTuple):
    title: str
    # Each holds a document's fields but for the topic, in the feed's order.
    entries: list[dict[str, str]]
    is_cut_off: bool = False

    def outcomes(self, source: Source) -> Iterator[Parsed]:
        for number, fields in enumerate(self.entries, 1):
            yield source.accept_fields(fields, f"entry {number}")
        if self.is_cut_off:
            yield source.refuse(f"the feed is cut off after {len(self.entries)} whole entries")


def parse_feed(data: bytes, *, url: str = "", charset: str | None = None) -> ParsedFeed:
    """`url` is the base of relative links. Without `charset`, the feed's own declaration holds."""
    if len(data) > MAX_BODY_BYTES:
        raise BadInputError("the feed is over the limit of 16 MiB")
    # Links are published, so they must not inherit the feed's password.
    base = re.sub(r"(?<=://)[^/?#]*@", "", url).partition("?")[0]
    is_json = data[:1000].lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"{")
    feed = _parse_json(data, base, charset) if is_json else _parse_xml(data, base, charset)
    title = " ".join(feed.title.split())[:MAX_TITLE_CHARACTERS]
    links = Counter(entry["url"] for entry in feed.entries)
    for entry in feed.entries:
        entry["source"] = entry["source"][:MAX_TITLE_CHARACTERS] or title
        if len(entry["id"]) > MAX_LABEL_CHARACTERS:
            entry["id"] = ""
        if not entry["id"] and links[entry["url"]] > 1:
            # A link that entries share cannot tell them apart.
            entry["id"] = content_hash(entry["title"], entry["text"]).hex()
    return feed._replace(title=title)


def _parse_xml(data: bytes, base: str, charset: str | None) -> ParsedFeed:
    import feedparser

    # The marks of XML are the same bytes in UTF-16, but for the zeros.
    marks = data.replace(b"\0", b"")
    longest_entity = max(map(len, _ENTITY_DECLARATION.findall(marks)), default=0)
    if longest_entity * marks.count(b"&") > MAX_BODY_BYTES:
        raise BadInputError("the feed's entities could expand over the limit of 16 MiB")
    content_type = f"application/xml; charset={charset}" if charset else "application/xml"
    try:
        parsed = feedparser.parse(
            # Given bare bytes, it would try them as a file's name.
            io.BytesIO(_digestible(data)),
            response_headers={"content-type": content_type},
            sanitize_html=False,
            resolve_relative_uris=False,
        )
    except Exception as error:  # its lenient parser raises all sorts
        raise BadInputError(f"the feed is too malformed to read ({type(error).__name__})") from None
    if not parsed.get("version") and not parsed.entries:
        raise BadInputError("this is not an RSS, Atom or JSON feed")
    base = base or _link("", parsed.feed.get("link"))
    is_atom = parsed.get("version", "").startswith("atom")
    entries = [_xml_entry(entry, base, is_atom=is_atom) for entry in parsed.entries]
    is_cut_off = bool(parsed.bozo) and not _ROOT_END.search(marks)
    if is_cut_off and _ENTRY_TAG.findall(marks)[-1:] == [b""]:
        del entries[-1:]
    return ParsedFeed(_title(parsed.feed, is_atom=is_atom), entries, is_cut_off)


def _digestible(data: bytes) -> bytes:
    """The same feed without what feedparser raises on, or takes quadratic time over."""
    root = _FIRST_ELEMENT.search(data)
    if root and root[0] == b"\0":
        return data
    start = root.start() if root else len(data)
    prolog = b"\n".join(filter(None, map(bytes.strip, data[:start].split(b"\n"))))
    body = _CATEGORY_TAG.sub(rb"\1unread-\2", data[start:])
    return prolog + _NUMBERED_CHARACTERS.sub(_legal_references, body)


def _xml_entry(entry: Any, base: str, *, is_atom: bool) -> dict[str, str]:
    bodies = [*entry.get("content", []), entry.get("summary_detail") or {}]
    # `entry.get` would warn as it answers for one date with the other.
    dates = [dict.get(entry, name) for name in ("published", "updated", "created")]
    identifier = entry.get("id", "")
    link = entry.get("link", "")
    # A guid stands in for a missing link, but most that are not URLs are not paths either.
    is_bare_guid = entry.get("guidislink") and link == identifier
    return {
        "id": identifier,
        "published": readable_date(*dates),
        "title": _title(entry, is_atom=is_atom),
        "text": max(map(_body_text, bodies), key=len),
        "url": _link("" if is_bare_guid else base, link),
        "source": _title(entry.get("source", {}), is_atom=is_atom),
    }


def _title(element: Any, *, is_atom: bool) -> str:
    title: str = element.get("title", "")
    if "html" not in element.get("title_detail", {}).get("type", ""):
        return title
    # RSS does not say whether a title is HTML. More than type styles means that it is about HTML.
    if is_atom or not _OTHER_THAN_STYLE.search(title):
        return html_to_text(title)
    return title


def _body_text(body: Mapping[str, str]) -> str:
    media_type, value = body.get("type", ""), body.get("value", "")
    if "html" in media_type:
        return _html_text(value)
    return value if media_type.startswith("text") else ""


def _html_text(html: str) -> str:
    # Many feeds put plain paragraphs where HTML belongs.
    return html_to_text(html if _BLOCK_TAG.search(html) else _BLANK_LINE.sub("<p>", html))


def _parse_json(data: bytes, base: str, charset: str | None) -> ParsedFeed:
    try:
        feed = json.loads(data.decode(charset or "utf-8").lstrip("\ufeff"), strict=False)
    except RecursionError:
        raise BadInputError("the feed's JSON is nested too deep") from None
    except (ValueError, LookupError) as error:
        raise BadInputError(f"the feed is not valid JSON: {error}") from None
    if not isinstance(feed, dict) or not isinstance(feed.get("items"), list):
        raise BadInputError("this is JSON, but not a JSON Feed: it has no list of items")
    base = base or _link("", feed.get("feed_url")) or _link("", feed.get("home_page_url"))
    items = [item if isinstance(item, dict) else {} for item in feed["items"]]
    return ParsedFeed(_string(feed.get("title")), [_json_entry(item, base) for item in items])


def _json_entry(item: Mapping[str, object], base: str) -> dict[str, str]:
    return {
        "id": _string(item.get("id")),
        "published": readable_date(item.get("date_published"), item.get("date_modified")),
        "title": _string(item.get("title")),
        "text": _html_text(_string(item.get("content_html")))
        or _string(item.get("content_text"))
        or _string(item.get("summary")),
        "url": _link(base, item.get("url")) or _link(base, item.get("external_url")),
        "source": "",
    }


def _link(base: str, link: object) -> str:
    if not isinstance(link, str) or not link.strip() or len(link) > MAX_LABEL_CHARACTERS:
        return ""
    try:
        url = urljoin(base, link.strip())
        return (urlsplit(url).hostname and safe_link(url)) or ""
    except ValueError:
        return ""


def _string(value: object) -> str:
    return _valid(str(value)) if type(value) in (str, int) else ""


def _valid(text: str) -> str:
    """Feeds cut teasers in the middle of an emoji, which leaves half of one."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _legal_references(run: re.Match[bytes]) -> bytes:
    """feedparser raises on an emoji written as two surrogates, as Java programs do."""
    numbers = [
        int(digits[1:], 16) if digits[0] in b"xX" else int(digits[:20])
        for digits in run[0][2:-1].split(b";&#")
    ]
    text = _valid("".join(chr(number) if number <= 0x10FFFF else "\ufffd" for number in numbers))
    return b"".join(b"&#%d;" % ord(character) for character in text)
