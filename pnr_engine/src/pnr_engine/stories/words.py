"""How much a word says about which story a document tells."""

import re
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from pnr_engine.arrays import Indices
from pnr_engine.results import Floats
from pnr_engine.text import hash_sentences
from pnr_engine.text.lookup import Lookup
from pnr_engine.text.terms import Terms, stem_hash, term_hash

_LOSS_FOR_EACH_DOUBLING = 0.058
_LEAST_WEIGHT_OF_A_NAME = 0.85
# The search is quick because it begins with a plain set: the capitals of ASCII, and all beyond it.
_MAY_BE_CAPITALISED = re.compile(r"[^\0-@\[-\x7f](?<=\b[^\W\d])\w+")


@cache
def _common_words() -> tuple[Lookup, Floats]:
    weights: dict[int, float] = {}
    for line in files(__package__).joinpath("common_words.txt").read_text("utf-8").splitlines():
        if not line.startswith("#"):
            doublings, *stems = line.split()
            weight = 1 - _LOSS_FOR_EACH_DOUBLING * int(doublings)
            weights |= dict.fromkeys(map(stem_hash, stems), weight)
    weights |= dict.fromkeys(_country_of().values(), 1.0)
    return Lookup(weights), np.array([weights[term] for term in sorted(weights)])


@cache
def _country_of() -> dict[int, int]:
    """For each word of a country, the term of that country."""
    lines = files(__package__).joinpath("countries.txt").read_text("utf-8").lower().splitlines()
    entries = (entry for line in lines if not line.startswith("#") for entry in line.split())
    country: dict[int, int] = {}
    for terms in (list(map(term_hash, entry.split("/"))) for entry in entries):
        country |= dict.fromkeys(terms, terms[0])
    return country


@cache
def _countries() -> tuple[Lookup, Terms]:
    country = _country_of()
    return Lookup(country), np.array([country[word] for word in sorted(country)], np.uint32)


def is_country(terms: Terms) -> NDArray[np.bool_]:
    found = np.zeros(len(terms), np.bool_)
    found[_countries()[0].find(terms)[0]] = True
    return found


def folded(terms: Terms, language: str) -> Terms:
    """With "Greece" for "Greek"."""
    if language == "en":
        words, countries = _countries()
        places, entries = words.find(terms)
        terms = terms.copy()
        terms[places] = countries[entries]
    return terms


def folded_set(terms: frozenset[int], language: str) -> set[int]:
    """The same for a few terms, which are not worth an array."""
    return set(map(_country_of().get, terms, terms) if language == "en" else terms)


def rarity(terms: Terms, language: str) -> Floats:
    """From about a half, for the commonest words of English, to 1.

    A topic's own counts cannot tell this: a big story makes its key words common.
    """
    found = np.ones(len(terms))
    if language == "en":
        known, weights = _common_words()
        places, entries = known.find(terms)
        found[places] = weights[entries]
    return found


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
