"""Making a briefing's next edition, holding it for review, and handing it over for delivery.

Each step is one conditional commit, so of several processes that take it, one succeeds.
"""

from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from pnr_service.delivery.briefings.compiling import compile_next
from pnr_service.errors import NotFoundError, OutdatedError
from pnr_service.model.briefings.draft import Draft
from pnr_service.ports import Backend, Store
from pnr_service.storage.briefings import BRIEFINGS, Briefing, BriefingContents, require_briefing
from pnr_service.storage.transaction import Transaction, transact


class Upcoming(NamedTuple):
    briefing: Briefing
    draft: Draft
    # The draft that waits in the store, if one does.
    waiting: Draft | None


def upcoming(backend: Backend, name: str, now: float, *, afresh: bool = False) -> Upcoming:
    """The next edition as it stands. Made `afresh`, it keeps a waiting draft's note and drops.

    If nothing has arrived since that draft, it keeps all of it.
    """
    transaction = Transaction(backend.store)
    briefing = require_briefing(transaction, name)
    contents = BriefingContents(transaction, briefing.name)
    waiting = contents.draft()
    if waiting and not afresh:
        return Upcoming(briefing, waiting, waiting)
    draft = compile_next(backend, briefing, contents.readers(), waiting, now)
    if waiting:
        draft = replace(draft.noted(waiting.frame.note), revision=waiting.revision + 1)
        if waiting.is_of_same_news(draft):
            frame = replace(waiting.frame, window=draft.frame.window, notices=draft.frame.notices)
            draft = replace(waiting, frame=frame, until=now, revision=draft.revision)
    return Upcoming(briefing, draft, waiting)


def commit_edition(store: Store, found: Upcoming, now: float, *, hold: bool) -> Briefing | None:
    """Issue the edition, or `hold` it for review. None if another process came first."""
    seen, draft, waiting = found

    def decide(transaction: Transaction) -> Briefing | None:
        briefing = BRIEFINGS.find(transaction, seen.name)
        contents = BriefingContents(transaction, seen.name)
        if not briefing or (briefing.life, briefing.last_edition) != (seen.life, seen.last_edition):
            return None
        if contents.draft() != waiting:
            return None
        if briefing.next_edition is not None and briefing.next_edition <= draft.until:
            briefing = replace(briefing, next_edition=briefing.plan.next_time(now))
        if not hold:
            return contents.issue(briefing, draft)
        contents.save_draft(draft)
        briefing = replace(briefing, draft_since=briefing.draft_since or now)
        BRIEFINGS.save(transaction, briefing.name, briefing)
        return briefing

    return transact(store, decide)


def edit_draft(
    store: Store, name: str, version: str, edit: Callable[[Draft], Draft], *, send: bool = False
) -> Briefing:
    """Change the draft of this `version`, and perhaps send it."""

    def decide(transaction: Transaction) -> Briefing:
        briefing = require_briefing(transaction, name)
        contents = BriefingContents(transaction, briefing.name)
        draft = contents.draft()
        if draft is None:
            raise NotFoundError(f"no draft of {name!r} is waiting; it may have been sent")
        if draft.version != version:
            raise OutdatedError("the draft has changed since you saw it; here it is now")
        draft = replace(edit(draft), revision=draft.revision + 1)
        if send:
            return contents.issue(briefing, draft)
        contents.save_draft(draft)
        return briefing

    return transact(store, decide)
