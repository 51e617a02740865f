"""Following a running figure from report to report. Nothing here is stored."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import msgspec

from pnr_engine.facts import lexicon
from pnr_engine.facts.changes import Change, is_corrected, measures_the_same
from pnr_engine.facts.difference import Difference
from pnr_engine.facts.figures import Figure, equal, kinship
from pnr_engine.facts.places import same_place
from pnr_engine.facts.statement import Statement, read_statement
from pnr_engine.facts.weights import fitted_judges
from pnr_engine.results import Told

_KEPT_WORDINGS, _KEPT_VALUES = 5, 32
_OCCASION = 3 * 86_400  # seconds, after which a count that is no running total is another event's

Standing = Literal["changed", "same", "stale"]


class Mention(msgspec.Struct, array_like=True, frozen=True):
    """A told sentence, and which of its figures is meant."""

    batch: int
    text: str
    time: float
    index: int

    @property
    def told(self) -> Told:
        return Told(self.batch, self.text, self.time)


class Head(msgspec.Struct, array_like=True, frozen=True):
    """The recent end of a series, whose size is bounded. Lists come oldest first."""

    name: str
    place: frozenset[str]
    status: str
    mentions: list[Mention]
    values: list[tuple[int, float]]  # each with its batch

    def extended(self, mention: Mention, figure: Figure) -> "Head":
        return Head(
            self.name,
            self.place or (figure.place.terms if figure.place else frozenset()),
            figure.status or self.status,
            [*self.mentions, mention][-_KEPT_WORDINGS:],
            [*self.values, (mention.batch, figure.value)][-_KEPT_VALUES:],
        )

    def after(self, batch: int) -> "Head":
        mentions = [mention for mention in self.mentions if mention.batch > batch]
        values = [value for value in self.values if value[0] > batch]
        return Head(self.name, self.place, self.status, mentions, values)


class Finding(NamedTuple):
    """How a figure stands to the series that it belongs to."""

    figure: Figure
    head: Head
    standing: Standing


def current_figures(statement: Statement) -> Iterator[tuple[int, Figure]]:
    """The figures that are given as the present state of something, each with its index."""
    for index, figure in enumerate(statement.figures):
        if not (figure.former or figure.extra or figure.counted in lexicon.EXTENTS):
            yield index, figure


def follow(
    statement: Statement, figure: Figure, time: float, heads: Sequence[Head]
) -> Finding | None:
    """`heads` are the series of the figure's quantity, the last one told first."""
    several_places = len({head.place for head in heads if head.place}) > 1
    for head in heads:
        if _has_its_scope(figure, head, several_places) and any(
            _continues(statement, figure, time, mention) for mention in reversed(head.mentions)
        ):
            return Finding(figure, head, _standing(statement, figure, time, head))
    return None


def _has_its_scope(figure: Figure, head: Head, several_places: bool) -> bool:
    if {figure.status, head.status} == {"suspected", "confirmed"}:
        return False
    place = figure.place.terms if figure.place else frozenset()
    if place and head.place:
        return same_place(place, head.place)
    # Where several places keep a count, one that names no place is none of theirs.
    return not several_places or (place or head.place) <= {lexicon.WORLD}


def _continues(statement: Statement, figure: Figure, time: float, mention: Mention) -> bool:
    if mention.time and time - mention.time > _OCCASION and figure.fate and not statement.running:
        return False
    told = read_statement(mention.text, statement.language)
    for earlier in told.figures[mention.index : mention.index + 1]:
        likeness = kinship(figure, earlier)
        rivals = (one for one in statement.figures if not one.former)
        if likeness and all(kinship(rival, earlier) <= likeness for rival in rivals):
            pair, change = Difference(statement, told), Change(figure, earlier)
            return pair.common > 0 and measures_the_same(pair, change, fitted_judges().revision)
    return False


def _standing(statement: Statement, figure: Figure, time: float, head: Head) -> Standing:
    last = head.mentions[-1]
    figures = read_statement(last.text, statement.language).figures
    if any(equal(figure, one) for one in figures[last.index : last.index + 1]):
        return "same"
    if time < last.time:
        return "stale"
    latest = head.values[-1][1]
    if (
        is_corrected(statement)
        if figure.value < latest
        else lexicon.RISE in statement.terms and not figure.fate
    ):
        return "changed"  # it says that it has moved, so it may be back where it was
    was_told = any(
        equal(figure, figure._replace(value=v, low=v, rough=False)) for _, v in head.values
    )
    return "stale" if was_told else "changed"
