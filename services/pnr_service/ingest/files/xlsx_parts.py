"""Two things in an xlsx file that calamine does not tell: a sheet's extent, and its hyperlinks."""

import posixpath
import re
from collections.abc import Iterator
from html import unescape
from zipfile import ZipFile

from pnr_service.errors import BadInputError
from pnr_service.model.documents import safe_link

# For each row's number and column's index, a link.
Hyperlinks = dict[tuple[int, int], str]

WORKBOOK_PART = "xl/workbook.xml"
# A sheet is held as one rectangle, so a stray value far away costs as much as a full sheet.
_EMPTY_CELLS_ALLOWED = 10_000_000
_CELL = rb"""<(?:\w++:)?c\s(?>[^<>]*?\br=["'])([A-Z]{1,3})(\d{1,9})[^<>]*+(?<!/)>"""
_FILLED_CELL = re.compile(_CELL)
_LINK_FORMULA = re.compile(
    _CELL + rb'<f[^<>]*+>HYPERLINK\((?:"|&quot;)([^<"]{1,4000}?)(?:"|&quot;)[,)]'
)
_ATTRIBUTE = re.compile(r'\s(?:\w++:)?(\w++)="([^"]*+)"')
_REFERENCE = re.compile(r"([A-Z]{1,3})(\d{1,9})")
_LONGEST_TAG = 10_000


def check_extents(archive: ZipFile) -> None:
    allowance = _EMPTY_CELLS_ALLOWED
    for name in archive.namelist():
        xml = archive.read(name) if name.lower().endswith(".xml") else b""
        cells = _FILLED_CELL.findall(xml)
        letters = max({each.decode() for each, _ in cells}, key=_column, default="A")
        rows = max((int(row) for _, row in cells), default=0)
        allowance += len(xml) - rows * (_column(letters) + 1)
        if allowance < 0:
            raise BadInputError(
                f"a sheet reaches column {letters} and row {rows:,} but is almost empty; "
                "delete the stray cells outside its table"
            )


def hyperlinks(archive: ZipFile) -> dict[str, Hyperlinks]:
    """By the sheet's name."""
    parts = _targets(archive, WORKBOOK_PART)
    named = {
        posixpath.join("/xl", parts.get(sheet.get("id", ""), ""))[1:]: sheet.get("name", "")
        for sheet in _elements(_part(archive, WORKBOOK_PART), "sheet")
    }
    return {name: dict(_links(archive, part)) for part, name in named.items()}


def _links(archive: ZipFile, part: str) -> Iterator[tuple[tuple[int, int], str]]:
    xml, targets = _part(archive, part), _targets(archive, part)
    for letters, row, url in _LINK_FORMULA.findall(xml) if b"HYPERLINK" in xml else ():
        if link := safe_link(unescape(url.decode(errors="replace"))):
            yield (int(row), _column(letters.decode())), link
    for element in _elements(xml, "hyperlink") if targets else ():
        cell = _REFERENCE.match(element.get("ref", ""))
        if cell and (link := safe_link(targets.get(element.get("id", "")))):
            yield (int(cell[2]), _column(cell[1])), link


def _targets(archive: ZipFile, part: str) -> dict[str, str]:
    folder, name = posixpath.split(part)
    found = _elements(_part(archive, f"{folder}/_rels/{name}.rels"), "Relationship")
    return {one.get("Id", ""): one.get("Target", "") for one in found}


def _elements(xml: bytes, name: str) -> Iterator[dict[str, str]]:
    for tag in re.findall(rf"<(?:\w++:)?{name}\s[^<>]*+".encode(), xml):
        pairs = _ATTRIBUTE.findall(tag[:_LONGEST_TAG].decode(errors="replace"))
        yield {key: unescape(value[:4000]) for key, value in pairs}


def _part(archive: ZipFile, name: str) -> bytes:
    return archive.read(name) if name in archive.NameToInfo else b""


def _column(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(letters[::-1])) - 1
