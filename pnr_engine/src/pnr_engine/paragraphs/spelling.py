"""From terms back to words as people write them."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

import numpy as np
from msgspec import Struct

from pnr_engine.text import Analysis, tokenise
from pnr_engine.text.sentences import UNSPACED
from pnr_engine.text.terms import Terms

Span = tuple[int, int]

_MARKS = "\xad\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0670\u0900-\u0963\u0970-\u0dff"
_NOT_PLAIN = re.compile("[^\0-\x7f‘’“”–—…£€]")
_BLANK_SIGNS = bytes(byte if chr(byte).isalnum() else 32 for byte in range(256))
_LONG_SENTENCE_WORDS = 200
_ASCII_WORD = re.compile("[A-Za-z0-9]+")
# As in `tokenise`, Han and kana give overlapping pairs.
_WORD = re.compile(
    rf"([^\W_{UNSPACED}]+(?:[{_MARKS}]+[^\W_{UNSPACED}]*)*)"
    f"|(?=([{UNSPACED}]{{2}})).|(?<![{UNSPACED}])([{UNSPACED}])"
)
_PHRASE_BREAK = re.compile(r"[,;:!?()\[\]\"“”/|—–]|--| - |\w{3}\. ")
LONGEST_KEYWORD_CHARACTERS = 60


def word_spans(sentence: str, count: int) -> list[Span]:
    """Where each of the sentence's `count` terms is written."""
    if sentence.isascii():
        return [word.span() for word in _ASCII_WORD.finditer(sentence)]
    spans = [word.span(word.lastindex or 0) for word in _WORD.finditer(sentence)]
    if len(spans) == count:
        return spans
    # A sign such as ™ or ½ stands for words of its own.
    return [chunk.span() for chunk in re.finditer(r"\S+", sentence) for _ in tokenise(chunk[0])]


class Written(Struct, frozen=True, gc=False):
    """One use of a word or a phrase."""

    text: str
    before: str
    """Its sentence, up to it."""
    words: list[str]
    after: str

    @property
    def opens_sentence(self) -> bool:
        return not any(map(str.isalnum, self.before))


class Speller:
    """Spells the terms of some documents, laid end to end. It reads only the sentences it needs."""

    def __init__(self, documents: Sequence[Analysis], parts: Sequence[Terms]) -> None:
        self._documents = documents
        self._spans: dict[str, list[Span]] = {}
        self.starts = [0, *accumulate(map(len, parts))]
        self.terms: Terms = np.concatenate([np.empty(0, np.uint32), *parts])

    def example(self, positions: Sequence[int], left: int = 0, right: int = 0) -> Written | None:
        """How the words around these positions are usually written: the first form seen twice."""
        if len(positions) == 1:
            return self._written(positions[0], left, right)
        seen: dict[str, Written] = {}
        # Headlines and datelines come first, and their capitals say nothing of a word.
        for position in reversed(positions):
            if written := self._written(position, left, right):
                if written.text in seen and not written.opens_sentence:
                    return written
                seen.setdefault(written.text, written)
        return min(seen.values(), key=_capitals, default=None)

    def _written(self, position: int, left: int, right: int) -> Written | None:
        """The words around a position, unless punctuation or a sentence's end parts them."""
        number = bisect_right(self.starts, position) - 1
        document, position = self._documents[number], position - self.starts[number]
        offsets = document.offsets.data
        row = bisect_right(offsets, position) - 1
        start, end = offsets[row], offsets[row + 1]
        if position - left < start or position + right >= end:
            return None
        sentence = document.sentences[row]
        spans = self._spans_of(sentence, end - start, position - start - left, left + right + 1)
        text = sentence[spans[0][0] : spans[-1][1]]
        if len(text) > LONGEST_KEYWORD_CHARACTERS or (left + right and _PHRASE_BREAK.search(text)):
            return None
        words = [sentence[a:b] for a, b in spans] if left + right else [text]
        return Written(text, sentence[: spans[0][0]], words, sentence[spans[-1][1] :])

    def _spans_of(self, sentence: str, count: int, first: int, wanted: int) -> list[Span]:
        if count <= _LONG_SENTENCE_WORDS and (plain := _blanked(sentence)) is not None:
            rest = plain.split(None, first)[-1].lstrip()
            start, spans = len(plain) - len(rest), []
            for word in rest.split(None, wanted)[:wanted]:
                start = plain.index(word, start)
                spans.append((start, start := start + len(word)))
            return spans
        if sentence not in self._spans:
            self._spans[sentence] = word_spans(sentence, count)
        return self._spans[sentence][first : first + wanted]


def _blanked(sentence: str) -> bytes | None:
    """The sentence with a space for each sign, if its letters are ASCII. This is quick to split."""
    if sentence.isascii() or not _NOT_PLAIN.search(sentence):
        return sentence.encode("ascii", "replace").translate(_BLANK_SIGNS)
    return None


def _capitals(written: Written) -> tuple[int, bool]:
    return sum(map(str.isupper, written.text)), written.opens_sentence
