"""Keeping users' text text, in a terminal and in Markdown."""

import re
from urllib.parse import quote

from pnr_service.model.documents import safe_link

# Control characters, and the overrides that reverse the direction of text.
UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]<>#|~&$]|^[-+=]|(?<=\d)[.)](?= )")


def plain(text: str) -> str:
    """Text that a terminal can only show: one line, and no escape sequence."""
    return UNSAFE.sub(lambda match: " " if match[0].isspace() else "\ufffd", text)


def markdown(text: str) -> str:
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", plain(text).strip())


def inert_link(url: str | None) -> str:
    """A safe link with nothing in it that would end it in any markup, or else nothing."""
    return quote(safe_link(url) or "", safe="%/:?#@!&*+,;=~")
