"""JSON Lines, and JSON laid out any other way, read one record at a time."""

import io
import re
from collections.abc import Generator, Iterator
from typing import TextIO

from pnr_service.ingest.files.json_scanner import REMARK, Scanner
from pnr_service.ingest.files.records import Record, Source, line_span
from pnr_service.ingest.files.replies import DEEPEST_LIST, is_reply, lists_articles, opens_reply
from pnr_service.model.documents import MAX_DOCUMENT_BYTES
from pnr_service.model.messages import Rejection

_CHUNK_CHARACTERS = 2**20
_REPLY_START_CHARACTERS = 2**13
_NO_RECORD = re.compile(rf"\s*+(?:{REMARK}\s*+)?")

# Its result says whether the reading can go on.
_Reading = Generator[Record | Rejection, None, bool]


def bounded_lines(text: TextIO, limit: int) -> Iterator[str]:
    """Each line, cut to just over `limit` characters if it is longer."""
    while line := text.readline(limit + 2):
        rest = line
        while rest and not rest.endswith("\n"):
            rest = text.readline(_CHUNK_CHARACTERS)
        yield line


def read_json_lines(text: TextIO, source: Source) -> Iterator[Record | Rejection]:
    for number, line in enumerate(bounded_lines(text, MAX_DOCUMENT_BYTES), 1):
        if len(line) > MAX_DOCUMENT_BYTES + 1 or not _NO_RECORD.fullmatch(line):
            yield from _opened(line.removesuffix("\n"), number, f"line {number}", source)


def read_json_values(text: TextIO, source: Source) -> Iterator[Record | Rejection]:
    """The items of an array, or objects that follow one another over any number of lines."""
    reader = _Reader(Scanner(text), source)
    scanner, in_array = reader.scanner, False
    while first := scanner.next_start():
        if first == ("]" if in_array else "["):
            in_array = not in_array
            scanner.advance(scanner.position + 1)
        elif not (yield from reader.value(may_be_reply=True)):
            return
    if in_array:
        yield reader.cut_off("array has no closing ]")


def _opened(text: str, line: int, place: str, source: Source) -> Iterator[Record | Rejection]:
    """The record, or those in it if it is an API's reply."""
    record = source.decode(text, place)
    if isinstance(record, Record):
        is_opened = is_reply(record.fields, source.columns)
    else:
        # One bad byte must not cost the other articles.
        is_opened = len(text) <= MAX_DOCUMENT_BYTES and opens_reply(
            text[:_REPLY_START_CHARACTERS].lstrip()
        )
    if is_opened:
        yield from _Reader(Scanner(io.StringIO(text), line), source).members()
    else:
        yield record


class _Reader:
    def __init__(self, scanner: Scanner, source: Source) -> None:
        self.scanner = scanner
        self._source = source
        self._count = 0

    def value(self, *, may_be_reply: bool = False) -> _Reading:
        scanner, source, line = self.scanner, self._source, self.scanner.line
        text = scanner.take_valid()
        if not text and may_be_reply and opens_reply(scanner.ahead(_REPLY_START_CHARACTERS)):
            return (yield from self.members())
        self._count += 1
        if text:
            place = f"line {line} (item {self._count})"
            if may_be_reply:
                yield from _opened(text, line, place, source)
            else:
                yield source.decode(text, place)
            return True
        text, ended = self._take_broken()
        place = f"{line_span(line, scanner.line)} (item {self._count})"
        if not ended and len(text) > MAX_DOCUMENT_BYTES:
            cause = "over the limit of 900 kB with no end in sight, so the rest is not read"
            yield source.refuse(f"the document is {cause}", text, place)
        else:
            yield source.decode(text, place)
        return ended

    def members(self, levels: int = DEEPEST_LIST) -> _Reading:
        """The articles in the lists of the object that begins here."""
        scanner = self.scanner
        scanner.next_start()
        scanner.advance(scanner.position + 1)
        while (first := scanner.next_start()) and first != "}":
            name, line = scanner.take_name(), scanner.line
            if name is None:
                cause = "not valid JSON: a name in quotes must come here, so the rest is not read"
                yield self._source.refuse(cause, scanner.ahead(1000), f"line {line}")
                return False
            if not (yield from self._member(name, levels)):
                return False
        if not first:
            yield self.cut_off("object has no closing }")
            return False
        scanner.advance(scanner.position + 1)
        return True

    def cut_off(self, what: str) -> Rejection:
        cause = f"the JSON {what}, so the file may be cut off"
        return self._source.refuse(cause, place=f"line {self.scanner.line}")

    def _member(self, name: str, levels: int) -> _Reading:
        scanner, line = self.scanner, self.scanner.line
        first = scanner.ahead(1)
        if first == "{" and levels > 1:
            return (yield from self.members(levels - 1))
        if first == "[" and lists_articles(name, scanner.first_item(), self._source.columns):
            return (yield from self._items())
        if scanner.take_valid() is None:
            text, _ = self._take_broken()
            is_large = len(text) > MAX_DOCUMENT_BYTES
            cause = "is over the limit of 900 kB" if is_large else "is not valid JSON"
            yield self._source.refuse(f"{name[:100]!r} {cause}", text, f"line {line}")
            return bool(scanner.next_start())
        return True

    def _items(self) -> _Reading:
        scanner = self.scanner
        scanner.advance(scanner.position + 1)
        while (first := scanner.next_start()) and first != "]":
            if not (yield from self.value()):
                return False
        if not first:
            yield self.cut_off("array has no closing ]")
            return False
        scanner.advance(scanner.position + 1)
        return True

    def _take_broken(self) -> tuple[str, bool]:
        text, ended = self.scanner.take_broken()
        if not text:  # a stray "]" outside any array
            text = self.scanner.ahead(1)
            self.scanner.advance(self.scanner.position + len(text))
        return text, ended
