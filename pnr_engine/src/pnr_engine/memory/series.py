"""The recent end of a series of figures, which is all that a close needs of it."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import msgspec

from pnr_engine.facts import lexicon
from pnr_engine.facts.figures import Figure
from pnr_engine.facts.statement import Statement, read_statement
from pnr_engine.results import Told

_KEPT_WORDINGS, _KEPT_VALUES = 4, 32
_MOST_FIGURES = 6  # of one sentence
_ESTABLISHED = 3  # values
DISTINCTIVE = 10  # smaller counts are often equal by chance

# A figure that is "unclear" is printed as plain news, and is no reading.
Standing = Literal["changed", "same", "stale", "unclear"]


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
    vague: bool = False  # the latest is "hundreds" or the like

    @property
    def has_moved(self) -> bool:
        return any(value != self.values[0][1] for _, value in self.values)

    @property
    def is_established(self) -> bool:
        return len({value for _, value in self.values}) >= _ESTABLISHED

    def statements(self, language: str) -> list[Statement]:
        return [read_statement(mention.text, language) for mention in self.mentions]

    def extended(self, mention: Mention, figure: Figure) -> "Head":
        return Head(
            self.name,
            self.place or scope_of(figure),
            figure.status or self.status,
            [*self.mentions, mention][-_KEPT_WORDINGS:],
            [*self.values, (mention.batch, figure.value)][-_KEPT_VALUES:],
            figure.vague,
        )

    def after(self, batch: int) -> "Head":
        mentions = [mention for mention in self.mentions if mention.batch > batch]
        values = [value for value in self.values if value[0] > batch]
        return Head(self.name, self.place, self.status, mentions, values, self.vague)


class Finding(NamedTuple):
    """How a figure stands to the series that it belongs to."""

    figure: Figure
    head: Head
    standing: Standing


def current_figures(statement: Statement) -> Iterator[tuple[int, Figure]]:
    """The figures that are given as the present state of something, each with its index."""
    seen = set()
    for index, figure in enumerate(statement.figures[:_MOST_FIGURES]):
        mark = figure.value, figure.unit, figure.fate, figure.counted
        if figure.former or figure.extra or figure.counted in lexicon.EXTENTS:
            continue
        if figure.fate or mark not in seen:
            yield index, figure
        seen.add(mark)


def scope_of(figure: Figure) -> frozenset[str]:
    """A place that is merely mentioned may scope a count of people, but no other figure."""
    place = figure.place
    return place.terms if place and (place.sure or figure.fate) else frozenset()
