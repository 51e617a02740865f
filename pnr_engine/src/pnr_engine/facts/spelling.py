"""Words that two sentences spell differently, and that are no difference between them."""

from itertools import pairwise, product

from pnr_engine.facts.lexicon import IRREGULAR_PASTS
from pnr_engine.facts.statement import Statement
from pnr_engine.facts.thesaurus import vocabulary
from pnr_engine.facts.words import Word
from pnr_engine.text import stem

_SHORTEST = 6  # letters. One letter sets too many shorter words apart.
_LONG = 10  # letters. With one fewer, such a word is hardly ever another word.
_LIKE_SOUNDS = ("aeiouy", "sz", "ck", "cs")
_NEED_THEIR_HYPHEN = ("resign", "recover", "reform", "recreat", "resent", "releas", "repress")
# The small words that may be half of a compound. "Not able" is not "notable".
_PARTICLES = frozenset(("up", "down", "off", "out", "over", "under", "re", "on", "through"))


def compounds(joined: Statement, terms: set[str], apart: Statement) -> set[str]:
    """Those of `terms` that `apart` writes as two words, with their halves: "clean-up"."""
    letters = "".join(apart.words)
    whole = {word.lower: word.term for word in _words(joined, terms) if word.lower in letters}
    found = set()
    for first, second in pairwise(apart.entries if whole else ()):
        word = first.lower + second.lower
        if word in whole and not word.startswith(_NEED_THEIR_HYPHEN):
            halves = first, second
            if all(half.term or half.lower in _PARTICLES for half in halves):
                found |= {whole[word], first.term, second.term}
    return found


def slips(new: Statement, added: set[str], old: Statement, dropped: set[str]) -> set[str]:
    """The terms, of both sentences, that are one slip of the pen apart."""
    pairs = product(_words(new, added), _words(old, dropped))
    return {word.term for pair in pairs if _is_misspelt(*pair) for word in pair}


def _words(statement: Statement, terms: set[str]) -> list[Word]:
    return [statement.entries[statement.meanings.index(term)] for term in terms]


def _is_misspelt(one: Word, other: Word) -> bool:
    if one.lower[0] != other.lower[0] or not _is_a_slip(one.lower, other.lower):
        return False
    if one.capital and other.capital:
        return not {one.term, other.term} <= vocabulary().places
    if len(one.lower) != len(other.lower) and len(one.lower + other.lower) >= 2 * _LONG - 1:
        return True
    return not (_is_a_word(one) and _is_a_word(other))  # as "contact" and "contract" are


def _is_a_word(word: Word) -> bool:
    return word.lower in IRREGULAR_PASTS or stem(word.lower) in vocabulary().words


def _is_a_slip(one: str, other: str) -> bool:
    """A letter is missing, sounds like another or has changed places, and not the last."""
    short, long = sorted((one, other), key=len)
    if len(long) < _SHORTEST or one[-1] != other[-1] or not (one + other).isalpha():
        return False
    at = next((at for at, letter in enumerate(short) if letter != long[at]), len(short))
    short, long = short[at:], long[at:]
    if len(short) != len(long):
        return short == long[1:]
    if short[1:] == long[1:]:
        return any(short[:1] in sounds and long[:1] in sounds for sounds in _LIKE_SOUNDS)
    return short == long[1::-1] + long[2:]
