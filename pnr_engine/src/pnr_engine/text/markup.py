"""HTML to plain text.

HTML parsers take quadratic time on deep or mismatched nesting, even lxml with no tree. Once a
branch of the pattern has begun it always matches, if need be to the end, or soon gives up.
So the scan is linear.
"""

import re
from html import unescape

_UNREAD = "script|style|title|noscript|template|figcaption|aside|nav|button|select"
_BLOCK = re.compile(
    "address|article|blockquote|body|caption|center|d[dlt]|details|div|fieldset|figure"
    "|footer|form|h[1-6r]|header|li|main|[ou]l|p|pre|section|summary|table|t[dhr]",
    re.IGNORECASE,
)
_MARKUP = re.compile(
    rf"""<!--.*?(?:-->|\Z)
      | <(?P<unread>{_UNREAD})(?=[\s>]).*?(?:</(?P=unread)\s*+>|\Z)
      | <(?P<hidden>div|span|p)(?=\s)[^<>]*?\shidden[\s>=].*?(?:</(?P=hidden)\s*+>|\Z)
      | <sup(?=[\s>])[^<>]*+>(?=\s?(?:<a\s|\[)).{{0,400}}?</sup>  # a footnote's mark
      | </?(?P<tag>[a-z][^\s/>]*+)(?:=\s*+"[^"]*+"|=\s*+'[^']*+'|[^>])*+>?
      | <[!?][^>]*+>?""",
    re.DOTALL | re.IGNORECASE | re.VERBOSE,
)
_OPENING = re.compile(
    r"<(?:/?(?:p|div|br|a|b|i|em|span|strong|h[1-6]|li|html|body)\b|!doctype)", re.I
)
_OPENING_BLOCK = re.compile(r"<(?:p|div|article|section|h[1-6]|html|body|!doctype)[\s>]", re.I)
_IMPOSSIBLE_CHARACTER = re.compile(r"&#\d{20,};?")  # unescape() raises on thousands of digits
_BLANK_LINES = re.compile(r"\n[^\S\n]*+(?:\n|(?=[-–*•] |\d\d?[.)] ))")  # or a list item's line


def _spacing(markup: re.Match[str]) -> str:
    tag = markup["tag"] or ""
    if tag.lower() == "br":
        return "\n"
    return "\n\n" if _BLOCK.fullmatch(tag) else ""


def html_to_text(html: str) -> str:
    """The readable text, with a blank line between blocks."""
    bare = _MARKUP.sub(_spacing, " ".join(html.split()))
    text = unescape(_IMPOSSIBLE_CHARACTER.sub("", bare))
    blocks = (" ".join(block.split()) for block in _BLANK_LINES.split(text))
    return "\n\n".join(filter(None, blocks))


def is_html_throughout(text: str) -> bool:
    """From a block's opening tag to a closing one, so no text that merely mentions markup."""
    return text.endswith(">") and _OPENING_BLOCK.match(text) is not None and "</" in text


def looks_like_html(text: str) -> bool:
    return ">" in text and _OPENING.search(text) is not None
