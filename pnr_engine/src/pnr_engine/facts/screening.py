"""A cheap first look at whether two sentences are worth comparing."""

from functools import lru_cache

from pnr_engine.facts import lexicon
from pnr_engine.text.terms import content_terms, stem_hash

_MEANINGS = {stem_hash(root): stem_hash(meaning) for root, meaning in lexicon.MEANINGS.items()}
_FRAMING = frozenset(map(stem_hash, lexicon.FRAMING))


@lru_cache(maxsize=640)
def gist(sentence: str, language: str) -> frozenset[int]:
    """A sentence's content terms, with synonyms made one and mere framing left out."""
    terms = content_terms(sentence, language)
    if language != "en":
        return terms
    return frozenset(map(_MEANINGS.get, terms, terms)) - _FRAMING or terms


def may_relate(one: frozenset[int], other: frozenset[int]) -> bool:
    shared = len(one & other)
    return shared > 0 and (2 * shared + 1 >= len(one) or 2 * shared + 1 >= len(other))
