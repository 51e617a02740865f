"""A sentence's amounts: what each counts, and whether two are the same."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pnr_engine.facts import lexicon
from pnr_engine.facts.numbers import Number

_CONTEXT_TERMS = 3
_ROUNDING = 0.05
_GREATEST_GROWTH = 100

_BREAKS = frozenset((",", ";", "，", "and", "but", "while", "after", "as", "with"))
_HEDGES = frozenset(("about", "around", "nearly", "almost", "some", "roughly", "approximately"))
_SUPERSEDED = frozenset(("from", "previously", "earlier"))
_EXTRA = re.compile(
    r"(?:extra|further|additional|another) #|# (?:more|new|other|further|additional)\b|by # to\b"
)
_RATE = re.compile(r"\b(?:an?|per|each|every) (?:hour|day|week|month|year)\b|\bdaily")


class Figure(NamedTuple):
    """An amount. `counted` is the word after it; `context` holds the terms near it."""

    value: float
    unit: str
    counted: str
    context: frozenset[str]
    rough: bool  # "about 500"
    floor: bool  # "more than 500"
    former: bool  # "up from 500"
    extra: bool  # "500 more"
    rate: bool  # "500 a day"
    vague: bool  # "hundreds"


def read_figures(
    words: Sequence[str], meanings: Sequence[str], amounts: Mapping[int, Number]
) -> list[Figure]:
    """`amounts` has each number by the index of its first word."""
    figures = {start: _figure(words, meanings, amounts, start) for start in amounts}
    # In "50 to 80 homes", both count homes.
    for start, number in amounts.items():
        if (upper := figures.get(number.stop + 1)) and words[number.stop] == "to":
            lower = figures[start]
            context = lower.context | upper.context
            figures[number.stop + 1] = upper._replace(context=context)
            figures[start] = lower._replace(counted=upper.counted, context=context, rate=upper.rate)
    return list(figures.values())


def _figure(
    words: Sequence[str], meanings: Sequence[str], amounts: Mapping[int, Number], start: int
) -> Figure:
    def terms_along(path: range) -> list[str]:
        """The first few terms from the figure to the edge of its clause."""
        terms: list[str] = []
        for at in path:
            if at in amounts or words[at] in _BREAKS:
                break
            meaning = meanings[at]
            if len(terms) < _CONTEXT_TERMS:
                terms += [meaning] if meaning and meaning not in lexicon.FRAMING else []
            elif meaning in lexicon.CASUALTIES and lexicon.RISE in terms:
                # "The number hurt in last night's fire at the port has risen to 12."
                terms.append(meaning)
        return terms

    value, unit, stop = amounts[start]
    counted = "" if unit else "".join(meanings[stop : stop + 1])
    leading = [word for word in words[max(0, start - 3) : start] if word not in "$£€¥"][-2:]
    following = " ".join(words[stop : stop + 6])
    return Figure(
        -value if leading[-1:] == ["minus"] else value,
        unit,
        "" if counted in lexicon.FRAMING or counted in lexicon.CASUALTIES else counted,
        frozenset(terms_along(range(start - 1, -1, -1)) + terms_along(range(stop, len(words)))),
        rough=not _HEDGES.isdisjoint(leading),
        floor=leading[-1:] == ["over"] or leading == ["more", "than"],
        former=not _SUPERSEDED.isdisjoint(leading),
        extra=_EXTRA.search(f"{' '.join(leading)} # {following}") is not None,
        rate=_RATE.search(following) is not None,
        vague=words[start].endswith("s"),
    )


def equal(later: Figure, earlier: Figure) -> bool:
    if later.unit and earlier.unit and later.unit != earlier.unit:
        return False
    if later.floor and later.value <= earlier.value <= later.value * (1 + 2 * _ROUNDING):
        return True
    slack = _ROUNDING * max(later.value, earlier.value) if later.rough != earlier.rough else 0.0
    return abs(later.value - earlier.value) <= slack


def could_have_grown(figure: Figure, replaced: Figure) -> bool:
    if figure.vague or replaced.vague:
        return False
    if not 1 + _ROUNDING / 2 < figure.value / (replaced.value or 1) <= _GREATEST_GROWTH:
        return False
    harm = figure.context & lexicon.CASUALTIES
    if harm != replaced.context & lexicon.CASUALTIES:
        return False
    return (
        bool(harm)
        or figure.counted in replaced.context
        or figure.counted == replaced.counted
        or (not figure.counted and replaced.counted in figure.context)
    )


def kinship(a: Figure, b: Figure) -> int:
    """How much suggests that two figures measure one thing; 0 if they cannot."""
    alike = a.counted == b.counted or (a.counted in b.context and b.counted in a.context)
    if (a.unit, a.rate, a.extra) != (b.unit, b.rate, b.extra) or (
        a.counted and b.counted and not alike
    ):
        return 0
    harm, other_harm = a.context & lexicon.CASUALTIES, b.context & lexicon.CASUALTIES
    if harm and other_harm and not harm & other_harm:
        return 0
    return 1 + len(a.context & b.context) + 2 * bool(harm & other_harm)
