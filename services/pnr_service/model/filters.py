"""Which documents a topic takes."""

from collections.abc import Sequence
from urllib.parse import urlsplit

from pnr_service.model.documents import Document, outlet
from pnr_service.model.matching.matcher import Matcher, matcher_for
from pnr_service.model.matching.syntax import MalformedError, as_word_lists
from pnr_service.model.settings import Settings


def is_wanted(document: Document, settings: Settings) -> bool:
    if settings.ignore_source and is_from(document, settings.ignore_source):
        return False
    if not settings.match:
        return True
    matcher = matcher_for(settings.match, settings.language)
    return matcher.matches_article(document.title, document.text)


def feed_matcher(expression: str, language: str) -> Matcher:
    """Feeds once took any words and signs, so a stored expression may not be well formed."""
    try:
        return matcher_for(expression, language)
    except MalformedError:
        return matcher_for(as_word_lists(expression), language)


def is_from(document: Document, outlets: Sequence[str]) -> bool:
    """An outlet is a source's name, or a site with all its subdomains."""
    source = " ".join((document.source or "").casefold().split())
    # A feed with no title gives its host as the source.
    hosts = [f".{host}" for host in (outlet(None, document.url), source)]
    return any(
        name.casefold() == source or any(host.endswith(_site(name)) for host in hosts)
        for name in outlets
    )


def _site(name: str) -> str:
    """`.news.example`, from that host or a link to it. For any other name, what ends no host."""
    try:
        host = urlsplit(name if "//" in name else f"//{name}").hostname or ""
    except ValueError:
        host = ""
    return f".{host.removeprefix('www.')}" if "." in host else "\n"
