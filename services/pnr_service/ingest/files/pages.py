"""Web pages: their main text, their metadata, and the feeds that they advertise."""

import re
import warnings
from html import unescape
from itertools import chain

from selectolax.lexbor import LexborHTMLParser

from pnr_engine.text import html_to_text
from pnr_service.errors import BadInputError
from pnr_service.ingest.files.structured_data import linked_data, microdata_dates, stated
from pnr_service.model.dates import parse_instant
from pnr_service.model.documents import safe_link

# trafilatura tries to import a proxy module that it has no use for here.
warnings.filterwarnings("ignore", message="SOCKS support in urllib3")

# Main-text extraction grows faster than its input, and no article has this many.
_MOST_TAGS = 20_000
# The parser compares each attribute of a tag with every other.
_MOST_ATTRIBUTES = 200
_HEAD_TAG = re.compile(r"""<(?:meta|link|base)\s(?:"[^"<]*+"|'[^'<]*+'|[^<>])*+>""", re.IGNORECASE)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_TAG = re.compile(r"""<([a-z][^\s<>]*+)(?:=\s*+"[^"]*+"|=\s*+'[^']*+'|[^<>])*+""", re.I)
_ATTRIBUTE = re.compile(r"""[^\s/="']++(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|\S*+))?""")
_TITLE = re.compile(r"<title[^<>]*+>([^<]*+)", re.IGNORECASE)
_OTHER_DATE_NAMES = (
    *("og:article:published_time", "og:published_time", "article:published", "pubdate"),
    *("publishdate", "publish-date", "dc.date.issued", "dcterms.issued", "dc.date"),
    *("parsely-pub-date", "sailthru.date", "citation_publication_date"),
)
_SITE_LAYOUT = re.compile(r"<(?:nav|aside|footer|main)[\s>]", re.IGNORECASE)


def page_fields(html: str, *, has_site: bool = False) -> dict[str, str]:
    """A saved page as a document's fields. Only a page with a site around it is trimmed."""
    tags = head_tags(html)
    named = {
        (tag.get("property") or tag.get("name", "")).lower(): tag.get("content", "") for tag in tags
    }
    canonical = next((tag.get("href") for tag in tags if tag.get("rel") == "canonical"), None)
    title = _TITLE.search(html)
    data = linked_data(html)
    dates = chain(
        map(named.get, ("article:published_time", "date")),
        stated(data, "datePublished"),
        microdata_dates(html),
        map(named.get, _OTHER_DATE_NAMES),
        stated(data, "dateCreated"),
        stated(data, "dateModified"),
    )
    return {
        "title": named.get("og:title")
        or (unescape(title[1][:2000]) if title else next(stated(data, "headline"), "")),
        "text": ((has_site or _SITE_LAYOUT.search(html)) and main_text(html)) or html_to_text(html),
        "url": safe_link(canonical) or safe_link(named.get("og:url")) or "",
        "source": named.get("og:site_name") or next(stated(data, "publisher"), ""),
        "published": next(filter(None, map(readable_date, dates)), ""),
    }


def main_text(html: str) -> str:
    """The article without the site around it, or "" if none is found."""
    import trafilatura

    if html.count("<") > 2 * _MOST_TAGS:
        return ""
    html = _TAG.sub(_bounded, html)
    text = trafilatura.extract(html, include_comments=False, include_tables=False) or ""
    return "\n\n".join(line for line in text.splitlines() if line.strip())


def readable_date(*candidates: object) -> str:
    """The first date that can be read. Metadata is not worth losing a document over."""
    for candidate in filter(None, candidates):
        try:
            parse_instant(candidate)
        except BadInputError:
            continue
        return str(candidate)
    return ""


def head_tags(html: str) -> list[dict[str, str]]:
    """The attributes of each meta, link and base, and under "<" which of these it is."""
    found = _HEAD_TAG.findall(_COMMENT.sub("", html))[:1000]
    # Building the whole tree would take quadratic time on deep nesting.
    tags = "".join([tag for tag in found if len(tag) < 10_000])
    nodes = LexborHTMLParser(tags.encode(errors="replace")).css("meta, link, base")
    return [
        {name: value or "" for name, value in node.attributes.items()} | {"<": node.tag or ""}
        for node in nodes
    ]


def _bounded(tag: re.Match[str]) -> str:
    """In a script, "a<b" looks like a tag too, and may run on over the script's end."""
    is_long = len(tag[0]) > 2 * _MOST_ATTRIBUTES and "</script" not in tag[0]
    is_crowded = is_long and len(_ATTRIBUTE.findall(tag[0])) > _MOST_ATTRIBUTES
    return f"<{tag[1][:100]}" if is_crowded else tag[0]
