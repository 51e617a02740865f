"""Which English words mean the same, and which the opposite, from two tables in the package."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from pnr_engine.text import stem

Links = dict[str, set[str]]


def _sections(name: str) -> dict[str, list[str]]:
    sections: dict[str, list[str]] = {}
    lines: list[str] = []
    for line in files(__package__).joinpath(name).read_text("utf-8").splitlines():
        if line.startswith("["):
            lines = sections[line.strip("[]")] = []
        elif line and not line.startswith("#"):
            lines.append(line)
    return sections


def _stems(words: str) -> list[str]:
    return list(map(stem, words.split()))


_OWN = _sections("thesaurus.txt")
_EVENTS = [list(map(_stems, line.split("|"))) for line in _OWN["events"]]
_GROUPS = [*(side for sides in _EVENTS for side in sides), *map(_stems, _OWN["same"])]

# A stem's term is its meaning here, or else itself.
MEANINGS = {root: group[0] for group in _GROUPS for root in group}
EVENTS = frozenset(side[0] for sides in _EVENTS for side in sides)
REVERSALS = {
    one[0]: other[0] for sides in _EVENTS if sides[1:] for one, other in (sides, sides[::-1])
}


class Vocabulary(NamedTuple):
    words: frozenset[str]  # stems that need not be names
    verbs: frozenset[str]  # stems that are mostly verbs
    places: frozenset[str]
    place_names: dict[str, str]  # "Mexican" gives "Mexico"
    alike: Links
    near: Links
    contrary: Links


@cache
def vocabulary() -> Vocabulary:
    table = _sections("word_table.txt")
    words, verbs, places = (
        frozenset(" ".join(table[name]).split()) for name in ("words", "verbs", "places")
    )
    own, near = (list(map(_stems, _OWN[name])) for name in ("alike", "near"))
    alike = _links(map(str.split, table["alike"]))
    contrary = _links(map(str.split, table["contrary"]))
    for term in EVENTS & alike.keys():  # WordNet is too free for these: "raise" is like "lift"
        alike[term] -= EVENTS
    for term, others in _links(own).items():
        alike.setdefault(term, set()).update(others)
    peoples = map(str.split, table["peoples"])
    return Vocabulary(
        words.union(MEANINGS, *own, *near) - {"usa", "america", "american", "britain", "uk"},
        verbs,
        places | {"usa", "britain"},
        {people: place for place, *adjectives in peoples for people in adjectives}
        | {"American": "USA", "British": "UK"},
        alike,
        _links(near),
        contrary,
    )


def are_near(one: str, other: str) -> bool:
    known = vocabulary()
    return one == other or any(other in links.get(one, ()) for links in (known.alike, known.near))


def _links(groups: Iterable[list[str]]) -> Links:
    links: Links = defaultdict(set)
    for group in groups:
        terms = list(map(MEANINGS.get, group, group))
        for term in terms:
            links[term].update(terms)
    return dict(links)
