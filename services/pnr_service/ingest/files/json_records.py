"""JSON Lines, and JSON laid out any other way, read one record at a time."""

import json
import re
from collections.abc import Iterator
from typing import TextIO

from pnr_service.ingest.files.records import Parsed, Source, line_span
from pnr_service.model.documents import MAX_DOCUMENT_BYTES

# A comment line, or the fence of a block pasted from Markdown.
REMARK = r"(?:```|//|#)[^\n]*+"

_CHUNK_CHARACTERS = 2**20
# Brackets, commas and strings passed in search of a broken record's end.
_MOST_MARKS = 1_000_000
_BETWEEN_RECORDS = re.compile(rf"(?:[\s,\ufeff]++|{REMARK})*+")
_NO_RECORD = re.compile(rf"\s*+(?:{REMARK}\s*+)?")
_PLAIN = re.compile(r'[^][{}",]*+')
# A line break ends a string too, so that one lost quote does not turn the rest inside out.
_STRING_BODY = re.compile(r'(?:[^"\\\n]++|\\.)*+', re.DOTALL)
_CUT_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+\\?\Z', re.DOTALL)
_DECODER = json.JSONDecoder(strict=False)


def bounded_lines(text: TextIO, limit: int) -> Iterator[str]:
    """Each line, cut to just over `limit` characters if it is longer."""
    while line := text.readline(limit + 2):
        rest = line
        while rest and not rest.endswith("\n"):
            rest = text.readline(_CHUNK_CHARACTERS)
        yield line


def read_json_lines(text: TextIO, source: Source) -> Iterator[Parsed]:
    for number, line in enumerate(bounded_lines(text, MAX_DOCUMENT_BYTES), 1):
        if len(line) > MAX_DOCUMENT_BYTES + 1 or not _NO_RECORD.fullmatch(line):
            yield source.accept_json(line.removesuffix("\n"), f"line {number}")


def read_json_values(text: TextIO, source: Source) -> Iterator[Parsed]:
    """The items of an array, or objects that follow one another over any number of lines."""
    scanner = _Scanner(text)
    in_array = False
    count = 0
    while first := scanner.next_start():
        if first == ("]" if in_array else "["):
            in_array = not in_array
            scanner.advance(scanner.position + 1)
            continue
        count += 1
        line = scanner.line
        record = scanner.take_valid()
        if record is not None:
            yield source.accept_json(record, f"line {line} (item {count})")
            continue
        record, ended = scanner.take_broken()
        place = f"{line_span(line, scanner.line)} (item {count})"
        if not record:
            # A stray "]" outside any array.
            record = first
            scanner.advance(scanner.position + 1)
        if not ended and len(record) > MAX_DOCUMENT_BYTES:
            cause = "over the limit of 900 kB with no end in sight, so the rest is not read"
            yield source.refuse(f"the document is {cause}", record, place)
            return
        yield source.accept_json(record, place)
        if not ended:
            return
    if in_array:
        cause = "the JSON array has no closing ], so the file may be cut off"
        yield source.refuse(cause, place=f"line {scanner.line}")


class _Scanner:
    """A window on the text that always reaches one whole legal record ahead."""

    def __init__(self, text: TextIO) -> None:
        self._text = text
        self._window = ""
        self._dropped = 0
        self._exhausted = False
        self.position = 0
        self.line = 1

    def advance(self, position: int) -> None:
        self.line += self._window.count("\n", self.position, position)
        self.position = position
        if not self._exhausted and len(self._window) - position <= MAX_DOCUMENT_BYTES:
            more = self._text.read(_CHUNK_CHARACTERS)
            self._window, self.position = self._window[position:] + more, 0
            self._dropped += position
            self._exhausted = not more

    def next_start(self) -> str:
        """Move to the next record and give its first character, or "" at the end."""
        self.advance(self.position)
        return self._skip(_BETWEEN_RECORDS)

    def take_valid(self) -> str | None:
        # A failure costs as much as the text before it, so decode a slice that grows.
        for size in (2**13, 2**16, MAX_DOCUMENT_BYTES):
            ahead = self._window[self.position : self.position + size]
            try:
                _, length = _DECODER.raw_decode(ahead)
            except json.JSONDecodeError as error:
                if error.pos > size - 16 or _CUT_STRING.match(ahead, error.pos):
                    continue
                return None
            except (ValueError, RecursionError):
                return None
            self.advance(self.position + length)
            return ahead[:length]
        return None

    def take_broken(self) -> tuple[str, bool]:
        """Pass a record by its brackets alone. Give its start, and whether it had an end."""
        window, start, offset = self._window, self.position, self._dropped + self.position
        ended = self._pass_brackets()
        length = self._dropped + self.position - offset
        return window[start : start + min(length, MAX_DOCUMENT_BYTES + 1)], ended

    def _pass_brackets(self) -> bool:
        depth = 0
        for _ in range(_MOST_MARKS):
            mark = self._skip(_PLAIN)
            if not mark:
                break
            if depth == 0 and mark in ",]":
                return True
            self.advance(self.position + 1)
            if mark == '"' and self._skip(_STRING_BODY):
                self.advance(self.position + 1)
            depth += (mark in "[{") - (mark in "]}")
            if depth <= 0 and mark in "]}":
                return True
        return False

    def _skip(self, pattern: re.Pattern[str]) -> str:
        while (match := pattern.match(self._window, self.position)) and match.end() > self.position:
            self.advance(match.end())
        return self._window[self.position : self.position + 1]
