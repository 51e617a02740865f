"""Entries of news aggregators, which glue a publisher's name to each headline."""

import re
from html import unescape

from pnr_engine.text import html_to_text

_CREDITED = re.compile(r"(.+)\s[-–—|·]\s(.{2,80})")
_LINK_AND_NAME = re.compile(r"</a>(?:&nbsp;|\s)++<(font|span|small)\b[^<>]*+>([^<>]{2,80})</\1>")
_WORD = re.compile(r"\w+")
_LONGEST_HEADLINE = 1000


def publisher_after_link(title: str, html: str) -> str:
    """The name in "<a>headline</a> <font>name</font>", if the headline is this title."""
    found = _LINK_AND_NAME.search(html, 0, 10 * _LONGEST_HEADLINE)
    if not found:
        return ""
    headline, name = html_to_text(html[: found.start()]), unescape(found[2]).strip()
    return name if _letters(title) in (_letters(headline), _letters(headline + name)) else ""


def without_publisher(title: str, text: str, source: str) -> tuple[str, str, str]:
    """The headline, what the text says beyond it, and the publisher."""
    if len(title) > _LONGEST_HEADLINE:
        return title, text, source
    first, _, rest = text.partition("\n\n")
    named = source and re.fullmatch(rf"(.+)\s[-–—|·]\s({re.escape(source[:200])})", title, re.I)
    credited = _CREDITED.fullmatch(title)
    # With no credit to go by, only the same words without their dash show a publisher.
    is_glued = _letters(first) == _letters(title) and not _CREDITED.fullmatch(first)
    if named:
        title = named[1].strip()
    elif credited and is_glued and not source:
        title, source = credited[1].strip(), credited[2].strip()
    if source and title and _letters(first) == _letters(title + source):
        # A list of other outlets' headlines may follow. A story's sentences have an end.
        blocks = rest.split("\n\n")
        text = "\n\n".join(block for block in blocks if block.endswith((*'.!?…。”"',)))
    return title, text, source


def _letters(text: str) -> str:
    return "".join(_WORD.findall(text[: 2 * _LONGEST_HEADLINE])).casefold()
