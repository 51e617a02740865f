"""Cutting datelines, time stamps, credits and run-on headlines from the front of a sentence."""

import re
from collections.abc import Sequence

from pnr_engine.text import count_words, stop_words

_SEARCHED_CHARACTERS = 400
_SEARCHED_SENTENCES = 60
_LEAST_WORDS_LEFT = 3
_LEAST_LEAD_WORDS = 8

_DASH = r"(?:--?|[–—―])"
_NAME = r"[^\W\da-z][\w.'’-]*+"
_CAPITALS = r"[A-ZÀ-Þ][A-ZÀ-Þ.'’-]++"
_PLACE = rf"{_CAPITALS}(?:[ /]{_CAPITALS}){{0,4}}(?:,(?: {_NAME}| \d{{1,4}}){{1,3}}){{0,3}}"
_AGENCY = rf"\((?:{_NAME}(?:[ /]{_NAME}){{0,3}}|[a-z]{{3}})\)"
_ZONE = r"(?:GMT|UTC|BST|CES?T|[ECMP][SD]?T)\b"
_CLOCK = r"\d\d?[:.]\d\d"

_WIRES = r"\((?:Reuters|AP|AFP|CNN|UPI|Bloomberg)\)"
_TITLE_CASE = rf"{_NAME}(?:,? {_NAME}){{0,3}}(?:,? \d\d?)?"

# All that precedes one of these is page furniture too.
_HEADER_ENDINGS = (
    rf"\d{{4}}[,;]? (?:at |[|-] )?{_CLOCK}(?: ?[AaPp][Mm]\b(?: {_ZONE})?| {_ZONE}) (?![a-z])",
    rf"{_WIRES} ?{_DASH} ?",
    rf" /[\w-]*+/ {_DASH} ",
    r"(?:Photo(?:graph)?|Image|Picture|Credit): [^/:]{0,40}(?:/[\w-]+)+(?: Images)? ",
)
_END_OF_HEADER = re.compile("|".join(_HEADER_ENDINGS))
_HEADER_SIGNS = (":", ") -", ")-", ") –", ") —", "/ -", "GMT", "BST")
_OPENINGS = (
    rf"(?:AP )?{_PLACE}(?: {_DASH} | ?[–—―] ?|--)(?![a-z])",
    rf"(?:{_PLACE} |{_TITLE_CASE} )?{_AGENCY}(?: ?{_DASH}|:) ?(?![a-z ])",
    rf"{_TITLE_CASE} (?:--|[–—]) (?=[A-Z])(?!.*(?:--|[–—]))",
    rf"{_CAPITALS}(?: {_CAPITALS})?, {_NAME}(?: \d\d?)?: (?=[A-Z])",
    # A shorter word before a colon is more often a speaker, such as WHO or NASA.
    rf"(?=[^ :]{{5}}|[^ :]+ [A-Z]){_CAPITALS}(?: {_CAPITALS})?: (?=[A-Z][a-z ])",
    r"(?:BREAKING(?: NEWS)?|Breaking(?=:)|UPDATED?(?: \d+)?|EXCLUSIVE|URGENT|LIVE|JUST IN) ?[:-] ?",
    rf"(?:Updated?:? )?{_CLOCK} ?(?:[ap]\.?m\.?)?(?: {_ZONE})?(?::| -) (?=[A-Z])",
    rf"[(\[]Updated?:? {_CLOCK}[^()\[\]]{{0,60}}[)\]] ",
    rf"By {_NAME} {_NAME}(?: and {_NAME} {_NAME})?(?:,(?: {_NAME}){{1,4}})? (?:\||{_DASH}) ",
    rf"{_WIRES} |(?:AP|AFP) (?=(?:It|The|An?) )",
    rf"""(?:{_DASH}|[•*·▪►]|["”](?= ["(])) """,
    r"【[^】]{1,20}】",
    r"[\u4e00-\u9fff]{2,12}\d+月\d+日电 ?(?:[（(][^）)]{1,30}[）)])? ?",
)
_OPENING = re.compile("|".join(_OPENINGS))
_CAPITALISED = re.compile(
    r" ([A-Z][a-z]*+)(?= [a-z\d]|(?<=On) [A-Z][a-z]+day |(?<=The) [A-Z]{2,3} [a-z]+ [a-z])"
)
_OPENER_WORDS = """The A An There It He She They We In On At As For When While If Some This These
With Since Under After From Among Another Between Thousands Hundreds Dozens"""
_OPENERS = frozenset(_OPENER_WORDS.split())
_NO_NOUN = re.compile(r" (?:and|or|is|was|to|in|of) | [A-Z]+ (?:that|said|on|in|and) ")
_LETTERED = re.compile(
    r"vitamin|hepatitis|influenza|flu|(?:sub)?type|group|plan|class|grade|category|strain|series"
    r"|block|zone|gate|terminal|section|unit|strep|level|pool|phase|option|exhibit|patient|an?"
)


def trim(sentence: str, article: Sequence[str] = ()) -> str:
    """The sentence proper: always an unbroken stretch of the one given.

    For an article's first sentence, the others show which of its words are no names.
    """
    text = sentence
    if any(map(sentence.__contains__, _HEADER_SIGNS)):
        for header in _END_OF_HEADER.finditer(sentence, 0, _SEARCHED_CHARACTERS):
            text = sentence[header.end() :]
    for _ in range(3):
        opening = _OPENING.match(text, 0, _SEARCHED_CHARACTERS)
        if opening is None:
            break
        text = text[opening.end() :]
    start = 0
    for word in _CAPITALISED.finditer(text, 0, _SEARCHED_CHARACTERS):
        if _begins_anew(text, word, article):
            start = word.start(1)
    return text[start:] if count_words(text[start:]) >= _LEAST_WORDS_LEFT else sentence


def _begins_anew(text: str, capitalised: re.Match[str], article: Sequence[str]) -> bool:
    """A word that is no name has no capital in the middle of a sentence."""
    word, at = capitalised[1], capitalised.start()
    if word not in _OPENERS and not article:
        return False
    before = text[text.rfind(" ", 0, at) + 1 : at]
    if text.count(" ", 0, at) < _LEAST_WORDS_LEFT or not _may_end_headline(before):
        return False
    if word in ("The", "A", "An"):
        return not _NO_NOUN.match(text, capitalised.end())
    if before in stop_words("en"):
        return False
    if word in _OPENERS:
        return before.islower() or len(word) > 2
    if not (before.isalpha() and before.islower()) or text.count(" ", at) < _LEAST_LEAD_WORDS:
        return False
    body = " ".join(article[1:_SEARCHED_SENTENCES])
    return f" {word.lower()} " in body and f" {word}" not in body.replace(f". {word}", "")


def _may_end_headline(word: str) -> bool:
    return not (word.endswith((":", ",", ";", "-", "–", "—")) or _LETTERED.fullmatch(word.lower()))
