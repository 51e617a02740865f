"""Which words can be keywords, judged with no tagger and no download."""

import re
from functools import cache
from importlib.resources import files

from pnr_engine.text import term_hash

FILLER_WEIGHT = 0.2  # not 0: an article may really be about copyright, or a march

_NOT_A_NOUN_ENDING = re.compile(r".(?:[^e]ed|ing|ly|ous|ive|al|ic|[ai]ble|ful|less|i[sz]es?)$")

# Nouns that turn up in a text on any subject: dates, amounts, titles, and the trade of reporting.
_ENGLISH_FILLERS = """
january february march april june july august september october november december jan feb aug sept
oct nov dec monday tuesday wednesday thursday friday saturday sunday today yesterday tomorrow
tonight morning afternoon evening night minute hour day week weekend month year time gmt bst est edt
one two three four five six seven eight nine ten dozen hundred thousand million billion percent cent
number lot bit half first second third last next
thing way fact kind sort part case example point question reason end use need
everything everyone everybody nothing nobody somebody someone anybody
people official yes yeah hey oh ok okay etc et al eg ie dr prof sir http https www com org html
spokesman spokeswoman spokesperson statement correspondent caption photo photograph copyright
advertisement news reuters ap afp upi xinhua bbc cnn npr bloomberg
"""


def guessed_noun_share(word: str) -> float:
    """By its ending alone; noun_shares.txt lists the words for which this is wrong."""
    return 0.0 if _NOT_A_NOUN_ENDING.search(word) else 1.0


@cache
def _noun_shares() -> dict[str, float]:
    shares: dict[str, float] = {}
    for line in files(__package__).joinpath("noun_shares.txt").read_text("utf-8").splitlines():
        if not line.startswith("#"):
            share, *words = line.split()
            shares.update(dict.fromkeys(words, float(share)))
    return shares


def noun_share(word: str, language: str) -> float:
    """How much of this word's use is as a noun, from 0 to 1. Outside English, all of it."""
    if len(word) < 2 or word[0].isdigit():
        return 0.0
    if language != "en":
        return 1.0
    word = word.lower()
    return _noun_shares().get(word, guessed_noun_share(word))


def is_never_a_noun(word: str, language: str) -> bool:
    """True of "New" and "Grand", which are only parts of names, and not of "Ahmed"."""
    return language == "en" and _noun_shares().get(word.lower()) == 0


@cache
def filler_terms(language: str) -> frozenset[int]:
    return frozenset(map(term_hash, _ENGLISH_FILLERS.split() if language == "en" else []))
