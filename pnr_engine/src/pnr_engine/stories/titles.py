"""A story's title: a real headline, or else a short clause of a lead."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from pnr_engine.cleaning.headlines import plain_headline
from pnr_engine.cleaning.trimming import without_dateline
from pnr_engine.text import Analysis, count_words, stop_words

_CONSIDERED = 8
_LEAST_WORDS, _MOST_WORDS, _MOST_CHARACTERS = 4, 18, 140
_CUT_OFF = re.compile(r" ?(?:\.\.\.|…)$")
_NOT_A_STATEMENT = re.compile(r"[?!|]|^\W*(?:\d+ \w+s|why|how|what|here|opinion|watch)\b", re.I)
_SENTENCE_END = re.compile(r"""[.!?。！？:]["'”’)]*$""")
_CLAUSE_END = re.compile(
    r",(?= (?:[a-z]|.{1,60} (?:said|says|reported)\b))|[;，；]| [-–—]{1,2} "
    r"| (?=(?:after|as|amid|because|but|despite|when|while|following) )"
)
_LEAST_CLAUSE_WORDS = 6
_OPENS_WITH_AN_ASIDE = re.compile(r"(?:After|As|At|By|If|In|On|When|While|With|\w+ing) ")


class Title(NamedTuple):
    text: str
    is_headline: bool


def choose_title(analyses: Sequence[Analysis], language: str, told: Sequence[str] = ()) -> Title:
    """`analyses` come most typical first. `told` are sentences that are known to be clean."""
    considered = analyses[:_CONSIDERED]
    if headlines := list(filter(None, map(_headline, considered))):
        best = min(enumerate(headlines), key=lambda one: _faults(one[1]) + one[0] / _CONSIDERED)[1]
        return Title(_shortened(_CUT_OFF.sub("…", best), language, 2 * _MOST_WORDS), True)
    leads = [
        *told,
        *(without_dateline(one.sentences[0][:1000]) for one in considered if one.sentences),
    ]
    clauses = [_clause(lead, language) for lead in leads] or [""]
    return Title(next((one for one in clauses if not one.endswith("…")), clauses[0]), False)


def _headline(analysis: Analysis) -> str:
    """The title, or a first line that is shaped like one."""
    if analysis.title:
        return plain_headline(analysis.title[:1000])
    for line in analysis.sentences[: min(2, len(analysis.sentences) - 1)]:
        if len(line) > _MOST_CHARACTERS or _SENTENCE_END.search(line):
            break
        # Many digits make a time stamp.
        if count_words(line) >= _LEAST_WORDS and sum(map(str.isdigit, line)) < 5:
            return line
    return ""


def _faults(headline: str) -> float:
    words = count_words(headline)
    return (
        2.0 * bool(_CUT_OFF.search(headline))
        + 1.5 * (not _LEAST_WORDS < words <= _MOST_WORDS)
        + bool(_NOT_A_STATEMENT.search(headline))
        + headline.isupper()
        + 0.4 * (":" in headline)
    )


def _clause(lead: str, language: str) -> str:
    for end in _CLAUSE_END.finditer(lead, 0, _MOST_CHARACTERS):
        clause = lead[: end.start()]
        is_whole = "," not in clause if end[0] == "," else True
        is_whole &= not (_OPENS_WITH_AN_ASIDE.match(clause) or _is_open(clause, language))
        if is_whole and _LEAST_CLAUSE_WORDS <= count_words(clause) <= _MOST_WORDS:
            return clause
    return _shortened(lead.rstrip(".。"), language, _MOST_WORDS)


def _is_open(clause: str, language: str) -> bool:
    unpaired = clause.count('"') % 2 or clause.count("“") > clause.count("”")
    dangling = clause.rpartition(" ")[2] in stop_words(language)
    return bool(unpaired or dangling or clause.count("(") > clause.count(")"))


def _shortened(text: str, language: str, most_words: int) -> str:
    if len(text) <= _MOST_CHARACTERS and text.count(" ") < most_words:
        return text
    words = text[:_MOST_CHARACTERS].split(" ")
    words = words[: min(most_words - 4, max(1, len(words) - 1))]
    while words[1:] and words[-1].lower() in stop_words(language):
        words.pop()
    return " ".join(words).rstrip(",;:") + "…"
