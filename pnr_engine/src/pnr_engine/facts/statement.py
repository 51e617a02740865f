"""What a sentence asserts, as far as words alone can tell."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, lru_cache, partial
from typing import NamedTuple

from pnr_engine.facts import lexicon
from pnr_engine.facts.numbers import NUMBER_WORDS, Number, read_number
from pnr_engine.text import stem, stop_words
from pnr_engine.text.sentences import UNSPACED

_READ_CHARACTERS = 1200
_CONTEXT_TERMS = 3

_NUMERAL = r"\d+(?:[.,:]\d+|/\d+/\d+| \d00\b)*(?:st\b|nd\b|rd\b|th\b)?"
_TOKEN = re.compile(rf"[^\W\d{UNSPACED}][^\W{UNSPACED}]*|{_NUMERAL}|[$£€¥%％,;，{UNSPACED}]")
# The same for ASCII text, in half the time.
_ASCII_TOKEN = re.compile(rf"[A-Za-z_]\w*|{_NUMERAL}|[$%,;]", re.ASCII)
_DENIAL = re.compile(r"\b(wo|ca)n['’]t\b|n['’]t\b|\b(?:refus|declin|fail)(?:ed|es|ing) to\b")
# As "us" it would be a stop word.
_AMERICA = re.compile(r"U(?:S\b(?!\$)|\.S\.|nited States)(?<!\wUS)")
_AUXILIARIES = {"wo": "will", "ca": "can", None: ""}
_SAID = r"(?:said|says?|told \w+|reported|announced|added|confirmed)"
_SPEECH_SIGNS = ("said", "say", "told", "reported", "announced", "added", "confirmed", "according")
_WHEN = r"(?: (?:on |late |early |last )*(?:\w+day|night|morning|evening))*"
_TRAILING_ATTRIBUTION = re.compile(
    rf""",["”']? (?:according to [^,]*|(?:[^ ,]+ ){{1,7}}{_SAID}{_WHEN}(?: in a statement)?)\W*$"""
)
# Neither "Karsten has reported 40 cases" nor "the number of confirmed cases" has a speaker.
_LEADING_ATTRIBUTION = re.compile(
    rf"((?:[^ ,]+ ){{1,7}}?)(?<! of )(?!(?:reported|confirmed) \d){_SAID}{_WHEN} (?:that )?"
)
_BREAKS = frozenset((",", ";", "，", "and", "but", "while", "after", "as", "with"))
_HEDGES = frozenset(("about", "around", "nearly", "almost", "some", "roughly", "approximately"))
_SUPERSEDED = frozenset(("from", "previously", "earlier"))
_EXTRA = re.compile(r"(?:extra|further|additional|another) #|# (?:more|new|other)\b|by # to\b")
_RATE = re.compile(r"\b(?:an?|per|each|every) (?:hour|day|week|month|year)\b|\bdaily")
_CONVERSION = re.compile(r"(?<=[a-z\d]) \((?:[$£€#] ?|about )?\d[^()]{0,50}\)")


class Figure(NamedTuple):
    """An amount. `counted` is the word after it; `context` holds the terms near it."""

    value: float
    unit: str
    counted: str
    context: frozenset[str]
    rough: bool  # "about 500"
    floor: bool  # "more than 500"
    former: bool  # "up from 500"
    extra: bool  # "500 more"
    rate: bool  # "500 a day"
    vague: bool  # "hundreds"


@dataclass
class Statement:
    """`order` is the sentence's own terms: without figures, dates, framing or attribution."""

    order: list[str] = field(default_factory=list)
    terms: set[str] = field(default_factory=set)
    mentioned: set[str] = field(default_factory=set)  # the terms, and those left out of them
    names: set[str] = field(default_factory=set)
    places: set[str] = field(default_factory=set)
    dates: set[str] = field(default_factory=set)
    negated: set[str] = field(default_factory=set)
    figures: list[Figure] = field(default_factory=list)
    words: frozenset[str] = frozenset()
    tally: bool = False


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
    text = sentence[:_READ_CHARACTERS]
    if any(map(text.__contains__, ("n't", "n’t", "refus", "declin", "fail"))):
        text = _DENIAL.sub(lambda denial: f"{_AUXILIARIES[denial[1]]} not", text)
    text = _AMERICA.sub("USA", text) if "U" in text else text
    text, speaker = _without_speaker(_CONVERSION.sub("", text) if "(" in text else text)
    tokenise = (_ASCII_TOKEN if sentence.isascii() else _TOKEN).findall
    statement = _Reader(tokenise(text), language).read()
    statement.mentioned.update(map(_meanings(language), tokenise(speaker.lower())))
    return statement


def _without_speaker(text: str) -> tuple[str, str]:
    if not any(map(text.__contains__, _SPEECH_SIGNS)):
        return text, ""
    if trailing := _TRAILING_ATTRIBUTION.search(text, max(0, len(text) - 100)):
        return text[: trailing.start()], trailing[0]
    leading = _LEADING_ATTRIBUTION.match(text)
    if not leading or len(text) - leading.end() <= 20 or any(map(str.isdigit, leading[1])):
        return text, ""
    # "Norvale said it will..." is about Norvale; "Police said that..." is not about police.
    rest, speaker = text[leading.end() :], leading[1]
    about_speaker = rest.startswith(("it ", "its ", "he ", "she ", "they "))
    return (speaker if about_speaker else "that ") + rest, speaker


class _Reader:
    def __init__(self, tokens: list[str], language: str) -> None:
        self.tokens, self.language = tokens, language
        self.words = list(map(str.lower, tokens))
        self.meanings = list(map(_meanings(language), self.words))
        self.statement = Statement(words=frozenset(self.words), mentioned=set(self.meanings))

    def read(self) -> Statement:
        statement = self.statement
        amounts = self._take_numbers()
        self._take_terms()
        statement.figures = self._figures(amounts)
        statement.terms = set(statement.order)
        statement.names |= statement.terms & lexicon.DISTINGUISHING
        statement.tally = not lexicon.TALLY.isdisjoint(statement.mentioned)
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
                    self.statement.dates.add(word.rstrip("stndrh"))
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
            following = self.meanings[stop : stop + 1], self.words[stop + 1 : stop + 2]
            if lexicon.DURATIONS.intersection(following[0]) and lexicon.ELAPSED & {*following[1]}:
                continue  # "three weeks after" grows by itself
            if after == ["year", "old"] or (not number.unit and self._is_label(at)):
                self.statement.names.add(f"{number.value:g}")
                self.statement.mentioned.add(f"{number.value:g}")
            else:
                amounts[at] = number
        return amounts

    def _is_date(self, at: int) -> bool:
        word, near = self.words[at], self.tokens[max(0, at - 1) : at + 2]
        after = "".join(self.words[at + 1 : at + 3])
        if (
            ":" in word
            or "/" in word
            or after in ("am", "pm")
            or self.words[at + 1 : at + 2] in (["am"], ["pm"])
        ):
            return True
        if len(word) == 4 and word.startswith(("19", "20")):
            return self.words[at - 1] in ("in", "since", "of", "the", "a", "by", "until", ",") or (
                self.words[at - 1] in lexicon.MONTHS
            )
        return len(word) <= 4 and any(t.istitle() and t.lower() in lexicon.MONTHS for t in near)

    def _is_label(self, at: int) -> bool:
        if at == 0 or not self.words[at].isdigit():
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

    def _figures(self, amounts: dict[int, Number]) -> list[Figure]:
        figures = {start: self._figure(start, number, amounts) for start, number in amounts.items()}
        # In "50 to 80 homes", both count homes.
        for start, number in amounts.items():
            if (upper := figures.get(number.stop + 1)) and self.words[number.stop] == "to":
                lower = figures[start]
                context = lower.context | upper.context
                figures[number.stop + 1] = upper._replace(context=context)
                figures[start] = lower._replace(
                    counted=upper.counted, context=context, rate=upper.rate
                )
        return list(figures.values())

    def _figure(self, start: int, number: Number, amounts: dict[int, Number]) -> Figure:
        before = self._terms_along(range(start - 1, -1, -1), amounts)
        after = self._terms_along(range(number.stop, len(self.words)), amounts)
        counted = "" if number.unit else "".join(self.meanings[number.stop : number.stop + 1])
        leading = [w for w in self.words[max(0, start - 3) : start] if w not in "$£€¥"][-2:]
        following = " ".join(self.words[number.stop : number.stop + 6])
        return Figure(
            number.value,
            number.unit,
            "" if counted in lexicon.FRAMING or counted in lexicon.CASUALTIES else counted,
            frozenset(before + after),
            rough=not _HEDGES.isdisjoint(leading),
            floor=leading[-1:] == ["over"] or leading == ["more", "than"],
            former=not _SUPERSEDED.isdisjoint(leading),
            extra=_EXTRA.search(f"{' '.join(leading)} # {following}") is not None,
            rate=_RATE.search(following) is not None,
            vague=self.words[start].endswith("s"),
        )

    def _terms_along(self, path: range, amounts: dict[int, Number]) -> list[str]:
        """The first few terms from a figure to the edge of its clause."""
        terms: list[str] = []
        for at in path:
            if at in amounts or self.words[at] in _BREAKS:
                break
            meaning = self.meanings[at]
            if len(terms) < _CONTEXT_TERMS:
                terms += [meaning] if meaning and meaning not in lexicon.FRAMING else []
            elif meaning in lexicon.CASUALTIES and lexicon.RISE in terms:
                # "The number hurt in last night's fire at the port has risen to 12."
                terms.append(meaning)
        return terms
