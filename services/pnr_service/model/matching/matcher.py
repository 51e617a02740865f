"""What an expression means in one language: whether a text matches, and where."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from pnr_engine.facts.thesaurus import vocabulary
from pnr_engine.text import stop_words
from pnr_service.model.matching.syntax import AllOf, AnyOf, Tree, Typed, Without, parse
from pnr_service.model.matching.words import (
    IS_UNSPACED,
    LONGEST_ACRONYM,
    Passage,
    Word,
    article_passages,
)

Span = tuple[int, int]


class Phrase(NamedTuple):
    """One word, or several in a row."""

    readings: tuple[tuple[str, ...], ...]
    # The words that must be in capitals, with their places.
    capitals: tuple[tuple[int, str], ...] = ()

    @property
    def length(self) -> int:
        return len(self.readings[0])

    def starts(self, passage: Passage) -> Iterator[int]:
        for terms in passage.readings:
            for wanted in self.readings:
                if wanted[0] in terms:
                    yield from (
                        start
                        for start, term in enumerate(terms)
                        if term == wanted[0]
                        and terms[start : start + len(wanted)] == wanted
                        and all(passage.capitals.get(start + n) == w for n, w in self.capitals)
                    )


class Matcher:
    def __init__(self, expression: str, language: str = "en") -> None:
        self.language = language
        # OIL SPILL was typed with the caps lock on, and OIL is no acronym there.
        self._is_shouted = expression.isupper() and any(
            len(word.plain) > LONGEST_ACRONYM and self._is_common(word)
            for word in Passage(expression, language).words
        )
        self.tree = self._resolve(parse(expression))
        self._wanted = list(dict.fromkeys(_wanted(self.tree, True)))

    def matches(self, passages: Sequence[Passage]) -> bool:
        terms = {term for one in passages for reading in one.readings for term in reading}

        def holds(tree: Tree[Phrase]) -> bool:
            match tree:
                case AllOf():
                    return all(map(holds, tree.parts))
                case AnyOf():
                    return any(map(holds, tree.parts))
                case Without():
                    return not holds(tree.part)
            return any(map(terms.issuperset, tree.readings)) and any(
                True for passage in passages for _ in tree.starts(passage)
            )

        return holds(self.tree)

    def matches_article(self, title: str, text: str) -> bool:
        return self.matches(article_passages(title, text, self.language))

    def found_in(self, passage: Passage) -> set[Phrase]:
        return {phrase for phrase in self._wanted if any(True for _ in phrase.starts(passage))}

    def marks(self, passage: Passage) -> list[Span]:
        """Where the wanted words stand in the text, in order and with no overlap."""
        merged: list[Span] = []
        for start, end in sorted(
            (passage.spans[first][0], passage.spans[first + phrase.length - 1][1])
            for phrase in self._wanted
            for first in phrase.starts(passage)
        ):
            if merged and start <= merged[-1][1]:
                merged[-1] = merged[-1][0], max(end, merged[-1][1])
            else:
                merged.append((start, end))
        return merged

    def _resolve(self, tree: Tree[Typed]) -> Tree[Phrase]:
        match tree:
            case AllOf():
                return AllOf(tuple(map(self._resolve, tree.parts)))
            case AnyOf():
                return AnyOf(tuple(map(self._resolve, tree.parts)))
            case Without():
                return Without(self._resolve(tree.part))
        words = Passage(tree.text, self.language).words
        if tree.is_quoted:
            return self._phrase(words, any_length=len(words) == 1)
        phrases = tuple(map(self._phrase, _compounds(words)))
        return AllOf(phrases) if phrases[1:] else phrases[0]

    def _phrase(self, words: Sequence[Word], any_length: bool = False) -> Phrase:
        readings = (tuple(w.term for w in words), tuple(w.other_term for w in words))
        capitals = (
            (place, word.plain)
            for place, word in enumerate(words)
            if word.in_capitals and self._is_common(word) and (any_length or self._is_acronym(word))
        )
        return Phrase(tuple(dict.fromkeys(readings)), tuple(capitals))

    def _is_acronym(self, word: Word) -> bool:
        if len(word.plain) > LONGEST_ACRONYM or word.plain in ("and", "or", "not"):
            return False
        return not self._is_shouted or word.plain in stop_words(self.language)

    def _is_common(self, word: Word) -> bool:
        is_listed = self.language == "en" and word.term in vocabulary().words
        return is_listed or word.plain in stop_words(self.language)


matcher_for = lru_cache(maxsize=1024)(Matcher)


def _compounds(words: list[Word]) -> list[list[Word]]:
    """Of words typed with no space, those that only mean something together: F-35, AT&T, 港口."""
    groups = [words[:1]]
    for before, word in pairwise(words):
        unspaced = sum(bool(IS_UNSPACED(one.plain)) for one in (before, word))
        is_slight = any(len(one.plain) <= 2 or one.plain.isdigit() for one in (before, word))
        if unspaced == 2 or (not unspaced and is_slight):
            groups[-1].append(word)
        else:
            groups.append([word])
    return groups


def _wanted(tree: Tree[Phrase], is_wanted: bool) -> Iterable[Phrase]:
    match tree:
        case AllOf() | AnyOf():
            return [phrase for part in tree.parts for phrase in _wanted(part, is_wanted)]
        case Without():
            return _wanted(tree.part, not is_wanted)
    return [tree] if is_wanted else []
