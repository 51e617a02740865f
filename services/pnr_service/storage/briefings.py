"""Briefings in the store: their settings, their editions, and the deliveries still to be made."""

from typing import TYPE_CHECKING

import msgspec
import xxhash
from msgspec.structs import replace

from pnr_service.errors import NotFoundError
from pnr_service.model.briefings.edition import Edition
from pnr_service.model.briefings.plan import HookFormat, Plan, check_briefing_name
from pnr_service.model.dates import format_instant
from pnr_service.ports import Key, Store
from pnr_service.storage import keys
from pnr_service.storage.leases import Leased, Table
from pnr_service.storage.records import compress, decompress
from pnr_service.storage.transaction import Transaction
from pnr_service.storage.webhooks import shown_url

if TYPE_CHECKING:
    from pnr_service.model.briefings.draft import Draft, Readers

# Outlasts any one delivery. A sender renews it before each.
LEASE_SECONDS = 45.0
KEPT_EDITIONS = 400
# A refusal may be a server's own mistake, so it is tried again for this many editions.
KEPT_REFUSED = 7
WEBHOOK = "webhook"


class Hook(msgspec.Struct, frozen=True, kw_only=True):
    url: str
    format: HookFormat = "json"
    allow_private: bool = False
    secret: str = ""

    @property
    def shown_url(self) -> str:
        return shown_url(self.url, is_chat=self.format != "json")


class Delivery(msgspec.Struct, frozen=True, kw_only=True):
    """An edition on its way `to` a mail address, or to the `WEBHOOK`."""

    edition: int
    to: str
    # A long edition is several messages in a chat.
    parts_sent: int = 0
    failures: int = 0
    next_attempt: float = 0.0
    error: str | None = None
    # The mail server will not have this edition, or knows no such address.
    is_refused: bool = False


class BriefingStatus(Plan, frozen=True, kw_only=True):
    """A briefing as it may be shown."""

    briefing: str
    webhook: str | None
    webhook_format: HookFormat | None
    next_edition: str | None
    last_edition: int
    has_draft: bool
    deliveries: tuple[Delivery, ...]
    # Given once, by the request that made it.
    secret: str | msgspec.UnsetType = msgspec.UNSET


class Briefing(Leased, frozen=True, kw_only=True):
    """A briefing as it is stored. Its hook holds secrets: show `BriefingStatus`."""

    name: str
    # Random. It tells the briefing from a deleted one of its name.
    life: str
    plan: Plan = Plan()
    hook: Hook | None = None
    next_edition: float | None = None
    last_edition: int = 0
    draft_since: float | None = None
    # Oldest first.
    deliveries: tuple[Delivery, ...] = ()
    lease: str | None = None
    leased_until: float = 0.0

    def shown(self) -> BriefingStatus:
        return BriefingStatus(
            **msgspec.structs.asdict(self.plan),
            briefing=self.name,
            webhook=self.hook.shown_url if self.hook else None,
            webhook_format=self.hook.format if self.hook else None,
            next_edition=format_instant(self.next_edition) if self.next_edition else None,
            last_edition=self.last_edition,
            has_draft=self.draft_since is not None,
            deliveries=self.deliveries,
        )

    @property
    def destinations(self) -> tuple[str, ...]:
        return (*([WEBHOOK] if self.hook else []), *self.plan.emails)

    @property
    def editions(self) -> range:
        return range(max(1, self.last_edition - KEPT_EDITIONS + 1), self.last_edition + 1)

    @property
    def next_deliveries(self) -> list[Delivery]:
        """For each destination the oldest, which the others wait for unless it was refused."""
        found, busy = [], set()
        for delivery in self.deliveries:
            if delivery.to not in busy:
                found.append(delivery)
            if not delivery.is_refused:
                busy.add(delivery.to)
        return found

    @property
    def troubles(self) -> list[str]:
        by_error: dict[str, list[str]] = {}
        for to, error in {one.to: one.error for one in self.deliveries if one.error}.items():
            by_error.setdefault(error, []).append("the webhook" if to == WEBHOOK else to)
        return [f"not yet delivered to {', '.join(to)}: {why}" for why, to in by_error.items()]


BRIEFINGS = Table(keys.BRIEFINGS, Briefing, LEASE_SECONDS)


class BriefingContents:
    """One briefing's editions, its draft, and what its readers have had."""

    def __init__(self, transaction: Transaction, name: str) -> None:
        self._transaction, self._name = transaction, name
        self._space = f"briefing:{xxhash.xxh3_128_hexdigest(name.encode())}"

    def editions(self, numbers: range) -> list[Edition]:
        stored = self._transaction.read(map(self._edition_key, numbers))
        return [decompress(data, Edition) for data in stored if data]

    def edition(self, number: int) -> Edition:
        for edition in self.editions(range(number, number + 1)):
            return edition
        raise NotFoundError(f"the briefing {self._name!r} has no edition {number}")

    def page(self, before: int | None, limit: int) -> tuple[list[Edition], int | None]:
        """The newest editions before this one, and what to give as `before` for the next page."""
        kept = require_briefing(self._transaction, self._name).editions
        numbers = range(kept.start, kept.stop if before is None else min(before, kept.stop))[::-1]
        return self.editions(numbers[:limit]), numbers[limit - 1] if numbers[limit:] else None

    def draft(self) -> "Draft | None":
        from pnr_service.model.briefings.draft import Draft

        self._transaction.guard(key := Key(self._space, b"draft"))
        [data] = self._transaction.read([key])
        return decompress(data, Draft) if data else None

    def readers(self) -> "Readers":
        from pnr_service.model.briefings.draft import Readers

        [data] = self._transaction.read([Key(self._space, b"readers")])
        return decompress(data, Readers) if data else Readers()

    def save_draft(self, draft: "Draft | None") -> None:
        self._transaction.write(Key(self._space, b"draft"), compress(draft) if draft else None)

    def issue(self, briefing: Briefing, draft: "Draft") -> Briefing:
        """The edition, how far it has read and its deliveries are all one commit."""
        transaction, number = self._transaction, briefing.last_edition + 1
        transaction.write(self._edition_key(number), compress(draft.edition))
        transaction.delete(self._edition_key(number - KEPT_EDITIONS))
        transaction.write(Key(self._space, b"readers"), compress(draft.read_by(self.readers())))
        self.save_draft(None)
        waiting = [
            one
            for one in briefing.deliveries
            if one.edition > number - (KEPT_REFUSED if one.is_refused else KEPT_EDITIONS)
        ]
        waiting += [Delivery(edition=number, to=to) for to in briefing.destinations]
        briefing = replace(
            briefing,
            last_edition=number,
            draft_since=None,
            deliveries=tuple(waiting),
        )
        BRIEFINGS.save(transaction, briefing.name, briefing)
        return briefing

    def drop(self) -> None:
        self._transaction.drop(self._space)

    def _edition_key(self, number: int) -> Key:
        return Key(self._space, b"e:%d" % number)


def require_briefing(transaction: Transaction, name: str) -> Briefing:
    briefing = BRIEFINGS.find(transaction, check_briefing_name(name))
    if briefing is None:
        raise NotFoundError(f"there is no briefing {name!r}")
    return briefing


def list_briefings(store: Store) -> list[Briefing]:
    return sorted(BRIEFINGS.all(store), key=lambda briefing: briefing.name)
