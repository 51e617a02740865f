"""Telling what a file holds from its first characters. Its suffix only settles doubt."""

import re
from typing import Literal

from pnr_service.ingest.files.json_records import REMARK
from pnr_service.ingest.files.tables import find_header

Kind = Literal["json-lines", "json", "table", "feed", "opml", "html", "text", "binary"]

HEAD_BYTES = 65_536
_LONGEST_NAME = 50
_JSON_SUFFIXES = {".json", ".jsonl", ".ndjson"}
_TABLE_SUFFIXES = {".csv", ".tsv"}
_FEED_SUFFIXES = {".rss", ".atom", ".rdf", ".xml"}
_HTML_SUFFIXES = {".html", ".htm", ".xhtml"}

_REMARKS = re.compile(rf"(?:{REMARK}\s*+)++")
_FIRST_TAG = re.compile(r"<!--.*?(?:-->|\Z)|<(?:\w+:)?([a-z]\w*+)[\s/>]", re.DOTALL | re.IGNORECASE)
_FEED_ROOT = re.compile(r"<(?:rss\s+(?:version|xmlns)|feed\s+xml|rdf:RDF\s)")
_JSON_FEED = re.compile(
    r'"version"\s*+:\s*+"https?:[\\/]++(?:www\.)?jsonfeed\.org|"items"\s*+:\s*+\['
)
_JSON_FEED_KEY = re.compile(r'jsonfeed\.org|"(?:home_page_url|feed_url|content_html|content_text)"')
_JSON_START = re.compile(r'\[\s*+(?:[{\]]|\Z)|\{\s*+["\'}]')


def tell_kind(head: str, suffix: str = "") -> Kind:
    head = head.lstrip("\ufeff")
    start = head.lstrip()
    if (remarks := _REMARKS.match(start)) and _JSON_START.match(start, remarks.end()):
        start = start[remarks.end() :]
    lines = [line.strip() for line in start.split("\n") if line.strip()]
    objects = sum(line.startswith('{"') for line in lines)
    if _is_binary(head) and not objects:
        return "binary"
    if start.startswith("<") and (kind := _markup_kind(start)):
        return kind
    if _JSON_START.match(start) or (suffix in _JSON_SUFFIXES and start.startswith(("[", "{"))):
        return _json_kind(start, lines)
    if objects and (suffix in _JSON_SUFFIXES or objects * 2 >= len(lines)):
        return "json-lines"
    if suffix in _TABLE_SUFFIXES or _has_header(head):
        return "table"
    if suffix in _JSON_SUFFIXES:
        return "json-lines"
    # Servers print warnings above their feeds.
    if suffix in _FEED_SUFFIXES and _FEED_ROOT.search(start):
        return "feed"
    return "html" if suffix in _HTML_SUFFIXES else "text"


def _is_binary(head: str) -> bool:
    """A stray zero in otherwise sound text does not count."""
    return "\0" in head and ("\ufffd" in head or head.count("\0") > len(head) // 50)


def _has_header(head: str) -> bool:
    """Prose too may list "title, date, text", but seldom with only short phrases around."""
    header = find_header(head)
    return bool(header and header.known > 1 and max(map(len, header.names)) <= _LONGEST_NAME)


def _markup_kind(start: str) -> Kind | None:
    root = next((match[1].lower() for match in _FIRST_TAG.finditer(start) if match[1]), None)
    if root == "opml":
        return "opml"
    if root in {"rss", "feed", "rdf", "channel"} or (root != "html" and _FEED_ROOT.search(start)):
        return "feed"
    if root != "html" and start.startswith(("<?xml", "<!DOCTYPE rss")):
        return "feed"
    return "html" if root or start.lower().startswith("<!doctype html") else None


def _json_kind(start: str, lines: list[str]) -> Kind:
    first, second = [*lines, ""][:2]
    if first.startswith("["):
        is_bad_line = second.startswith("{") and not first.endswith((",", "}")) and first != "["
        return "json-lines" if is_bad_line else "json"
    if second.startswith("{") and not first.endswith((",", "[")):
        return "json-lines"
    if _JSON_FEED.search(start) and _JSON_FEED_KEY.search(start):
        return "feed"
    return "json-lines" if first.endswith("}") or not second else "json"
