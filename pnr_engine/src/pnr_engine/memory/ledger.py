"""A topic's running figures, kept on a shelf.

Each quantity has one key, with the recent end of its latest series. That is all that a close reads,
so it costs the same at any age. The whole record is on pages: one for each batch that gave a
figure, numbered with no gaps, since a shelf cannot be scanned.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import mode
from typing import NamedTuple

import msgspec
from xxhash import xxh3_64_digest

from pnr_engine.facts import gist, has_figure
from pnr_engine.facts.figures import Figure
from pnr_engine.facts.quantities import quantity_key, quantity_name, scope_name
from pnr_engine.facts.statement import Statement, read_statement
from pnr_engine.memory.following import follow
from pnr_engine.memory.series import DISTINCTIVE, Finding, Head, Mention, current_figures
from pnr_engine.memory.shelf import Shelf

_KEPT_SERIES = 24  # of one quantity
_PAGES = b"pages"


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


class Report(NamedTuple):
    text: str
    time: float = 0.0
    source: str = ""


class _Line(msgspec.Struct, array_like=True):
    key: bytes
    series: str
    quantity: str
    scope: str
    unit: str
    is_count: bool  # worth listing even before it has changed
    reading: Reading
    vague: bool = False  # "hundreds", or a "one" that may be no count


_encode = msgspec.msgpack.Encoder(order="deterministic").encode
_decode_heads = msgspec.msgpack.Decoder(list[Head]).decode
_decode_page = msgspec.msgpack.Decoder(list[_Line]).decode


class Ledger:
    def __init__(self, shelf: Shelf, language: str) -> None:
        self.shelf, self.language = shelf, language

    def look_up(self, reports: Sequence[Report]) -> list[list[Finding]]:
        """For each report, its figures that belong to a series. Two reads at most."""
        if not self._pages():
            return [[] for _ in reports]
        figures = [self._figures(report.text) for report in reports]
        heads = self._heads(_key(figure) for own in figures for _, figure in own)
        found = []
        for (text, time, _), own in zip(reports, figures, strict=True):
            findings = (
                follow(read_statement(text, self.language), figure, time, heads[_key(figure)])
                for _, figure in own
            )
            found.append([finding for finding in findings if finding])
        return found

    def enter(self, batch: int, reports: Sequence[Report]) -> None:
        reports = [Report(_storable(text), time, _storable(by)) for text, time, by in reports]
        heads = self._heads(self._keys(reports))
        lines: list[_Line] = []
        for report in sorted(reports, key=lambda report: report.time):
            self._enter(batch, report, heads, lines)
        if lines:
            for key in dict.fromkeys(line.key for line in lines):
                self.shelf.write(key, _encode(heads[key]))
            pages = self._pages()
            self.shelf.write(_page_key(pages.stop), _encode(lines))
            self.shelf.write(_PAGES, b"%d %d" % (pages.start, pages.stop + 1))

    def _enter(
        self, batch: int, report: Report, heads: dict[bytes, list[Head]], lines: list[_Line]
    ) -> None:
        text, source = report.text, report.source
        for index, figure in self._figures(text):
            statement = read_statement(text, self.language)
            own = heads[key := _key(figure)]
            others = [head for head in own if head.mentions[-1].text is not text]
            finding = follow(statement, figure, report.time, others)
            if finding is None:
                head = Head(f"{batch}.{len(lines)}", frozenset(), "", [], [])
            else:
                head, (_, latest) = finding.head, finding.head.values[-1]
                if finding.standing in ("stale", "unclear") or (
                    finding.standing == "same" and figure.value != latest
                ):
                    continue
                own.remove(head)
            time = max([report.time, *(mention.time for mention in head.mentions)])
            own.insert(0, head.extended(Mention(batch, text, time, index), figure))
            if len(own) > _KEPT_SERIES:
                # The stalest makes room, but a figure that has never moved goes first.
                own.remove(min(reversed(own[_KEPT_SERIES // 2 :]), key=lambda one: one.has_moved))
            names = quantity_name(statement, figure), scope_name(figure), figure.unit
            vague = figure.vague or (statement.words[figure.at] == "one" and not figure.fate)
            reading = Reading(figure.value, report.time, source, batch, text)
            lines.append(
                _Line(key, head.name, *names, _is_count(statement, figure), reading, vague)
            )

    def forget(self, batch: int) -> None:
        """Drop all up to a batch."""
        pages = self._pages()
        while (lines := self._lines(pages[:1])) and lines[0].reading.batch <= batch:
            for key, heads in self._heads(line.key for line in lines).items():
                kept = [rest for head in heads if (rest := head.after(batch)).mentions]
                self.shelf.write(key, _encode(kept) if kept else None)
            self.shelf.write(_page_key(pages.start), None)
            pages = pages[1:]
            self.shelf.write(_PAGES, b"%d %d" % (pages.start, pages.stop) if pages else None)

    def series(self) -> list[Series]:
        """Counts, and all else that has changed, in the order in which they were first told."""
        found = []
        listed: set[tuple[bytes, float]] = set()
        for told in self._by_series():
            if not (lines := [line for line in told if not line.vague]):
                continue
            readings = [lines[0].reading]
            for line in lines:
                if line.reading.value != readings[-1].value:
                    readings.append(line.reading)
            # Later stories mention a toll in passing, with whatever place they are about.
            is_echo = (
                readings[0].value >= DISTINCTIVE and (lines[0].key, readings[0].value) in listed
            )
            if readings[1:] or (any(line.is_count for line in lines) and not is_echo):
                listed.update((line.key, line.reading.value) for line in lines)
                quantity = mode(line.quantity for line in lines)
                scopes = [line.scope for line in lines if line.scope]
                scope = mode(scopes) if 3 * len(scopes) >= len(lines) else ""
                found.append(Series(quantity, scope, lines[0].unit, readings))
        return found

    def overtaken(self) -> set[str]:
        """The sentences that give an old value of a series, and the new value of none."""
        old, new = set(), set()
        for lines in self._by_series():
            last = lines[-1].reading
            if own := {line.reading.sentence for line in lines if line.reading.value != last.value}:
                old |= own
                new.add(last.sentence)
        return old - new

    def _by_series(self) -> Iterable[list[_Line]]:
        by_series: defaultdict[str, list[_Line]] = defaultdict(list)
        for line in self._lines(self._pages()):
            by_series[line.series].append(line)
        return by_series.values()

    def _keys(self, reports: Sequence[Report]) -> list[bytes]:
        return [_key(figure) for report in reports for _, figure in self._figures(report.text)]

    def _figures(self, text: str) -> list[tuple[int, Figure]]:
        if not has_figure(text, gist(text, self.language)):
            return []
        return list(current_figures(read_statement(text, self.language)))

    def _heads(self, keys: Iterable[bytes]) -> dict[bytes, list[Head]]:
        distinct = list(dict.fromkeys(keys))
        values = self.shelf.read(distinct) if distinct else []
        return {k: _decode_heads(v) if v else [] for k, v in zip(distinct, values, strict=True)}

    def _pages(self) -> range:
        [span] = self.shelf.read([_PAGES])
        return range(*map(int, (span or b"0 0").split()))

    def _lines(self, pages: range) -> list[_Line]:
        values = self.shelf.read(list(map(_page_key, pages))) if pages else []
        return [line for value in values if value for line in _decode_page(value)]


def _is_count(statement: Statement, figure: Figure) -> bool:
    """Casualties and totals so far, but not those of history or of a forecast."""
    if figure.forecast or figure.rate or statement.years or "ago" in statement.word_set:
        return False
    return bool(figure.fate) or (bool(figure.sum) and "so far" in statement.sentence)


def _storable(text: str) -> str:
    return text.encode(errors="replace").decode()


def _key(figure: Figure) -> bytes:
    return b"q" + xxh3_64_digest(quantity_key(figure).encode(errors="replace"))


def _page_key(page: int) -> bytes:
    return b"p%x" % page
