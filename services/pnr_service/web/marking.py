"""Cutting text into marked and unmarked pieces. Templates escape each piece, so none is markup."""

import re
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

from pnr_engine.changed_figures import Span, changed_figures

# Words and figures such as $1,200. A longer text is a title that stood in for a missing body.
_TOKEN = re.compile(r"[$€£¥]?\w+(?:[.,]\d+)*|\s+|.")
_LONGEST_COMPARED_CHARACTERS = 1000
# Sentences that share less than this are unreadable with every difference marked.
_LEAST_SHARED = 0.5
# Below this code point, scripts put spaces between their words.
_LETTER = r"[^\W\u0e00-\U0010ffff]"
_NUMBER_OR_DAY = re.compile(
    r"[$€£¥]?\d+(?:[.,:]\d+)*%?|\b(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day\b"
)
_NEGATION = re.compile(r"\b(?:not?|never|\w+n['’]t)\b", re.IGNORECASE)
_REFERENCE = re.compile(r"\b((?:batch|sentence) \d{1,12})\b")


class Piece(NamedTuple):
    text: str
    is_marked: bool


def cut(text: str, spans: Iterable[Span]) -> list[Piece]:
    """The spans come in order, and may reach beyond the text."""
    pieces, done = [], 0
    for start, end in spans:
        if (start := max(start, done)) < min(end, len(text)):
            pieces += [Piece(text[done:start], False), Piece(text[start:end], True)]
            done = end
    return [piece for piece in (*pieces, Piece(text[done:], False)) if piece.text]


def reason_pieces(reason: str) -> Iterator[tuple[str, str | None, int]]:
    """An explanation's reason, with the kind and number of each batch or sentence that it names."""
    for number, part in enumerate(_REFERENCE.split(reason)):
        kind, _, which = part.partition(" ")
        yield (part, kind, int(which)) if number % 2 else (part, None, 0)


@lru_cache(maxsize=1024)
def differences(before: str, after: str) -> tuple[list[Piece], list[Piece]]:
    """Both sentences with the figure marked that changed, or else the words that did."""
    if max(len(before), len(after)) > _LONGEST_COMPARED_CHARACTERS:
        return cut(before, []), cut(after, [])
    negations = _own(_NEGATION, before, after), _own(_NEGATION, after, before)
    old, new = _TOKEN.findall(before), _TOKEN.findall(after)
    steps = SequenceMatcher(str.isspace, old, new, autojunk=False).get_opcodes()
    removed = [Piece("".join(old[a:b]), kind != "equal") for kind, a, b, _, _ in steps if a < b]
    added = [Piece("".join(new[a:b]), kind != "equal") for kind, _, _, a, b in steps if a < b]
    shared = sum(len(piece.text) for piece in added if not piece.is_marked)
    is_alike = shared >= _LEAST_SHARED * max(len(before), len(after))
    replaced, current = changed_figures(before, after)
    if replaced and current:
        if is_alike:
            replaced, current = sorted(replaced + negations[0]), sorted(current + negations[1])
        return cut(before, replaced), cut(after, current)
    if not is_alike:
        spans = _own(_NUMBER_OR_DAY, before, after), _own(_NUMBER_OR_DAY, after, before)
        spans = spans if all(spans) else negations
        return cut(before, spans[0]), cut(after, spans[1])
    return list(_tightened(removed)), list(_tightened(added))


def _own(pattern: re.Pattern[str], text: str, other: str) -> list[Span]:
    shared = {found.lower() for found in pattern.findall(other)}
    return [one.span() for one in pattern.finditer(text) if one[0].lower() not in shared]


def _tightened(pieces: Iterable[Piece]) -> Iterator[Piece]:
    """With the spaces at a mark's ends left outside it."""
    for text, is_marked in pieces:
        if is_marked and (words := text.strip()):
            left, _, right = text.partition(words)
            yield from (Piece(left, False), Piece(words, True), Piece(right, False))
        else:
            yield Piece(text, False)


class Marker:
    """Marks some phrases in any letter case, where they are whole words."""

    def __init__(self, phrases: Iterable[str]) -> None:
        longest_first = sorted(filter(None, phrases), key=len, reverse=True)
        choices = "|".join(map(re.escape, longest_first)) or "(?!)"
        pattern = f"(?<!{_LETTER})({choices})(?!{_LETTER})"
        self._pattern = re.compile(pattern, re.IGNORECASE)

    def __call__(self, text: str) -> Iterator[Piece]:
        for number, part in enumerate(self._pattern.split(text)):
            yield Piece(part, number % 2 == 1)
