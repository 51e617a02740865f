"""Which words can be keywords, judged with no tagger and no download."""

import re
from functools import cache, lru_cache
from importlib.resources import files

from pnr_engine.text import term_hash

FILLER_WEIGHT = 0.2  # not 0: an article may really be about copyright, or a march

_NOT_A_NOUN_ENDING = re.compile(r".(?:[^e]ed|ing|ly|ous|ive|al|ic|[ai]ble|ful|less|i[sz]es?)$")

# Kana that spell Japanese particles and endings.
_HIRAGANA = re.compile("[\u3040-\u309f]")

# Dates, amounts, titles, wire agencies and chatter: never a text's subject.
_NEVER_KEYWORDS = frozenset(
    """
january february april june july august september october november december jan feb mar apr jun jul
aug sep sept oct nov dec monday tuesday wednesday thursday friday saturday sunday today yesterday
mon tue tues wed thu thur thurs fri cet cest utc cdt cst pdt pst
tomorrow tonight pm gmt bst est edt one two three four five six seven eight nine ten dozen dozens
hundred hundreds thousand thousands million millions billion billions bn percent lot lots thing
things everything everyone everybody nothing nobody somebody someone anybody yes yeah hey oh ok okay
etc et al eg ie dr prof sir rep sen adm http https www html reuters ap afp upi xinhua
""".split()  # noqa: SIM905 - a list would take a line for each word
)
# Nouns that turn up in a text on any subject, and the trade of reporting.
_FILLERS = """
march morning afternoon evening night minute hour day week weekend month year time cent number bit
half first second third last next way fact kind sort part case example point question reason end use
need people official spokesman spokeswoman spokesperson statement correspondent caption photo
photograph copyright advertisement news bbc cnn npr bloomberg
"""
# Nouns that name nothing alone, though they may in a phrase: "Mexico City", "primary school".
_VAGUE = """
country nation state world city town area region place site government authority administration
agency department ministry committee organisation organization group company firm business industry
member leader chief head president minister chairman executive director general expert source
reporter person man men woman women public life work effort attempt move step plan call help
response result impact issue problem situation event action operation process level rate total top
back side right report story article page post comment update video image content detail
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
    return shares | dict.fromkeys(_NEVER_KEYWORDS, 0.0)


@lru_cache(maxsize=20_000)
def noun_share(word: str, language: str) -> float:
    """How much of this word's use is as a noun with a subject, from 0 to 1.

    Outside English nothing is known, and every word passes.
    """
    if len(word) < 2 or word[0].isdigit() or _HIRAGANA.search(word):
        return 0.0
    if language != "en":
        return 1.0
    word = word.lower()
    return _noun_shares().get(word, guessed_noun_share(word))


def is_never_a_keyword(word: str, language: str) -> bool:
    return language == "en" and word.lower() in _NEVER_KEYWORDS


@lru_cache(maxsize=4096)
def is_vague(word: str) -> bool:
    return term_hash(word.lower()) in _vague_terms()


@cache
def _vague_terms() -> frozenset[int]:
    return frozenset(map(term_hash, _VAGUE.split())) | filler_terms("en")


def is_never_a_noun(word: str, language: str) -> bool:
    """Even with a capital. True of "Monday", and of "New", which is only part of a name."""
    return language == "en" and _noun_shares().get(word.lower()) == 0


@cache
def filler_terms(language: str) -> frozenset[int]:
    return frozenset(map(term_hash, _FILLERS.split() if language == "en" else []))


@cache
def determiner_terms(language: str) -> frozenset[int]:
    """After one of these, a word that can be a noun, such as "spill", probably is one."""
    words = "a an the this its their his her our my your of" if language == "en" else ""
    return frozenset(map(term_hash, words.split()))
