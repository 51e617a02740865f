"""Walking through JSON of any size, value by value."""

import json
import re
from typing import TextIO

from pnr_service.model.documents import MAX_DOCUMENT_BYTES

# A comment line, or the fence of a block pasted from Markdown.
REMARK = r"(?:```|//|#)[^\n]*+"

_CHUNK_CHARACTERS = 2**20
# Brackets, commas and strings passed in search of a broken record's end.
_MOST_MARKS = 1_000_000
_BETWEEN_RECORDS = re.compile(rf"(?:[\s,\ufeff]++|{REMARK})*+")
_PLAIN = re.compile(r'[^][{}",]*+')
# A line break ends a string too, so that one lost quote does not turn the rest inside out.
_STRING_BODY = re.compile(r'(?:[^"\\\n]++|\\.)*+', re.DOTALL)
_NAME = re.compile(r'"((?:[^"\\\n]|\\.){0,1000}+)"\s*+:\s*+')
_OPENING = re.compile(r"\[\s*+")
_CUT_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+\\?\Z', re.DOTALL)
_DECODER = json.JSONDecoder(strict=False)


class Scanner:
    """A window on the text that always reaches one whole legal record ahead."""

    def __init__(self, text: TextIO, line: int = 1) -> None:
        self._text = text
        self._window = ""
        self._dropped = 0
        self._exhausted = False
        self.position = 0
        self.line = line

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

    def ahead(self, length: int) -> str:
        return self._window[self.position : self.position + length]

    def take_name(self) -> str | None:
        """Pass a member's name and its colon."""
        if match := _NAME.match(self._window, self.position):
            self.advance(match.end())
        return match and match[1]

    def first_item(self) -> object:
        """That of the array that begins here, or None if it has none that can be read."""
        opening = _OPENING.match(self._window, self.position)
        return self._decode(opening.end())[0] if opening else None

    def take_valid(self) -> str | None:
        text = self._decode(self.position)[1]
        self.advance(self.position + len(text))
        return text or None

    def _decode(self, start: int) -> tuple[object, str]:
        # A failure costs as much as the text before it, so decode a slice that grows.
        for size in (2**13, 2**16, MAX_DOCUMENT_BYTES):
            ahead = self._window[start : start + size]
            try:
                value, length = _DECODER.raw_decode(ahead)
            except json.JSONDecodeError as error:
                if error.pos > size - 16 or _CUT_STRING.match(ahead, error.pos):
                    continue
                break
            except (ValueError, RecursionError):
                break
            return value, ahead[:length]
        return None, ""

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
