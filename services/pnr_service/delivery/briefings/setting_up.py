"""Setting, changing and removing a briefing."""

import secrets
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import urlsplit

import msgspec
from msgspec.structs import replace

from pnr_service.delivery.webhooks.payloads import signing_key
from pnr_service.delivery.webhooks.targets import checked_url, new_secret
from pnr_service.errors import BadInputError, Causes
from pnr_service.model.briefings.plan import HookFormat, check_briefing_name
from pnr_service.ports import Store
from pnr_service.storage.briefings import (
    BRIEFINGS,
    Briefing,
    BriefingContents,
    Hook,
    require_briefing,
)
from pnr_service.storage.transaction import Transaction, transact

_CHATS: dict[str, HookFormat] = {
    "slack.com": "slack",
    "discord.com": "discord",
    "discordapp.com": "discord",
    "webhook.office.com": "teams",
    "logic.azure.com": "teams",
    "api.powerplatform.com": "teams",
}


class Configured(NamedTuple):
    briefing: Briefing
    # The signing secret of a new JSON webhook, if one had to be made.
    secret: str | None


def configure(
    store: Store,
    name: str,
    changes: Mapping[str, object],
    now: float,
    *,
    allow_private: bool = False,
    secret: str | None = None,
) -> Configured:
    """Change some of the `Plan`, `webhook` and `webhook_format`. Creates the briefing."""
    name, changes = check_briefing_name(name), dict(changes)
    url, style = changes.pop("webhook", msgspec.UNSET), changes.pop("webhook_format", None)

    def decide(transaction: Transaction) -> Configured:
        stored = BRIEFINGS.find(transaction, name)
        old = stored or Briefing(name=name, life=secrets.token_hex(8))
        causes = Causes()
        with causes.of("settings"):
            plan = old.plan.changed(changes)
        with causes.of("webhook"):
            hook = _changed_hook(old.hook, url, style, allow_private)
        causes.raise_any()
        made = None
        if hook and (secret or not hook.secret):
            hook = replace(hook, secret=secret or (made := new_secret()))
            signing_key(hook.secret)
        is_rescheduled = not stored or plan.schedule != old.plan.schedule
        next_edition = plan.next_time(now) if is_rescheduled else old.next_edition
        briefing = replace(old, plan=plan, hook=hook, next_edition=next_edition)
        # What was mended should be tried at once, and another chat has none of the parts.
        waiting = (
            replace(one, next_attempt=0.0, parts_sent=one.parts_sent * (hook == old.hook))
            for one in old.deliveries
            if one.to in briefing.destinations
        )
        briefing = replace(briefing, deliveries=tuple(waiting))
        BRIEFINGS.save(transaction, name, briefing)
        return Configured(briefing, made if hook and hook.format == "json" else None)

    return transact(store, decide)


def delete_briefing(store: Store, name: str) -> None:
    def decide(transaction: Transaction) -> None:
        briefing = require_briefing(transaction, name)
        BriefingContents(transaction, briefing.name).drop()
        BRIEFINGS.remove(transaction, briefing.name)

    transact(store, decide)


def _changed_hook(old: Hook | None, url: object, style: object, allow_private: bool) -> Hook | None:
    if url in (None, ""):
        return None
    if url is msgspec.UNSET or (old and url in (old.url, old.shown_url)):
        if style and not old:
            raise BadInputError("the briefing has no webhook yet; give its URL")
        hook = old
    elif isinstance(url, str):
        url = checked_url(url, allow_private=allow_private)
        host = f".{urlsplit(url).hostname}"
        chat = next((one for site, one in _CHATS.items() if host.endswith(f".{site}")), None)
        # Trust in one receiver does not pass to the next.
        secret = old.secret if old else ""
        hook = Hook(url=url, format=chat or "json", allow_private=allow_private, secret=secret)
    else:
        raise BadInputError("webhook must be a URL or null")
    if not (hook and style):
        return hook
    if style not in ("json", *_CHATS.values()):
        raise BadInputError("the webhook's format must be json, slack, discord or teams")
    return replace(hook, format=style)
