"""What a sentence asserts, as far as words alone can tell."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cache, lru_cache, partial

from pnr_engine.facts import lexicon, wording
from pnr_engine.facts.figures import Figure, read_figures
from pnr_engine.facts.numbers import DAYS, IN_DIGITS, NUMBER_WORDS, Number, read_number
from pnr_engine.text import stem, stop_words
from pnr_engine.text.sentences import UNSPACED

_READ_CHARACTERS = 1200

_NUMERAL = r"\d+(?:[.,:]\d+|/\d+/\d+| \d00\b)*(?:st\b|nd\b|rd\b|th\b)?"
_TOKEN = re.compile(rf"[^\W\d{UNSPACED}][^\W{UNSPACED}]*|{_NUMERAL}|[$£€¥%％,;，{UNSPACED}]")
# The same for ASCII text, in half the time.
_ASCII_TOKEN = re.compile(rf"[A-Za-z_]\w*|{_NUMERAL}|[$%,;]", re.ASCII)


class Certainty(IntEnum):
    POSSIBLE = 0
    PLANNED = 1
    DONE = 2


@dataclass
class Statement:
    """`order` is the sentence's own terms: without figures, dates, framing or attribution."""

    order: list[str] = field(default_factory=list)
    terms: set[str] = field(default_factory=set)
    mentioned: set[str] = field(default_factory=set)  # the terms, and those left out of them
    names: set[str] = field(default_factory=set)
    places: set[str] = field(default_factory=set)
    dates: set[str] = field(default_factory=set)
    verbs: set[str] = field(default_factory=set)  # as far as their endings show
    negated: set[str] = field(default_factory=set)
    figures: list[Figure] = field(default_factory=list)
    words: frozenset[str] = frozenset()
    tally: bool = False
    certainty: Certainty = Certainty.DONE


@cache
def _meanings(language: str) -> Callable[[str], str]:
    return lru_cache(maxsize=50_000)(partial(_meaning, language))


def _meaning(language: str, word: str) -> str:
    """A word's term; "" for a stop word or a sign."""
    if word in stop_words(language) or not word[0].isalnum():
        return ""
    root = stem(word, language)
    return lexicon.MEANINGS.get(root, root) if language == "en" else root


@lru_cache(maxsize=640)
def read_statement(sentence: str, language: str) -> Statement:
    """The result is shared between callers: do not change it."""
    text, speaker = wording.without_speaker(wording.plain(sentence[:_READ_CHARACTERS]))
    tokenise = (_ASCII_TOKEN if sentence.isascii() else _TOKEN).findall
    statement = _Reader(tokenise(text), language).read()
    statement.mentioned.update(map(_meanings(language), tokenise(speaker.lower())))
    if len(statement.figures) == 1 and wording.recalls_earlier_report(sentence):
        statement.figures = [statement.figures[0]._replace(former=True)]
    return statement


class _Reader:
    def __init__(self, tokens: list[str], language: str) -> None:
        self.tokens, self.language = tokens, language
        self.words = list(map(str.lower, tokens))
        if digits := IN_DIGITS.get(language):
            self.words = list(map(digits.get, self.words, self.words))
        self.meanings = list(map(_meanings(language), self.words))
        self.statement = Statement(words=frozenset(self.words), mentioned=set(self.meanings))

    def read(self) -> Statement:
        statement = self.statement
        amounts = self._take_numbers()
        self._take_terms()
        statement.figures = read_figures(self.words, self.meanings, amounts)
        statement.terms = set(statement.order)
        statement.names |= statement.terms & lexicon.DISTINGUISHING
        statement.tally = not lexicon.TALLY.isdisjoint(statement.mentioned)
        if not lexicon.POSSIBLE.isdisjoint(self.tokens):
            statement.certainty = Certainty.POSSIBLE
        elif not lexicon.PLANNED.isdisjoint(self.tokens):
            statement.certainty = Certainty.PLANNED
        return statement

    def _take_numbers(self) -> dict[int, Number]:
        """Sort numbers into dates, names and amounts, and blank their tokens."""
        amounts, stop = {}, 0
        numeric = [i for i, w in enumerate(self.words) if w[0].isdigit() or w in NUMBER_WORDS]
        for at in numeric:
            word = self.words[at]
            if at < stop:
                continue
            before, after = self.words[at - 1] if at else "", self.words[at + 1 : at + 3]
            number = read_number(self.words, at, self.language)
            stop = max(at + 1, number.stop if number else 0)
            if word.isdigit() or number is None:
                if word[0].isdigit() and self._is_date(at):
                    self.statement.dates.add(word.rstrip("stndrh").lstrip("0"))
                    self.meanings[at] = ""
                    continue
                if number is None:
                    continue
            self.meanings[at:stop] = [""] * (stop - at)
            if (
                word == "one"
                and stop == at + 1
                and (after[:1] == ["of"] or before in ("no", "the"))
            ):
                continue
            if number.unit == DAYS and lexicon.ELAPSED.intersection(self.words[stop : stop + 1]):
                continue  # "three weeks after" grows by itself
            if after == ["year", "old"] or (not number.unit and self._is_label(at)):
                self.statement.names.add(f"{number.value:g}")
                self.statement.mentioned.add(f"{number.value:g}")
            else:
                amounts[at] = number
        return amounts

    def _is_date(self, at: int) -> bool:
        word, near = self.words[at], self.tokens[max(0, at - 1) : at + 2]
        if ":" in word or "/" in word:
            return True
        if len(word) == 4 and word.startswith(("19", "20")):
            return self.words[at - 1] in ("in", "since", "of", "the", "a", "by", "until", ",") or (
                self.words[at - 1] in lexicon.MONTHS
            )
        return len(word) <= 4 and any(t.istitle() and t.lower() in lexicon.MONTHS for t in near)

    def _is_label(self, at: int) -> bool:
        if at == 0 or not self.words[at].isdigit() or self.words[at - 1] in lexicon.SCALES:
            return False
        named = (
            at > 1 and self.tokens[at - 1].istitle() and self.words[at - 1] not in lexicon.WEEKDAYS
        )
        return (named and self.language == "en") or self.meanings[at - 1] in lexicon.LABELLED

    def _take_terms(self) -> None:
        statement, negators = self.statement, lexicon.NEGATORS.get(self.language, frozenset())
        negating = placing = False
        for at, (word, meaning) in enumerate(zip(self.words, self.meanings, strict=True)):
            if word in negators:
                negating, self.meanings[at] = self.words[at + 1 : at + 2] != ["only"], ""
            elif word in lexicon.WEEKDAYS or (word in lexicon.MONTHS and self.tokens[at].istitle()):
                statement.dates.add(lexicon.MONTHS.get(word, word))
                self.meanings[at], placing = "", False
            elif not meaning:
                placing = word in lexicon.PLACING or (placing and word in ("the", "a", "an"))
            elif meaning not in lexicon.FRAMING:
                statement.order.append(meaning)
                if self.tokens[at] != word and self._is_name(at):
                    statement.names.add(meaning)
                elif len(word) > 4 and word.endswith(("ed", "ing")):
                    statement.verbs.add(meaning)
                if placing:
                    statement.places.add(meaning)
                if negating:
                    statement.negated.add(meaning)
                    negating = False
        if negating:
            statement.negated.update(statement.order[-1:])

    def _is_name(self, at: int) -> bool:
        token = self.tokens[at]
        if not token[0].isupper():
            return False
        return at > 0 or not token.istitle() or "".join(self.tokens[1:2])[:1].isupper()
