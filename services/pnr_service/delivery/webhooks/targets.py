"""Setting, changing and removing a topic's webhook."""

import base64
import secrets
from collections.abc import Mapping
from urllib.parse import urlsplit

import msgspec
from msgspec.structs import replace

from pnr_service.delivery.webhooks.payloads import SECRET_PREFIX, signing_key
from pnr_service.errors import BadInputError
from pnr_service.model.secret_urls import HIDDEN
from pnr_service.net.addresses import is_public
from pnr_service.net.client import check_url
from pnr_service.storage.records import Topic
from pnr_service.storage.transaction import Transaction
from pnr_service.storage.webhooks import WEBHOOKS, Target, Webhook


class HiddenUrlError(BadInputError):
    """The URL is one that was printed with its secret left out."""


def new_secret() -> str:
    return SECRET_PREFIX + base64.b64encode(secrets.token_bytes(24)).decode()


def as_changes(given: object) -> dict[str, object]:
    """A webhook in JSON is an object, a URL alone, or null for none."""
    if isinstance(given, dict):
        return given
    if given is None or isinstance(given, str):
        return {"url": given or ""}
    raise BadInputError("webhook must be an object, a URL or null")


def change_webhook(
    transaction: Transaction, topic: Topic, changes: Mapping[str, object], secret: str | None = None
) -> str | None:
    """Change some fields of the `Target`. An empty URL removes the webhook.

    A new webhook starts with the next batch; a changed one keeps its position and is tried at
    once. Returns the signing secret if one had to be made.
    """
    stored = WEBHOOKS.find(transaction, topic.name)
    if changes.get("url") == "":
        WEBHOOKS.remove(transaction, topic.name)
        return None
    target = _changed(stored.target if stored else None, changes)
    made = None if secret or stored else new_secret()
    webhook = stored or Webhook(
        topic=topic.name, target=target, secret=made or "", position=topic.last_batch
    )
    webhook = replace(
        webhook, target=target, secret=secret or webhook.secret, failures=0, next_attempt=0.0
    )
    if secret:
        webhook = replace(webhook, signs_both_ways=True)
    signing_key(webhook.secret)
    WEBHOOKS.save(transaction, topic.name, webhook)
    return made


def _changed(old: Target | None, changes: Mapping[str, object]) -> Target:
    if not old and "url" not in changes:
        raise BadInputError("the topic has no webhook yet; give its URL")
    try:
        target = msgspec.convert((msgspec.structs.asdict(old) if old else {}) | {**changes}, Target)
    except msgspec.ValidationError as error:
        raise BadInputError(f"bad webhook: {error}") from None
    if old and target.url in (old.url, old.shown().url):
        return replace(target, url=old.url)
    # Trust in one receiver does not pass to the next.
    allow_private = changes.get("allow_private") is True
    url = checked_url(target.url, allow_private=allow_private)
    return replace(target, url=url, allow_private=allow_private)


def checked_url(url: str, *, allow_private: bool) -> str:
    if HIDDEN in url:
        raise HiddenUrlError(f"the webhook's URL has {HIDDEN} where its secret was; give all of it")
    url = check_url(url)
    if not allow_private and _is_plainly_private(host := urlsplit(url).hostname):
        raise BadInputError(f"{host} is not a public address; give --allow-private if you trust it")
    return url


def _is_plainly_private(host: str | None) -> bool:
    """An early word for the usual mistake. Names are resolved and checked at each delivery."""
    try:
        return not is_public(host or "")
    except ValueError:
        return host == "localhost"
