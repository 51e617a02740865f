"""Delivering summaries in batch order, at least once. Each busy webhook has its own thread."""

import dataclasses
import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from msgspec.structs import replace

from pnr_service.delivery.webhooks.payloads import body_of, signed_headers
from pnr_service.errors import NotFoundError
from pnr_service.jobs import LeasedJob
from pnr_service.model.backoff import backoff_seconds
from pnr_service.ports import Store
from pnr_service.storage.headers import find_topic, header_keys
from pnr_service.storage.leases import Lease
from pnr_service.storage.transaction import Transaction
from pnr_service.storage.webhooks import WEBHOOKS, Webhook
from pnr_service.topics import history

if TYPE_CHECKING:
    from pnr_service.net.client import WebClient

logger = logging.getLogger(__name__)

REQUEST_SECONDS = 10.0
FIRST_RETRY_SECONDS = 2.0
LONGEST_RETRY_SECONDS = 900.0


@dataclasses.dataclass(frozen=True)
class WebhookSender:
    store: Store
    client: "WebClient | None" = None
    clock: Callable[[], float] = time.time

    def run(self, stop: threading.Event) -> None:
        self._job(stop).run(self._waiting, stop)

    def deliver_due(self, stop: threading.Event | None = None) -> None:
        """Send all that is due. A receiver that fails is left for a later pass."""
        list(self._job(stop or threading.Event()).once(self._waiting()))

    def _job(self, stop: threading.Event) -> LeasedJob[Webhook, None]:
        def work(lease: Lease[Webhook]) -> None:
            webhook = lease.claim(lambda one: one.next_attempt <= self.clock())
            with suppress(NotFoundError):
                while webhook and not stop.is_set():
                    webhook = self._send_next(lease, webhook)

        return LeasedJob(WEBHOOKS, self.store, self.clock, work, grace_seconds=1.0)

    def _waiting(self) -> dict[str, str]:
        """The topics with batches to send, those whose receivers work first."""
        now, transaction = self.clock(), Transaction(self.store)
        due = [one for one in WEBHOOKS.all(self.store) if one.due_at <= now]
        transaction.read(header_keys(one.topic for one in due))
        return {
            one.topic: one.target.url
            for one in sorted(due, key=lambda one: one.failures)
            if (topic := find_topic(transaction, one.topic)) and topic.last_batch > one.position
        }

    def _send_next(self, lease: Lease[Webhook], webhook: Webhook) -> Webhook | None:
        """The webhook after one more delivery, or None if there is no going on."""
        # A worker with no webhook to serve is spared the HTTP libraries.
        from pnr_service.net.client import FetchError, WebClient

        topic, summary = history.next_summary(
            self.store, webhook.topic, webhook.position, nothing_new=webhook.target.nothing_new
        )
        if summary is None:
            lease.update(lambda one: replace(one, position=topic.last_batch))
            return None
        body = body_of(summary, webhook.target.format, topic.settings.timezone)
        headers = signed_headers(
            webhook.secret, summary.id, self.clock(), body, both_ways=webhook.signs_both_ways
        )
        client = self.client or WebClient(deadline_seconds=REQUEST_SECONDS)
        client = dataclasses.replace(client, allow_private=webhook.target.allow_private)
        try:
            client.post(webhook.target.url, body, headers).raise_with_reason()
        except FetchError as error:
            pause = backoff_seconds(webhook.failures, FIRST_RETRY_SECONDS, LONGEST_RETRY_SECONDS)
            pause, now, cause = max(pause, error.retry_after_seconds or 0.0), self.clock(), error
            logger.warning(
                "the webhook of %r failed: %s; next try in %.0f s", webhook.topic, cause, pause
            )
            lease.update(lambda one: replace(one.failed(cause, now), next_attempt=now + pause))
            return None
        if (expired := topic.first_batch - 1 - webhook.position) > 0:
            logger.warning(
                "%d batches of %r expired before its webhook got them", expired, topic.name
            )
        return lease.update(
            lambda one: replace(lease.renewed(one).succeeded(self.clock()), position=summary.batch)
        )
