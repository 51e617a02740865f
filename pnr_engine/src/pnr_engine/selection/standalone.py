"""Whether a sentence makes sense to someone who reads nothing around it."""

import re
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from pnr_engine.selection.choice import BOILERPLATE, Verdict
from pnr_engine.text import count_words

SHORT_WORDS = 8
LONG_WORDS = 55
_INTRODUCING_SENTENCES = 60


class Grade(IntEnum):
    GOOD = 0
    FILLER = 1  # sound, but used only when every good sentence has its place
    LAST_RESORT = 2  # used only when the batch has nothing better
    NEVER = 3


class Flaw(NamedTuple):
    grade: Grade
    verdict: Verdict


def _flaw(grade: Grade, reason: str) -> Flaw:
    return Flaw(grade, Verdict("not_standalone", reason))


FURNITURE = Flaw(Grade.NEVER, BOILERPLATE)
CAPTION = _flaw(Grade.NEVER, "a caption")
_CUT_OFF = _flaw(Grade.NEVER, "cut off")
_BARE_QUOTE = _flaw(Grade.NEVER, "a quotation with no speaker")
_DANGLING = _flaw(Grade.NEVER, "refers to something outside itself")
UNFINISHED = _flaw(Grade.LAST_RESORT, "has no full stop")
_FRAGMENT = _flaw(Grade.LAST_RESORT, "not a whole sentence")
_QUESTION = _flaw(Grade.LAST_RESORT, "a question")
_PERSONAL = _flaw(Grade.LAST_RESORT, "speaks as I, we or you")
_REMARKS = _flaw(Grade.LAST_RESORT, "a remark that needs its context")
_OPEN_QUOTE = _flaw(Grade.LAST_RESORT, "part of a longer quotation")
_CONTINUES = _flaw(Grade.FILLER, "continues the sentence before it")
STRANGER = _flaw(Grade.FILLER, "names someone by surname alone")
_QUOTE = _flaw(Grade.FILLER, "a quotation")
SHORT = _flaw(Grade.FILLER, "says little alone")
_LONG = _flaw(Grade.FILLER, f"over {LONG_WORDS} words")

_NAME = r"[A-Z][\w.'’-]*+"
_SAID = r"(?:said|says|added|adds|told|wrote|asked|explained|continued|warned|noted)"

_TRADE = "(?:writer|reporter|correspondent|editor|columnist|journalist|contributor|author)"
_WHERE = "(?:and|at|based|covering|for|in|of|with)"
_BYLINE_WORD = (
    rf"(?:{_NAME}|and|in|for|the|at|de|van|von|\||&|\d+|[a-z]+(?= (?:corresp|editor|reporter))"
    "|correspondent|reporter|editor|writer|staff|senior|chief)"
)
_FURNITURE_OPENINGS = (
    r"The post .* (?:appeared first|first appeared) on",
    r"(?:This|The) (?:article|story|post|entry) (?:was |has been )?(?:originally |first )?"
    r"(?:appeared|amended|corrected|updated|posted|published (?:by|on|in|at))",
    r"(?:Continue|Keep) reading|Read (?:more|the (?:full|rest|original)|also|next|on)\b",
    r"(?:Sign up|Subscribe|Log in|Follow (?:us|@\w+|.* on (?:Twitter|X|Facebook))|Click|Tap here"
    r"|Share (?:this|on|your)|Download (?:our|the)|Listen to this|Support (?:our|us)|Please)\b",
    r"(?i:Related|See also|Also read|Read more|Watch|Video|Sources?|Tags?|Editor['’]s note"
    r"|Article URL|Comments URL|More):",
    r"(?i:Advertisement)(?! [a-z])\b|Filed under|Copyright (?:©|\(c\)|\d)",
    r"(?:Posted|[Ss]ubmitted|Written) by\b",
    r"\(?(?:Additional reporting|Reporting|Editing|Edited|Writing) (?:by|contributed)\b",
    rf"(?:Published|Updated|Last (?:updated|modified)|Posted):? (?:on |at )?(?:\d|{_NAME},? \d)",
    rf"{_NAME} {_NAME}(?: {_NAME})? (?:covers|writes (?:about|on|for)|reports (?:on|from)) .* for ",
    rf"{_NAME} {_NAME}(?: {_NAME})? is (?:an?|the) (?:[\w'’-]+ ){{0,4}}{_TRADE}(?:[.,]| {_WHERE} )",
    rf"B[Yy] {_NAME}(?:,? {_BYLINE_WORD})++\.?$",
)
_FURNITURE_OPENING = re.compile("|".join(_FURNITURE_OPENINGS))
_FURNITURE_PHRASES = (
    *("©", "ll rights reserved", "contributed to this", "contributed reporting", "JavaScript must"),
    *("our newsletter", "your inbox", "your browser", "use cookies", "uses cookies", "lick here"),
    *("comment was removed", " | ", "ditor's Note:", "ditor's note:"),
)
_CAPTION_OPENINGS = (
    r"(?i:File|(?:File )?photo(?:graph)?|Image|Pictured?|Caption|Credit|Illustration|Above|Left)"
    r"(?: (?:caption|source|credit))?(?: -|[:,]) ",
    r"(?:Photo(?:graph)?|Image|Picture) (?:by|courtesy)\b",
    r"In this .{0,40}\b(?:photo|image|picture)",
    r"(?:Jan|Feb|Mar|Apr|May|Ju[nl]|Aug|Sep|Oct|Nov|Dec)[a-z]*\.? \d\d?(?:, \d{4})?:",
    r"An? (?:general |aerial |satellite |video )?(?:view|image|still|photo) (?:of|from|shows)\b",
)
_CAPTION_OPENING = re.compile("|".join(_CAPTION_OPENINGS))
# A scene in the present tense, ending in the date on which it was taken.
_DATED_SCENE = re.compile(r"(?:[A-Z][a-z]+\.? \d\d?,|\d [A-Z][a-z]+) \d{4}\.$")
_NARRATIVE = re.compile(r"(?:[a-z]ed|\b(?:said|was|were|has|have|had|will|until|since|by)) ")
_CAPTION_PHRASES = (
    *(", left,", ", right,", ", centre,", ", center,", "(L)", "(R)", "(left)", "(right)"),
    *(" is seen ", " are seen ", " is pictured", " are pictured", "file photo", "Getty"),
    *("AP Photo", "REUTERS/", "Photograph:", "Photo:", "(Photo", "(Image"),
)
_SEEN_AS = re.compile(r" seen (?:as|by|to) ")
CREDIT = re.compile(r"\(?(?:Photo(?:graph)?|Image|Picture|Credit)(?::| by | credit)|REUTERS/")

_CUT_ENDINGS = ("…", "...", "…]", "...]", "…)", "...)", "Read more", "Read More", "»", "→")
_ENDING = re.compile(r"""[.!?。！？؟।۔։።][\s"'”’»«“)\]）」』]*$""")
_QUOTATION = re.compile(
    r""""[^"]*"|“[^”]*”|„[^“”]*[“”]|«[^»]*»|「[^」]*」""" r"|(?<!\w)['‘].*?['’](?!\w)"
)
_QUOTE_MARKS = "\"“„«「'‘"
_WORD = re.compile(r"\w+")
_LEAD_IN = (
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
_PRONOUN = (
    r"he|she|they|his|her|their|its|these|those|such|both (?:were|are|have|of them)|others"
    rf"|both [a-z]+ed(?= (?:to|that|on|in|at) )|it(?! {_EMPTY_IT})"
    r"|this(?! (?:week|month|year|morning|evening|afternoon|weekend|spring|summer|autumn|winter))"
    r"|that|here|the latter"
)
_PRONOUN_OPENING = re.compile(rf"(?:{_LEAD_IN})?(?i:{_PRONOUN})\b(?<!IT)(?!-)")
_PRONOUN_SPEAKER = re.compile(rf"""[,"”'’] (?:he|she|they|it) {_SAID}\b""")
_CONNECTIVE = re.compile(
    r"(?:But|And|Or|Yet|So|However|Also|Still|Instead|Then|Nor|Nevertheless|Nonetheless|Moreover"
    r"|Furthermore|Indeed|Thus|Therefore|Otherwise|Similarly|Likewise|In addition,|In fact"
    r"|For (?:example|instance)|As a result,|By contrast|On the other hand"
    r"|For the record|Another|Other)\b"
)
_ASIDES = (", for instance,", ", for example,", ", on the other hand,", ", by contrast,", ", too,")
_BARE_NAME = re.compile(r"(?:(?:Mr|Mrs|Ms|Dr)\.? )?([A-Z][a-z]+)(?:['’]s|,)? [a-z]")
_GIVEN_NAME = re.compile(r"(?<=[\w,] )[A-Z][a-z]+ $")
_FIRST_AND_SECOND_PERSON = "we our you your my me I'm I've I'd I'll we're we've we'll you're let's"
_PERSONAL_WORDS = frozenset(
    spelling.replace("'", apostrophe)
    for word in _FIRST_AND_SECOND_PERSON.split()
    for spelling in (word, word.capitalize())
    for apostrophe in "'’"
)
_SPEAKER_I = re.compile(r"(?:^|[a-z,] )(?<!War )I ")
_REMARK = re.compile(r"""["“'‘](?:I|We|You|It|This|That|They|He|She|My|Our)\b""")
_TRANSCRIPT = re.compile(r"[A-Z]{3}\)?: ")


def find_flaw(sentence: str, language: str = "en") -> Flaw | None:
    """The worst flaw of a trimmed sentence. Tests of wording apply to English only."""
    flaws = [_flaw_of_source(sentence), _flaw_of_form(sentence)]
    if language == "en":
        flaws.append(_flaw_of_wording(sentence))
    return max(filter(None, flaws), key=lambda flaw: flaw.grade, default=None)


def _flaw_of_source(sentence: str) -> Flaw | None:
    holds = sentence.__contains__
    if _FURNITURE_OPENING.match(sentence) or any(map(holds, _FURNITURE_PHRASES)):
        return FURNITURE
    if (holds("://") or holds("www.")) and not _NARRATIVE.search(sentence):
        return FURNITURE
    if _CAPTION_OPENING.match(sentence):
        return CAPTION
    if sentence[-2:-1].isdigit() and _DATED_SCENE.search(sentence):
        return None if _NARRATIVE.search(sentence) else CAPTION
    if any(map(holds, _CAPTION_PHRASES)) and not _SEEN_AS.search(sentence):
        return CAPTION
    return None


def _flaw_of_form(sentence: str) -> Flaw | None:
    ending = _ENDING.search(sentence[-6:])
    if sentence.endswith(_CUT_ENDINGS) and not (ending and sentence.endswith("»")):
        return _CUT_OFF
    quoted = sentence[0] in _QUOTE_MARKS
    if quoted and not _WORD.search(_QUOTATION.sub("", sentence)):
        return _BARE_QUOTE
    if sentence.count('"') % 2 or sentence.count("“") + sentence.count("”") == 1:
        return _BARE_QUOTE if quoted else _OPEN_QUOTE
    first = sentence.split(" ", 1)[0]
    if first.islower() or sentence.count("(") != sentence.count(")"):
        return _FRAGMENT
    if not ending:
        return UNFINISHED
    if sentence.endswith(("?", "？")):
        return _QUESTION
    words = count_words(sentence)
    if words < SHORT_WORDS:
        return SHORT
    return _LONG if words > LONG_WORDS else _QUOTE if quoted else None


def _flaw_of_wording(sentence: str) -> Flaw | None:
    if _PRONOUN_OPENING.match(sentence):
        return _DANGLING
    quotes = any(map(sentence.__contains__, ('"', "“", " '", "‘"))) or sentence[0] == "'"
    unquoted = _QUOTATION.sub('""', sentence) if quotes else sentence
    words = set(unquoted.split())
    speaker = not words.isdisjoint(("he", "she", "they", "it")) and _PRONOUN_SPEAKER.search(
        unquoted
    )
    if speaker and not any(f" {verb} " in unquoted[: speaker.start()] for verb in ("said", "told")):
        return _DANGLING
    if not _PERSONAL_WORDS.isdisjoint(words) or ("I" in words and _SPEAKER_I.search(unquoted)):
        return _PERSONAL
    if _REMARK.match(sentence):
        return _REMARKS
    if ": " in unquoted and _TRANSCRIPT.search(unquoted, 12):
        return _FRAGMENT
    continues = _CONNECTIVE.match(sentence) or any(map(sentence.__contains__, _ASIDES))
    return _CONTINUES if continues else None


def opening_surname(sentence: str, earlier: Sequence[str]) -> str | None:
    """The word that opens a sentence, if earlier ones first gave it after another name."""
    if not (name := _BARE_NAME.match(sentence)):
        return None
    before = " ".join(earlier[:_INTRODUCING_SENTENCES])
    first = before.find(name[1])
    return name[1] if first > 0 and _GIVEN_NAME.search(before, max(0, first - 20), first) else None
