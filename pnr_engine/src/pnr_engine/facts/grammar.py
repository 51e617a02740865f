"""Finding an English sentence's verbs, with no tagger."""

from collections.abc import Sequence

from msgspec import Struct

from pnr_engine.facts import lexicon
from pnr_engine.facts.words import Word

_RELATIVES = frozenset(("who", "which", "whose", "where"))


class Verb(Struct, frozen=True, gc=False):
    term: str
    at: int
    passive: bool


def find_verbs(entries: Sequence[Word], meanings: Sequence[str], names: set[int]) -> list[Verb]:
    """The likeliest to be the main one first. Verbs that only frame a statement are left out."""
    found: list[tuple[int, Verb]] = []
    before, aside, after_term = "", False, False
    for at, entry in enumerate(entries):
        word, meaning = entry.lower, meanings[at]
        if entry.adverb:
            continue
        if not meaning:
            aside = word in _RELATIVES or (aside and word != ",")
        elif at not in names and meaning not in lexicon.FRAMING:
            if entry.past:
                is_verb = bool(before) and before not in lexicon.BEFORE_NOUNS
            elif entry.ing:
                is_verb = before in lexicon.BE
            elif entry.verb and after_term and "s" in (word[-1], before[-1]):
                is_verb = True
            else:
                is_verb = before in lexicon.MODALS or (entry.verb and before == "to")
            if is_verb:
                doubt = 2 * (aside or meaning in lexicon.LIGHT) + (before in ("to", ","))
                found.append((doubt, Verb(meaning, at, entry.past and before in lexicon.BE)))
        before, after_term = word, entry.term != ""
    return [verb for _, verb in sorted(found, key=lambda one: one[0])]
