"""The places that an English sentence names, which give its figures their scope."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from pnr_engine.facts import lexicon
from pnr_engine.facts.thesaurus import vocabulary
from pnr_engine.facts.words import Word

_LINKS = frozenset(("of", "au", "de", "del", "el", "al", "upon"))
_WIDE = frozenset((lexicon.COUNTRY, lexicon.WORLD))
_COUNTS = frozenset(("reported", "recorded", "confirmed", "registered"))


class Place(Struct, frozen=True, gc=False):
    at: int  # among the sentence's tokens
    terms: frozenset[str]
    name: str
    sure: bool  # it follows "in" or the like


def find_places(tokens: Sequence[str], entries: Sequence[Word], names: set[int]) -> list[Place]:
    known = vocabulary().places
    places = [
        Place(at, frozenset([lexicon.WORLD]), "world", True)
        for at, entry in enumerate(entries)
        if entry.term in _WIDE and at not in names and _means_everywhere(entries, at, entry)
    ]
    # "The Gulf of Mexico" is not Mexico.
    links = {at + 1 for at in names if at + 2 in names and entries[at + 1].lower in _LINKS}
    for run in _runs(names | links):
        terms = frozenset(entries[at].term for at in run if at in names)
        lead = [e.lower for e in entries[max(0, run.start - 3) : run.start] if _may_place(e)][-1:]
        following = [e for e in entries[run.stop : run.stop + 4] if e.lower not in lexicon.ADVERBS]
        sure = bool(lead) and lead[0] in lexicon.PLACING
        is_body = tokens[run[-1]].isupper() or not lexicon.BODIES.isdisjoint(terms)
        is_scene = _is_scene(following) and not is_body
        if is_body and following[:1] and following[0].lower == "s" and not terms <= known:
            continue  # "in the health agency's count"
        if lead != ["outside"] and (sure or terms <= known or is_scene):
            places.append(Place(run.start, terms, " ".join(tokens[run.start : run.stop]), sure))
    return sorted(places, key=lambda place: place.at)


def same_place(one: frozenset[str], other: frozenset[str]) -> bool:
    """ "Karrow" is "Karrow County", but "Port Selden" is not "Port Marlow"."""
    return (one <= other or other <= one) and lexicon.DISTINGUISHING.isdisjoint(one ^ other)


def _means_everywhere(entries: Sequence[Word], at: int, entry: Word) -> bool:
    if entry.term == lexicon.COUNTRY:  # "in 40 countries"
        return at > 0 and entries[at - 1].numeric
    return (entries[at + 1 : at + 2] or [entry])[0].lower != "s"


def _may_place(entry: Word) -> bool:
    return entry.lower != "the" and entry.term not in lexicon.DISTINGUISHING


def _is_scene(following: list[Word]) -> bool:
    """As in "the Karsten earthquake" and "Karsten has recorded"."""
    if following[:1] and following[0].term in lexicon.INCIDENTS:
        return True
    verbs = [word.lower for word in following[:2] if word.lower not in lexicon.HAVE]
    return len(verbs) == 1 and verbs[0] in _COUNTS


def _runs(indices: set[int]) -> Iterator[range]:
    for start in sorted(indices):
        if start - 1 not in indices:
            stop = start + 1
            while stop in indices:
                stop += 1
            yield range(start, stop)
