"""A story's title: a real headline, or else a short clause of a lead."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from pnr_engine.cleaning.headlines import plain_headline
from pnr_engine.cleaning.trimming import without_dateline
from pnr_engine.stories.clauses import MOST_CHARACTERS, clause_of, has_verb, shortened
from pnr_engine.stories.words import folded_set
from pnr_engine.text import Analysis, count_words, is_content
from pnr_engine.text.terms import content_terms

CUT_OFF = re.compile(r" ?(?:\.\.\.|…)$")

_CONSIDERED = 12
_LEAST_WORDS, _MOST_WORDS, _LEAST_LEAD_WORDS = 4, 18, 7
_NOT_A_STATEMENT = re.compile(
    r"[?!|]|^\W*(?:\d+ \w+s|why|how|what|who is|here|opinion|watch|let['’]s)\b", re.I
)
_EDITION = re.compile(r"^UPDATE \d+ ?[-–:] ?| [-–—]{1,2} (?:\d+\w\w )?Update$")
_LEANS_ON_ANOTHER = re.compile(
    r"""["“(]|(?:And|But|Also|Earlier|Later|However|Meanwhile|He|She|It|They|I|We|This|That"""
    r"|These|Those|His|Her|Their|Mr|Mrs|Ms|By)\b"
)
_SENTENCE_END = re.compile(r"""[.!?。！？:]["'”’)]*$""")
# A title that has this share of the weight of the story's main words names it well enough.
_MAIN_WORDS, _NAMING_SHARE = 4, 0.7
_STAND_IN_QUALITY = 0.3


class Title(NamedTuple):
    text: str
    quality: float  # 1 for a plain headline that names the story, and less for each fault


def choose_title(
    analyses: Sequence[Analysis],
    language: str,
    told: Sequence[str] = (),
    subject: Mapping[int, float] | None = None,
) -> Title:
    """`analyses` come most typical first. `told` is their update; `subject` weighs the terms."""
    titled = islice((one for one in analyses if one.title), _CONSIDERED)
    # A headline that opens the update, as the title too, need not be said twice.
    opening = (one for one in analyses if told and one.title_only and told[0] in one.title)
    if headlines := [_headline(one.title, language) for one in (*islice(opening, 1), *titled)]:
        return _best(headlines, list(map(_headline_faults, headlines)), language, subject)
    clean = [clause_of(sentence, language) for sentence in told[:3]]
    offers = [*clean, *_stand_ins(analyses[:_CONSIDERED], language)] or [""]
    # An article's first lines may be a caption or a byline, which an update's sentences are not.
    doubts = [0.0] * len(clean) + [0.5 * bool(clean)] * (len(offers) - len(clean))
    faults = [_stand_in_faults(*one, language) for one in zip(offers, doubts, strict=True)]
    best = _best(offers, faults, language, subject)
    return best._replace(quality=_STAND_IN_QUALITY * best.quality)


def _best(
    texts: list[str], faults: list[float], language: str, subject: Mapping[int, float] | None
) -> Title:
    if subject:
        enough = _NAMING_SHARE * sum(sorted(subject.values())[-_MAIN_WORDS:])
        for place, text in enumerate(texts):
            own = folded_set(content_terms(text, language), language)
            named = sum(sorted([subject[term] for term in own if term in subject])[-_MAIN_WORDS:])
            faults[place] += round(3 * max(0.0, 1 - named / enough), 2)
    best = min(range(len(texts)), key=lambda place: faults[place] + place / _CONSIDERED)
    return Title(texts[best], round(math.exp(-1.5 * faults[best]), 4))


def _headline(title: str, language: str) -> str:
    plain = CUT_OFF.sub("…", plain_headline(_EDITION.sub("", title[:1000]) or title[:1000]))
    return shortened(plain, language, 2 * _MOST_WORDS, 2 * _MOST_WORDS)


def _stand_ins(analyses: Sequence[Analysis], language: str) -> Iterator[str]:
    yield from filter(None, map(_line_like_a_headline, analyses))
    for analysis in analyses:
        opening = (without_dateline(one[:1000]) for one in analysis.sentences[:3])
        if lead := max(opening, key=_is_a_lead, default=""):
            yield clause_of(lead, language)


def _is_a_lead(sentence: str) -> bool:
    return count_words(sentence) >= _LEAST_LEAD_WORDS and bool(_SENTENCE_END.search(sentence))


def _line_like_a_headline(analysis: Analysis) -> str:
    """One whose words the text bears out, unlike those of a banner or a link."""
    for place, line in enumerate(analysis.sentences[: min(2, len(analysis.sentences) - 1)]):
        if len(line) > MOST_CHARACTERS or _SENTENCE_END.search(line):
            break
        # Many digits make a time stamp.
        if count_words(line) >= _LEAST_WORDS and sum(map(str.isdigit, line)) < 5:
            _, own, rest = np.split(analysis.terms, analysis.offsets[place : place + 2])
            own = own[is_content(own)]
            if 2 * np.isin(own, rest).sum() > len(own):
                return line
    return ""


def _headline_faults(headline: str) -> float:
    return (
        2.0 * bool(CUT_OFF.search(headline))
        + 1.5 * (not _LEAST_WORDS < count_words(headline) <= _MOST_WORDS + 4)
        + bool(_NOT_A_STATEMENT.search(headline))
        + headline.isupper()
        + 0.4 * (":" in headline)
    )


def _stand_in_faults(text: str, doubt: float, language: str) -> float:
    leans = bool(_LEANS_ON_ANOTHER.match(text))
    return doubt + _headline_faults(text) + 2.0 * leans + (not has_verb(text, language))
