"""How much a word says about which story a document tells."""

import re
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from pnr_engine.results import Floats
from pnr_engine.text import hash_sentences
from pnr_engine.text.terms import Indices, Terms, stem_hash, term_hash

_LOSS_FOR_EACH_DOUBLING = 0.058
_LEAST_WEIGHT_OF_A_NAME = 0.85
_MAY_BE_CAPITALISED = re.compile(r"\b[^\W\d_a-z]\w+")


@cache
def _common_words() -> tuple[Terms, Floats]:
    weights = {2**32 - 1: 1.0}  # ends every search
    for line in files(__package__).joinpath("common_words.txt").read_text("utf-8").splitlines():
        if not line.startswith("#"):
            doublings, *stems = line.split()
            weight = 1 - _LOSS_FOR_EACH_DOUBLING * int(doublings)
            weights |= dict.fromkeys(map(stem_hash, stems), weight)
    weights |= dict.fromkeys(_countries()[1].tolist(), 1.0)
    terms = sorted(weights)
    return np.array(terms, np.uint32), np.array([weights[term] for term in terms])


@cache
def _countries() -> tuple[Terms, Terms]:
    """The words of countries, ascending, and the term of each one's country."""
    lines = files(__package__).joinpath("countries.txt").read_text("utf-8").lower().splitlines()
    entries = (entry for line in lines if not line.startswith("#") for entry in line.split())
    country = {2**32 - 1: 2**32 - 1}  # ends every search
    for terms in (list(map(term_hash, entry.split("/"))) for entry in entries):
        country |= dict.fromkeys(terms, terms[0])
    words = sorted(country)
    return np.array(words, np.uint32), np.array([country[word] for word in words], np.uint32)


def is_country(terms: Terms) -> NDArray[np.bool_]:
    return np.isin(terms, _countries()[0])


def folded(terms: Terms, language: str) -> Terms:
    """With "Greece" for "Greek"."""
    if language != "en":
        return terms
    words, countries = _countries()
    places = words.searchsorted(terms)
    return np.where(words[places] == terms, countries[places], terms)


def rarity(terms: Terms, language: str) -> Floats:
    """From about a half, for the commonest words of English, to 1.

    A topic's own counts cannot tell this: a big story makes its key words common.
    """
    if language != "en":
        return np.ones(len(terms))
    known, weights = _common_words()
    places = known.searchsorted(terms)
    return np.where(known[places] == terms, weights[places], 1.0)


def names(texts: Sequence[str], language: str) -> tuple[Indices, Terms]:
    """Each capitalised word that is not a common one, with the index of its text."""
    capitalised = [
        " ".join([word for word in _MAY_BE_CAPITALISED.findall(text) if word[0].isupper()])
        for text in texts
    ]
    terms, offsets = hash_sentences(capitalised, language)
    terms = folded(terms, language)
    rare = rarity(terms, language) >= _LEAST_WEIGHT_OF_A_NAME
    return np.arange(len(texts)).repeat(np.diff(offsets))[rare], terms[rare]
