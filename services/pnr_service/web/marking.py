"""Cutting text into marked and unmarked pieces. Templates escape each piece, so none is markup."""

import re
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

# Words and figures such as $1,200. A longer text is a title that stood in for a missing body.
_TOKEN = re.compile(r"[$€£¥]?\w+(?:[.,]\d+)*|\s+|.")
_LONGEST_COMPARED_CHARACTERS = 1000
# Sentences that share less than this are clearer unmarked.
_LEAST_SHARED = 0.5
# Below this code point, scripts put spaces between their words.
_LETTER = r"[^\W\u0e00-\U0010ffff]"


class Piece(NamedTuple):
    text: str
    is_marked: bool


def differences(before: str, after: str) -> tuple[list[Piece], list[Piece]]:
    """Both sentences, each with the words marked that the other lacks."""
    unmarked = [Piece(before, False)], [Piece(after, False)]
    if max(len(before), len(after)) > _LONGEST_COMPARED_CHARACTERS:
        return unmarked
    old, new = _TOKEN.findall(before), _TOKEN.findall(after)
    steps = SequenceMatcher(str.isspace, old, new, autojunk=False).get_opcodes()
    removed = [Piece("".join(old[a:b]), kind != "equal") for kind, a, b, _, _ in steps if a < b]
    added = [Piece("".join(new[a:b]), kind != "equal") for kind, _, _, a, b in steps if a < b]
    shared = sum(len(piece.text) for piece in added if not piece.is_marked)
    if shared < _LEAST_SHARED * max(len(before), len(after)):
        return unmarked
    return list(_tightened(removed)), list(_tightened(added))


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
