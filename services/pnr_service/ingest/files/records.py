"""What every reader gives back: a document with its origin, or a rejection."""

import json
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from pnr_service.errors import BadDocumentError, BadInputError
from pnr_service.ingest.files.date_order import Order
from pnr_service.ingest.files.names import Columns
from pnr_service.model.documents import (
    MAX_DOCUMENT_BYTES,
    Document,
    as_object,
    check_topic_name,
    decode_json,
    encode_document,
    parse_document,
    safe_link,
)
from pnr_service.model.messages import KEPT_PAYLOAD_BYTES, Rejection, reject

DEFAULT_ENCODING = "utf-8-sig"
DOCUMENT_TOO_LARGE = "the document is over the limit of 900 kB"


class Link(NamedTuple):
    url: str
    # That of its record, if any, by which a page can be told to be the article.
    headline: str


# For each link in turn, the fields of its page, or why there are none.
Fetch = Callable[[Sequence[Link]], Iterator[Mapping[str, str] | str]]


class Incoming(NamedTuple):
    document: Document
    origin: str
    raw: bytes


Parsed = Incoming | Rejection


class Record(NamedTuple):
    """A row or an object, under the names that its file uses."""

    fields: Mapping[str, Any]
    place: str
    # As it stood in a JSON file.
    text: str = ""


class Source(NamedTuple):
    """One file or feed, which turns its records into outcomes.

    Text is decoded with `surrogateescape`, so that a stray byte spoils only its own record.
    """

    name: str
    topic: str | None
    encoding: str = DEFAULT_ENCODING
    columns: Columns = ()
    order: Order | None = None
    fetch: Fetch | None = None

    def decode(self, text: str, place: str = "") -> Record | Rejection:
        if len(text) > MAX_DOCUMENT_BYTES:
            return self.refuse(DOCUMENT_TOO_LARGE, text, place)
        try:
            fields = decode_json(text.encode(), self.topic)
            if isinstance(fields, str) and safe_link(fields):
                fields = {"url": fields}
            return Record(as_object(fields, self.topic), place, text)
        except UnicodeEncodeError:
            return self.refuse_bytes(text, place)
        except BadDocumentError as error:
            return self.refuse(str(error), text, place)

    def row(self, fields: dict[str, str], place: str = "") -> Record | Rejection:
        try:
            "".join(fields.values()).encode()
        except UnicodeEncodeError:
            return self.refuse_bytes(json.dumps(fields, ensure_ascii=False), place)
        return Record(fields, place)

    def accept_fields(self, fields: dict[str, str], place: str = "") -> Parsed:
        if isinstance(refused := self.row(fields, place), Rejection):
            return refused
        return self.accept(fields, lambda: json.dumps(fields, ensure_ascii=False), place)

    def accept(self, fields: Mapping[str, Any], record: Callable[[], str], place: str) -> Parsed:
        """`record` gives what a rejection is to keep."""
        try:
            document = parse_document(fields, self.topic)
            return Incoming(document, self._origin(place), encode_document(document))
        except BadDocumentError as error:
            return self._replace(topic=error.topic).refuse(str(error), record(), place)

    def about(self, topic: object) -> "Source":
        """For rejecting a record that names its own topic."""
        with suppress(BadInputError):
            return self._replace(topic=check_topic_name(topic)) if isinstance(topic, str) else self
        return self

    def refuse(self, cause: str, record: str = "", place: str = "") -> Rejection:
        kept = record[: KEPT_PAYLOAD_BYTES + 1]
        try:
            payload = kept.encode(errors="surrogateescape")
        except UnicodeEncodeError:
            payload = kept.encode(errors="backslashreplace")
        origin = self._origin(place)
        return reject(cause, origin=origin, payload=payload, time=time.time(), topic=self.topic)

    def refuse_bytes(self, record: str = "", place: str = "") -> Rejection:
        cause = (
            f"not valid {self.encoding.upper().removesuffix('-SIG')} text: binary data, or "
            "another encoding, which --encoding can name (such as cp1252 or utf-16)"
        )
        return self.refuse(cause, record, place)

    def _origin(self, place: str) -> str:
        return f"{self.name} {place}" if place else self.name


def line_span(first: int, last: int) -> str:
    return f"lines {first}-{last}" if last > first else f"line {first}"
