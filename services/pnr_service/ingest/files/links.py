"""Lists of links, one to a line."""

import re
from collections.abc import Iterable, Iterator

from pnr_service.ingest.files.records import Record, Source
from pnr_service.model.messages import Rejection

# Perhaps in a list's item, in brackets or quotes, or as Markdown.
_LINK = re.compile(
    r"""(?:[-*•] ++|\d++[.)] ++)?(?:\[[^\]]*+\]\((?P<marked>https?://\S+)\)"""
    r"""|[<"']?(?P<url>(?:https?://|www\.)[^\s<>"]*[^\s<>"',;])[>"']?[,;]*+(?:\s++\#.*)?)""",
    re.IGNORECASE,
)
_REMARK = ("#", "//", "```")
_LONGEST_LABEL_WORDS = 12


def link_in(line: str) -> str | None:
    if not (match := _LINK.fullmatch(line.strip("\ufeff \t\r\n\xa0"))):
        return None
    url = match["marked"] or match["url"]
    return f"https://{url}" if url.lower().startswith("www.") else url


def is_list_of_links(lines: list[str]) -> bool:
    """Links, with at most a short heading for each."""
    lines = [line for line in lines if not line.startswith(_REMARK)]
    others = [line for line in lines if not link_in(line)]
    return bool(lines) and len(others) * 2 <= len(lines) and all(map(_is_label, others))


def read_links(lines: Iterable[str], source: Source) -> Iterator[Record | Rejection]:
    for number, line in enumerate(map(str.strip, lines), 1):
        if url := link_in(line):
            yield source.row({"url": url}, f"line {number}")
        elif not line.startswith(_REMARK) and ("://" in line or not _is_label(line)):
            yield source.refuse("this line is not a link", line, f"line {number}")


def _is_label(line: str) -> bool:
    return line.count(" ") < _LONGEST_LABEL_WORDS and not line.endswith((".", "。"))
