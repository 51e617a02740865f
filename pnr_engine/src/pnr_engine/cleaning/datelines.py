"""Cutting datelines, time stamps, bylines and credits from the front of a sentence."""

import re

SEARCHED_CHARACTERS = 700

_DASH = r"(?:--?|[–—―])"
_NAME = r"[^\W\da-z][\w.'’-]*+"
_CAPITALS = r"[A-ZÀ-Þ][A-ZÀ-Þ.'’-]++"
_PLACE = rf"{_CAPITALS}(?:[ /]{_CAPITALS}){{0,4}}(?:,(?: {_NAME}| \d{{1,4}}){{1,3}}){{0,3}}"
_AGENCY = rf"\((?:{_NAME}(?:[ /]{_NAME}){{0,3}}|[a-z]{{3}})\)"
_ZONE = r"(?:GMT|UTC|BST|CES?T|[ECMP][SD]?T|UK(?: time)?)\b"
_CLOCK = r"\d\d?[:.]\d\d"
_TIME = rf"{_CLOCK}(?: ?[AaPp]\.?[Mm]\b\.?(?: {_ZONE})?| {_ZONE})"
_DATE = r"(?:[A-Z][a-z]+day,? )?(?:\d\d? [A-Z][a-z]+|[A-Z][a-z]+\.? \d\d?,) \d{4}"
_WIRES = r"\((?:Reuters|AP|AFP|CNN|UPI|Bloomberg)[^()]{0,12}\)"
_TITLE_CASE = rf"{_NAME}(?:,? {_NAME}){{0,3}}(?:,? \d\d?)?"

# All that precedes one of these is page furniture too. Each has signs that spare the search.
_HEADER_ENDINGS = {
    rf"\d{{4}}[,;]? (?:[|-] |at (?={_TIME} [A-Z|]))?{_TIME} (?:\| )?(?![a-z])": (":", "GMT", "BST"),
    rf"{_TIME}, {_DATE}(?: {_CLOCK} {_ZONE})? (?![a-z])": (":",),
    rf"{_WIRES} ?{_DASH} ?| /[\w-]*+/ {_DASH} ": (") -", ")-", ") –", ") —", "/ -"),
    r"(?:Photo(?:graph)?|Image|Picture|Credit): (?:[^/:]{0,40}(?:/[\w-]+)+|[A-Z]{2,3}|Getty)"
    r"(?: Images)? (?![a-z])": (": ",),
    rf"^(?:{_NAME},? |via |and ){{1,8}}?{_CAPITALS}(?: {_CAPITALS}){{0,2}}(?:, {_NAME})? "
    r"(?:--|—) (?=[A-Z])(?!.*(?:--|—))": (" -- ", " — "),
    r"(?:AP Photo|REUTERS|AFP)/[A-Z][\w-]+ [A-Z][\w-]+\)? (?![a-z])": ("/",),
}
_HEADERS = [(signs, re.compile(pattern)) for pattern, signs in _HEADER_ENDINGS.items()]
_HEADER_SIGNS = (":", "/", ")", "GMT", "BST", " -- ", " — ")
_OPENINGS = (
    rf"(?:AP )?{_PLACE}(?: {_DASH} | ?[–—―] ?|--)(?![a-z])",
    rf"(?:{_PLACE} |{_TITLE_CASE} )?{_AGENCY}(?: ?{_DASH}|:) ?(?![a-z ])",
    rf"{_TITLE_CASE} (?:--|[–—]) (?=[A-Z])(?!.*(?:--|[–—]))",
    rf"{_NAME}(?: {_NAME})?, [A-Z][a-z]{{2,8}}\.? \d\d?(?: {_AGENCY})?(?::| {_DASH}) (?=[A-Z])",
    rf"{_CAPITALS}(?: {_CAPITALS})?, {_NAME}: (?=[A-Z])",
    # A shorter word before a colon is more often a speaker, such as WHO or NASA.
    rf"(?=[^ :]{{5}}|[^ :]+ [A-Z]){_CAPITALS}(?: {_CAPITALS})?: (?=[A-Z][a-z ])",
    r"(?:BREAKING(?: NEWS)?|Breaking(?=:)|UPDATED?(?: \d+)?|Updated?(?=:)|EXCLUSIVE|URGENT|LIVE"
    r"|JUST IN|NEW(?=:)) ?[:-] ?",
    rf"(?:Updated?:? )?{_CLOCK} ?(?:[ap]\.?m\.?)?(?: {_ZONE})?(?::| -) (?=[A-Z])",
    r"[(\[]Updated?:? \d[^()\[\]]{0,60}[)\]] ",
    rf"{_DATE} \| (?:By (?:{_NAME},? |and |the ){{1,9}}?{_CAPITALS} (?=[A-Z\"“]))?",
    rf"(?:Page )?(?:[Ll]ast )?(?:[Uu]pdated|[Mm]odified|Published|Posted):? (?:at |on )?"
    rf"(?:{_DATE}|{_TIME}) (?=[A-Z][a-z ])",
    rf"By {_NAME} {_NAME}(?: and {_NAME} {_NAME})?(?:,(?: {_NAME}){{1,4}})? (?:\||{_DASH}) ",
    rf"{_WIRES} |(?:AP Photo|AP|AFP|Reuters) (?=(?:It|The|An?|In|On|As|With|After) )",
    r"\((?:Photo|Image|Picture|AP Photo|Getty)\b[^()]{0,80}\) ",
    rf"\({_NAME}(?:[ /,-]+(?:{_NAME}|via|for|the)){{2,9}}\) (?=[A-Z])",
    rf"""(?:{_DASH}|[•*·▪►]|["”](?= ["(])) """,
    r"【[^】]{1,20}】",
    r"[\u4e00-\u9fff]{2,12}\d+月\d+日电 ?(?:[（(][^）)]{1,30}[）)])? ?",
)
_OPENING = re.compile("|".join(_OPENINGS))
# Every opening has one of these near its start, and most sentences have none.
_OPENING_SIGN = re.compile(r"[-–—―:|•*·▪►()\[【电](?!(?<=[a-z]-)\w)")
_SIGNLESS_OPENINGS = (
    *("AP ", "AFP ", "Reuters ", '" ', "” "),
    *("Page ", "Published", "Posted", "Last ", "Updated"),
)
_OPENING_CHARACTERS = 120


def after_dateline(sentence: str) -> int:
    """Where the sentence proper starts."""
    start = 0
    if any(map(sentence.__contains__, _HEADER_SIGNS)):
        for signs, header in _HEADERS:
            if any(map(sentence.__contains__, signs)):
                for found in header.finditer(sentence, start, SEARCHED_CHARACTERS):
                    start = found.end()
    for _ in range(3):
        rest = sentence[start : start + SEARCHED_CHARACTERS]
        signed = _OPENING_SIGN.search(rest, 0, _OPENING_CHARACTERS)
        opening = (signed or rest.startswith(_SIGNLESS_OPENINGS)) and _OPENING.match(rest)
        if not opening:
            break
        start += opening.end()
    return start
