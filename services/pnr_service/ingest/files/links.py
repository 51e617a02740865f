"""Lists of links: one to a line, or a browser's bookmarks."""

import re
from collections.abc import Iterable, Iterator

from pnr_service.ingest.files.records import Record, Source
from pnr_service.model.messages import Rejection

BOOKMARKS_START = "<!DOCTYPE NETSCAPE-Bookmark-file"
_BOOKMARK = re.compile(r'<A HREF="(https?://[^"]++)"', re.IGNORECASE)
_LINK = re.compile(r"""(?:https?://|(?<!\S)www\.)[^\s<>"]++""", re.IGNORECASE)
_BULLET = re.compile(r"[-*•] ++|\d++[.)] ++")
# What parts a link from its label. A mere space would let any sentence be one.
_BEFORE_LINK = re.compile(r"""(?:[-–—|:,;\t=<("']|^) ?\Z""")
_AFTER_LINK = re.compile(r"""[>"']?[,;]*+(?:\Z|\t| ++[-–—|#(])""")
_REMARK = ("#", "//", "```")
_LONGEST_LABEL_WORDS = 16


def link_in(line: str) -> str | None:
    """The link of a line that holds no more than a bullet and a label beside it."""
    line = line.strip("\ufeff \t\r\n\xa0")
    line = line[bullet.end() :] if (bullet := _BULLET.match(line)) else line
    if not (link := _LINK.search(line)):
        return None
    before, url, after = line[: link.start()], link[0].rstrip("',;"), line[link.end() :]
    if not (_BEFORE_LINK.search(before[-3:]) and _AFTER_LINK.match(after)):
        return None
    if not (_is_label(before.rstrip(" -–—|:,;\t=<(")) and _is_label(after)) or _LINK.search(after):
        return None
    url = url.removesuffix(")") if before.endswith("(") else url
    return f"https://{url}" if url.lower().startswith("www.") else url


def is_list_of_links(lines: list[str]) -> bool:
    """Links, with at most a short heading for each."""
    lines = [line for line in lines if not line.startswith(_REMARK)]
    others = [line for line in lines if not link_in(line)]
    return bool(lines) and len(others) * 2 <= len(lines) and all(map(_is_label, others))


def read_links(lines: Iterable[str], source: Source) -> Iterator[Record | Rejection]:
    for number, line in enumerate(map(str.strip, lines), 1):
        if line.startswith(_REMARK):
            continue
        if url := link_in(line):
            yield source.row({"url": url}, f"line {number}")
        elif "://" in line or not _is_label(line):
            yield source.refuse("this line is not a link", line, f"line {number}")


def read_bookmarks(lines: Iterable[str], source: Source) -> Iterator[Record | Rejection]:
    for number, line in enumerate(lines, 1):
        for link in _BOOKMARK.findall(line):
            yield source.row({"url": link.replace("&amp;", "&")}, f"line {number}")


def _is_label(text: str) -> bool:
    return text.count(" ") < _LONGEST_LABEL_WORDS and not text.endswith((".", "。"))
