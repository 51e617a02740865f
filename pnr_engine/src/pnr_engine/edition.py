"""One word budget across many summaries, with no fact twice."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pnr_engine.facts import Relation, gist, may_relate, much_alike, read_statement, relate
from pnr_engine.facts.changes import find_changes
from pnr_engine.facts.difference import Difference
from pnr_engine.facts.figures import Figure
from pnr_engine.facts.statement import Statement
from pnr_engine.text import count_words

# Two outlets' leads on one event share this much of the shorter one's terms. They also differ in
# more terms than do two events that are told by one formula.
_RETOLD_SHARE, _RETOLD_DIFFERENCES = 0.55, 4


class Offer(NamedTuple):
    text: str
    language: str
    time: float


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
    """Every column gets one sentence before any gets two. Then room goes by importance."""
    found = Allotment([[] for _ in columns], [[] for _ in columns])
    everything = [(n, offer) for n, column in enumerate(columns) for offer in column.offers]
    taken: list[tuple[int, Offer]] = []
    waiting = {n: list(enumerate(column.offers)) for n, column in enumerate(columns)}

    def claim(number: int) -> tuple[bool, float]:
        had = len(found.printed[number])
        return not had, columns[number].importance / (1 + had)

    while waiting := {number: offers for number, offers in waiting.items() if offers}:
        number = max(waiting, key=claim)
        index, offer = waiting[number].pop(0)
        if (length := count_words(offer.text)) > words:
            continue
        if (
            is_told(offer, told)
            or is_retold(offer, [*unwanted, *(one.text for n, one in taken if n != number)])
            or any(_overtakes(other, offer) for n, other in everything if n != number)
        ):
            found.needless[number].append(index)
        else:
            found.printed[number].append(index)
            taken.append((number, offer))
            words -= length
    return found


def is_told(offer: Offer, told: Iterable[str]) -> bool:
    text, language, _ = offer
    terms = gist(text, language)
    alike = (one for one in told if may_relate(terms, gist(one, language)))
    return any(relate(text, one, language) is Relation.REPEATS for one in alike)


def is_retold(offer: Offer, others: Iterable[str]) -> bool:
    """Whether another sentence has the same point, even if each has details of its own."""
    text, language, _ = offer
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


def changed_figure(text: str, told: str, language: str) -> tuple[str, str] | None:
    """The old value and the new, as the two sentences spell them. Casualties come first."""
    new, old = read_statement(text, language), read_statement(told, language)
    changes = find_changes(Difference(new, old))
    if (change := min(changes, key=lambda one: not one.figure.fate, default=None)) is None:
        return None
    was, now = _spelling(old, change.replaced), _spelling(new, change.figure)
    return (was, now) if was and now else None


def _overtakes(later: Offer, earlier: Offer) -> bool:
    language = earlier.language
    return (
        later.time > earlier.time
        and much_alike(gist(later.text, language), gist(earlier.text, language))
        and relate(later.text, earlier.text, language) is Relation.REVISES
    )


def _spelling(statement: Statement, figure: Figure) -> str:
    """Empty for a range, which its first number would misquote."""
    if figure.low != figure.value:
        return ""
    start, stop = figure.at, statement.amounts[figure.at].stop
    start -= bool(start and statement.tokens[start - 1] in "$£€¥")

    pattern = r"[\s-]?".join(map(re.escape, statement.tokens[start:stop]))
    found = re.search(rf"(?<![\w,.]){pattern}(?![,.]?\d)", statement.sentence)
    return found[0] if found else ""
