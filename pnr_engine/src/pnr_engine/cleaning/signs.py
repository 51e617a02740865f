"""English wording that suggests page furniture. The fitted model decides what each is worth."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pnr_engine.arrays import mask
from pnr_engine.text import Analysis
from pnr_engine.text.lookup import Phrases

_NAME = r"[A-Z][\w.'’-]*+"
_TRADE = "(?:writer|reporter|correspondent|editor|columnist|journalist|contributor|author)"
_BYLINE_WORD = (
    rf"(?:{_NAME}|and|in|for|the|at|de|van|von|\||&|\d+|[a-z]+(?= (?:corresp|editor|reporter))"
    "|correspondent|reporter|editor|writer|staff|senior|chief)"
)
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Ju[nl]|Aug|Sep|Oct|Nov|Dec)[a-z]*\.?"
_OPENINGS = {
    "notice": (
        r"The post .* (?:appeared first|first appeared) on",
        r"(?:This|The|A version of this|An earlier version of this) (?:article|story|post|entry) "
        r"(?:was |has been )?(?:originally |first )?"
        r"(?:appeared|amended|corrected|updated|posted|misstated|published (?:by|on|in|at))",
        r"(?:Continue|Keep) reading|Read (?:more|the (?:full|rest|original)|also|next|on)\b",
        r"(?:Sign up|Subscribe|Log in|Follow (?:us|our|@\w+|.* on (?:Twitter|X|Facebook))|Click"
        r"|Tap here|Share (?:this|on|your)|Download (?:our|the)|Listen to this|Support (?:our|us)"
        r"|Please|Stay (?:with us|tuned)|Send (?:us|your)|Tell us|Let us know"
        r"|Check (?:out|back))\b",
        r"(?i:Related|See also|Also read|Read more|Watch|Video|Sources?|Tags?|Editor['’]s note"
        r"|Article URL|Comments URL|More|Correction):",
        r"(?:For (?:more|further|full|the latest|all the latest)|To (?:learn|find out|read) more)"
        r"\b.{0,80}\b(?:visit|see|go to|click|call|contact|follow|check|head to)\b",
        r"(?:Below|Here|Above|The following) (?:is|are) |Here['’]s ",
        r"(?i:Advertisement)(?! [a-z])\b|Filed under|Copyright (?:©|\(c\)|\d)|©",
        r"(?:Page last updated|Published|Updated|Last (?:updated|modified)|Posted):? "
        rf"(?:on |at )?(?:\d|{_NAME},? \d)",
        r"(?:Posted|[Ss]ubmitted|Written) by\b",
        r"\(?(?:Additional reporting|Reporting|Editing|Edited|Writing) (?:by|contributed)\b",
        rf"B[Yy] {_NAME}(?:,? {_BYLINE_WORD})++\.?$",
        rf"{_NAME} {_NAME}(?: {_NAME})? (?:(?:covers|writes (?:about|on|for)|reports (?:on|from)) "
        rf".* for |is (?:an?|the) (?:[\w'’-]+ ){{0,4}}{_TRADE}\b)",
    ),
    "caption": (
        r"(?i:File|(?:File )?photo(?:graph)?|Image|Pictured?|Caption|Credit|Illustration|Above"
        r"|Left)(?: (?:caption|source|credit))?(?: -|[:,]) ",
        r"\(?(?:(?:Photo(?:graph)?|Image|Picture)(?::| by | courtesy| credit)|REUTERS/|AP Photo)",
        r"In this .{0,40}\b(?:photo|image|picture)",
        rf"{_MONTH} \d\d?(?:, \d{{4}})?:",
        r"An? (?:general |aerial |satellite |video )?(?:view|image|still|photo) "
        r"(?:of|from|shows)\b",
    ),
}
_OPENING = re.compile("|".join(f"(?P<{k}>{'|'.join(v)})" for k, v in _OPENINGS.items()))
CREDIT = re.compile(r"\(?(?:Photo(?:graph)?|Image|Picture|Credit)(?::| by | credit)|REUTERS/|AP Ph")
_DATED_END = re.compile(r"(?:[A-Z][a-z]+\.? \d\d?,|\d [A-Z][a-z]+) \d{4}\.$")
_SIDE = re.compile(r", (?:left|right|centre|center),|\((?:left|right|pictured|above|below)\)")
_CLOSING = re.compile(r"contributed (?:to this (?:report|story|article)|reporting)\b")

_PHRASES = {
    "offer_words": "our newsletter, your inbox, your browser, use cookies, click here, sign up, "
    "rights reserved, your comments, contact us, follow us, email us, read more, www, http, https",
    "photo_words": "is seen, are seen, is pictured, are pictured, file photo, getty images, "
    "ap photo, photograph, handout",
    "first_person": "i, me, my, we, our, ourselves, myself",
    "second_person": "you, your, yourself",
    "speech": "said, says, told, according, announced, added, reported",
    "past_or_future": "was, were, has, have, had, will, would, been",
    # These only say where to try a pattern.
    "contributed": "contributed",
    "side": "left, right, centre, center, pictured, above, below",
}


def signs(text: Analysis) -> dict[str, NDArray[Any]]:
    sentences = text.sentences
    columns = _phrases().held_by(text)
    *opens, dated = np.zeros((len(_OPENINGS) + 2, len(sentences)), np.bool_)
    columns |= zip((*_OPENINGS, "credit_follows"), opens, strict=True)
    for row, opening in compress(enumerate(found := list(map(_OPENING.match, sentences))), found):
        assert opening and opening.lastgroup
        columns[opening.lastgroup][row] = True
        if row and CREDIT.match(sentences[row]):
            columns["credit_follows"][row - 1] = True
    columns["notice"] |= _confirmed(columns.pop("contributed"), _CLOSING, sentences)
    narrates = columns["speech"] | columns["past_or_future"]
    for row in (~narrates).nonzero()[0].tolist():
        if "ed " in (sentence := sentences[row]):
            narrates[row] = True
        elif sentence[-2:-1].isdigit() and _DATED_END.search(sentence[-24:]):
            dated[row] = True
    sides = _confirmed(columns.pop("side"), _SIDE, sentences)
    return columns | {
        "narrates": narrates,
        "names_a_side": sides,
        "dated_scene": dated,
        "offer_alone": columns["offer_words"] & ~narrates,
        "photo_alone": columns["photo_words"] & ~narrates,
    }


@cache
def _phrases() -> Phrases:
    return Phrases(_PHRASES)


def _confirmed(
    suspects: NDArray[np.bool_], pattern: re.Pattern[str], sentences: Sequence[str]
) -> NDArray[np.bool_]:
    rows = suspects.nonzero()[0].tolist()
    return mask(len(suspects), [row for row in rows if pattern.search(sentences[row])])
