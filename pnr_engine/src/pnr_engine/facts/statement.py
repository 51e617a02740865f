"""What a sentence asserts, as far as words alone can tell."""

import re
from enum import IntEnum
from functools import cached_property, lru_cache

from msgspec.structs import replace

from pnr_engine.facts import grammar, lexicon, wording
from pnr_engine.facts.figures import Figure, read_figures
from pnr_engine.facts.numbers import DAYS, Number, read_number
from pnr_engine.facts.places import Place, find_places
from pnr_engine.facts.words import Word, word_reader
from pnr_engine.text.sentences import UNSPACED

READ_CHARACTERS = 1200
# With more numbers than this a sentence is a list, and what each one counts is not worked out.
_MOST_NUMBERS = 12

_NUMERAL = r"\d+(?:[.,:]\d+|/\d+/\d+| \d00\b)*(?:st\b|nd\b|rd\b|th\b)?"
_TOKEN = re.compile(rf"[^\W\d{UNSPACED}][^\W{UNSPACED}]*|{_NUMERAL}|[$£€¥%％,;，{UNSPACED}]")
# The same for ASCII text, in half the time.
_ASCII_TOKEN = re.compile(rf"[A-Za-z_]\w*|{_NUMERAL}|[$%,;]", re.ASCII)
_DIGITS = re.compile(r"-?\d+(?:[.,]\d+)?")
_MANY_DIGITS = re.compile(rf"(?:\D*+\d++){{{_MOST_NUMBERS + 1}}}")
_YEAR_FOLLOWS = frozenset(("in", "since", "of", "the", "a", "by", "until", ",", *lexicon.MONTHS))
_SO_FAR = frozenset(("has", "have", "now", "are", "re", "since"))
_NO_WORD = Word("", "")


class Certainty(IntEnum):
    POSSIBLE = 0
    PLANNED = 1
    DONE = 2


class Statement:
    """Statements are shared between callers: do not change one.

    `tokens`, `entries`, `words` and `meanings` run in step. Only content words have a meaning.
    `order` is the sentence's own terms: without figures, dates, framing or attribution.
    """

    def __init__(self, sentence: str, language: str) -> None:
        self.sentence, self.language = sentence[:READ_CHARACTERS], language
        numbers = _DIGITS.findall(self.sentence) if _MANY_DIGITS.match(self.sentence) else []
        self.listed = numbers if len(numbers) > _MOST_NUMBERS else []
        text = _DIGITS.sub(" ", self.sentence) if self.listed else self.sentence
        text, speaker = wording.without_speaker(wording.plain(text))
        tokenise = (_ASCII_TOKEN if sentence.isascii() else _TOKEN).findall
        self.tokens: list[str] = tokenise(text)
        self.entries = list(map(word_reader(language), self.tokens))
        self.words = [entry.lower for entry in self.entries]
        self.meanings = [entry.term for entry in self.entries]
        self.word_set = frozenset(self.words)
        self.speaker_tokens: list[str] = tokenise(speaker)
        self.speaker = list(map(word_reader(language), self.speaker_tokens))
        # The terms, and those left out of them.
        self.mentioned = {*self.meanings, *(entry.term for entry in self.speaker)}
        self.order: list[str] = []
        self.names: set[str] = set()
        self.name_indices: set[int] = set()
        self.dates: set[str] = set()
        self.negated: set[str] = set()
        self.amounts = self._take_numbers()
        self._take_terms()
        self.terms = set(self.order)
        self.names |= self.terms & lexicon.DISTINGUISHING

    @cached_property
    def figures(self) -> list[Figure]:
        if not self.amounts:
            return []
        figures = read_figures(self.words, self.meanings, self.amounts, self.places)
        if len(figures) == 1 and wording.recalls_earlier_report(self.sentence):
            return [replace(figures[0], former=True)]
        return figures

    @cached_property
    def places(self) -> list[Place]:
        if self.language != "en":
            return []
        own = find_places(self.tokens, self.entries, self.name_indices)
        if own or not self.speaker:
            return own
        names = {at for at, word in enumerate(self.speaker) if word.capital and not word.common}
        found = find_places(self.speaker_tokens, self.speaker, names)
        return [replace(place, at=-1) for place in found]

    @cached_property
    def verbs(self) -> list[grammar.Verb]:
        """The main one first."""
        if self.language != "en":
            return []
        return grammar.find_verbs(self.entries, self.meanings, self.name_indices)

    @cached_property
    def speaker_names(self) -> set[str]:
        return {
            word.term
            for at, word in enumerate(self.speaker)
            if word.capital and (at or not word.common) and word.lower not in lexicon.WEEKDAYS
        }

    @cached_property
    def years(self) -> set[str]:
        return {date for date in self.dates if len(date) == 4 and date.isdigit()}

    @cached_property
    def days(self) -> set[str]:
        """The days that it names, also that on which it was said."""
        words = self.word_set.union(word.lower for word in self.speaker)
        return set(words & (lexicon.WEEKDAYS | {"today", "tonight"}))

    @cached_property
    def tally(self) -> bool:
        """ "The number of dead" is one, but "large numbers" and "troop numbers" are none."""
        mentioned = self.mentioned - {"number"} if "numbers" in self.word_set else self.mentioned
        return not lexicon.TALLY.isdisjoint(mentioned)

    @cached_property
    def running(self) -> bool:
        """Whether its figures are those so far, and not those of one occasion."""
        return self.tally or not self.word_set.isdisjoint(_SO_FAR)

    @cached_property
    def is_corrected(self) -> bool:
        """Whether it says that a figure has gone down."""
        words = self.mentioned | self.word_set
        return "upward" not in words and not lexicon.CORRECTING.isdisjoint(words)

    @cached_property
    def certainty(self) -> Certainty:
        if not lexicon.POSSIBLE.isdisjoint(self.tokens):
            return Certainty.POSSIBLE
        return Certainty.DONE if lexicon.PLANNED.isdisjoint(self.tokens) else Certainty.PLANNED

    def _take_numbers(self) -> dict[int, Number]:
        """Sort numbers into dates, names and amounts, and blank their tokens."""
        amounts, stop = {}, 0
        for at in [at for at, entry in enumerate(self.entries) if entry.numeric]:
            if at < stop:
                continue
            word = self.words[at]
            number = read_number(self.words, at, self.language)
            stop = max(at + 1, number.stop if number else 0)
            if word[0].isdigit() and (word.isdigit() or not number) and self._is_date(at):
                self.dates.add(word.rstrip("stndrh").lstrip("0"))
                self.meanings[at] = ""
            elif number:
                self.meanings[at:stop] = [""] * (stop - at)
                if self._is_label(at, number):
                    self.names.add(f"{number.value:g}")
                    self.mentioned.add(f"{number.value:g}")
                elif self._is_amount(at, number):
                    amounts[at] = number
        return amounts

    def _is_date(self, at: int) -> bool:
        word, near = self.words[at], self.tokens[max(0, at - 1) : at + 2]
        if ":" in word or "/" in word:
            return True
        if len(word) == 4 and word.startswith(("19", "20")):
            return self.words[at - 1] in _YEAR_FOLLOWS
        return len(word) <= 4 and any(t.istitle() and t.lower() in lexicon.MONTHS for t in near)

    def _is_label(self, at: int, number: Number) -> bool:
        """An age, or a part of a name: "Flight 212"."""
        words = self.words
        if number.unit:
            return number.unit == DAYS and words[number.stop : number.stop + 1] == ["old"]
        if at == 0 or not words[at].isdigit() or words[at - 1] in lexicon.SCALES:
            return False
        if at > 1 and words[at - 1] == "," == "".join(words[at + 1 : at + 2]):
            return self.entries[at - 2].capital and len(words[at]) == 2
        before = self.entries[at - 1]
        named = (
            at > 1 and before.capital and not before.past and words[at - 1] not in lexicon.WEEKDAYS
        )
        return (named and self.language == "en" and not self._is_headline) or (
            before.term in lexicon.LABELLED
        )

    def _is_amount(self, at: int, number: Number) -> bool:
        following = "".join(self.words[number.stop : number.stop + 1])
        if self.words[at] == "one" and number.stop == at + 1:
            return following != "of" and not (at and self.words[at - 1] in ("no", "the"))
        # "Three weeks after" grows by itself.
        return not (number.unit == DAYS and following in lexicon.ELAPSED)

    @cached_property
    def _is_headline(self) -> bool:
        """Whether Every Word Has A Capital, so that capitals mark no names."""
        plain = (e for e in self.entries if e.term and not e.capital and len(e.lower) > 3)
        return self.language == "en" and all(entry.numeric for entry in plain)

    def _take_terms(self) -> None:
        negators = lexicon.NEGATORS.get(self.language, frozenset())
        negating, meanings, entries = False, self.meanings, self.entries
        for at, word in enumerate(self.words):
            if word in negators:
                negating, meanings[at] = self.words[at + 1 : at + 2] != ["only"], ""
            elif word in lexicon.WEEKDAYS or (word in lexicon.MONTHS and self.tokens[at].istitle()):
                self.dates.add(lexicon.MONTHS.get(word, word))
                meanings[at] = ""
            elif word == ",":
                negating = False
            elif negating and word == "until":  # what follows it is not denied
                self.negated.update(self.order[-1:])
                negating = False
            elif meaning := meanings[at]:
                if entries[at].capital and self._is_name(at):
                    self.name_indices.add(at)
                    self.names.add(meaning)
                elif meaning in lexicon.FRAMING:
                    continue
                self.order.append(meaning)
                if negating and not word.endswith(("ally", "rily", "tely", "ntly")):
                    self.negated.add(meaning)
                    negating = False
        if negating:
            self.negated.update(self.order[-1:])

    def _is_name(self, at: int) -> bool:
        if not self.entries[at].common:
            return True
        if self._is_headline:
            return False
        return at > 0 or (self.entries[1:2] or [_NO_WORD])[0].capital


@lru_cache(maxsize=1024)
def read_statement(sentence: str, language: str) -> Statement:
    return Statement(sentence, language)
