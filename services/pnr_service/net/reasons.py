"""A receiver's own words for a refusal, fit to be stored and shown."""

import html
import re
from urllib.parse import unquote

from pnr_service.model.secret_urls import HIDDEN

_READ_BYTES = 4096
_SHOWN_CHARACTERS = 200
_MARKUP = re.compile(r"<(script|style|title)\b.*?(?:</\1>|$)|<[^<>]*>", re.DOTALL | re.IGNORECASE)
# Shorter parts of a URL are words, which a reason may well use too.
_MAY_BE_SECRET = re.compile(r"[^/?&=;:@]{16,}|(?<=[=:])[^/?&=;:@]{6,}")


def reason_in(body: bytes, url: str) -> str:
    """One short line. Error pages often repeat the URL, whose secret is taken out."""
    text = body[:_READ_BYTES].decode(errors="replace")
    if text.lstrip().startswith("<"):
        text = html.unescape(_MARKUP.sub(" ", text))
    for part in _MAY_BE_SECRET.findall(url):
        text = text.replace(part, HIDDEN).replace(unquote(part), HIDDEN)
    line = " ".join("".join(one if one.isprintable() else " " for one in text).split())
    return line if len(line) <= _SHOWN_CHARACTERS else line[: _SHOWN_CHARACTERS - 1] + "…"
