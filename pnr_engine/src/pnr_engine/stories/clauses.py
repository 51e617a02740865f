"""Cutting a lead down to a clause that can stand as a title."""

import re
from itertools import pairwise

from pnr_engine.facts import lexicon
from pnr_engine.facts.words import word_reader
from pnr_engine.text import count_words, stop_words

MOST_CHARACTERS = 140
_LEAST_WORDS, _MOST_WORDS, _MOST_WORDS_WHOLE = 6, 18, 22
_CLAUSE_END = re.compile(
    r",(?= (?:[a-z]|.{1,60} (?:said|says|reported)\b))|[;，；]| [-–—]{1,2} "
    r"| (?=(?:after|amid|because|but|despite|while|following) )"
    r"|(?<!ed) (?=(?:as|when) (?:the|it|he|she|they) )"
)
_OPENS_WITH_AN_ASIDE = re.compile(
    r"(?:After|Although|Amid|As|At|Before|By|Despite|Even|For|If|In|On|Since|Though|When|While|With"
    r"|\w+ing) "
)
# What these begin, the words after them must finish.
_UNFINISHED = re.compile(
    r"\b(?:(?:moment|minute|hour|day|week|month|year)s?|shortly|soon|just|only|not \w+|as \w+"
    r"|seen|known|held|such|said(?: \w+){0,2})$"
)
_WORD = re.compile(r"[^\W\d_]+")


def clause_of(lead: str, language: str) -> str:
    """It ends in an ellipsis if the lead is long and has no such clause."""
    for end in _CLAUSE_END.finditer(lead, 0, MOST_CHARACTERS + 60):
        clause = lead[: end.start()].rstrip(",")
        is_short = len(clause) <= MOST_CHARACTERS and count_words(clause) <= _MOST_WORDS
        # A second comma may close an aside, or part a list.
        is_whole = not (end[0] == "," and "," in clause) and _stands_alone(clause, language)
        if is_short and is_whole and count_words(clause) >= _LEAST_WORDS:
            return clause
    return shortened(lead.rstrip(".。"), language, _MOST_WORDS_WHOLE, _MOST_WORDS - 4)


def has_verb(text: str, language: str) -> bool:
    """Only English can be told to have none."""
    finite = lexicon.BE | lexicon.HAVE | lexicon.MODALS | {"said", "says"}
    pairs = pairwise(map(word_reader(language), _WORD.findall(text)))
    words = (word for before, word in pairs if before.lower not in lexicon.BEFORE_NOUNS)
    return language != "en" or any(one.past or one.verb or one.lower in finite for one in words)


def shortened(text: str, language: str, most_words: int, cut_words: int) -> str:
    if len(text) <= MOST_CHARACTERS and text.count(" ") < most_words:
        return text
    words = text[:MOST_CHARACTERS].split(" ")
    words = words[: min(cut_words, max(1, len(words) - 1))]
    while words[1:] and words[-1].lower() in stop_words(language):
        words.pop()
    return " ".join(words).rstrip(",;:") + "…"


def _stands_alone(clause: str, language: str) -> bool:
    unpaired = clause.count('"') % 2 or clause.count("“") > clause.count("”")
    unpaired = unpaired or clause.count("(") > clause.count(")")
    dangling = clause.rpartition(" ")[2] in stop_words(language) or _UNFINISHED.search(clause)
    is_aside = _OPENS_WITH_AN_ASIDE.match(clause) and "," not in clause
    return not (unpaired or dangling or is_aside) and has_verb(clause, language)
