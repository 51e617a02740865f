"""Telling what a file holds from its first characters. Its suffix only settles doubt."""

import re
from typing import Literal

from pnr_service.ingest.files.factiva import is_factiva
from pnr_service.ingest.files.headers import Header
from pnr_service.ingest.files.json_scanner import REMARK
from pnr_service.ingest.files.links import BOOKMARKS_START, is_list_of_links
from pnr_service.ingest.files.names import OWN_NAMES, Columns, own_spelling
from pnr_service.ingest.files.nexis import is_nexis
from pnr_service.ingest.files.replies import opens_reply
from pnr_service.ingest.files.tables import find_header

Kind = Literal[
    "json-lines", "json", "table", "feed", "opml", "html", "mail", "mbox", "factiva", "nexis",
    "links", "bookmarks", "text", "binary",
]  # fmt: skip

HEAD_BYTES = 65_536
_LONGEST_NAME = 50
_JSON_SUFFIXES = {".json", ".jsonl", ".ndjson"}
_TABLE_SUFFIXES = {".csv", ".tsv"}
_FEED_SUFFIXES = {".rss", ".atom", ".rdf", ".xml"}
_HTML_SUFFIXES = {".html", ".htm", ".xhtml"}
_MAIL_SUFFIXES = {".eml", ".mbox", ".mbx"}

_MBOX_START = re.compile(r"From \S[^\n]*+\n")
_MAIL_HEADERS = re.compile(r"(?:[\w.-]++:[^\n]*+\n(?:[ \t][^\n]++\n)*+)++")
_HEADER_NAME = re.compile(
    r"^(from|to|date|subject|received|message-id|mime-version|content-type|return-path):", re.M
)
_REMARKS = re.compile(rf"(?:{REMARK}\s*+)++")
_FIRST_TAG = re.compile(r"<!--.*?(?:-->|\Z)|<(?:\w+:)?([a-z]\w*+)[\s/>]", re.DOTALL | re.IGNORECASE)
_FEED_ROOT = re.compile(r"<(?:rss\s+(?:version|xmlns)|feed\s+xml|rdf:RDF\s)")
_JSON_FEED = re.compile(
    r'"version"\s*+:\s*+"https?:[\\/]++(?:www\.)?jsonfeed\.org|"items"\s*+:\s*+\['
)
_JSON_FEED_KEY = re.compile(r'jsonfeed\.org|"(?:home_page_url|feed_url|content_html|content_text)"')
_JSON_START = re.compile(r'\[\s*+(?:[{\]]|"https?:|\Z)|\{\s*+["\'}]')


def tell_kind(head: str, suffix: str = "", columns: Columns = ()) -> Kind:
    head = head.lstrip("\ufeff")
    start = head.lstrip()
    if (remarks := _REMARKS.match(start)) and _JSON_START.match(start, remarks.end()):
        start = start[remarks.end() :]
    lines = [line.strip() for line in start.split("\n") if line.strip()]
    objects = sum(line.startswith('{"') for line in lines)
    if _is_binary(head) and not objects:
        return "binary"
    if kind := _mail_kind(start, suffix):
        return kind
    if start.startswith(BOOKMARKS_START):
        return "bookmarks"
    if start.startswith("<") and (kind := _markup_kind(start)):
        return kind
    if _JSON_START.match(start) or (suffix in _JSON_SUFFIXES and start.startswith(("[", "{"))):
        return _json_kind(start, lines)
    return _plain_kind(head, lines, objects, suffix, columns)


def export_kind(lines: list[str]) -> Kind | None:
    lines = [line.replace("\xa0", " ") for line in lines if line]
    return "factiva" if is_factiva(lines) else "nexis" if is_nexis(lines) else None


def _plain_kind(head: str, lines: list[str], objects: int, suffix: str, columns: Columns) -> Kind:
    if objects and (suffix in _JSON_SUFFIXES or objects * 2 >= len(lines)):
        return "json-lines"
    header = find_header(head, columns)
    has_columns = header and len(header.names) > 1 and "url" in header.roles
    if is_list_of_links(lines):
        return "table" if has_columns or _is_likely(header) else "links"
    # A table's cells may hold an export's articles, and an export's lines may look like a header.
    is_named = bool(columns and header and not header.fault(columns))
    is_table = suffix in _TABLE_SUFFIXES or _is_likely(header) or is_named
    if not (is_table and header and header.line == 1) and (kind := export_kind(lines)):
        return kind
    if is_table:
        return "table"
    if suffix in _JSON_SUFFIXES:
        return "json-lines"
    # Servers print warnings above their feeds.
    if suffix in _FEED_SUFFIXES and _FEED_ROOT.search(head):
        return "feed"
    return "html" if suffix in _HTML_SUFFIXES else "text"


def _is_binary(head: str) -> bool:
    """A stray zero in otherwise sound text does not count."""
    return "\0" in head and ("\ufffd" in head or head.count("\0") > len(head) // 50)


def _is_likely(header: Header | None) -> bool:
    """Prose too may list "title, date, text", but seldom with only short phrases around."""
    if not header or max(map(len, header.names)) > _LONGEST_NAME:
        return False
    own = OWN_NAMES.intersection(map(own_spelling, header.names))
    is_sentence = header.names[-1].endswith(".") or any(
        name.startswith("and ") for name in header.names
    )
    is_usable = header.has_content or "url" in header.roles
    return len(own) > 1 or (header.known > 1 and is_usable and not is_sentence)


def _mail_kind(start: str, suffix: str) -> Kind | None:
    separator = _MBOX_START.match(start)
    headers = _MAIL_HEADERS.match(start, separator.end() if separator else 0)
    names = set(_HEADER_NAME.findall(headers[0].lower())) if headers else set()
    # An article typed under "Date:" and "Subject:" is no mail.
    if len(names) < 2 or not ("from" in names or "received" in names or suffix in _MAIL_SUFFIXES):
        return None
    return "mbox" if separator else "mail"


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
        return "json" if opens_reply(first) else "json-lines"
    if _JSON_FEED.search(start) and _JSON_FEED_KEY.search(start):
        return "feed"
    is_one_line = first.endswith("}") or not second
    return "json-lines" if is_one_line and not opens_reply(first) else "json"
