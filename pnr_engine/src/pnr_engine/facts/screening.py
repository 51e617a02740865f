"""A cheap first look at whether two sentences are worth comparing."""

import re
from functools import lru_cache

from pnr_engine.facts import lexicon
from pnr_engine.facts.numbers import NUMBER_WORDS
from pnr_engine.facts.thesaurus import MEANINGS
from pnr_engine.text.terms import content_terms, stem_hash, term_hash

_MEANINGS = {stem_hash(root): stem_hash(meaning) for root, meaning in MEANINGS.items()}
_NUMBERS = frozenset(map(term_hash, (*NUMBER_WORDS, "half", "third", "quarter")))
_DIGIT = re.compile(r"\d")
_FRAMING = frozenset(map(stem_hash, lexicon.FRAMING))


@lru_cache(maxsize=2048)
def gist(sentence: str, language: str) -> frozenset[int]:
    """A sentence's content terms, with synonyms made one and mere framing left out."""
    terms = content_terms(sentence, language)
    if language != "en":
        return terms
    return frozenset(map(_MEANINGS.get, terms, terms)) - _FRAMING or terms


def may_relate(one: frozenset[int], other: frozenset[int]) -> bool:
    shared = len(one & other)
    return shared > 0 and (2 * shared + 1 >= len(one) or 2 * shared + 1 >= len(other))


def much_alike(one: frozenset[int], other: frozenset[int]) -> bool:
    """Stricter. It spares four comparisons in five, and misses one repeat in twenty."""
    shared = 5 * len(one & other)
    return shared >= 3 * len(one) or shared >= 3 * len(other)


def has_figure(sentence: str, terms: frozenset[int]) -> bool:
    return not _NUMBERS.isdisjoint(terms) or _DIGIT.search(sentence) is not None
