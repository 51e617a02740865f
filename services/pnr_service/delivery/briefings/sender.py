"""Making editions as they fall due, and delivering each at least once to each destination."""

import dataclasses
import logging
import secrets
import threading
import time
from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, Literal, NamedTuple

from msgspec.structs import replace

from pnr_service.delivery.mail import Mail, Mailer, MailError
from pnr_service.errors import BadInputError, OutdatedError, PnrError, UnavailableError
from pnr_service.jobs import LeasedJob
from pnr_service.model.backoff import backoff_seconds
from pnr_service.model.briefings import phrases
from pnr_service.model.briefings.edition import Edition
from pnr_service.model.briefings.plan import check_address
from pnr_service.ports import Backend
from pnr_service.storage.briefings import (
    BRIEFINGS,
    LEASE_SECONDS,
    WEBHOOK,
    Briefing,
    BriefingContents,
    Delivery,
    Hook,
    require_briefing,
)
from pnr_service.storage.leases import Lease, LeaseLostError
from pnr_service.storage.transaction import Transaction

if TYPE_CHECKING:
    from pnr_service.net.client import WebClient

logger = logging.getLogger(__name__)

Outcome = Literal["sent", "held", "retried"]

NO_MAILER = "no mail server is set; give PNR_SMTP and PNR_MAIL_FROM"
REQUEST_SECONDS = 10.0
FIRST_RETRY_SECONDS = 5.0
LONGEST_RETRY_SECONDS = 1800.0
LONGEST_REFUSED_SECONDS = 6 * 3600.0
_EDITIONS_AT_ONCE = 2
_CLAIM_PAUSE_SECONDS = 0.2


class Sent(NamedTuple):
    """`retried` is for when there was no news, and an earlier edition was still on its way."""

    outcome: Outcome
    briefing: Briefing


@dataclasses.dataclass(frozen=True)
class BriefingSender:
    backend: Backend
    mailer: Mailer | None = None
    client: "WebClient | None" = None
    clock: Callable[[], float] = time.time

    def run(self, stop: threading.Event) -> None:
        from pnr_service.delivery.briefings.notices import Warmup

        warmup = Warmup(self.backend, self.clock)
        self._job(stop).run(lambda: self._due(warmup.is_over), stop)

    def work_due(self) -> None:
        """One pass. A destination that fails is left for a later one."""
        list(self._job(threading.Event()).once(self._due(lambda: True)))

    def send_now(self, name: str, *, reviewed: bool = False) -> Sent:
        """Make the next edition, and try every delivery that waits, whenever it is due."""
        from pnr_service.delivery.briefings.issuing import commit_edition, upcoming

        store = self.backend.store
        before = require_briefing(Transaction(store), name)
        lease = self._wait_for_lease(before.name)
        try:
            found = upcoming(self.backend, name, self.clock(), afresh=not reviewed)
            is_repeat = before.deliveries or before.last_edition != found.briefing.last_edition
            hold = found.briefing.plan.review and not reviewed
            outcome: Outcome = "held" if hold else "sent"
            if is_repeat and not found.draft.texts and not found.waiting:
                outcome = "retried"
            elif not commit_edition(store, found, self.clock(), hold=hold):
                raise LeaseLostError
            return Sent(outcome, self._deliver(lease, threading.Event(), is_forced=True))
        except LeaseLostError:
            raise OutdatedError(f"another process has sent or changed {name!r} meanwhile") from None
        finally:
            lease.release()

    def send_test(self, name: str, to: str) -> None:
        """The next edition as it stands, to one address or the `WEBHOOK`. Nothing is recorded."""
        from pnr_service.delivery.briefings.issuing import upcoming

        briefing, draft, _ = upcoming(self.backend, name, self.clock())
        title = f"[Test] {draft.frame.title}"
        edition = replace(draft.edition, id=secrets.token_hex(16), title=title)
        if to != WEBHOOK:
            self._mail(edition, check_address(to))
        elif briefing.hook:
            self._post(edition, briefing.hook, 0, lambda _: None)
        else:
            raise BadInputError(f"the briefing {name!r} has no webhook")

    def _job(self, stop: threading.Event) -> LeasedJob[Briefing, None]:
        def work(lease: Lease[Briefing]) -> None:
            from pnr_service.delivery.briefings.issuing import commit_edition, upcoming

            briefing = lease.claim(lambda one: bool(self._is_time(one) or self._ready(one)))
            if briefing and self._is_time(briefing):
                found = upcoming(self.backend, briefing.name, self.clock(), afresh=True)
                if self._is_time(found.briefing):
                    hold = found.briefing.plan.review
                    commit_edition(self.backend.store, found, self.clock(), hold=hold)
            if briefing:
                self._deliver(lease, stop)

        store = self.backend.store
        return LeasedJob(BRIEFINGS, store, self.clock, work, _EDITIONS_AT_ONCE, grace_seconds=2.0)

    def _due(self, may_compile: Callable[[], bool]) -> dict[str, str]:
        free = (
            one for one in BRIEFINGS.all(self.backend.store) if one.leased_until <= self.clock()
        )
        return {
            one.name: one.name
            for one in free
            if (may_compile() if self._is_time(one) else self._ready(one))
        }

    def _is_time(self, briefing: Briefing) -> bool:
        return briefing.next_edition is not None and briefing.next_edition <= self.clock()

    def _ready(self, briefing: Briefing) -> list[Delivery]:
        """A process with no mail server says so once, and leaves mail to those that have one."""
        return [
            one
            for one in briefing.next_deliveries
            if one.next_attempt <= self.clock()
            and (self.mailer or one.to == WEBHOOK or not one.error)
        ]

    def _wait_for_lease(self, name: str) -> Lease[Briefing]:
        lease = Lease(BRIEFINGS, self.backend.store, name, self.clock)
        deadline = time.monotonic() + 2 * LEASE_SECONDS
        while not lease.claim(lambda _: True):
            require_briefing(Transaction(self.backend.store), name)
            if time.monotonic() > deadline:
                raise PnrError(f"another process is still sending {name!r}")
            time.sleep(_CLAIM_PAUSE_SECONDS)
        return lease

    def _deliver(
        self, lease: Lease[Briefing], stop: threading.Event, *, is_forced: bool = False
    ) -> Briefing:
        """Each destination gets its editions in order, until one fails."""
        tried: set[tuple[str, int]] = set()
        silences = 0
        while True:
            briefing = lease.update(lease.renewed)
            ready = briefing.next_deliveries if is_forced else self._ready(briefing)
            ready = [one for one in ready if (one.to, one.edition) not in tried]
            if not ready or stop.is_set():
                return briefing
            # Those that worked last time go first, so that none waits behind one that hangs.
            first = min(ready, key=lambda one: one.failures)
            delivery = next(one for one in ready if one.to == first.to)
            try:
                self._send(lease, briefing, delivery)
            except UnavailableError:
                raise
            except PnrError as error:
                scope = error.scope if isinstance(error, MailError) else "address"
                silences += scope == "unknown"
                is_servers = scope == "server" or (scope == "unknown" and silences > 1)
                hit = [one for one in ready if one.to != WEBHOOK] if is_servers else [delivery]
                tried.update((one.to, one.edition) for one in hit)
                self._note_failure(lease, delivery, hit, error)
                if not is_forced:
                    logger.warning(
                        "the briefing %r did not reach %s: %s", lease.name, delivery.to, error
                    )
            else:
                _record(lease, [delivery], lambda _: None)

    def _send(self, lease: Lease[Briefing], briefing: Briefing, delivery: Delivery) -> None:
        contents = BriefingContents(Transaction(self.backend.store), briefing.name)
        edition = contents.edition(delivery.edition)

        def note_parts(sent: int) -> None:
            _record(lease, [delivery], lambda one: replace(one, parts_sent=sent))

        if delivery.to != WEBHOOK:
            self._mail(edition, delivery.to)
        elif briefing.hook:
            self._post(edition, briefing.hook, delivery.parts_sent, note_parts)
        logger.info("sent edition %d of %r to %s", delivery.edition, briefing.name, delivery.to)

    def _mail(self, edition: Edition, to: str) -> None:
        from pnr_service.delivery.briefings.formats import as_html, as_text

        if self.mailer is None:
            raise MailError(NO_MAILER)
        mail = Mail(
            id=edition.id,
            time=self.clock(),
            subject=phrases.subject(edition),
            text=as_text(edition),
            html=as_html(edition),
        )
        self.mailer.send(mail, to)

    def _post(
        self, edition: Edition, hook: Hook, parts_sent: int, on_sent: Callable[[int], None]
    ) -> None:
        # A worker with no briefing to serve is spared the HTTP libraries.
        from pnr_service.delivery.briefings.chat import bodies_of
        from pnr_service.delivery.webhooks.payloads import signed_headers
        from pnr_service.net.client import WebClient

        client = self.client or WebClient(deadline_seconds=REQUEST_SECONDS)
        client = dataclasses.replace(client, allow_private=hook.allow_private)
        bodies = bodies_of(edition, hook.format)
        for number, body in enumerate(bodies[parts_sent:], parts_sent + 1):
            message_id = edition.id if number == 1 else f"{edition.id}-{number}"
            headers = signed_headers(hook.secret, message_id, self.clock(), body, both_ways=True)
            client.post(hook.url, body, headers).raise_with_reason()
            on_sent(number)

    def _note_failure(
        self, lease: Lease[Briefing], tried: Delivery, hit: Collection[Delivery], error: PnrError
    ) -> None:
        """Only the one that was `tried` counts a failure, so that another goes first next time."""
        is_refused = isinstance(error, MailError) and error.is_refused
        longest = LONGEST_REFUSED_SECONDS if is_refused else LONGEST_RETRY_SECONDS
        pause = backoff_seconds(sum(one.failures for one in hit), FIRST_RETRY_SECONDS, longest)
        pause = max(pause, getattr(error, "retry_after_seconds", None) or 0.0)

        def failed(one: Delivery) -> Delivery:
            if self.mailer is None and one.to != WEBHOOK:
                return replace(one, error=one.error or str(error))
            return replace(
                one,
                failures=one.failures + (one.to == tried.to),
                next_attempt=self.clock() + pause,
                error=str(error),
                is_refused=is_refused,
            )

        _record(lease, hit, failed)


def _record(
    lease: Lease[Briefing], hit: Collection[Delivery], change: Callable[[Delivery], Delivery | None]
) -> None:
    """Change these deliveries as they now stand. None ends one."""
    keys = {(one.to, one.edition) for one in hit}

    def changed(briefing: Briefing) -> Briefing:
        deliveries = (change(d) if (d.to, d.edition) in keys else d for d in briefing.deliveries)
        return lease.renewed(replace(briefing, deliveries=tuple(filter(None, deliveries))))

    lease.update(changed)
