"""Webhooks in the store: where a topic's summaries go, and how far delivery has come."""

import re
from typing import Literal
from urllib.parse import urlsplit, urlunsplit

import msgspec
from msgspec.structs import replace

from pnr_service.model.secret_urls import HIDDEN, hide_credentials
from pnr_service.storage import keys
from pnr_service.storage.leases import Leased, Table

WebhookFormat = Literal["json", "slack"]

# Outlasts any one request. A sender renews it after each.
LEASE_SECONDS = 30.0

_TOKEN = re.compile(r"[\w-]{20,}")


def shown_url(url: str, *, is_chat: bool) -> str:
    """Without the parts that may be a secret, as the path of a chat's is."""
    parts = urlsplit(hide_credentials(url))
    path = f"/{HIDDEN}" if is_chat else _TOKEN.sub(HIDDEN, parts.path)
    return urlunsplit(parts._replace(path=path, query=_TOKEN.sub(HIDDEN, parts.query)))


class Target(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """What a user chooses about a webhook."""

    url: str
    format: WebhookFormat = "json"
    nothing_new: bool = False
    allow_private: bool = False

    def shown(self) -> "Target":
        return replace(self, url=shown_url(self.url, is_chat=self.format == "slack"))


class Webhook(Leased, frozen=True, kw_only=True):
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
    # False for a secret that an earlier release stored, whose receiver may expect one signature.
    signs_both_ways: bool = False

    @property
    def due_at(self) -> float:
        return max(self.next_attempt, self.leased_until)


WEBHOOKS = Table(keys.WEBHOOKS, Webhook, LEASE_SECONDS)
