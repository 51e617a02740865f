"""What every reader gives back: a document with its origin, or a rejection."""

import json
import re
import time
from collections.abc import Callable
from typing import NamedTuple

from pnr_service.errors import BadDocumentError, MissingFieldError
from pnr_service.model.documents import (
    MAX_DOCUMENT_BYTES,
    Document,
    decode_document,
    encode_document,
    parse_document,
)
from pnr_service.model.messages import KEPT_PAYLOAD_BYTES, Rejection, reject

DEFAULT_ENCODING = "utf-8-sig"
DOCUMENT_TOO_LARGE = "the document is over the limit of 900 kB"
# What web APIs answer: {"status": "ok", "articles": [{...
_WRAPPER = re.compile(rb'[^[]*"(\w+)"\s*:\s*\[\s*\{')


class Incoming(NamedTuple):
    document: Document
    origin: str
    raw: bytes


Parsed = Incoming | Rejection


class Source(NamedTuple):
    """One file or feed, which turns its records into outcomes.

    Text is decoded with `surrogateescape`, so that a stray byte spoils only its own record.
    """

    name: str
    topic: str | None
    encoding: str = DEFAULT_ENCODING

    def accept_json(self, record: str, place: str = "") -> Parsed:
        if len(record) > MAX_DOCUMENT_BYTES:
            return self.refuse(DOCUMENT_TOO_LARGE, record, place)
        try:
            raw = record.encode()
        except UnicodeEncodeError:
            return self.refuse_bytes(record, place)
        return self._accept(lambda: _decode(raw, self.topic), lambda: record, place)

    def accept_fields(self, fields: dict[str, str], place: str = "") -> Parsed:
        def record() -> str:
            return json.dumps(fields, ensure_ascii=False)

        try:
            "".join(fields.values()).encode()
        except UnicodeEncodeError:
            return self.refuse_bytes(record(), place)
        return self._accept(lambda: parse_document(fields, self.topic), record, place)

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

    def _accept(
        self, read: Callable[[], Document], record: Callable[[], str], place: str
    ) -> Parsed:
        try:
            document = read()
            return Incoming(document, self._origin(place), encode_document(document))
        except BadDocumentError as error:
            return self._replace(topic=error.topic).refuse(str(error), record(), place)

    def _origin(self, place: str) -> str:
        return f"{self.name} {place}" if place else self.name


def _decode(raw: bytes, topic: str | None) -> Document:
    try:
        return decode_document(raw, topic)
    except MissingFieldError as error:
        if not (wrapper := _WRAPPER.match(raw[:1000])):
            raise
        hint = f"if its list holds the documents, take that out with jq '.{wrapper[1].decode()}'"
        raise BadDocumentError(f"{error}; {hint}", error.topic) from None


def line_span(first: int, last: int) -> str:
    return f"lines {first}-{last}" if last > first else f"line {first}"
