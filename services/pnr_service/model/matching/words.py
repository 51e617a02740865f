"""Text as the match language sees it. A filter and the search index read it in this one way.

The engine's terms will not do: they keep accents, lose capitals, and have no place in the text.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import cache, cached_property, lru_cache, partial
from typing import NamedTuple

from pnr_engine.text import ANALYSER_VERSION, normalise_space, split_sentences, stem, stop_words
from pnr_engine.text.sentences import UNSPACED

# Raise the first number whenever the same text would give other terms. Indexes are then rebuilt.
WORDS_VERSION = f"1/{ANALYSER_VERSION}"
LONGEST_ACRONYM = 4
_LONGEST_WORD = 64

# Also Thai, Lao, Myanmar, Khmer, Hangul and half-width kana: a word of these is sought as a run
# of characters.
_UNSPACED = f"{UNSPACED}\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\uac00-\ud7a3\uff66-\uff9d"
IS_UNSPACED = re.compile(f"[{_UNSPACED}]").match
# Those of Latin, Greek and Cyrillic, and the vowel points of Hebrew and Arabic.
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0670]")
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe"}
)
_SIGNS = re.compile("[\0-/:-`{-\x7f\xad]")
_INITIALS = r"[A-Za-z](?:\.[A-Za-z])+(?!\w)|[A-Z](?:\. [A-Z](?=\.))+"


class Word(NamedTuple):
    # Its stem with the accents taken off first, and last. A stemmer needs them, and a reader may
    # not type them.
    term: str
    other_term: str
    # In lower case, with no accents.
    plain: str
    in_capitals: bool
    # "Aids" or "Ford": inside a sentence, such a word is what AIDS or FORD means.
    is_short_name: bool
    is_lower_content: bool


class Passage:
    """A sentence, a title or a keyword. No phrase runs from one into the next."""

    def __init__(self, text: str, language: str) -> None:
        self.text = text
        self.words = list(map(_reader(language), _pattern(text.isascii()).findall(text)))

    @cached_property
    def spans(self) -> list[tuple[int, int]]:
        return [found.span(1) for found in _pattern(self.text.isascii()).finditer(self.text)]

    @cached_property
    def readings(self) -> list[tuple[str, ...]]:
        """Its terms in order; twice if accents change a stem."""
        first = tuple([word.term for word in self.words])
        second = tuple([word.other_term for word in self.words])
        return [first] if first == second else [first, second]

    @cached_property
    def capitals(self) -> dict[int, str]:
        """The words that are not the common word of the same spelling, by their places."""
        is_title_case = not any(word.is_lower_content for word in self.words)
        return {
            place: word.plain
            for place, word in enumerate(self.words)
            if word.in_capitals or (word.is_short_name and place and not is_title_case)
        }


def passages(texts: Iterable[str], language: str) -> list[Passage]:
    return [Passage(text, language) for text in texts if text]


def article_passages(title: str, text: str, language: str) -> list[Passage]:
    return passages([normalise_space(title), *split_sentences(text, language)], language)


@cache
def _pattern(is_ascii: bool) -> re.Pattern[str]:
    """A word is the first group. A possessive ending is passed over."""
    if is_ascii:
        return re.compile(rf"({_INITIALS}|[A-Za-z0-9]+)(?:'[sS](?![A-Za-z0-9]))?")
    marks = "".join(c for c in map(chr, range(0xFE00)) if unicodedata.category(c)[0] == "M")
    marks += "\xad\uff9e\uff9f"
    letter = rf"[^\W_{_UNSPACED}]"
    word = rf"{letter}+(?:[{marks}]+{letter}*)*|(?=\w)[{_UNSPACED}][{marks}]*"
    return re.compile(rf"({_INITIALS}|{word})(?:['’][sS](?!{letter}))?")


@cache
def _reader(language: str) -> Callable[[str], Word]:
    return lru_cache(maxsize=50_000)(partial(_read_word, language))


def _read_word(language: str, written: str) -> Word:
    # Normalising a long run of marks takes quadratic time.
    word = unicodedata.normalize("NFKC", written[:_LONGEST_WORD]) + written[_LONGEST_WORD:]
    lower = _SIGNS.sub("", word.lower()) or written
    plain = _unaccented(lower) or lower
    is_stop_word = lower in stop_words(language)
    return Word(
        term=stem(plain, language) or plain,
        other_term=_unaccented(stem(lower, language)) or plain,
        plain=plain,
        in_capitals=len(plain) > 1 and (word.isupper() or "." in word),
        is_short_name=word.istitle() and len(plain) <= LONGEST_ACRONYM and not is_stop_word,
        is_lower_content=word.islower() and not is_stop_word,
    )


def _unaccented(lower: str) -> str:
    if lower.isascii() or len(lower) > _LONGEST_WORD:
        return lower
    bare = _ACCENTS.sub("", unicodedata.normalize("NFD", lower.casefold()))
    return unicodedata.normalize("NFC", bare).translate(_PLAIN_LETTERS)
