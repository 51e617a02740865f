"""RSS, Atom and JSON Feed, read into the fields of documents."""

import io
import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from html import unescape
from html.entities import html5
from typing import Any, NamedTuple
from urllib.parse import urljoin, urlsplit

from pnr_engine.text import html_to_text
from pnr_service.errors import BadInputError
from pnr_service.ingest.files.aggregators import publisher_after_link, without_publisher
from pnr_service.ingest.files.decoding import decode_markup, is_garbled
from pnr_service.ingest.files.feed_markup import mend_feed, whole_characters
from pnr_service.ingest.files.month_names import with_numbered_month
from pnr_service.ingest.files.pages import readable_date
from pnr_service.ingest.files.records import Parsed, Source
from pnr_service.model.documents import (
    MAX_BODY_BYTES,
    MAX_LABEL_CHARACTERS,
    content_hash,
    safe_link,
)

MAX_TITLE_CHARACTERS = 200
MAX_ENTRIES = 50_000
_BLOCK_TAG = re.compile(r"<(?:p|br|div|li|h[1-6]|pre)[\s/>]", re.IGNORECASE)
_BLANK_LINE = re.compile(r"\n[ \t\r]*+\n")
_OTHER_THAN_STYLE = re.compile(r"<(?!(?:[abiu]|br|em|strong|span|su[bp]|cite|code)\b)[a-z]", re.I)
_REFERENCE = re.compile(r"&(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|(\w{2,32}));")
_ROOT_END = re.compile(r"</(?:\w+:)?(?:rss|feed|rdf|channel)>", re.IGNORECASE)
_ENTRY_TAG = re.compile(r"<(/?)(?:item|entry)[\s/>]")
# Stands in for the unknown address of a saved feed. No link under it is kept.
_NOWHERE = "http://feed.invalid/"


class ParsedFeed(NamedTuple):
    title: str
    # Each holds a document's fields but for the topic, in the feed's order.
    entries: list[dict[str, str]]
    is_cut_off: bool = False
    # The page of older entries, if there is one.
    next_url: str = ""
    is_garbled: bool = False

    def outcomes(self, source: Source) -> Iterator[Parsed]:
        for number, fields in enumerate(self.entries, 1):
            yield source.accept_fields(fields, f"entry {number}")
        if self.is_cut_off:
            yield source.refuse(f"the feed is cut off after {len(self.entries)} whole entries")
        if self.is_garbled:
            cause = "the feed is not in the encoding that it names, so many letters were lost"
            yield source.refuse(f"{cause}; for a file, --encoding can name the right one", "\ufffd")


def parse_feed(data: bytes | str, *, url: str = "", charset: str | None = None) -> ParsedFeed:
    """`url` is the base of relative links, and `charset` the label that HTTP gave the bytes."""
    if len(data) > MAX_BODY_BYTES:
        raise BadInputError("the feed is over the limit of 16 MiB")
    text = (data if isinstance(data, str) else decode_markup(data, charset)).lstrip("\ufeff \t\r\n")
    # Links are published, so they must not inherit the feed's password.
    base = re.sub(r"(?<=://)[^/?#]*@", "", url).partition("?")[0]
    feed = _parse_json(text, base) if text.startswith("{") else _parse_xml(text, base)
    title = " ".join(feed.title.split())[:MAX_TITLE_CHARACTERS]
    links = Counter(entry["url"] for entry in feed.entries)
    for entry in feed.entries:
        entry["title"], entry["text"], source = without_publisher(
            entry["title"], entry["text"], entry["source"]
        )
        entry["source"] = source[:MAX_TITLE_CHARACTERS] or title
        if len(entry["id"]) > MAX_LABEL_CHARACTERS:
            entry["id"] = ""
        if not entry["id"] and links[entry["url"]] > 1:
            # A link that entries share cannot tell them apart.
            entry["id"] = content_hash(entry["title"], entry["text"]).hex()
    return feed._replace(title=title, is_garbled=is_garbled(text))


def _parse_xml(text: str, base: str) -> ParsedFeed:
    _check_count(_ENTRY_TAG.findall(text).count(""))
    xml = mend_feed(text)
    parsed = _feedparser(xml)
    if not parsed.get("version") and not parsed.entries:
        raise BadInputError("this is not an RSS, Atom or JSON feed")
    is_saved, base = not base, base or _link("", parsed.feed.get("link"))
    if ' xml:base="' in xml:
        # feedparser nests these rightly only under an absolute address. It would resolve ids
        # against that too, so they are taken from the reading without one.
        own = _link("", _related(parsed.feed, "self")) if is_saved else ""
        located = _feedparser(xml, own or base or _NOWHERE)
        parsed.feed["links"] = located.feed.get("links", [])
        for entry, twin in zip(parsed.entries, located.entries, strict=True):
            if not _is_bare_guid(entry):
                entry["link"] = twin.get("link", "")
    is_atom = parsed.get("version", "").startswith("atom")
    language = _string(parsed.feed.get("language"))
    entries = [_xml_entry(entry, base, language, is_atom=is_atom) for entry in parsed.entries]
    is_cut_off = bool(parsed.bozo) and not _ROOT_END.search(xml)
    if is_cut_off and _ENTRY_TAG.findall(xml)[-1:] == [""]:
        del entries[-1:]
    older = _related(parsed.feed, "next") or _related(parsed.feed, "prev-archive")
    return ParsedFeed(_title(parsed.feed, is_atom=is_atom), entries, is_cut_off, _link(base, older))


def _feedparser(xml: str, address: str = "") -> Any:
    import feedparser

    headers = {"content-type": "application/xml; charset=utf-8", "content-location": address}
    try:
        return feedparser.parse(
            # Given bare bytes, it would try them as a file's name.
            io.BytesIO(xml.encode(errors="replace")),
            response_headers=headers,
            sanitize_html=False,
            resolve_relative_uris=False,
        )
    except Exception as error:  # its lenient parser raises all sorts
        raise BadInputError(f"the feed is too malformed to read ({type(error).__name__})") from None


def _check_count(entries: int) -> None:
    if entries > MAX_ENTRIES:
        raise BadInputError(f"the feed is over the limit of {MAX_ENTRIES:,} entries")


def _related(feed: Any, relation: str) -> str:
    links = feed.get("links", [])
    return next((link.get("href", "") for link in links if link.get("rel") == relation), "")


def _xml_entry(entry: Any, base: str, language: str, *, is_atom: bool) -> dict[str, str]:
    bodies = [*entry.get("content", []), entry.get("summary_detail") or {}]
    # `entry.get` would warn as it answers for one date with the other.
    dates = [dict.get(entry, name) for name in ("published", "updated", "created")]
    title = _title(entry, is_atom=is_atom) or _string(entry.get("mediatitle"))
    return {
        "id": entry.get("id", ""),
        "published": _date(dates, language),
        "title": title,
        "text": max(map(_body_text, bodies), key=len) or _recording_text(entry),
        "url": _link("" if _is_bare_guid(entry) else base, entry.get("link")),
        "source": _title(entry.get("source", {}), is_atom=is_atom)
        or _string(entry.get("news_source"))
        or publisher_after_link(title, _string(entry.get("summary"))),
    }


def _is_bare_guid(entry: Any) -> bool:
    """A guid stands in for a missing link, but most that are not URLs are not paths either."""
    return bool(entry.get("guidislink")) and entry.get("link") == entry.get("id")


def _recording_text(entry: Any) -> str:
    """A video's description is its story. A photo's is only a caption."""
    kinds = [one.get("medium") or one.get("type") for one in entry.get("media_content", [])]
    is_photo = kinds and all(not kind or kind.startswith("image") for kind in kinds)
    return "" if is_photo else _html_text(_string(entry.get("mediadescription")))


def _date(candidates: list[object], language: str) -> str:
    for given in filter(None, candidates):
        if date := readable_date(given) or readable_date(with_numbered_month(str(given), language)):
            return date
    return ""


def _title(element: Any, *, is_atom: bool) -> str:
    title: str = element.get("title", "")
    if "html" not in element.get("title_detail", {}).get("type", ""):
        # Atom says that this is text, in which a headline about HTML may well spell out "&lt;".
        return _unescaped(title, ("lt", "gt", "amp") if is_atom else ())
    # RSS does not say whether a title is HTML. More than type styles means that it is about HTML.
    if is_atom or not _OTHER_THAN_STYLE.search(title):
        return html_to_text(title)
    return title


def _unescaped(text: str, spared: tuple[str, ...] = ()) -> str:
    """Publishers leave HTML's references in plain text. Only whole ones count: "R&D" stays."""

    def character(reference: re.Match[str]) -> str:
        name = reference[1]
        is_known = name is None or (f"{name};" in html5 and name not in spared)
        return unescape(reference[0]) if is_known else reference[0]

    return _REFERENCE.sub(character, text)


def _body_text(body: Mapping[str, str]) -> str:
    media_type, value = body.get("type", ""), body.get("value", "")
    if "html" in media_type:
        return _html_text(value)
    return _unescaped(value, ("lt", "gt", "amp")) if media_type.startswith("text") else ""


def _html_text(html: str) -> str:
    # Many feeds put plain paragraphs where HTML belongs.
    return html_to_text(html if _BLOCK_TAG.search(html) else _BLANK_LINE.sub("<p>", html))


def _parse_json(text: str, base: str) -> ParsedFeed:
    try:
        feed = json.loads(text, strict=False)
    except RecursionError:
        raise BadInputError("the feed's JSON is nested too deep") from None
    except ValueError as error:
        raise BadInputError(f"the feed is not valid JSON: {error}") from None
    if not isinstance(feed.get("items"), list):
        raise BadInputError("this is JSON, but not a JSON Feed: it has no list of items")
    _check_count(len(feed["items"]))
    base = base or _link("", feed.get("feed_url")) or _link("", feed.get("home_page_url"))
    items = [item if isinstance(item, dict) else {} for item in feed["items"]]
    return ParsedFeed(
        _unescaped(_string(feed.get("title"))),
        [_json_entry(item, base, _string(feed.get("language"))) for item in items],
        next_url=_link(base, feed.get("next_url")),
    )


def _json_entry(item: Mapping[str, object], base: str, language: str) -> dict[str, str]:
    return {
        "id": _string(item.get("id")),
        "published": _date([item.get("date_published"), item.get("date_modified")], language),
        "title": _json_title(_string(item.get("title"))),
        "text": _html_text(_string(item.get("content_html")))
        or _unescaped(_string(item.get("content_text")), ("lt", "gt", "amp"))
        or _unescaped(_string(item.get("summary"))),
        "url": _link(base, item.get("url")) or _link(base, item.get("external_url")),
        "source": "",
    }


def _json_title(title: str) -> str:
    is_styled = "</" in title and not _OTHER_THAN_STYLE.search(title)
    return html_to_text(title) if is_styled else _unescaped(title)


def _link(base: str, link: object) -> str:
    if not isinstance(link, str) or not link.strip() or len(link) > MAX_LABEL_CHARACTERS:
        return ""
    try:
        url = urljoin(base, link.strip())
        return (urlsplit(url).hostname and not url.startswith(_NOWHERE) and safe_link(url)) or ""
    except ValueError:
        return ""


def _string(value: object) -> str:
    return whole_characters(str(value)) if type(value) in (str, int) else ""
