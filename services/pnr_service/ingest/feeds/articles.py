"""The articles behind one poll's entries."""

import logging
from collections.abc import Callable

from pnr_service.errors import BadInputError
from pnr_service.ingest.feeds.answers import article_text
from pnr_service.ingest.feeds.apart import run_apart
from pnr_service.ingest.feeds.hosts import Hosts
from pnr_service.ingest.feeds.teasers import with_article
from pnr_service.model.documents import Document
from pnr_service.model.secret_urls import hide_credentials
from pnr_service.net.client import FetchError, Reply, WebClient

log = logging.getLogger(__name__)

_ACCEPT = {"Accept": "text/html, application/xhtml+xml"}


class Articles:
    """Each is fetched once, for all topics. `has_time` is called before every step."""

    def __init__(self, client: WebClient, hosts: Hosts, has_time: Callable[[], bool]) -> None:
        self._client, self._hosts, self._has_time = client, hosts, has_time
        self._texts: dict[str, str] = {}

    def in_full(self, document: Document, language: str) -> Document:
        if not (url := document.url):
            return document
        if url not in self._texts:
            self._texts[url] = self._fetch(url)
        whole = with_article(document, self._texts[url], language)
        if whole is document and len(self._texts[url]) > len(document.text):
            _report(url, "the page is not the article, or is too long")
        return whole

    def _fetch(self, url: str) -> str:
        try:
            reply = fetch_page(self._client.before_each(self._await_turn), self._hosts, url)
            self._has_time()
            return run_apart(article_text, reply.body, reply.charset)
        except (FetchError, BadInputError) as error:
            _report(url, error)
        return ""

    def _await_turn(self, url: str) -> None:
        if not self._has_time():
            raise FetchError("this poll has no time left")
        self._hosts.await_turn(self._client, url)


def fetch_page(client: WebClient, hosts: Hosts, url: str) -> Reply:
    try:
        reply = client.get(url, _ACCEPT)
        reply.raise_for_status()
    except FetchError as error:
        hosts.heed(error, "articles")
        raise
    return reply


def _report(url: str, cause: object) -> None:
    log.warning("Kept the feed's own text for %r: %s", hide_credentials(url), cause)
