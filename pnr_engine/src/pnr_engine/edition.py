"""One word budget across many summaries, with no fact twice."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pnr_engine.facts import (
    Relation,
    gist,
    has_figure,
    may_relate,
    much_alike,
    read_statement,
    relate,
)
from pnr_engine.facts.changes import find_changes
from pnr_engine.facts.difference import Difference
from pnr_engine.facts.figures import Figure
from pnr_engine.facts.statement import Statement
from pnr_engine.text import count_words

# Two outlets' leads on one event share this much of the shorter one's terms. They also differ in
# more terms than do two events that are told by one formula.
_RETOLD_SHARE, _RETOLD_DIFFERENCES = 0.55, 4
# Smaller tolls are often equal by chance.
_LEAST_TELLING_TOLL = 20
_MOST_HEADLINES, _NEW_IN_A_HEADLINE, _NEW_TERMS = 3, 0.5, 3
_FULL_STOP = re.compile(r"""(?<!\.)[.。।]["'”’»)」]*$""")


class Offer(NamedTuple):
    text: str
    language: str
    time: float
    # The sentence that it revises, if any.
    revises: str = ""


class Column(NamedTuple):
    """What one summary offers, the most important sentence first."""

    importance: float
    offers: Sequence[Offer]


class Allotment(NamedTuple):
    """For each column, the indices of the offers that are printed, and of the repeats."""

    printed: list[list[int]]
    needless: list[list[int]]


def allot(
    columns: Sequence[Column], words: int, told: Sequence[str] = (), unwanted: Sequence[str] = ()
) -> Allotment:
    """Every column gets one sentence before any gets two. Then room goes by importance.

    An echo, which has something of its own but mostly goes over the same ground, comes last.
    """
    found = Allotment([[] for _ in columns], [[] for _ in columns])
    everything = [(n, offer) for n, column in enumerate(columns) for offer in column.offers]
    taken: list[tuple[int, Offer]] = []
    waiting = {n: list(enumerate(column.offers)) for n, column in enumerate(columns)}
    echoes: set[tuple[int, int]] = set()

    def claim(number: int) -> tuple[bool, bool, float]:
        had, is_echo = len(found.printed[number]), (number, waiting[number][0][0]) in echoes
        return not had, not is_echo, columns[number].importance / (1 + had)

    while waiting := {number: offers for number, offers in waiting.items() if offers}:
        number = max(waiting, key=claim)
        index, offer = waiting[number].pop(0)
        if (length := count_words(offer.text)) > words:
            continue
        beside = [one for n, one in taken if n == number]
        if (
            is_told(offer, told)
            or is_retold(offer, [*unwanted, *(one.text for n, one in taken if n != number)])
            or any(_overtakes(other, offer) for n, other in everything if n != number)
            or any(_is_same_change(offer, other) for other in beside)
        ):
            found.needless[number].append(index)
        elif beside and (number, index) not in echoes and _is_echo(offer, beside, told):
            echoes.add((number, index))
            waiting[number].append((index, offer))
        else:
            found.printed[number].append(index)
            taken.append((number, offer))
            words -= length
    return found


def is_told(offer: Offer, told: Iterable[str]) -> bool:
    text, language = offer.text, offer.language
    terms = gist(text, language)
    alike = (one for one in told if may_relate(terms, gist(one, language)))
    return any(relate(text, one, language) is Relation.REPEATS for one in alike)


def is_retold(offer: Offer, others: Iterable[str]) -> bool:
    """Whether another sentence has the same point, even if each has details of its own."""
    text, language = offer.text, offer.language
    ours = gist(text, language)
    for other in others:
        theirs = gist(other, language)
        if text == other:
            return True
        if not may_relate(ours, theirs):
            continue
        relations = relate(text, other, language), relate(other, text, language)
        if Relation.REPEATS in relations:
            return True
        share = len(ours & theirs) / min(len(ours), len(theirs))
        differences = max(len(ours - theirs), len(theirs - ours))
        is_another_lead = share >= _RETOLD_SHARE and differences > _RETOLD_DIFFERENCES
        if is_another_lead and Relation.REVISES not in relations:
            return True
    return False


def are_headlines(texts: Sequence[str]) -> bool:
    """Most of them, since the odd headline has a full stop."""
    return 2 * sum(not _FULL_STOP.search(text) for text in texts) > len(texts)


def distinct_headlines(offers: Sequence[Offer], told: Sequence[str]) -> list[int]:
    """Outlets word one event in many ways, so a further headline must be mostly new terms."""
    kept: list[int] = []
    heard: set[int] = set()
    for index, offer in enumerate(offers):
        terms = set(gist(offer.text, offer.language))
        least = max(_NEW_IN_A_HEADLINE * len(terms), min(len(terms), _NEW_TERMS))
        others = [heard, *(gist(one, offer.language) for one in told)]
        if offer.revises or all(len(terms.difference(one)) >= least for one in others):
            kept.append(index)
        if kept:
            heard |= terms
    return kept[:_MOST_HEADLINES]


def changed_figure(text: str, told: str, language: str) -> tuple[str, str] | None:
    """The old value and the new, as the two sentences spell them. Casualties come first."""
    new, old = read_statement(text, language), read_statement(told, language)
    changes = [
        one for one in find_changes(Difference(new, old)) if _is_alike(one.figure, one.replaced)
    ]
    if (change := min(changes, key=lambda one: not one.figure.fate, default=None)) is None:
        return None
    was, now = _spelling(old, change.replaced), _spelling(new, change.figure)
    return (was, now) if was and now else None


def _is_alike(ours: Figure, theirs: Figure) -> bool:
    """Two bare values mislead unless they plainly count the same."""
    if ours.extra or ours.unit != theirs.unit:
        return False
    return ours.fate == theirs.fate if ours.fate and theirs.fate else ours.counted == theirs.counted


def _overtakes(later: Offer, earlier: Offer) -> bool:
    language = earlier.language
    return (
        later.time > earlier.time
        and much_alike(gist(later.text, language), gist(earlier.text, language))
        and relate(later.text, earlier.text, language) is Relation.REVISES
    )


def _is_same_change(offer: Offer, other: Offer) -> bool:
    ours, theirs = _tolls(offer.text, offer.language), _tolls(other.text, other.language)
    if offer.revises and offer.revises == other.revises:
        return not {fate for _, fate in ours}.isdisjoint(fate for _, fate in theirs)
    return bool(offer.revises and other.revises and ours & theirs)


def _is_echo(offer: Offer, beside: Sequence[Offer], told: Sequence[str]) -> bool:
    texts, language = [one.text for one in beside], offer.language
    tolls = {toll for toll in _tolls(offer.text, language) if toll[0] >= _LEAST_TELLING_TOLL}
    heard = texts if offer.revises else [*texts, *told]
    is_heard = tolls and any(not tolls.isdisjoint(_tolls(text, language)) for text in heard)
    return bool(is_heard) or (not offer.revises and is_retold(offer, texts))


def _tolls(text: str, language: str) -> set[tuple[float, str]]:
    figures = (
        read_statement(text, language).figures if has_figure(text, gist(text, language)) else ()
    )
    return {(one.value, one.fate) for one in figures if one.fate and not one.former}


def _spelling(statement: Statement, figure: Figure) -> str:
    start, stop = figure.at, statement.amounts[figure.at].stop
    if figure.low != figure.value:
        stop = next((one.stop for at, one in sorted(statement.amounts.items()) if at >= stop), stop)
    start -= bool(start and statement.tokens[start - 1] in "$£€¥")
    pattern = r"\s?[-–]?\s?".join(map(re.escape, statement.tokens[start:stop]))
    found = re.search(rf"(?<![\w,.]){pattern}(?!\s?[,.]\d|\d)", statement.sentence)
    return found[0] if found else ""
