"""OPML, the list of subscriptions that feed readers export."""

import re
from collections.abc import Iterator, Mapping, Sequence
from html import escape, unescape
from typing import NamedTuple

from pnr_service.errors import BadInputError
from pnr_service.model.documents import MAX_BODY_BYTES

# Exports often leave & and < unescaped, which an XML parser would refuse or silently drop.
# listparser garbles undeclared UTF-8, and takes quadratic time on deep nesting.
_TAG = re.compile(
    r"""<!--.*?(?:-->|\Z)
      | <(?P<end>/)?outline\b(?P<attributes>(?:=\s*+"[^"]*+"|=\s*+'[^']*+'|[^<>])*+)>?""",
    re.DOTALL | re.IGNORECASE | re.VERBOSE,
)
_ATTRIBUTE = re.compile(r"""(?<![\w:])([\w:]++)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)')""")
# With its semicolon only, or the "&copy=1" of a URL would become a sign.
_REFERENCE = re.compile(r"&#?\w{1,10};")
_CONTROL = re.compile("[\0-\x1f\x7f-\x9f\ufffe\uffff]")
_DECLARED_ENCODING = re.compile(rb"""\s*<\?xml[^>]{0,100}encoding=["']([\w-]+)""")


class Outline(NamedTuple):
    url: str
    title: str
    # The innermost one.
    folder: str | None


def opml_lines(folders: Mapping[str, Sequence[Outline]]) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>'
    yield '<opml version="2.0">'
    yield "  <head><title>PNR feeds</title></head>"
    yield "  <body>"
    for folder, outlines in folders.items():
        yield f"    <outline text={_quoted(folder)} title={_quoted(folder)}>"
        for outline in outlines:
            title, url = _quoted(outline.title), _quoted(outline.url)
            yield f'      <outline type="rss" text={title} title={title} xmlUrl={url}/>'
        yield "    </outline>"
    yield "  </body>"
    yield "</opml>"


def _quoted(text: str) -> str:
    """In ASCII, so that the declaration is true whatever encoding the shell writes."""
    legal = escape(_CONTROL.sub(" ", text))
    return f'"{legal.encode("ascii", "xmlcharrefreplace").decode()}"'


def parse_opml(data: bytes, encoding: str | None = None) -> list[Outline]:
    if len(data) > MAX_BODY_BYTES:
        raise BadInputError("the OPML file is over the limit of 16 MiB")
    declared = _DECLARED_ENCODING.match(data)
    encoding = encoding or (declared[1].decode() if declared else "utf-8")
    try:
        text = data.decode(encoding)
    except (UnicodeError, LookupError):
        raise BadInputError(f"not valid {encoding} text; name its --encoding") from None
    if not re.search(r"<opml\b", text, re.IGNORECASE):
        raise BadInputError("this is not an OPML file; add one feed with `pnr feed add`")

    found = []
    folders: list[str | None] = [None]
    for tag in _TAG.finditer(text):
        if tag["end"] and len(folders) > 1:
            folders.pop()
        if tag["end"] or tag["attributes"] is None:
            continue
        attributes = {
            name.lower(): _REFERENCE.sub(lambda each: unescape(each[0]), double or single)
            for name, double, single in _ATTRIBUTE.findall(tag["attributes"])
        }
        title = " ".join((attributes.get("text") or attributes.get("title", "")).split())
        if url := attributes.get("xmlurl", "").strip():
            found.append(Outline(url, title, folders[-1]))
        if not tag["attributes"].rstrip().endswith("/"):
            folders.append(title if title and not url else folders[-1])
    return found
