"""Reading a number from tokens, however it is spelt."""

import re
from collections.abc import Sequence
from typing import NamedTuple

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {
    **{word: value for value, word in enumerate(_SMALL.split())},
    **{word: 10 * value for value, word in enumerate(_TENS.split(), 2)},
    **{word: value for value, word in enumerate("零一二三四五六七八九")},
    "两": 2,
}
_MULTIPLIERS = {"dozen": 12, "hundred": 100, "十": 10, "百": 100, "千": 1000}
_SCALES = {"thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12, "万": 1e4, "亿": 1e8}
_SHORT_SCALES = {
    "k": 1e3,
    "m": 1e6,
    "mn": 1e6,
    "mln": 1e6,
    "bn": 1e9,
    "bln": 1e9,
    "b": 1e9,
    "tn": 1e12,
}
VAGUE = {
    "tens": 30,
    "dozens": 36,
    "scores": 60,
    "hundreds": 300,
    "thousands": 3e3,
    "millions": 3e6,
    "billions": 3e9,
}
_UNITS = {
    spelling: spellings[0]
    for spellings in map(
        str.split,
        (
            "% percent pct pc ％",
            "$ dollar dollars usd",
            "£ pound pounds gbp",
            "€ euro euros eur",
            "¥ yen",
        ),
    )
    for spelling in spellings
}
DAYS = "days"
_LENGTHS = {"minute": 1 / 1440, "hour": 1 / 24, "day": 1, "week": 7, "month": 365 / 12, "year": 365}
_TWO_TO_TWELVE = {
    "de": "zwei drei vier fünf sechs sieben acht neun zehn elf zwölf",
    "es": "dos tres cuatro cinco seis siete ocho nueve diez once doce",
    "fr": "deux trois quatre cinq six sept huit neuf dix onze douze",
    "it": "due tre quattro cinque sei sette otto nove dieci undici dodici",
    "nl": "twee drie vier vijf zes zeven acht negen tien elf twaalf",
    "pt": "dois três quatro cinco seis sete oito nove dez onze doze",
    "ru": "два три четыре пять шесть семь восемь девять десять одиннадцать двенадцать",
}
# The numbers that newspapers spell out.
IN_DIGITS = {
    language: {word: str(value) for value, word in enumerate(words.split(), 2)}
    for language, words in _TWO_TO_TWELVE.items()
}
_DECIMAL_POINT = ("en", "ga", "hi", "ja", "ne", "st", "ta", "zh")
_GROUPING = re.compile(r"[, ](?=\d\d)")
_POINT_GROUPING = re.compile(r"[. ](?=\d{3})")
_PLAIN = re.compile(r"\d{1,30}(?:\.\d{1,30})?")

NUMBER_WORDS = frozenset((*_VALUES, *_MULTIPLIERS, *_SCALES, *VAGUE, "half"))


class Number(NamedTuple):
    """A value, its unit if that is a currency, "%" or days, and the index of the token after it."""

    value: float
    unit: str
    stop: int


def read_number(words: Sequence[str], start: int, language: str) -> Number | None:
    """The number that begins at `words[start]`, if any. The words are lower case."""
    unit = _UNITS.get(words[start - 1], "") if start and len(words[start - 1]) in (1, 3) else ""
    unit = "" if unit == "%" else unit
    word, following = words[start], list(words[start + 1 : start + 3])
    if word in VAGUE:
        if following[:1] == ["of"] and following[-1] in VAGUE:  # "tens of thousands"
            return Number(VAGUE[word] * VAGUE[following[-1]] / 3, "", start + 3)
        return Number(VAGUE[word], "", start + 1)
    if word == "half":
        if following[:1] == ["a"] and following[-1] in _SCALES:
            return _with_unit(_SCALES[following[-1]] / 2, unit, words, start + 3)
        return None
    digits = _from_digits(word, language)
    if digits is None and word[0].isdigit():
        return None
    if digits is not None and following and following[0] in _SHORT_SCALES:
        return _with_unit(digits * _SHORT_SCALES[following[0]], unit, words, start + 2)
    value, stop = _add_up(words, start + (digits is not None), digits or 0.0)
    return _with_unit(value, unit, words, stop)


def _from_digits(token: str, language: str) -> float | None:
    if token.isdecimal():
        plain = token
    elif language in _DECIMAL_POINT:
        plain = _GROUPING.sub("", token)
    else:
        plain = _POINT_GROUPING.sub("", token).replace(",", ".")
    return float(plain) if _PLAIN.fullmatch(plain) else None


def _add_up(words: Sequence[str], at: int, pending: float) -> tuple[float, int]:
    """Go on through number words: "two hundred and five thousand"."""
    total = group = 0.0
    while at < len(words):
        word = words[at]
        if word in _VALUES and (not pending or (words[at - 1] in _TENS and _VALUES[word] < 10)):
            pending += _VALUES[word]
        elif word in _MULTIPLIERS:
            group, pending = group + (pending or 1) * _MULTIPLIERS[word], 0.0
        elif word in _SCALES:
            total, group, pending = total + (group + pending or 1) * _SCALES[word], 0.0, 0.0
        elif list(words[at : at + 3]) == ["and", "a", "half"]:
            pending, at = pending + 0.5, at + 2
        elif not (
            word == "and" and not pending and words[at + 1 : at + 2] and words[at + 1] in _VALUES
        ):
            break
        at += 1
    return total + group + pending, at


def _with_unit(value: float, unit: str, words: Sequence[str], stop: int) -> Number:
    value = round(value, 6)
    following = list(words[stop : stop + 2])
    if following == ["per", "cent"]:
        return Number(value, "%", stop + 2)
    if following and following[0] in _UNITS and not unit:
        return Number(value, _UNITS[following[0]], stop + 1)
    if following and (days := _LENGTHS.get(following[0].removesuffix("s"))) and not unit:
        return Number(round(value * days, 6), DAYS, stop + 1)
    return Number(value, unit, stop)
