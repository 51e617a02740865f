"""The header row of a table or a sheet."""

import re
from typing import NamedTuple

from pnr_service.ingest.files.names import (
    CONTENT_ROLES,
    OWN_NAMES,
    TEXT_ROLES,
    Columns,
    own_spelling,
    roles_of,
)

HEADER_WITHIN_LINES = 50
NO_HEADER = (
    f"no header row in the first {HEADER_WITHIN_LINES} lines: "
    "a table needs a column named text (or body, or content), html or title, "
    "or --column text=NAME"
)
_TOTALS = re.compile(r"(?:grand |sub)?totals?:?(?: [\d .,]*+)?", re.IGNORECASE)
# Words too common to show that a row is a header.
_DOUBTFUL_ROLES = {"other date", "clock", "zone"}


class Header(NamedTuple):
    line: int
    names: list[str]
    roles: dict[str, list[str]]
    separator: str = ","

    @classmethod
    def of(cls, line: int, cells: list[str], columns: Columns, separator: str = ",") -> "Header":
        names = [" ".join(cell.lstrip("\ufeff#").split()) for cell in cells]
        return cls(line, names, roles_of(tuple(filter(None, names)), columns), separator)

    @property
    def known(self) -> int:
        sure = self.roles.keys() - _DOUBTFUL_ROLES
        return len({name for role in sure for name in self.roles[role]})

    @property
    def has_content(self) -> bool:
        return not CONTENT_ROLES.isdisjoint(self.roles)

    @property
    def likelihood(self) -> tuple[int, bool, bool, bool]:
        """Rows above the header, such as "Title,Harbour news", name a known column too."""
        has_text = not TEXT_ROLES.isdisjoint(self.roles)
        return self.known, self.has_content, has_text, "text" in self.roles

    @property
    def is_certain(self) -> bool:
        return self.known > 1 and self.has_content

    @property
    def date_column(self) -> int | None:
        return self.names.index(self.roles["published"][0]) if "published" in self.roles else None

    def fault(self, columns: Columns) -> str | None:
        found = ", ".join(filter(None, self.names))[:200]
        for field, name in columns:
            if field not in self.roles:
                return f"the table has no column named {name} for --column, only {found}"
        if not self.has_content and "url" not in self.roles:
            return (
                f"the table has no column named text, body, content, html or title, only {found}; "
                "name one with --column text=NAME"
            )
        spelled = [own_spelling(name) for name in self.names]
        single = OWN_NAMES.union(own_spelling(name) for _, name in columns)
        if twice := sorted(name for name in single if spelled.count(name) > 1):
            return f"the header has two columns named {twice[0]}; rename one"
        return None

    def is_record(self, cells: list[str]) -> bool:
        """Not an empty row, a row of totals, or the header again, as in files that were joined."""
        line = " ".join(cells).strip()
        if line in ("", "```") or _TOTALS.fullmatch(line):
            return False
        pairs = zip(cells, self.names, strict=False)
        return len(cells) != len(self.names) or any(
            own_spelling(cell[:1000]) != own_spelling(name[:1000]) for cell, name in pairs
        )

    def fields(self, cells: list[str]) -> dict[str, str]:
        fields: dict[str, str] = {}
        for name, cell in zip(self.names, cells, strict=False):
            if name and not fields.get(name):
                fields[name] = cell
        return fields


def better(best: Header | None, header: Header) -> Header | None:
    return header if header.known and (not best or header.likelihood > best.likelihood) else best
