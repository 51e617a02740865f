"""Cutting datelines, time stamps, credits and run-on headlines from the front of a sentence."""

import re

_SEARCHED_CHARACTERS = 400
_LEAST_WORDS_LEFT = 3

_DASH = r"(?:--?|[–—―])"
_NAME = r"[^\W\da-z][\w.'’-]*+"
_CAPITALS = r"[A-ZÀ-Þ][A-ZÀ-Þ.'’-]++"
_PLACE = rf"{_CAPITALS}(?:[ /]{_CAPITALS}){{0,4}}(?:,(?: {_NAME}| \d{{1,4}}){{1,3}}){{0,3}}"
_AGENCY = rf"\({_NAME}(?:[ /]{_NAME}){{0,3}}\)"
_ZONE = r"(?:GMT|UTC|BST|CES?T|[ECMP][SD]?T)\b"
_CLOCK = r"\d\d?[:.]\d\d"

# All that precedes one of these is page furniture too.
_END_OF_HEADER = re.compile(
    rf"""\d{{4}}[,;]?\ (?:at\ |[|-]\ )?{_CLOCK}(?:\ ?[AaPp][Mm]\b(?:\ {_ZONE})?|\ {_ZONE})\ (?![a-z])
      | (?<![a-z]{{3}}\ ){_AGENCY}\ ?{_DASH}\ ?(?![a-z\ -])
      | \((?:Reuters|AP|AFP|CNN|UPI|Bloomberg)\)\ ?{_DASH}\ ?
      | (?:Photo(?:graph)?|Image|Picture|Credit):\ [^/:]{{0,40}}(?:/[\w-]+)+(?:\ Images)?\ """,
    re.VERBOSE,
)
_OPENING = re.compile(
    rf"""(?:AP\ )?{_PLACE}(?:\ {_AGENCY})?(?:\ {_DASH}\ |\ ?[–—―]\ ?|--)(?![a-z])
      | (?:{_PLACE}|{_NAME}(?:,?\ {_NAME}){{0,3}},?(?:\ \d\d?)?)\ {_AGENCY}(?:\ ?{_DASH}|:)\ ?
      | {_NAME}(?:\ {_NAME}){{0,2}}(?:,\ {_NAME}(?:\ {_NAME})?(?:\ \d\d?)?)?\ (?:--|[–—])\ (?=[A-Z])(?!.*(?:--|[–—]))
      | (?:BREAKING(?:\ NEWS)?|UPDATED?(?:\ \d+)?|EXCLUSIVE|URGENT|LIVE|JUST\ IN)\ ?[:-]\ ?
      | [(\[]?(?:Updated?:?\ )?{_CLOCK}\ ?(?:[ap]\.?m\.?)?(?:\ {_ZONE})?(?::|\ -|[^()\[\]]{{0,50}}[)\]])\ (?=[A-Z])
      | By\ {_NAME}\ {_NAME}(?:\ and\ {_NAME}\ {_NAME})?(?:,(?:\ {_NAME}){{1,4}})?\ (?:\||{_DASH})\ 
      | \((?:Reuters|AP|AFP|CNN)\)\ 
      | (?:{_DASH}|[•*·▪►]|["”]\ ?(?=["(]))\ 
      | 【[^】]{{1,20}}】
      | [\u4e00-\u9fff]{{2,12}}\d+月\d+日电\ ?(?:[（(][^）)]{{1,30}}[）)])?\ ?""",
    re.VERBOSE,
)
# An article in the middle of a sentence has no capital, so there a new sentence has begun.
_RUN_ON = re.compile(r" (?:The|An?) (?=[a-z\d])(?!and |or |is |was |to |in |of )")
_LETTERED = re.compile(
    r"vitamin|hepatitis|influenza|flu|(?:sub)?type|group|plan|class|grade|category|strain|series"
    r"|block|zone|gate|terminal|section|unit|strep|level|pool|phase|option|exhibit|patient|an?"
)


def trim(sentence: str) -> str:
    """The sentence proper: always an unbroken stretch of the one given."""
    text = sentence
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
    return text[start:] or sentence


def _may_end_headline(word: str) -> bool:
    return not (word.endswith((":", ",", ";", "-", "–", "—")) or _LETTERED.fullmatch(word.lower()))
