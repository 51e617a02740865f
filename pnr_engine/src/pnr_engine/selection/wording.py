"""English wording that bears on whether a sentence can be sent alone. The judge weighs it."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pnr_engine.cleaning.seams import VERB
from pnr_engine.selection.names import Name, names
from pnr_engine.text.abbreviations import ENGLISH_SHORT_FORMS
from pnr_engine.text.analysis import Analysis, rewritten
from pnr_engine.text.lookup import Phrases

_SAID = r"(?:said|says|added|adds|told|wrote|asked|explained|continued|warned|noted)"
_QUOTATION = re.compile(r""""[^"]*"|“[^”]*”|['‘](?<!\w.).{0,400}?['’](?!\w)""")
_LEAD_IN = re.compile(
    r"(?:But|And|Yet|So|Then|Now|Later|Still|However|Meanwhile|Instead|Also|If|When|While|As"
    r"|Although|Though|Asked[^,]*,|On \w+day|(?:On|In|By|At|Last|Earlier|Speaking) [^,]{0,60},),? "
)
# "It will snow", "it is illegal to" and "it took six hours to" refer to nothing.
_EMPTY_IT = (
    r"(?:(?:is|was|will|would|has|had|may|could|be|been|not|now|yet|still|also|immediately) )*+"
    r"(?:(?:snow|rain|hail)(?:s|ed|ing)?\b|clear|unclear|known"
    r"|(?:take|takes|took|taken) [^,]{0,40}(?:hour|day|week|month|year)s? to "
    r"|(?:feared|hoped|thought|believed|understood|estimated|expected|emerged|likely) that "
    r"|(?:il)?legal |(?:im)?possible |(?:compulsory|mandatory|an offence|a crime|too early) )"
)
_PERIOD = (
    r"(?:week|month|year|morning|evening|afternoon|weekend|spring|summer|autumn|winter|season)"
)
_POINTING = (
    rf"(?i:(?P<person>he|she)|they|his|her|their|its|these|those|such|neither|others"
    r"|both(?= (?:were|are|have|of them|[a-z]+ed|said)\b)"
    rf"|it(?! {_EMPTY_IT})|this(?! {_PERIOD})|that|here|the latter)\b(?<!IT)(?!-)"
)
_POINTING_SUBJECT = re.compile(_POINTING)
_EMPTY_SUBJECT = re.compile(rf"It {_EMPTY_IT}|This {_PERIOD}")
_PRONOUN_SPEAKER = re.compile(rf"""[,"”'’] (?:he|she|they|it) {_SAID}\b""")
_SPEAKER = re.compile(rf" {_SAID}\b")
_CONNECTIVE = re.compile(
    r"(?:But|And|Or|Yet|So|However|Also|Still|Instead|Then|Nor|Nevertheless|Nonetheless|Moreover"
    r"|Furthermore|Indeed|Thus|Therefore|Otherwise|Similarly|Likewise|In addition,|In fact"
    r"|For (?:example|instance)|As a result,|By contrast|On the other hand|Another|Other)\b"
)
# Nouns that stand for something just mentioned.
_STAND_INS = (
    "move|plan|decision|announcement|comment|remark|statement|measure|change|proposal|deal|step"
    "|idea|issue|claim|allegation|finding|figure|result|news|development|incident|case|report"
    "|study|letter|document|meeting|visit|project|program|programme|scheme|process|operation"
    "|procedure|effort|problem|question|warning|ruling|order|offer|agreement|device|system|test"
    "|money|rest|pair|two|three|man|men|woman|boy|girl|group|team|firm|company|agency|official"
    "|source|spokesman|panel|committee|attack|blast|victim|latter|former"
)
_STAND_IN = re.compile(
    rf"he (?<=\b[Tt]he )(?:(?:new|latest|same|other) )?(?:{_STAND_INS})s?\b"
    r"(?! (?:of|to|by|that|on|for|between|over|into|against|from|in [A-Z])\b)"
)
_DEFINITE_SUBJECT = re.compile(r"[Tt]he ((?:[a-z][\w-]* ){1,3}?)" + VERB.pattern.lstrip())
# The last word of "the old bridge", where nothing after it says which one.
_DEFINITE = re.compile(
    r"he (?<=\b[Tt]he )(?:[a-z-]+ )??([a-z]{3,})"
    r"(?=[,.]| (?:[a-z]+ed|said|is|are|was|were|has|have|had|will|would|could|as|and|after|in)\b)"
)
_DEMONSTRATIVE = re.compile(
    rf" (?:these|those(?! who| in| of| with)|such(?! as)|this(?! {_PERIOD})|there(?=[,.])"
    r"|the same|the other) ?"
)
_THIRD_PERSON = re.compile(r" (?:he|she|him|his|her)\b")
_PLURAL_PERSON = re.compile(r" the(?:y|m|ir)\b")
_FIRST_PERSON = re.compile(r" (?:us\b|I[ '’](?<![A-Z]ar I.))")
_YEAR = re.compile(r"[ (](?:1[89]|20)\d\d\b(?![,.]\d)")
_MONTH = re.compile(
    r" (?:January|February|March|April|May|June|July|August|September|October|November|December)\b"
)
_PERFECT = re.compile(r" ha(?:s|ve) (?:been |now )?[a-z]+(?:ed|en|un|t|d)\b")
_PAST = re.compile(r" (?:[a-z]{2,}ed|said|was|were|told|took|made|began|left|fell|rose)\b")
_ATTRIBUTED = re.compile(rf" (?:{_SAID}|say|reported)(?: on)?(?: \w+day)?\.$")
_STOP_THEN_SMALL = re.compile(r" ([A-Za-z][a-z]{4,})\. [a-z]+ ")
_CONTRACTIONS = ("n't", "'re ", "'ll ", "'ve ", " it's", "It's", "hat's", "here's")
_ATTRIBUTION_CHARACTERS = 24

_PHRASES = {
    "names_a_day": "monday, tuesday, wednesday, thursday, friday, saturday, sunday, yesterday, "
    "today, last night",
    "looks_back": "last year, last month, last week, ago, earlier, previously, had",
    "recent": "now, new, latest, this week, this morning, this weekend, overnight, so far",
    "personal": "we, our, you, your, my, me, let s",
    "also": "also, however",
    "will": "will",
    "according": "according",
    "prescribes": "should have, must be, ought, needs to, hard to, nobody, anyone",
    "muses": "perhaps, maybe, seems, surely, simply, really, of course, clearly, hardly, indeed",
    "stresses": "never, always, just, even, very, too, little",
    "wonders": "whether, why, what, how",
    "speaks": "said, says, added, told, wrote, asked, explained, warned, noted",
}
_PATTERNS = (
    *("opens_pointing", "opens_empty", "opens_person", "opens_connective", "opens_quote"),
    *("bare_quote", "quoted_share", "pronoun_speaker", "pronoun_first", "plural_first"),
    *("stand_in_subject", "stand_in", "definite_subject", "definites", "demonstrative", "i_or_us"),
    *("names", "no_name", "opens_name", "perfect", "past", "year", "month", "speaker_first"),
    *("quote_unnamed", "opens_agency", "no_verb", "attributed", "contraction", "transcript"),
    "title_case",
)


class Wording(NamedTuple):
    """A sentence outside its quotations, with its names and the noun of "The old bridge was…"."""

    own: str
    names: list[Name]
    subject_at: int
    definite_noun: str
    definite_nouns: list[str]


def read_wording(sentence: str) -> Wording:
    own = sentence.capitalize() if sentence.isupper() else sentence
    if not own.isascii() or '"' in own or "'" in own:
        own = _QUOTATION.sub('""', own)
    subject = lead_in.end() if (lead_in := _LEAD_IN.match(own)) else 0
    definite = _DEFINITE_SUBJECT.match(own, subject)
    noun = definite[1].split()[-1] if definite else ""
    return Wording(own, names(own), subject, noun, _DEFINITE.findall(own))


def is_spliced(sentence: str) -> bool:
    """One sentence ends inside it, and the tail of another follows."""
    words = _STOP_THEN_SMALL.findall(sentence) if ". " in sentence else ()
    return not (ENGLISH_SHORT_FORMS.issuperset(map(str.lower, words)) or sentence.islower())


def wording_features(text: Analysis, wordings: Sequence[Wording]) -> dict[str, NDArray[Any]]:
    unquoted = {n: one.own for n, one in enumerate(wordings) if one.own != text.sentences[n]}
    found: dict[str, NDArray[Any]] = _phrases().held_by(rewritten(text, unquoted, "en"))
    values = np.fromiter(chain.from_iterable(map(_patterns, text.sentences, wordings)), float)
    found |= zip(_PATTERNS, values.reshape(len(wordings), -1).T, strict=True)
    undated = ~found["names_a_day"]
    return found | {
        "personal": np.maximum(found["personal"], found.pop("i_or_us")),
        "opines": np.add(found.pop("prescribes"), found.pop("muses"), dtype=float),
        "year": found["year"] * undated,
        "month": found["month"] * undated,
        "undated_past": found["past"] * undated * ~found["speaks"] * (1 - found["perfect"]),
    }


@cache
def _phrases() -> Phrases:
    return Phrases(_PHRASES)


def _patterns(sentence: str, wording: Wording) -> tuple[float, ...]:
    """A value for each of _PATTERNS."""
    own, found, subject, definite_noun, definite_nouns = wording
    pointing, stand_in = _POINTING_SUBJECT.match(own, subject), _STAND_IN.search(own)
    first_name = found[0].start() if found else len(own)
    said, plural = _SPEAKER.search(own), _PLURAL_PERSON.search(own)
    speaker = said and _PRONOUN_SPEAKER.search(own)
    words, past = [*own.split(), "."], _PAST.search(own) is not None
    (label, colon, _), straight = own.partition(": "), own.replace("’", "'")
    return (
        pointing is not None,
        _EMPTY_SUBJECT.match(own) is not None,
        pointing is not None and pointing["person"] is not None,
        _CONNECTIVE.match(own) is not None,
        sentence[0] in "\"“'‘",
        sentence[0] in '"“' and len(words) < 4,
        1 - len(own) / len(sentence),
        speaker is not None and not _SPEAKER.search(own, 0, speaker.start()),
        _THIRD_PERSON.search(own, 0, first_name) is not None,
        plural is not None and "s " not in own[: plural.end()],
        stand_in is not None and stand_in.start() <= subject + 1,
        stand_in is not None,
        bool(definite_noun),
        min(len(definite_nouns), 2),
        _DEMONSTRATIVE.search(own) is not None,
        _FIRST_PERSON.search(f" {own}") is not None,
        min(len(found), 4) / 2,
        not found,
        first_name <= subject + 4,
        _PERFECT.search(own) is not None,
        past,
        _YEAR.search(own) is not None,
        _MONTH.search(own) is not None,
        _SPEAKER.search(own, 0, 70) is not None,
        sentence[0] in '"“' and not found,
        sentence.startswith(("AP ", "AFP ", "Reuters ", "EPA ", "PA ")) and words[1][0].isupper(),
        not past and VERB.search(own) is None,
        _ATTRIBUTED.search(own[-_ATTRIBUTION_CHARACTERS:]) is not None,
        "'" in straight and any(map(straight.__contains__, _CONTRACTIONS)),
        bool(colon) and len(label) > 5 and label[-4:].isupper(),
        sum(map(str.istitle, words)) > 0.7 * (len(words) - 1),
    )
