"""CSV and its relatives, as spreadsheets and people save them."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple, TextIO

from pnr_service.ingest.files.headers import HEADER_WITHIN_LINES, Header, better
from pnr_service.ingest.files.json_records import bounded_lines
from pnr_service.ingest.files.names import Columns
from pnr_service.ingest.files.records import DOCUMENT_TOO_LARGE, Record, Source, line_span
from pnr_service.model.documents import MAX_BODY_BYTES
from pnr_service.model.messages import Rejection

_DECLARED_SEPARATOR = re.compile(r'"?sep=([^"\n ])', re.IGNORECASE)
_DATE_CELL = re.compile(r" *\d{1,4}[-/.]\d\d?[-/.]\d{1,4}(?:[T ]\d[^a-y]{0,30})?")
# Far above a legal row, so that a long field is told from a quote that never closes.
_MAX_ROW_CHARACTERS = MAX_BODY_BYTES
# Reading lines again after a broken quote may cost this much, and twice the file besides.
_REREAD_CHARACTERS = 2 * _MAX_ROW_CHARACTERS


def find_header(head: str, columns: Columns = ()) -> Header | None:
    """The first line that names the most known columns, under the separator that does so."""
    declared = _DECLARED_SEPARATOR.match(head)
    lines = head.split("\n")[:HEADER_WITHIN_LINES]
    best = None
    for number, line in enumerate(lines, 1):
        for separator in declared[1] if declared else ",;\t|":
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            best = better(best, Header.of(number, cells, columns, separator))
        if best and best.is_certain:
            break
    return best


def read_table(text: TextIO, header: Header, source: Source) -> Iterator[Record | Rejection]:
    if fault := header.fault(source.columns):
        yield source.refuse(fault, header.separator.join(header.names), f"line {header.line}")
        return
    csv.field_size_limit(max(csv.field_size_limit(), _MAX_ROW_CHARACTERS))
    for row in _rows(_Lines(text, header.line), header):
        place = line_span(row.line, row.line + len(row.lines) - 1)
        if row.fault:
            yield source.refuse(row.fault, "".join(row.lines), place)
        elif header.is_record(row.cells):
            yield _accept(row, header, source)


class _Row(NamedTuple):
    line: int
    lines: list[str]
    cells: list[str]
    fault: str | None = None


class _RowTooLongError(Exception):
    pass


class _Lines:
    """Lines for the CSV reader, which can be given back when a quote proves broken."""

    def __init__(self, text: TextIO, skipped: int) -> None:
        self._fresh = islice(bounded_lines(text, _MAX_ROW_CHARACTERS), skipped, None)
        self._returned: deque[str] = deque()
        self._allowance = _REREAD_CHARACTERS
        self._taken_characters = 0
        self._taken: list[str] = []
        self._number = skipped + 1

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        line = self._returned.popleft() if self._returned else next(self._fresh)
        self._taken.append(line)
        self._taken_characters += len(line)
        if self._taken_characters > _MAX_ROW_CHARACTERS:
            raise _RowTooLongError
        return line

    def end_row(self, *, first_line_only: bool = False) -> tuple[int, list[str]]:
        """The number of the row's first line, and its lines."""
        number, taken = self._number, self._taken
        if first_line_only and self._allowance > 0:
            self._returned.extendleft(reversed(taken[1:]))
            self._allowance -= self._taken_characters
            taken = taken[:1]
        self._allowance += 2 * sum(map(len, taken))
        self._number += len(taken)
        self._taken, self._taken_characters = [], 0
        return number, taken


def _rows(lines: _Lines, header: Header) -> Iterator[_Row]:
    """Rows and broken stretches. A broken one runs up to the next row of the right width."""
    broken = None
    for row in _attempts(lines, header):
        if broken and (row.fault or len(row.cells) == len(header.names)):
            yield broken
            broken = None
        if row.fault:
            broken = row
        elif broken:
            broken.lines.extend(row.lines)
        else:
            yield row
    if broken:
        yield broken


def _attempts(lines: _Lines, header: Header) -> Iterator[_Row]:
    reader = csv.reader(lines, delimiter=header.separator, skipinitialspace=True, strict=True)
    while True:
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            pass
        except _RowTooLongError:
            cause = f"{DOCUMENT_TOO_LARGE}, or a quote in it is never closed"
            yield _Row(*lines.end_row(first_line_only=True), [], cause)
            continue
        else:
            if not _holds_rows(cells, header):
                yield _Row(*lines.end_row(), cells)
                continue
        yield _misquoted(*lines.end_row(first_line_only=True), header)


def _misquoted(number: int, lines: list[str], header: Header) -> _Row:
    # Most programs that write tabs quote nothing, so there a quote is just a character.
    cells = lines[0].removesuffix("\n").split("\t")
    if header.separator == "\t" and len(lines) == 1 and len(cells) == len(header.names):
        return _Row(number, lines, cells)
    cause = (
        "a quote is not closed, or the file is cut off; "
        'inside a quoted field, write each " twice, as ""'
    )
    return _Row(number, lines, [], cause)


def _holds_rows(cells: list[str], header: Header) -> bool:
    """Whether two stray quotes have paired up around other rows, known by their dates."""
    column = header.date_column
    if column is None:
        return False
    for index, cell in enumerate(cells):
        for line in cell.split("\n")[1:]:
            parts = line.split(header.separator, column + 1)
            if len(parts) > max(column, min(index, 1)) and _DATE_CELL.fullmatch(parts[column]):
                return True
    return False


def _accept(row: _Row, header: Header, source: Source) -> Record | Rejection:
    place, width = f"line {row.line}", len(header.names)
    if "".join(row.cells[width:]).strip():
        cause = (
            f"the row has {len(row.cells)} fields but the header has {width}; "
            f"put quotes around text that holds {header.separator!r}"
        )
        return source.refuse(cause, "".join(row.lines), place)
    return source.row(header.fields(row.cells), place)
