"""Delivering summaries in batch order, at least once. Each busy webhook has its own thread."""

import dataclasses
import logging
import secrets
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from msgspec.structs import replace

from pnr_service.delivery.webhooks.payloads import body_of, signed_headers
from pnr_service.errors import NotFoundError, PnrError, UnavailableError
from pnr_service.ports import Store
from pnr_service.storage import webhooks
from pnr_service.storage.headers import find_topic, header_keys
from pnr_service.storage.transaction import Transaction
from pnr_service.storage.webhooks import LEASE_SECONDS, Webhook
from pnr_service.topics import history

if TYPE_CHECKING:
    from pnr_service.net.client import FetchError, WebClient

logger = logging.getLogger(__name__)

REQUEST_SECONDS = 10.0
FIRST_RETRY_SECONDS = 2.0
LONGEST_RETRY_SECONDS = 900.0
_ROUND_SECONDS = 0.5
_MOST_THREADS = 256


class WebhookSender:
    """Any number may share a store: a lease gives each webhook to one of them at a time."""

    def __init__(
        self,
        store: Store,
        *,
        client: "WebClient | None" = None,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self._store, self._client, self._clock = store, client, clock
        self._lease = secrets.token_hex(8)
        self._senders: dict[str, threading.Thread] = {}

    def run(self, stop: threading.Event) -> None:
        """Deliver until `stop` is set. Outages of the store are waited out."""
        while not stop.is_set():
            with suppress(UnavailableError):
                self._start_senders(stop)
            stop.wait(_ROUND_SECONDS)
        self._hand_over()

    def deliver_due(self, stop: threading.Event | None = None) -> None:
        """Send all that is due. A receiver that fails is left for a later pass."""
        stop, tried = stop or threading.Event(), set[str]()
        while not stop.is_set() and (started := self._start_senders(stop, tried)):
            tried.update(started)
            for topic in started:
                self._senders[topic].join()

    def _start_senders(self, stop: threading.Event, tried: set[str] | None = None) -> list[str]:
        self._senders = {name: one for name, one in self._senders.items() if one.is_alive()}
        passed_over = self._senders.keys() | (tried or set())
        waiting = [name for name in self._waiting() if name not in passed_over]
        started = waiting[: _MOST_THREADS - len(self._senders)]
        for name in started:
            sender = threading.Thread(target=self._work, args=(name, stop), daemon=True)
            self._senders[name] = sender
            sender.start()
        return started

    def _waiting(self) -> list[str]:
        """The topics with batches to send, those whose receivers work first."""
        now, transaction = self._clock(), Transaction(self._store)
        due = [one for one in webhooks.list_webhooks(self._store) if one.due_at <= now]
        transaction.read(header_keys(one.topic for one in due))
        return [
            one.topic
            for one in sorted(due, key=lambda one: one.failures)
            if (topic := find_topic(transaction, one.topic)) and topic.last_batch > one.position
        ]

    def _work(self, name: str, stop: threading.Event) -> None:
        # After an outage the lease runs out, and the position is where it was.
        with suppress(UnavailableError, NotFoundError):
            webhook = webhooks.claim(self._store, name, self._lease, self._clock())
            while webhook and not stop.is_set():
                webhook = self._send_next(webhook)
            self._release(name)

    def _send_next(self, webhook: Webhook) -> Webhook | None:
        """The webhook after one more delivery, or None if there is no going on."""
        # A worker with no webhook to serve is spared the HTTP libraries.
        from pnr_service.net.client import FetchError, WebClient

        topic, summary = history.next_summary(
            self._store, webhook.topic, webhook.position, nothing_new=webhook.target.nothing_new
        )
        if summary is None:
            self._update(webhook.topic, position=topic.last_batch)
            return None
        body = body_of(summary, webhook.target.format, topic.settings.timezone)
        headers = signed_headers(webhook.secret, summary.id, self._clock(), body)
        client = self._client or WebClient(deadline_seconds=REQUEST_SECONDS)
        client = dataclasses.replace(client, allow_private=webhook.target.allow_private)
        try:
            client.post(webhook.target.url, body, headers).raise_for_status()
        except FetchError as error:
            self._back_off(webhook, error)
            return None
        if (expired := topic.first_batch - 1 - webhook.position) > 0:
            logger.warning(
                "%d batches of %r expired before its webhook got them", expired, topic.name
            )
        return self._update(
            webhook.topic,
            position=summary.batch,
            last_success=self._clock(),
            failing_since=None,
            failures=0,
            last_error=None,
            leased_until=self._clock() + LEASE_SECONDS,
        )

    def _back_off(self, webhook: Webhook, error: "FetchError") -> None:
        pause = min(FIRST_RETRY_SECONDS * 2 ** min(webhook.failures, 20), LONGEST_RETRY_SECONDS)
        pause = max(pause, error.retry_after_seconds or 0.0)
        logger.warning(
            "the webhook of %r failed: %s; next try in %.0f s", webhook.topic, error, pause
        )
        self._update(
            webhook.topic,
            failing_since=webhook.failing_since or self._clock(),
            failures=webhook.failures + 1,
            last_error=str(error),
            next_attempt=self._clock() + pause,
        )

    def _hand_over(self) -> None:
        """Give requests under way a moment, then let another sender repeat them."""
        deadline = time.monotonic() + 1.0
        with suppress(PnrError):
            for name, sender in self._senders.items():
                sender.join(max(0.0, deadline - time.monotonic()))
                self._release(name)

    def _release(self, name: str) -> None:
        self._update(name, lease=None, leased_until=0.0)

    def _update(self, name: str, **fields: object) -> Webhook | None:
        return webhooks.update_leased(
            self._store, name, self._lease, lambda stored: replace(stored, **fields)
        )


@contextmanager
def delivering(store: Store) -> Iterator[None]:
    """Deliver in the background while the block runs."""
    stop = threading.Event()
    thread = threading.Thread(target=WebhookSender(store).run, args=(stop,), name="webhooks")
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
