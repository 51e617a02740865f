"""The last look at an edition. Every edit is stored at once, so a draft outlives the browser."""

import re
import time
from typing import cast, get_args

from anyio import to_thread
from fastapi import APIRouter, Request
from starlette.responses import RedirectResponse, Response

from pnr_service.delivery.briefings.issuing import (
    commit_edition,
    edit_draft,
    upcoming,
)
from pnr_service.errors import BadInputError, OutdatedError
from pnr_service.model.briefings.draft import MAX_NOTE_CHARACTERS, Action, Draft
from pnr_service.runtime.draining import settle
from pnr_service.storage.briefings import BriefingContents, require_briefing
from pnr_service.storage.transaction import Transaction
from pnr_service.web.bodies import Form
from pnr_service.web.dependencies import BriefingName, Service, TheService
from pnr_service.web.links import briefing_link
from pnr_service.web.pages.briefings.reading import show

router = APIRouter()

_EDIT = re.compile(rf"({'|'.join(get_args(Action))}) (\d{{1,5}}) (\d{{1,5}})", re.ASCII)


@router.get("/briefings/{briefing}/draft")
def draft_page(request: Request, service: TheService, name: BriefingName) -> Response:
    return _review(request, service, name)


@router.post("/briefings/{briefing}/review")
async def start_review(service: TheService, name: BriefingName) -> Response:
    await to_thread.run_sync(_draft_afresh, service, name, limiter=service.ranking_turn)
    return RedirectResponse(briefing_link(name, "/draft"), 303)


@router.post("/briefings/{briefing}/draft")
def change_draft(request: Request, service: TheService, name: BriefingName, form: Form) -> Response:
    wish = form.get("do", "")
    edit = _EDIT.fullmatch(wish)

    def change(draft: Draft) -> Draft:
        draft = draft.noted(form.get("note", draft.frame.note))
        return draft.edited(cast(Action, edit[1]), int(edit[2]), int(edit[3])) if edit else draft

    try:
        briefing = edit_draft(
            service.store, name, form.get("version", ""), change, send=wish == "send"
        )
    except (BadInputError, OutdatedError) as error:
        status = 400 if isinstance(error, BadInputError) else 409
        return _review(request, service, name, status, str(error), form.get("note"))
    if wish == "send":
        return RedirectResponse(briefing_link(name, f"/editions/{briefing.last_edition}"), 303)
    if wish == "refresh":
        _draft_afresh(service, name)
    place = f"#section-{edit[2]}" if edit else ""
    return RedirectResponse(briefing_link(name, "/draft") + place, 303)


def _draft_afresh(service: Service, name: str) -> None:
    settle(service.backend)
    found = upcoming(service.backend, name, time.time(), afresh=True)
    commit_edition(service.store, found, time.time(), hold=True)


def _review(
    request: Request,
    service: Service,
    name: str,
    status: int = 200,
    error: str | None = None,
    note: str | None = None,
) -> Response:
    transaction = Transaction(service.store)
    briefing = require_briefing(transaction, name)
    if (draft := BriefingContents(transaction, name).draft()) is None:
        return RedirectResponse(briefing_link(name), 303)
    return show(
        request,
        "draft.html",
        status,
        briefing=briefing,
        draft=draft,
        error=error,
        note=draft.frame.note if note is None else note,
        longest_note=MAX_NOTE_CHARACTERS,
    )
