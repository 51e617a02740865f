"""What can be told of a word without its sentence."""

from collections.abc import Callable
from functools import cache, lru_cache, partial

from msgspec import Struct

from pnr_engine.facts import lexicon
from pnr_engine.facts.numbers import IN_DIGITS, NUMBER_WORDS
from pnr_engine.facts.thesaurus import EVENTS, MEANINGS, vocabulary
from pnr_engine.text import stem, stop_words


class Word(Struct, frozen=True, gc=False):
    lower: str
    term: str  # "" for a stop word or a sign
    numeric: bool = False
    capital: bool = False
    common: bool = False  # the dictionary has it in lower case
    past: bool = False
    verb: bool = False  # more often a verb than not
    adverb: bool = False
    ing: bool = False


@cache
def word_reader(language: str) -> Callable[[str], Word]:
    return lru_cache(maxsize=50_000)(partial(_read_word, language))


def _read_word(language: str, token: str) -> Word:
    lower = token.lower()
    lower = IN_DIGITS[language].get(lower, lower) if language in IN_DIGITS else lower
    numeric = lower[0].isdigit() or lower in NUMBER_WORDS
    if lower in stop_words(language) or not lower[0].isalnum():
        return Word(lower, "", numeric, adverb=_is_adverb(lower))
    root, capital = stem(lower, language), token[0].isupper()
    if language != "en":
        return Word(lower, root, numeric, capital, common=token.istitle() or not capital)
    known = vocabulary()
    past = lower in lexicon.IRREGULAR_PASTS or (lower.endswith("ed") and lower[-3:-2] not in "e")
    past = past or lower in ("agreed", "freed")
    place = known.place_names.get(token) or known.place_names.get(token.removesuffix("s"))
    term = MEANINGS.get(root) or (place and stem(place.lower())) or root
    verb = root in known.verbs or (term in EVENTS and lower in (root, f"{root}s", f"{root}es"))
    common = (past or root in known.words) and not (token.isupper() and len(token) < 5)
    ing = lower.endswith("ing")
    verb = verb and not ing
    adverb = _is_adverb(lower, verb)
    return Word(lower, term, numeric, capital, common, past, verb, adverb, ing)


def _is_adverb(lower: str, is_verb: bool = False) -> bool:
    return lower in lexicon.ADVERBS or (lower.endswith("ly") and not is_verb)
