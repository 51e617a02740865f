"""Being polite to each server: its requests to wait, its robots.txt, and a pace for articles."""

import threading
import time
from collections.abc import Callable
from typing import NamedTuple

import httpx

from pnr_service.errors import BadInputError
from pnr_service.ingest.feeds.answers import permission
from pnr_service.ingest.feeds.apart import run_apart
from pnr_service.net.client import FetchError, WebClient, server_of
from pnr_service.ports import Store
from pnr_service.storage import pauses
from pnr_service.storage.pauses import Asking

# After a 429 that names no time.
PAUSE_SECONDS = 60.0
ARTICLE_GAP_SECONDS = 0.5
# Well within a lease.
LONGEST_WAIT_SECONDS = 30.0
ROBOTS_SECONDS = 3600.0
_FAILED_ROBOTS_SECONDS = 300.0
# The least that RFC 9309 allows.
_ROBOTS_BYTES = 500 * 1024
_MOST_SITES = 500


class PausedError(FetchError):
    """No request was made, since the server has asked for none."""

    def __init__(self, server: str, until: float) -> None:
        super().__init__(f"{server} has asked for a pause")
        self.until = until


class _Robots(NamedTuple):
    # None if the server failed, which RFC 9309 takes for a ban.
    rules: bytes | None
    expires: float


class Hosts:
    """Shared by a poller's threads. Pauses are in the store, and so hold for every poller."""

    def __init__(self, store: Store, clock: Callable[[], float]) -> None:
        self._store, self._clock = store, clock
        self._lock = threading.Lock()
        self._robots: dict[tuple[str, bool], _Robots] = {}
        # By the monotonic clock, when each server may next be asked for an article.
        self._turns: dict[str, float] = {}

    def check_pause(self, url: str, asking: Asking) -> None:
        server = server_of(url)
        if (until := pauses.paused_until(self._store, server, asking)) > self._clock():
            raise PausedError(server, until)

    def heed(self, error: FetchError, asking: Asking) -> None:
        if error.busy_server:
            now, asked = self._clock(), error.retry_after_seconds
            until = now + (PAUSE_SECONDS if asked is None else asked)
            pauses.pause(self._store, error.busy_server, asking, until, now)

    def await_turn(self, client: WebClient, url: str) -> None:
        """Return when this article may be asked for, or raise `FetchError`."""
        self.check_pause(url, "articles")
        server, rules = server_of(url), self._robots_of(client, url)
        if rules is None:
            raise FetchError(f"the robots.txt of {server} cannot be read now")
        try:
            is_allowed, delay = run_apart(permission, rules, url) if rules else (True, 0.0)
        except BadInputError as error:
            raise FetchError(f"the robots.txt of {server}: {error}") from None
        if not is_allowed:
            raise FetchError(f"the robots.txt of {server} forbids it")
        with self._lock:
            now = time.monotonic()
            self._turns = {name: turn for name, turn in self._turns.items() if turn > now}
            turn = self._turns.get(server, now)
            if turn - now > LONGEST_WAIT_SECONDS:
                raise FetchError(f"{server} takes its next request in {turn - now:.0f} s")
            self._turns[server] = turn + max(ARTICLE_GAP_SECONDS, delay)
        time.sleep(turn - now)
        self.check_pause(url, "articles")

    def _robots_of(self, client: WebClient, url: str) -> bytes | None:
        address = f"{httpx.URL(url).scheme}://{server_of(url)}/robots.txt"
        key, now = (address, client.allow_private), self._clock()
        known = self._robots.get(key)
        if not known or known.expires <= now:
            rules = self._fetch_robots(client, address)
            known = _Robots(
                rules, now + (_FAILED_ROBOTS_SECONDS if rules is None else ROBOTS_SECONDS)
            )
            with self._lock:
                self._robots[key] = known
                if len(self._robots) > _MOST_SITES:
                    del self._robots[next(iter(self._robots))]
        return known.rules

    def _fetch_robots(self, client: WebClient, address: str) -> bytes | None:
        try:
            reply = client.get(address)
            reply.raise_for_status()
        except FetchError as error:
            self.heed(error, "articles")
            # A lasting fault, such as 404, means that there are no rules.
            return b"" if error.lasting else None
        return reply.body[:_ROBOTS_BYTES]
