"""Excel and OpenDocument workbooks: each sheet is a table."""

import io
import logging
import re
import zipfile
import zlib
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import islice

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from pnr_service.errors import BadInputError
from pnr_service.ingest.files.foreign import foreign_container
from pnr_service.ingest.files.headers import HEADER_WITHIN_LINES, NO_HEADER, Header, better
from pnr_service.ingest.files.links import is_list_of_links, link_in
from pnr_service.ingest.files.records import Record, Source
from pnr_service.model.messages import Rejection

log = logging.getLogger(__name__)

MAX_WORKBOOK_BYTES = 256 * 2**20
# A sheet is held as one rectangle, so a stray value far away costs as much as a full sheet.
_EMPTY_CELLS_ALLOWED = 10_000_000
_FILLED_CELL = re.compile(rb"""<(?:\w++:)?c\s[^<>]*?\br=["']([A-Z]{1,3})(\d{1,9})[^<>]*+(?<!/)>""")
_ESCAPED_RETURN = "_x000D_"

Rows = list[list[str]]


def read_workbook(data: bytes, source: Source, suffix: str) -> Iterator[Record | Rejection]:
    try:
        sheets = _sheets(data, suffix)
    except BadInputError as error:
        yield source.refuse(str(error))
        return
    faults: dict[str, str] = {}
    for name, (first, rows) in sheets.items():
        where = f"sheet {name!r} row" if len(sheets) > 1 else "row"
        header = _header(rows, source)
        if fault := header.fault(source.columns) if header else NO_HEADER:
            faults[name] = fault
        elif header:
            for number, cells in enumerate(rows[header.line :], first + header.line):
                if header.is_record(cells):
                    fields = header.fields(cells)
                    if not header.line:
                        fields = {"url": link_in("".join(cells)) or ""}
                    yield Record(fields, f"{where} {number}")
    for name, fault in faults.items():
        if len(faults) == len(sheets):
            yield source.refuse(fault, place=f"sheet {name!r}")
        else:
            log.warning("%s: skipped the sheet %r: %s", source.name, name, fault)


def _header(rows: Rows, source: Source) -> Header | None:
    best = None
    for number, cells in enumerate(islice(rows, HEADER_WITHIN_LINES), 1):
        best = better(best, Header.of(number, cells, source.columns))
        if best and best.is_certain:
            break
    if not best and is_list_of_links([line for cells in rows if (line := " ".join(cells).strip())]):
        return Header.of(0, ["url"], ())
    return best


def _sheets(data: bytes, suffix: str) -> dict[str, tuple[int, Rows]]:
    """Each visible sheet that holds anything: the number of its first row, and its rows."""
    if len(data) > MAX_WORKBOOK_BYTES:
        raise BadInputError("the file is over the limit of 256 MiB")
    try:
        if data.startswith(b"PK"):
            _check_parts(data, suffix)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    except (
        CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        OSError,
        EOFError,
        ValueError,
        RuntimeError,
    ):
        raise BadInputError(foreign_container(data, suffix)) from None
    sheets = {}
    for about in book.sheets_metadata:
        if about.visible != SheetVisibleEnum.Visible:
            continue
        try:
            sheet = book.get_sheet_by_name(about.name)
            if sheet.start:
                sheets[about.name] = sheet.start[0] + 1, _rows(sheet)
        except (CalamineError, OSError, ValueError, OverflowError) as error:
            raise BadInputError(f"cannot read the sheet {about.name!r}: {error}") from None
    return sheets


def _check_parts(data: bytes, suffix: str) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = [part for part in archive.infolist() if part.filename.lower().endswith(".xml")]
        names = archive.namelist()
        is_open_document = "mimetype" in names and b"spreadsheet" in archive.open("mimetype").read(
            99
        )
        if not is_open_document and not any(name.lower() == "xl/workbook.xml" for name in names):
            raise BadInputError(foreign_container(data, suffix))
        if sum(part.file_size for part in parts) > MAX_WORKBOOK_BYTES:
            raise BadInputError("the workbook is over the limit of 256 MiB when unpacked")
        allowance = _EMPTY_CELLS_ALLOWED
        for part in parts:
            xml = archive.read(part)
            letters, rows = b"A", 0
            for cell in _FILLED_CELL.finditer(xml):
                letters = max(letters, cell[1].rjust(3), key=lambda name: name.rjust(3))
                rows = max(rows, int(cell[2]))
            columns = sum(
                (code - 64) * 26**place for place, code in enumerate(letters.strip()[::-1])
            )
            allowance += len(xml) - rows * columns
            if allowance < 0:
                raise BadInputError(
                    f"a sheet reaches column {letters.strip().decode()} and row {rows:,} but is "
                    "almost empty; delete the stray cells outside its table"
                )


def _rows(sheet: CalamineSheet) -> Rows:
    rows = [list(map(_text, row)) if any(row) else [] for row in sheet.to_python()]
    top, left = sheet.start or (0, 0)
    # A date merged down over several rows belongs to each.
    budget = len(rows) * sheet.width
    for (first, column), (last, _) in sheet.merged_cell_ranges or []:
        span = rows[first - top : last - top + 1] if first >= top and budget > 0 else []
        budget -= len(span)
        if span and 0 <= column - left < len(span[0]):
            for cells in filter(None, span[1:]):
                cells[column - left] = span[0][column - left]
    return rows


def _text(value: object) -> str:
    match value:
        case str():
            return value.replace(_ESCAPED_RETURN, "").replace("\r\n", "\n")
        case float() if value.is_integer():
            return str(int(value))
        case datetime() if value.year < 9999:
            # A time is kept as a fraction of a day, which is seldom exact.
            return (value + timedelta(seconds=0.5)).isoformat(timespec="seconds")
    return str(value)
