"""Documents from files, folders and standard input."""

import io
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, TextIO

from pnr_service.errors import BadInputError
from pnr_service.ingest.files.json_records import read_json_lines, read_json_values
from pnr_service.ingest.files.kinds import HEAD_BYTES, Kind, tell_kind
from pnr_service.ingest.files.records import DEFAULT_ENCODING, DOCUMENT_TOO_LARGE, Parsed, Source
from pnr_service.ingest.files.tables import NO_HEADER, find_header, read_table
from pnr_service.model.documents import MAX_BODY_BYTES, MAX_DOCUMENT_BYTES

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

STANDARD_INPUT = "-"
_BUFFER_BYTES = 2**18


def read_files(
    paths: Sequence[str], topic: str | None, *, encoding: str = DEFAULT_ENCODING
) -> Iterator[Parsed]:
    """Every record, in file order. `topic` stands in for a missing one.

    A path that does not exist raises `BadInputError` at once. Nothing else stops the reading.
    """
    try:
        _as_text(io.BytesIO(), encoding)
    except LookupError:
        raise BadInputError(f"unknown encoding {encoding!r}; use a name like cp1252") from None
    files = [file for path in paths for file in _expand(path)]
    return (outcome for file in files for outcome in _read_file(file, topic, encoding))


def read_stream(stream: BinaryIO, source: Source, suffix: str = "") -> Iterator[Parsed]:
    """Every record of an open file, of whatever kind its content shows."""
    start = stream.read(HEAD_BYTES)
    whole = io.BufferedReader(_Rewound(start, stream), _BUFFER_BYTES)
    try:
        head = _as_text(io.BytesIO(start), source.encoding, errors="replace").read()
        if len(start) < HEAD_BYTES and not head.strip():
            return
        kind = tell_kind(head, suffix)
        if kind == "feed":
            yield from _read_feed(whole, source)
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


def _read_file(path: str, topic: str | None, encoding: str) -> Iterator[Parsed]:
    is_piped = path == STANDARD_INPUT
    source = Source("standard input" if is_piped else path, topic, encoding)
    try:
        with nullcontext(sys.stdin.buffer) if is_piped else Path(path).open("rb") as stream:
            yield from read_stream(stream, source, Path(path).suffix.lower())
    except OSError as error:
        yield source.refuse(f"cannot read the file: {error.strerror}")


def _read_text(kind: Kind, head: str, text: TextIO, source: Source) -> Iterator[Parsed]:
    match kind:
        case "json-lines":
            yield from read_json_lines(text, source)
        case "json":
            yield from read_json_values(text, source)
        case "table" if header := find_header(head):
            yield from read_table(text, header, source)
        case "table":
            yield source.refuse(NO_HEADER, head)
        case "opml":
            yield source.refuse("this is a list of feeds; subscribe with `pnr feed import`", head)
        case "binary":
            yield source.refuse_bytes()
        case "html":
            yield _read_page(text.read(MAX_BODY_BYTES + 1), source)
        case _:
            content = text.read(MAX_DOCUMENT_BYTES + 1)
            if len(content) > MAX_DOCUMENT_BYTES:
                yield source.refuse(DOCUMENT_TOO_LARGE, content)
            else:
                yield source.accept_fields({"text": content})


def _read_page(html: str, source: Source) -> Parsed:
    if len(html) > MAX_BODY_BYTES:
        return source.refuse("the page is over the limit of 16 MiB", html)
    from pnr_service.ingest.files.pages import page_fields

    try:
        html.encode()
    except UnicodeEncodeError:
        return source.refuse_bytes(html)
    return source.accept_fields(page_fields(html))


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
