"""Documents from files, folders and standard input."""

import codecs
import io
import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, TextIO

from pnr_service.errors import BadInputError
from pnr_service.ingest.files import factiva, nexis
from pnr_service.ingest.files.date_order import Order
from pnr_service.ingest.files.documents import read_records
from pnr_service.ingest.files.exports import read_export
from pnr_service.ingest.files.foreign import foreign_format, is_container
from pnr_service.ingest.files.headers import NO_HEADER
from pnr_service.ingest.files.json_records import bounded_lines, read_json_lines, read_json_values
from pnr_service.ingest.files.kinds import HEAD_BYTES, Kind, export_kind, tell_kind
from pnr_service.ingest.files.links import read_bookmarks, read_links
from pnr_service.ingest.files.names import Columns
from pnr_service.ingest.files.records import (
    DEFAULT_ENCODING,
    DOCUMENT_TOO_LARGE,
    Fetch,
    Parsed,
    Source,
)
from pnr_service.ingest.files.tables import find_header, read_table
from pnr_service.model.documents import MAX_BODY_BYTES, MAX_DOCUMENT_BYTES

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

STANDARD_INPUT = "-"
_BUFFER_BYTES = 2**18
_EXPORT_WITHIN_LINES = 2000
_DECLARATION = re.compile(rb"(?:charset|encoding)\s*+=", re.IGNORECASE)


def read_files(
    paths: Sequence[str],
    topic: str | None,
    *,
    encoding: str = DEFAULT_ENCODING,
    columns: Columns = (),
    order: Order | None = None,
    fetch: Fetch | None = None,
) -> Iterator[Parsed]:
    """Every record, in file order. `topic` stands in for a missing one.

    A path that does not exist raises `BadInputError` at once. Nothing else stops the reading.
    """
    try:
        _as_text(io.BytesIO(), encoding)
    except LookupError:
        raise BadInputError(f"unknown encoding {encoding!r}; use a name like cp1252") from None
    files = [file for path in paths for file in _expand(path)]
    source = Source("", topic, encoding, columns, order, fetch)
    return (outcome for file in files for outcome in _read_file(file, source))


def read_stream(stream: BinaryIO, source: Source, suffix: str = "") -> Iterator[Parsed]:
    """Every record of an open file, of whatever kind its content shows."""
    start = stream.read(HEAD_BYTES)
    whole = io.BufferedReader(_Rewound(start, stream), _BUFFER_BYTES)
    if cause := foreign_format(start):
        yield source.refuse(cause)
        return
    if is_container(start):
        from pnr_service.ingest.files.workbooks import MAX_WORKBOOK_BYTES, read_workbook

        rows = read_workbook(whole.read(MAX_WORKBOOK_BYTES + 1), source, suffix)
        yield from read_records(rows, source)
        return
    try:
        head = _as_text(io.BytesIO(start), source.encoding, errors="replace").read()
        if len(start) < HEAD_BYTES and not head.strip():
            return
        kind = tell_kind(head, suffix, source.columns)
        if kind == "feed":
            yield from _read_feed(whole, source)
        elif suffix == ".xls" and kind == "html":
            yield source.refuse("this is a web page named .xls; open it and save it as .xlsx")
        elif kind in ("mail", "mbox"):
            yield from _read_mail(kind, whole, source)
        elif kind == "html" or (kind == "binary" and _is_wide_page(start)):
            yield from _read_page(whole.read(MAX_BODY_BYTES + 1), source)
        else:
            yield from _read_text(kind, head, _as_text(whole, source.encoding), source)
    except UnicodeError:
        yield source.refuse_bytes()


def _expand(path: str) -> list[str]:
    if path == STANDARD_INPUT:
        return [path]

    def fail(error: OSError) -> None:
        raise BadInputError(f"cannot read {error.filename}: {error.strerror}")

    try:
        os.stat(path)  # noqa: PTH116 - Path("") would mean the current folder
    except OSError as error:
        fail(error)
    if not Path(path).is_dir():
        return [path]
    found: list[Path] = []
    for folder, folders, names in os.walk(path, onerror=fail):
        folders[:] = [name for name in folders if not name.startswith(".")]
        found += [Path(folder, name) for name in names if not name.startswith(".")]
    # Pipes and sockets in a folder would block for ever.
    return [str(file) for file in sorted(found) if file.is_file()]


def _read_file(path: str, source: Source) -> Iterator[Parsed]:
    is_piped = path == STANDARD_INPUT
    source = source._replace(name="standard input" if is_piped else path)
    try:
        with nullcontext(sys.stdin.buffer) if is_piped else Path(path).open("rb") as stream:
            yield from read_stream(stream, source, Path(path).suffix.lower())
    except OSError as error:
        yield source.refuse(f"cannot read the file: {error.strerror}")


def _read_text(kind: Kind, head: str, text: TextIO, source: Source) -> Iterator[Parsed]:
    match kind:
        case "json-lines":
            yield from read_records(read_json_lines(text, source), source)
        case "json":
            yield from read_records(read_json_values(text, source), source)
        case "table" if header := find_header(head, source.columns):
            yield from read_records(read_table(text, header, source), source)
        case "table":
            yield source.refuse(NO_HEADER, head)
        case "links" | "bookmarks":
            read = read_links if kind == "links" else read_bookmarks
            yield from read_records(read(bounded_lines(text, MAX_DOCUMENT_BYTES), source), source)
        case "opml":
            yield source.refuse("this is a list of feeds; subscribe with `pnr feed import`", head)
        case "binary":
            yield source.refuse_bytes()
        case "factiva" | "nexis":
            yield from _read_export(kind, bounded_lines(text, MAX_BODY_BYTES), source)
        case _:
            content = text.read(MAX_DOCUMENT_BYTES + 1)
            if len(content) > MAX_DOCUMENT_BYTES:
                yield source.refuse(DOCUMENT_TOO_LARGE, content)
            else:
                yield source.accept_fields({"text": content})


def _read_page(data: bytes, source: Source) -> Iterator[Parsed]:
    from pnr_engine.text import html_to_text
    from pnr_service.ingest.files.decoding import decode_markup
    from pnr_service.ingest.files.pages import page_fields

    if len(data) > MAX_BODY_BYTES:
        start = data[:HEAD_BYTES].decode(errors="replace")
        yield source.refuse("the page is over the limit of 16 MiB", start)
        return
    declares = _DECLARATION.search(data, 0, HEAD_BYTES) or _is_wide_page(data)
    if source.encoding == DEFAULT_ENCODING and declares:
        # An editor that saves a page as UTF-8 leaves its old label in it.
        html = decode_markup(data, None if data.isascii() else "utf-8")
    else:
        html = data.decode(source.encoding, "surrogateescape")
    try:
        html.encode()
    except UnicodeEncodeError:
        yield source.refuse_bytes(html)
        return
    lines = html_to_text(html).split("\n")
    if kind := export_kind(lines[:_EXPORT_WITHIN_LINES]):
        yield from _read_export(kind, lines, source)
    else:
        yield source.accept_fields(page_fields(html))


def _is_wide_page(start: bytes) -> bool:
    is_wide = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return is_wide and tell_kind(start[:HEAD_BYTES].decode("utf-16", "replace")) == "html"


def _read_export(kind: Kind, lines: Iterable[str], source: Source) -> Iterator[Parsed]:
    if kind == "factiva":
        return read_export(lines, source, factiva.articles_in, factiva.ends_article)
    return read_export(lines, source, nexis.articles_in, nexis.ends_article, nexis.starts_article)


def _read_mail(kind: Kind, stream: BinaryIO, source: Source) -> Iterator[Parsed]:
    from pnr_service.ingest.files.mail import read_mailbox, read_message

    if b"\0" in "a".encode(source.encoding):  # the parser needs ASCII's bytes
        stream = io.BytesIO(_as_text(stream, source.encoding, "replace").read().encode())
        source = source._replace(encoding="utf-8")
    return read_mailbox(stream, source) if kind == "mbox" else read_message(stream, source)


def _read_feed(stream: BinaryIO, source: Source) -> Iterator[Parsed]:
    from pnr_service.ingest.files.syndication import parse_feed

    data = stream.read(MAX_BODY_BYTES + 1)
    is_named = source.encoding != DEFAULT_ENCODING and len(data) <= MAX_BODY_BYTES
    try:
        feed = parse_feed(data.decode(source.encoding, "replace") if is_named else data)
    except BadInputError as error:
        yield source.refuse(str(error))
    else:
        yield from feed.outcomes(source)


def _as_text(stream: BinaryIO, encoding: str, errors: str = "surrogateescape") -> TextIO:
    return io.TextIOWrapper(stream, encoding=encoding, errors=errors)


class _Rewound(io.RawIOBase):
    """A stream with its first bytes put back, since a pipe cannot seek."""

    def __init__(self, start: bytes, rest: BinaryIO) -> None:
        self._start = io.BytesIO(start)
        self._rest = rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        view = memoryview(buffer)
        data = self._start.read(len(view)) or self._rest.read(len(view))
        view[: len(data)] = data
        return len(data)
