"""Which line breaks inside a paragraph end a sentence, and which only wrap it."""

import re
from itertools import pairwise

from pnr_engine.text.stopwords import stop_words

BULLETS = "•▪►▶◦‣●■□✓✔➤"
_MARKER = re.compile(rf"(?:[{BULLETS}]\s*|[-–—*+·]\s+|(?:\d\d?\.|\(?(?:\d\d?|[a-h])\))\s+)(?=\S)")
_FIRST_WORD = re.compile(r"""["“'‘]?(\w+)""")
# Wrapped lines differ in length by less than this, and are no longer than that.
_LEAST_FULL_SHARE = 0.6
_WIDEST_WRAP_CHARACTERS = 120


def unwrap(paragraph: str, language: str) -> list[str]:
    """The paragraph, cut at its list items and headings. An item loses its bullet or number."""
    lines = list(filter(None, map(str.strip, paragraph.splitlines())))
    markers = list(map(_MARKER.match, lines))
    is_list = sum(map(bool, markers)) > 1
    width = max(map(len, lines), default=0)
    parts: list[list[str]] = []
    for (before, line), marker in zip(pairwise(["", *lines]), markers, strict=True):
        # A lone "- " or "12. " may be a dash or a figure that happened to start a line.
        if marker and (is_list or before.endswith(":") or line[0] in BULLETS):
            parts.append([line[marker.end() :]])
        elif not before or _is_deliberate(before, line, width, language):
            parts.append([line])
        else:
            parts[-1].append(line)
    return list(map(" ".join, parts))


def _is_deliberate(before: str, line: str, width: int, language: str) -> bool:
    """Whether a line was ended although it had room for the next word."""
    first = _FIRST_WORD.match(line)
    if not (first and first[1][0].isupper()) or before[-1] in ",;-.":
        return False
    if before.rpartition(" ")[2] in stop_words(language):
        return False
    if width > _WIDEST_WRAP_CHARACTERS or len(before) + first.end() < _LEAST_FULL_SHARE * width:
        return True
    return first[1].lower() in stop_words(language) and line[first.end() :][1:2].islower()
