"""Feeds and pages as text: decoded once, by their declared label, as browsers understand it."""

import codecs
import re
from contextlib import suppress

import webencodings

_XML_LABEL = re.compile(rb"""<\?\w*xml\s[^<>]{0,100}?encoding\s*=\s*["']\s*([\w.:-]{1,40})""")
_PAGE_LABEL = re.compile(
    rb"""<!--.*?(?:-->|\Z)|<meta\s[^<>]{0,300}?charset\s*=\s*["']?\s*([\w.:-]{1,40})""",
    re.DOTALL | re.IGNORECASE,
)
_DECLARED_WITHIN_BYTES = 65_536
_STRAY_BYTES = 10
# How XML shows UTF-16 without a byte order mark.
_WIDE_STARTS = {b"<\0": "utf-16le", b"\0<": "utf-16be"}
# Python's codecs of these names lack characters that WHATWG's have, such as 𠮷 and ①.
_WIDER_CODECS = {"gbk": "gb18030", "euc-jp": "euc_jis_2004"}
# Feeds also bear names that only programmers use, such as cp932. Not every codec is a charset.
_CHARSET_FAMILIES = ("ascii", "big5", "cp", "euc", "gb", "iso", "koi", "mac", "shift", "utf")


def decode_markup(data: bytes, served_as: str | None = None) -> str:
    """By a byte order mark, else HTTP's label, else the text's own, else as UTF-8.

    A byte that does not fit becomes U+FFFD, and harms no other.
    """
    served, own = _encoding(served_as), _encoding(_own_label(data))
    if own and own.name.startswith("utf-16"):
        own = webencodings.UTF8  # or the label could not have been read
    encoding = served or own or _encoding(_WIDE_STARTS.get(data[:2])) or webencodings.UTF8
    # Servers stamp one label on all that they send. Only UTF-8 can be told right or wrong.
    is_disputed = served and own and (served.name == "utf-8") != (own.name == "utf-8")
    if is_disputed and _mostly_fits(data.decode(errors="replace")) != (encoding.name == "utf-8"):
        encoding = own
    text: str = webencodings.decode(data, encoding)[0]
    return text


def _own_label(data: bytes) -> str | None:
    head = data[:_DECLARED_WITHIN_BYTES]
    is_page = b"<html" in head[:2000].lower() or not re.search(rb"<(?:rss|feed|rdf:RDF)\b", head)
    labels = [*_XML_LABEL.findall(head[:2000]), *(_PAGE_LABEL.findall(head) if is_page else ())]
    return next((label.decode() for label in labels if label), None)


def _encoding(label: str | None) -> webencodings.Encoding | None:
    if not label:
        return None
    found = webencodings.lookup(label)
    if not found:
        with suppress(LookupError, ValueError):
            if (codec := codecs.lookup(label)).name.startswith(_CHARSET_FAMILIES):
                found = webencodings.lookup(codec.name) or webencodings.Encoding(codec.name, codec)
    if found and found.name in _WIDER_CODECS:
        return webencodings.Encoding(found.name, codecs.lookup(_WIDER_CODECS[found.name]))
    return found


def is_garbled(text: str) -> bool:
    """Whether the label was wrong, rather than a few bytes."""
    return text.count("\ufffd") > _STRAY_BYTES and not _mostly_fits(text)


def _mostly_fits(text: str) -> bool:
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    return text.count("\ufffd") * 2 < beyond_ascii
