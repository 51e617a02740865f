"""Webhooks in the store: where a topic's summaries go, and how far delivery has come."""

import re
from collections.abc import Callable
from typing import Literal
from urllib.parse import urlsplit, urlunsplit

import msgspec
from msgspec.structs import replace

from pnr_service.ports import Key, Store
from pnr_service.storage.feeds import hide_credentials
from pnr_service.storage.transaction import Transaction, transact, unpack

WebhookFormat = Literal["json", "slack"]

# Outlasts any one request. A sender renews it after each.
LEASE_SECONDS = 30.0
HIDDEN = "***"

_WEBHOOKS = "webhooks"
_TOKEN = re.compile(r"[\w-]{20,}")


class Target(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """What a user chooses about a webhook."""

    url: str
    format: WebhookFormat = "json"
    nothing_new: bool = False
    allow_private: bool = False

    def shown(self) -> "Target":
        """Without the parts of the URL that may be a secret, as the path of Slack's is."""
        parts = urlsplit(hide_credentials(self.url))
        path = f"/{HIDDEN}" if self.format == "slack" else _TOKEN.sub(HIDDEN, parts.path)
        query = _TOKEN.sub(HIDDEN, parts.query)
        return replace(self, url=urlunsplit(parts._replace(path=path, query=query)))


class Webhook(msgspec.Struct, frozen=True, kw_only=True):
    """A webhook as it is stored. Show only `target.shown()`, and never `secret`."""

    topic: str
    target: Target
    secret: str
    # The last batch that was delivered or passed over.
    position: int
    last_success: float | None = None
    failing_since: float | None = None
    failures: int = 0
    last_error: str | None = None
    next_attempt: float = 0.0
    lease: str | None = None
    leased_until: float = 0.0

    @property
    def due_at(self) -> float:
        return max(self.next_attempt, self.leased_until)


def list_webhooks(store: Store) -> list[Webhook]:
    return [unpack(data, Webhook) for data in store.scan(_WEBHOOKS).values()]


def find_webhook(transaction: Transaction, topic: str) -> Webhook | None:
    transaction.guard(_key(topic))
    return transaction.get(_key(topic), Webhook)


def read_webhook(store: Store, topic: str) -> Webhook | None:
    return find_webhook(Transaction(store), topic)


def save_webhook(transaction: Transaction, webhook: Webhook) -> None:
    transaction.put(_key(webhook.topic), webhook)


def remove_webhook(transaction: Transaction, topic: str) -> None:
    transaction.delete(_key(topic))


def claim(store: Store, topic: str, lease: str, now: float) -> Webhook | None:
    """The webhook, now under this lease, if it is due and no one else holds it."""

    def decide(transaction: Transaction) -> Webhook | None:
        webhook = find_webhook(transaction, topic)
        if webhook is None or webhook.due_at > now:
            return None
        webhook = replace(webhook, lease=lease, leased_until=now + LEASE_SECONDS)
        save_webhook(transaction, webhook)
        return webhook

    return transact(store, decide)


def update_leased(
    store: Store, topic: str, lease: str, change: Callable[[Webhook], Webhook]
) -> Webhook | None:
    """Change a webhook, unless it is gone or its lease has passed to another."""

    def decide(transaction: Transaction) -> Webhook | None:
        webhook = find_webhook(transaction, topic)
        if webhook is None or webhook.lease != lease:
            return None
        webhook = change(webhook)
        save_webhook(transaction, webhook)
        return webhook

    return transact(store, decide)


def _key(topic: str) -> Key:
    return Key(_WEBHOOKS, topic.encode())
