"""Excel and OpenDocument workbooks: each sheet is a table."""

import io
import logging
import unicodedata
import zlib
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import islice
from typing import NamedTuple
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from pnr_service.errors import BadInputError
from pnr_service.ingest.files.foreign import foreign_container
from pnr_service.ingest.files.headers import HEADER_WITHIN_LINES, NO_HEADER, Header, better
from pnr_service.ingest.files.links import is_list_of_links, link_in
from pnr_service.ingest.files.records import Record, Source
from pnr_service.ingest.files.xlsx_parts import WORKBOOK_PART, Hyperlinks, check_extents, hyperlinks
from pnr_service.model.documents import safe_link
from pnr_service.model.messages import Rejection

log = logging.getLogger(__name__)

MAX_WORKBOOK_BYTES = 256 * 2**20
_ESCAPED_RETURN = "_x000D_"
# RuntimeError is zipfile's for a password, or a compression that it lacks.
_DAMAGE = (CalamineError, BadZipFile, zlib.error, OSError, EOFError, ValueError, RuntimeError)

Rows = list[list[str]]


class _Sheet(NamedTuple):
    name: str
    # Of its first cell, counted from zero.
    top: int
    left: int
    rows: Rows
    links: Hyperlinks


def read_workbook(data: bytes, source: Source, suffix: str) -> Iterator[Record | Rejection]:
    try:
        sheets = _sheets(data, suffix)
    except BadInputError as error:
        yield source.refuse(str(error))
        return
    headers = [_header(sheet, source) for sheet in sheets]
    # Beside a real table, a lone "Summary" is the title of a page of notes.
    if any(header and header.is_certain for header in headers):
        headers = [header if header and header.is_certain else None for header in headers]
    faults = [header.fault(source.columns) if header else NO_HEADER for header in headers]
    for sheet, header, fault in zip(sheets, headers, faults, strict=True):
        if fault and all(faults):
            yield source.refuse(fault, place=f"sheet {sheet.name!r}")
        elif fault:
            log.warning("%s: skipped the sheet %r: %s", source.name, sheet.name, fault)
        elif header:
            where = f"sheet {sheet.name!r} row" if len(sheets) > 1 else "row"
            for number, fields in _records(sheet, header):
                yield Record(fields, f"{where} {number}")


def _records(sheet: _Sheet, header: Header) -> Iterator[tuple[int, dict[str, str]]]:
    url = header.roles.get("url", ["url"])[0]
    # A link hides behind "Read more", or behind the headline itself.
    linked = [*header.roles.get("url", []), *header.roles.get("title", [])]
    columns = [sheet.left + header.names.index(name) for name in linked]
    for number, cells in enumerate(sheet.rows[header.line :], sheet.top + header.line + 1):
        if not header.line:
            if link := link_in("\t".join(cells)):
                yield number, {url: link}
        elif header.is_record(cells):
            fields = header.fields(cells)
            link = next(filter(None, (sheet.links.get((number, each)) for each in columns)), None)
            if link and not safe_link(fields.get(url)):
                fields[url] = link
            yield number, fields


def _header(sheet: _Sheet, source: Source) -> Header | None:
    best = None
    for number, cells in enumerate(islice(sheet.rows, HEADER_WITHIN_LINES), 1):
        best = better(best, Header.of(number, cells, source.columns))
        if best and best.is_certain:
            break
    if not best and is_list_of_links(["\t".join(cells) for cells in sheet.rows if cells]):
        return Header.of(0, ["url"], ())
    return best


def _sheets(data: bytes, suffix: str) -> list[_Sheet]:
    """Those that are visible and hold anything."""
    if len(data) > MAX_WORKBOOK_BYTES:
        raise BadInputError("the file is over the limit of 256 MiB")
    try:
        links = _checked_links(data, suffix) if data.startswith(b"PK") else {}
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    except _DAMAGE:
        raise BadInputError(foreign_container(data, suffix)) from None
    sheets = []
    for about in book.sheets_metadata:
        if about.visible != SheetVisibleEnum.Visible:
            continue
        try:
            sheet = book.get_sheet_by_name(about.name)
            if sheet.start and any(rows := _rows(sheet)):
                sheets.append(_Sheet(about.name, *sheet.start, rows, links.get(about.name, {})))
        except _DAMAGE as error:
            raise BadInputError(f"cannot read the sheet {about.name!r}: {error}") from None
    return sheets


def _checked_links(data: bytes, suffix: str) -> dict[str, Hyperlinks]:
    with ZipFile(io.BytesIO(data)) as archive:
        names = {name.lower() for name in archive.namelist()}
        is_open_document = b"opendocument.spreadsheet" in data[:200] or suffix == ".ods"
        if WORKBOOK_PART not in names and not is_open_document:
            raise BadInputError(foreign_container(data, suffix))
        if sum(part.file_size for part in archive.infolist()) > MAX_WORKBOOK_BYTES:
            raise BadInputError("the workbook is over the limit of 256 MiB when unpacked")
        check_extents(archive)
        return hyperlinks(archive)


def _rows(sheet: CalamineSheet) -> Rows:
    rows = [list(map(_text, row)) if any(row) else [] for row in sheet.to_python()]
    top, left = sheet.start or (0, 0)
    # A date merged down over several rows belongs to each. True merges never overlap.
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
            text = value.replace(_ESCAPED_RETURN, "").replace("\r\n", "\n").replace("\xa0", " ")
            return unicodedata.normalize("NFC", text)
        case float() if value.is_integer():
            return str(int(value))
        case datetime() if value.year < 9999:
            # A time is kept as a fraction of a day, which is seldom exact.
            return (value + timedelta(seconds=0.5)).isoformat(timespec="seconds")
    return str(value)
