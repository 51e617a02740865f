"""Newsletters, as single messages and in mbox files."""

import email
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.policy import Compat32
from email.utils import parseaddr
from typing import BinaryIO
from urllib.parse import urlsplit

from pnr_service.ingest.files.decoding import decode_markup
from pnr_service.ingest.files.newsletters import html_paragraphs, news_in, plain_paragraphs
from pnr_service.ingest.files.pages import page_fields, readable_date
from pnr_service.ingest.files.records import DEFAULT_ENCODING, Parsed, Source
from pnr_service.model.documents import MAX_BODY_BYTES, safe_link

# With its attachments.
MAX_MESSAGE_BYTES = 64 * 2**20
# The parser checks every line against every enclosing part's boundary.
_MOST_MULTIPARTS = 100
_LONGEST_HEADER = 2000
_MULTIPART = re.compile(rb"\ncontent-type:\s{0,99}+(?:multipart|message)/", re.IGNORECASE)
_SEPARATOR = re.compile(
    rb"From (?:\S++ ++[A-Z][a-z]{2},? [^\n]{5,20}?\d:\d\d[^\n]{0,40}+|[^\s@]++@\S++\s?)\n"
)
_QUOTED_FROM = re.compile(rb">++From ")
_REPLY_PREFIX = re.compile(r"(?:(?:fwd?|wg|tr|rv): *)+", re.IGNORECASE)
_FORWARDED = re.compile(
    r"(?:-++ ?(?:Forwarded|Original) message ?-++|Begin forwarded message:|_{5,}+)? ?"
    r"(?P<headers>From: .*\b(?:Date|Sent): .*)?",
    re.IGNORECASE,
)
_FORWARDED_HEADER = re.compile(r"\b(From|Date|Sent|Subject|To|Cc|Reply-To): ")
_WEB_VERSION = re.compile(r"View this post on the web at (https?://[^\s?]++)")
_FORWARDED_WITHIN_PARAGRAPHS = 12


class _ShortHeaders(Compat32):
    """Headers as plain text. The library's own parsers are quadratic on long ones."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        return value[:_LONGEST_HEADER]


def read_message(stream: BinaryIO, source: Source) -> Iterator[Parsed]:
    yield from _read(stream.read(MAX_MESSAGE_BYTES + 1), source, "")


def read_mailbox(stream: BinaryIO, source: Source) -> Iterator[Parsed]:
    # `mailbox` needs a file that it can seek in, and splits at any line that begins "From ".
    message, number = io.BytesIO(), 0
    while line := stream.readline(2**20):
        if _SEPARATOR.fullmatch(line.removeprefix(b"\xef\xbb\xbf")):
            if number:
                yield from _read(message.getvalue(), source, f"message {number}")
            message, number = io.BytesIO(), number + 1
        elif message.tell() <= MAX_MESSAGE_BYTES:
            message.write(line[1:] if _QUOTED_FROM.match(line) else line)
    yield from _read(message.getvalue(), source, f"message {number or 1}")


def _read(data: bytes, source: Source, place: str) -> Iterator[Parsed]:
    if len(data) > MAX_MESSAGE_BYTES:
        yield source.refuse("the message is over the limit of 64 MiB", place=place)
        return
    if len(_MULTIPART.findall(data)) > _MOST_MULTIPARTS:
        cause = f"the message is over the limit of {_MOST_MULTIPARTS} nested or attached messages"
        yield source.refuse(cause, place=place)
        return
    data = data.removeprefix(b"\xef\xbb\xbf").lstrip()
    try:
        message = email.message_from_bytes(data, policy=_ShortHeaders())
        outcomes = list(_outcomes(message, source, place))
    except (RecursionError, ValueError, TypeError, LookupError):
        outcomes = [source.refuse("the message is too malformed to read", place=place)]
    yield from outcomes


def _outcomes(message: Message, source: Source, place: str) -> Iterator[Parsed]:
    parts = list(_parts(message))
    attached = [part for part in parts if part.get_content_type() == "message/rfc822"]
    inner = [one for part in attached for one in part.get_payload() if isinstance(one, Message)]
    # The note that goes with a forwarded newsletter is not news.
    for number, one in enumerate(inner, 1):
        yield from _outcomes(one, source, f"{place} attachment {number}".lstrip())
    if inner:
        return
    html, plain = (_body(parts, kind, source) for kind in ("text/html", "text/plain"))
    if max(len(html), len(plain)) > MAX_BODY_BYTES:
        yield source.refuse("the message's text is over the limit of 16 MiB", place=place)
    elif saved_from := safe_link(_header(message, "snapshot-content-location")):
        fields = page_fields(html)  # a browser's "single file", dated when it was saved
        yield source.accept_fields(fields | {"url": fields["url"] or saved_from}, place)
    elif not html.strip() and not plain.strip():
        kinds = ", ".join(dict.fromkeys(part.get_content_type() for part in parts))[:200]
        cause = f"the message has no text that can be read; its parts are {kinds}"
        yield source.refuse(cause, _header(message, "subject"), place)
    else:
        yield source.accept_fields(_fields(message, html, plain), place)


def _parts(message: Message) -> Iterator[Message]:
    if message.get_content_maintype() == "multipart" and message.is_multipart():
        for part in message.get_payload():
            if isinstance(part, Message):
                yield from _parts(part)
    else:
        yield message


def _body(parts: list[Message], kind: str, source: Source) -> str:
    texts = []
    for part in parts:
        if part.get_content_type() != kind or part.get_content_disposition() == "attachment":
            continue
        data = part.get_payload(decode=True)
        if not isinstance(data, bytes):
            continue
        if source.encoding != DEFAULT_ENCODING:
            text = data.decode(source.encoding, "replace")
        else:
            text = _decoded(data, part.get_content_charset())
        text = text.replace("\r\n", "\n")
        # Text without spaces is wrapped by adding one, which must go again.
        texts.append(text.replace(" \n", "") if part.get_param("delsp") == "yes" else text)
    return "\n\n".join(texts)


def _decoded(data: bytes, label: str | None) -> str:
    # ASCII is the label that mail has by default, and UTF-8 contains it.
    return decode_markup(data, None if label == "us-ascii" else label)


def _fields(message: Message, html: str, plain: str) -> dict[str, str]:
    headers = {name: _header(message, name) for name in ("from", "date", "subject")}
    # The plain part is often only a pointer to the web.
    paragraphs = html_paragraphs(html, _header(message, "list-unsubscribe")) or plain_paragraphs(
        plain
    )
    original, paragraphs = _unforwarded(paragraphs)
    sender = original.get("from") or headers["from"]
    name, address = sender.rpartition("<")[0].strip(' "'), parseaddr(sender[-300:])[1]
    title = original.get("subject") or headers["subject"]
    title = title[prefix.end() :] if (prefix := _REPLY_PREFIX.match(title)) else title
    received = _header(message, "received").rpartition(";")[2].strip()
    outlet = (name or address.rpartition("@")[2])[:200]
    return {
        "id": _header(message, "message-id").strip("<> "),
        "published": readable_date(
            original.get("date"), original.get("sent"), headers["date"], received
        ),
        "title": title,
        "text": news_in(paragraphs, title, outlet),
        "url": _web_version(message, plain),
        "source": outlet,
    }


def _unforwarded(paragraphs: list[str]) -> tuple[dict[str, str], list[str]]:
    """The headers that a forwarded message quotes, and what follows them."""
    start = paragraphs[:_FORWARDED_WITHIN_PARAGRAPHS]
    for index, paragraph in enumerate(start):
        # Some programs give each header a paragraph of its own.
        end = index + 1
        while end < len(start) and _FORWARDED_HEADER.match(start[end]):
            end += 1
        block = _FORWARDED.fullmatch(
            " ".join(paragraphs[index:end])[:_LONGEST_HEADER].replace("\n", " ")
        )
        if paragraph and block and block["headers"]:
            _, *pieces = _FORWARDED_HEADER.split(block["headers"])
            pairs = zip(pieces[::2], pieces[1::2], strict=True)
            return {name.lower(): value.strip() for name, value in pairs}, paragraphs[end:]
    return {}, paragraphs


def _web_version(message: Message, plain: str) -> str:
    """Without its query, which identifies the subscriber."""
    stated = _WEB_VERSION.search(plain, 0, 1000)
    headers = [_header(message, name).strip("<> ") for name in ("archived-at", "list-post")]
    for link in filter(safe_link, [stated[1] if stated else "", *headers]):
        with suppress(ValueError):
            if len((parts := urlsplit(link)).path) > 1:
                return parts._replace(query="", fragment="").geturl()
    return ""


def _header(message: Message, name: str) -> str:
    raw = str(message.get(name, "")).encode(errors="surrogateescape")
    # Latin-1 carries raw UTF-8 through the library byte for byte.
    text = b" ".join(raw.split()).decode("latin-1")
    try:
        words = decode_header(text) if text.isascii() else [(raw, None)]
    except HeaderParseError:
        return text
    pieces = [word if isinstance(word, str) else _decoded(word, label) for word, label in words]
    return " ".join("".join(pieces).split())
