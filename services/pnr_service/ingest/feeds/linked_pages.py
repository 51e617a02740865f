"""The articles behind a list of links, fetched as politely as a feed's are."""

import threading
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from pnr_service.errors import BadInputError
from pnr_service.ingest.feeds.answers import article_fields
from pnr_service.ingest.feeds.apart import run_apart
from pnr_service.ingest.feeds.articles import fetch_page
from pnr_service.ingest.feeds.hosts import Hosts
from pnr_service.ingest.feeds.teasers import with_article
from pnr_service.ingest.files.records import Link
from pnr_service.model.documents import Document
from pnr_service.net.client import FetchError, WebClient, check_url, server_of
from pnr_service.ports import Store

_AT_ONCE = 8


class LinkedPages:
    """`store` remembers which servers have asked for a pause."""

    def __init__(self, client: WebClient, store: Store) -> None:
        self._hosts = Hosts(store, time.time)
        self._client = client.before_each(partial(self._hosts.await_turn, client))
        self._servers: dict[str, threading.Lock] = defaultdict(threading.Lock)

    def fetch(self, links: Sequence[Link]) -> Iterator[dict[str, str] | str]:
        """For each link in turn, the fields of its page, or why there are none."""
        pool = ThreadPoolExecutor(_AT_ONCE, "links")
        try:
            pages = {link: pool.submit(self._page, link) for link in dict.fromkeys(links)}
            for link in links:
                yield pages[link].result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _page(self, link: Link) -> dict[str, str] | str:
        try:
            url = check_url(link.url)
            with self._servers[server_of(url)]:
                reply = fetch_page(self._client, self._hosts, url)
            fields = run_apart(article_fields, reply.body, reply.charset)
        except (FetchError, BadInputError) as error:
            return str(error)
        # With no headline to compare, only a page that is mostly about access is turned away.
        for title in [link.headline] if link.headline else ["", fields["title"]]:
            if with_article(Document(topic="", id="", title=title), fields["text"]).text:
                return fields
        return "the page shows no article; it may ask for consent, a login or JavaScript"
