"""A topic's running figures, kept on a shelf."""

from collections.abc import Sequence
from dataclasses import dataclass

import msgspec

from pnr_engine.facts import lexicon, read_statement
from pnr_engine.memory.shelf import Shelf

_PAGES = b"pages"
_QUANTITIES = {"kill": "deaths", "injur": "injured"}


@dataclass(frozen=True)
class Reading:
    """A value that was published. `time` is that of its report, or 0 if unknown."""

    value: float
    time: float
    source: str
    batch: int
    sentence: str


@dataclass(frozen=True)
class Series:
    """One quantity over time, oldest first. `scope` and `unit` may be empty."""

    quantity: str
    scope: str
    unit: str
    readings: list[Reading]


_Line = tuple[str, str, str, Reading]


class Ledger:
    """Each batch that gave a figure has a page, and the pages are numbered with no gaps."""

    def __init__(self, shelf: Shelf, language: str) -> None:
        self.shelf, self.language = shelf, language

    def enter(self, batch: int, reports: Sequence[tuple[str, float, str]]) -> None:
        lines = [
            (_QUANTITIES.get(harm, harm), "", "", Reading(figure.value, time, source, batch, text))
            for text, time, source in reports
            for figure in read_statement(text, self.language).figures
            for harm in sorted(figure.context & lexicon.CASUALTIES)[:1]
        ]
        if lines:
            pages = self._pages()
            self.shelf.write(b"p%x" % pages.stop, msgspec.msgpack.encode(lines))
            self.shelf.write(_PAGES, b"%d %d" % (pages.start, pages.stop + 1))

    def forget(self, batch: int) -> None:
        pages = self._pages()
        if any(reading.batch <= batch for *_, reading in self._lines(pages[:1])):
            self.shelf.write(b"p%x" % pages.start, None)
            self.shelf.write(_PAGES, b"%d %d" % (pages[1], pages.stop) if pages[1:] else None)

    def series(self) -> list[Series]:
        found: dict[tuple[str, str, str], Series] = {}
        for quantity, scope, unit, reading in self._lines(self._pages()):
            key = quantity, scope, unit
            found.setdefault(key, Series(*key, [])).readings.append(reading)
        return list(found.values())

    def _pages(self) -> range:
        [span] = self.shelf.read([_PAGES])
        return range(*map(int, (span or b"0 0").split()))

    def _lines(self, pages: range) -> list[_Line]:
        values = self.shelf.read([b"p%x" % page for page in pages]) if pages else []
        return [
            line
            for value in values
            if value
            for line in msgspec.msgpack.decode(value, type=list[_Line])
        ]
