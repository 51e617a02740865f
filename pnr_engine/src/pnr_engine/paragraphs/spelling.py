"""From terms back to words and phrases as people write them."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from pnr_engine.paragraphs.nouns import noun_share
from pnr_engine.text import Analysis, term_hash, tokenise
from pnr_engine.text.sentences import UNSPACED
from pnr_engine.text.terms import Terms

Span = tuple[int, int]

_MARKS = "\xad\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0670\u0900-\u0963\u0970-\u0dff"
_ASCII_WORD = re.compile("[A-Za-z0-9]+")
# As in `tokenise`, Han and kana give overlapping pairs.
_WORD = re.compile(
    f"((?:[^\\W_{UNSPACED}]+|[{_MARKS}])+)|(?=([{UNSPACED}]{{2}})).|(?<![{UNSPACED}])([{UNSPACED}])"
)
_PHRASE_BREAK = re.compile(r"[,;:!?()\[\]\"“”/|—–]|--| - |\w{3}\. ")
_LONGEST_KEYWORD_CHARACTERS = 60
_REACH = 3  # words on each side that a phrase may take in
_LINK = term_hash("of")


def word_spans(sentence: str, count: int) -> list[Span]:
    """Where each of the sentence's `count` terms is written."""
    if sentence.isascii():
        return [word.span() for word in _ASCII_WORD.finditer(sentence)]
    spans = [word.span(word.lastindex or 0) for word in _WORD.finditer(sentence)]
    if len(spans) == count:
        return spans
    # A sign such as ™ or ½ stands for words of its own.
    return [chunk.span() for chunk in re.finditer(r"\S+", sentence) for _ in tokenise(chunk[0])]


class Written(NamedTuple):
    """The terms from `first` to `last` of a sentence, both included."""

    sentence: str
    spans: list[Span]
    first: int
    last: int

    @property
    def text(self) -> str:
        return self.sentence[self.spans[self.first][0] : self.spans[self.last][1]]

    @property
    def before(self) -> str:
        return self.sentence[: self.spans[self.first][0]]

    def word(self, index: int) -> str:
        return self.sentence[slice(*self.spans[index])]


class Phrase(NamedTuple):
    text: str
    terms: frozenset[int]
    example: Written


class Speller:
    """Spells the terms of some documents, laid end to end. It reads only the sentences it needs."""

    def __init__(self, documents: Sequence[Analysis], parts: Sequence[Terms], language: str):
        self._documents = documents
        self._language = language
        self.starts = [0, *accumulate(map(len, parts))]
        self.terms: Terms = np.concatenate([np.empty(0, np.uint32), *parts])
        self._spans: dict[str, list[Span]] = {}

    def phrase(self, positions: Sequence[int], *, grow: bool = True) -> Phrase | None:
        """The term at these positions, with the neighbours that most of them share."""
        left, right, sharing = self._shared_words(positions) if grow else (0, 0, positions)
        examples: list[Written] = []
        for position in sharing:
            written = self.written(position, left, right)
            if written is None:
                continue
            examples.append(written)
            # At a sentence's start, or in a dateline, capitals say nothing of the word.
            if written.first and not written.text.isupper():
                break
            if len(examples) == 3:
                break
        if not examples:
            return self.phrase(positions, grow=False) if left or right else None
        example = min(examples, key=lambda seen: sum(map(str.isupper, seen.text)))
        terms = self.terms[sharing[0] - left : sharing[0] + right + 1].tolist()
        return Phrase(example.text, frozenset(term for term in terms if term & 1), example)

    def written(self, position: int, left: int = 0, right: int = 0) -> Written | None:
        """The words around a position, unless punctuation or a sentence's end parts them."""
        number = bisect_right(self.starts, position) - 1
        document, position = self._documents[number], position - self.starts[number]
        row = int(document.offsets.searchsorted(position, "right")) - 1
        start, end = document.offsets[row : row + 2].tolist()
        sentence = document.sentences[row]
        if sentence not in self._spans:
            self._spans[sentence] = word_spans(sentence, end - start)
        spans = self._spans[sentence]
        written = Written(sentence, spans, position - start - left, position - start + right)
        if written.first < 0 or written.last >= len(spans):
            return None
        text = written.text
        return (
            None
            if len(text) > _LONGEST_KEYWORD_CHARACTERS or _PHRASE_BREAK.search(text)
            else written
        )

    def _shared_words(self, positions: Sequence[int]) -> tuple[int, int, Sequence[int]]:
        """How far the phrase reaches on each side, and the positions at which it stands."""
        needed = max(2, 0.6 * len(positions))
        reach = {-1: 0, 1: 0}
        term_at, size = self.terms.item, len(self.terms)
        for side in (1, -1):
            sharing = positions
            for distance in range(1, _REACH + 1):
                step = side * distance
                neighbours = [term_at((position + step) % size) for position in sharing]
                term = max(neighbours, key=neighbours.count)
                if neighbours.count(term) < needed or not (term & 1 or term == _LINK):
                    break
                sharing = [at for at, seen in zip(sharing, neighbours, strict=True) if seen == term]
                if term & 1:
                    reach[side], positions = distance, sharing
        return reach[-1], reach[1], positions


def is_noun_phrase(written: Written, language: str) -> bool:
    """Whether it is a name, or ends in a word that is often a noun."""
    last = written.word(written.last)
    return noun_share(last, language) >= 0.25 or (
        written.last > written.first and last[0].isupper()
    )
