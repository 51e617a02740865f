"""Cutting datelines, time stamps, credits and run-on headlines from the front of a sentence."""

import re

from pnr_engine.text import count_words

_SEARCHED_CHARACTERS = 400
_LEAST_WORDS_LEFT = 3

_DASH = r"(?:--?|[–—―])"
_NAME = r"[^\W\da-z][\w.'’-]*+"
_CAPITALS = r"[A-ZÀ-Þ][A-ZÀ-Þ.'’-]++"
_PLACE = rf"{_CAPITALS}(?:[ /]{_CAPITALS}){{0,4}}(?:,(?: {_NAME}| \d{{1,4}}){{1,3}}){{0,3}}"
_AGENCY = rf"\({_NAME}(?:[ /]{_NAME}){{0,3}}\)"
_ZONE = r"(?:GMT|UTC|BST|CES?T|[ECMP][SD]?T)\b"
_CLOCK = r"\d\d?[:.]\d\d"

_WIRES = r"\((?:Reuters|AP|AFP|CNN|UPI|Bloomberg)\)"
_TITLE_CASE = rf"{_NAME}(?:,? {_NAME}){{0,3}}(?:,? \d\d?)?"

# All that precedes one of these is page furniture too.
_HEADER_ENDINGS = (
    rf"\d{{4}}[,;]? (?:at |[|-] )?{_CLOCK}(?: ?[AaPp][Mm]\b(?: {_ZONE})?| {_ZONE}) (?![a-z])",
    rf"{_WIRES} ?{_DASH} ?",
    r"(?:Photo(?:graph)?|Image|Picture|Credit): [^/:]{0,40}(?:/[\w-]+)+(?: Images)? ",
)
_END_OF_HEADER = re.compile("|".join(_HEADER_ENDINGS))
_HEADER_SIGNS = (":", ") -", ")-", ") –", ") —", "GMT", "BST")
_OPENINGS = (
    rf"(?:AP )?{_PLACE}(?: {_DASH} | ?[–—―] ?|--)(?![a-z])",
    rf"(?:{_PLACE} |{_TITLE_CASE} )?{_AGENCY}(?: ?{_DASH}|:) ?(?![a-z ])",
    rf"{_TITLE_CASE} (?:--|[–—]) (?=[A-Z])(?!.*(?:--|[–—]))",
    rf"{_CAPITALS}(?: {_CAPITALS})?, {_NAME}(?: \d\d?)?: (?=[A-Z])",
    r"(?:BREAKING(?: NEWS)?|Breaking(?=:)|UPDATED?(?: \d+)?|EXCLUSIVE|URGENT|LIVE|JUST IN) ?[:-] ?",
    rf"(?:Updated?:? )?{_CLOCK} ?(?:[ap]\.?m\.?)?(?: {_ZONE})?(?::| -) (?=[A-Z])",
    rf"[(\[]Updated?:? {_CLOCK}[^()\[\]]{{0,60}}[)\]] ",
    rf"By {_NAME} {_NAME}(?: and {_NAME} {_NAME})?(?:,(?: {_NAME}){{1,4}})? (?:\||{_DASH}) ",
    rf"{_WIRES} ",
    rf"""(?:{_DASH}|[•*·▪►]|["”](?= ["(])) """,
    r"【[^】]{1,20}】",
    r"[\u4e00-\u9fff]{2,12}\d+月\d+日电 ?(?:[（(][^）)]{1,30}[）)])? ?",
)
_OPENING = re.compile("|".join(_OPENINGS))
# An article in the middle of a sentence has no capital, so there a new sentence has begun.
_RUN_ON = re.compile(r" (?:The|An?) (?=[a-z\d])(?!and |or |is |was |to |in |of )")
_LETTERED = re.compile(
    r"vitamin|hepatitis|influenza|flu|(?:sub)?type|group|plan|class|grade|category|strain|series"
    r"|block|zone|gate|terminal|section|unit|strep|level|pool|phase|option|exhibit|patient|an?"
)


def trim(sentence: str) -> str:
    """The sentence proper: always an unbroken stretch of the one given."""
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
    for run_on in _RUN_ON.finditer(text, 0, _SEARCHED_CHARACTERS):
        before = text[text.rfind(" ", 0, run_on.start()) + 1 : run_on.start()]
        if _may_end_headline(before) and text.count(" ", 0, run_on.start()) >= _LEAST_WORDS_LEFT:
            start = run_on.end() - len(run_on[0]) + 1
    return text[start:] if count_words(text[start:]) >= _LEAST_WORDS_LEFT else sentence


def _may_end_headline(word: str) -> bool:
    return not (word.endswith((":", ",", ";", "-", "–", "—")) or _LETTERED.fullmatch(word.lower()))
