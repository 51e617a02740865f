"""The document message: its fields, their other names, and its limits."""

import codecs
import json
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any
from urllib.parse import urlsplit

import msgspec
import xxhash

from pnr_service.errors import BadDocumentError, BadInputError, MissingFieldError
from pnr_service.model.dates import format_instant, parse_instant

MAX_DOCUMENT_BYTES = 900_000
# A feed, a web page or a request, after decompression.
MAX_BODY_BYTES = 16 * 2**20
MAX_NESTING = 32
MAX_TOPIC_CHARACTERS = 200
# Ids, URLs and sources are repeated in summaries, which must fit in one message.
MAX_LABEL_CHARACTERS = 4096

# Where a document has a field under two names, the earlier name wins.
FIELD_NAMES = {
    "topic": ("topic",),
    "id": ("id",),
    "published": ("published", "published_at", "date", "timestamp"),
    "title": ("title",),
    "text": ("text", "body", "content"),
    "html": ("html",),
    "url": ("url",),
    "source": ("source",),
}

_DECODER = json.JSONDecoder(strict=False)
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_TOO_DEEP = f"the JSON is nested over the limit of {MAX_NESTING} levels deep"
_JSON_TYPES = {dict: "an object", list: "an array", bool: "true or false", str: "text"}


class Document(msgspec.Struct, frozen=True, kw_only=True):
    topic: str
    id: str
    published: float | None = None
    title: str = ""
    text: str = ""
    url: str | None = None
    source: str | None = None


def decode_document(raw: bytes | None, topic: str | None = None) -> Document:
    """Read one JSON record. `topic` stands in for a missing one."""
    if raw is None:
        raise BadDocumentError("the record is a tombstone: it has no value", topic)
    return parse_document(decode_json(raw, topic), topic)


def decode_json(raw: bytes, topic: str | None = None) -> object:
    _check_size(raw, topic)
    try:
        return _DECODER.decode(raw.removeprefix(codecs.BOM_UTF8).decode())
    except UnicodeDecodeError as error:
        cause = f"not valid UTF-8 at byte {error.start}: binary data, or another encoding"
        raise BadDocumentError(cause, topic) from None
    except RecursionError:
        raise BadDocumentError(_TOO_DEEP, topic) from None
    except json.JSONDecodeError as error:
        # The decoder's own "line 1" would contradict the line of the file.
        cause = f"not valid JSON: {error.msg.removesuffix(' at')} at character {error.pos + 1}"
        raise BadDocumentError(cause, topic) from None
    except ValueError:
        raise BadDocumentError("the JSON holds a number too long to read", topic) from None


def parse_document(fields: object, topic: str | None = None) -> Document:
    """Make a document of decoded fields, whatever kind of input they came from."""
    fields = as_object(fields, topic)
    given = _known_fields(fields)
    checked_topic = None
    try:
        name = _text(given, "topic", numbers=True) or topic
        if not name:
            raise MissingFieldError("the document has no topic; add the field, or give --topic")
        checked_topic = check_topic_name(name)
        _check_nesting(fields)
        return _document(checked_topic, given)
    except MissingFieldError:
        raise
    except BadInputError as error:
        raise BadDocumentError(str(error), checked_topic) from None


def as_object(fields: object, topic: str | None = None) -> Mapping[Any, object]:
    if not isinstance(fields, Mapping):
        raise BadDocumentError(f"a document must be a JSON object, not {_kind(fields)}", topic)
    return fields


def encode_document(document: Document) -> bytes:
    fields = {name: value for name, value in msgspec.structs.asdict(document).items() if value}
    if document.published is not None:
        fields["published"] = format_instant(document.published, exact=True)
    raw = msgspec.json.encode(fields)
    _check_size(raw, document.topic)
    return raw


def check_topic_name(name: str) -> str:
    """Return the name without surrounding spaces, if it is a legal one."""
    if _CONTROL.search(name):
        raise BadInputError("a topic name cannot hold control characters")
    name = _check_unicode(name, "topic").strip()
    if not name:
        raise BadInputError("a topic name cannot be empty")
    if len(name) > MAX_TOPIC_CHARACTERS:
        raise BadInputError(
            f"the topic name is over the limit of {MAX_TOPIC_CHARACTERS} characters"
        )
    return name


def content_hash(title: str, text: str) -> bytes:
    """It ignores white space, so that rewrapped text is the same text."""
    return xxhash.xxh3_128_digest(f"{title}\0{text}".encode().translate(None, b" \t\r\n"))


def safe_link(url: str | None) -> str | None:
    """The URL if it is safe to make a link of: http(s), and nothing a browser would strip."""
    return url if url and re.fullmatch(r"(?i)https?://[^\x00-\x1f\x7f-\x9f]+", url) else None


def outlet(source: str | None, url: str | None) -> str:
    """Who published it, for counting independent sources. Unknown ones are all the same."""
    if source:
        return source.casefold()
    try:
        return (urlsplit(url or "").hostname or "").removeprefix("www.")
    except ValueError:
        return ""


def _document(topic: str, given: dict[str, object]) -> Document:
    title = " ".join(_text(given, "title", numbers=True).split())
    text = _text(given, "text").strip()
    if not text or text.startswith("<"):
        text = _text_of_markup(text, _text(given, "html"))
    if not text and not title:
        raise MissingFieldError("the document has no text, html or title", topic)
    url = _label(given, "url")
    return Document(
        topic=topic,
        id=_label(given, "id") or url or content_hash(title, text).hex(),
        published=_published(given),
        title=title,
        text=text,
        url=url,
        source=_label(given, "source"),
    )


def _text_of_markup(text: str, html: str) -> str:
    if not (text or html):
        return ""
    from pnr_engine.text.markup import html_to_text, is_html_throughout

    return html_to_text(text or html) if not text or is_html_throughout(text) else text


def _known_fields(fields: Mapping[object, object]) -> dict[str, object]:
    return {
        field: value
        for key, field in _known_keys(tuple(fields))
        if (value := fields[key]) is not None
        and not (isinstance(value, str) and (not value or value.isspace()))
    }


@lru_cache(maxsize=16)
def _known_keys(keys: tuple[object, ...]) -> list[tuple[object, str]]:
    """Each with its field, and the best last. A producer's records mostly have the same keys."""
    spellings: dict[str, list[object]] = {}
    for key in keys:
        spellings.setdefault(str(key).strip().lower().replace(" ", "_"), []).append(key)
    return [
        (key, field)
        for field, names in FIELD_NAMES.items()
        for name in reversed(names)
        for key in spellings.get(name, ())
    ]


def _published(given: dict[str, object]) -> float | None:
    try:
        return parse_instant(given["published"]) if "published" in given else None
    except BadInputError as error:
        raise BadInputError(f"published: {error}") from None


def _text(given: dict[str, object], field: str, *, numbers: bool = False) -> str:
    value = given.get(field, "")
    if numbers and type(value) is int:
        return str(value)
    if not isinstance(value, str):
        raise BadInputError(f"{field} must be text, not {_kind(value)}")
    return value if value.isascii() else _check_unicode(value, field)


def _label(given: dict[str, object], field: str) -> str | None:
    label = _text(given, field, numbers=True).strip()
    if len(label) > MAX_LABEL_CHARACTERS:
        raise BadInputError(f"{field} is over the limit of {MAX_LABEL_CHARACTERS:,} characters")
    return label or None


def _check_unicode(text: str, field: str) -> str:
    try:
        text.encode()
    except UnicodeEncodeError:
        raise BadInputError(f"{field} holds a lone surrogate, which is not valid Unicode") from None
    return text


def _check_size(raw: bytes, topic: str | None) -> None:
    if len(raw) > MAX_DOCUMENT_BYTES:
        raise BadDocumentError(
            f"the document is {len(raw):,} bytes, over the limit of 900 kB", topic
        )


def _check_nesting(fields: Mapping[object, object]) -> None:
    level = list(fields.values())
    for _ in range(MAX_NESTING):
        containers = [value for value in level if isinstance(value, (dict, list))]
        if not containers:
            return
        level = [
            child
            for container in containers
            for child in (container.values() if isinstance(container, dict) else container)
        ]
    raise BadInputError(_TOO_DEEP)


def _kind(value: object) -> str:
    if value is None:
        return "null"
    return "NaN" if value != value else _JSON_TYPES.get(type(value), "a number")
