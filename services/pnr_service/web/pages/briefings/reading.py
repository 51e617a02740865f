"""Briefings, their next editions and their past ones."""

import time

from anyio import to_thread
from fastapi import APIRouter, Request
from starlette.responses import Response

from pnr_service.delivery.briefings import formats
from pnr_service.delivery.briefings.issuing import upcoming
from pnr_service.errors import BadInputError, PnrError, UnavailableError
from pnr_service.model.briefings import phrases
from pnr_service.storage.briefings import BriefingContents, list_briefings, require_briefing
from pnr_service.storage.transaction import Transaction
from pnr_service.web.bodies import Form
from pnr_service.web.dependencies import BriefingName, Service, TheService
from pnr_service.web.links import briefing_link
from pnr_service.web.rendering import render

router = APIRouter()

_EDITIONS_LISTED = 14


def show(request: Request, template: str, status: int = 200, **values: object) -> Response:
    helpers = {"phrases": phrases, "formats": formats, "briefing_link": briefing_link}
    return render(request, f"briefings/{template}", status, **helpers, **values)


@router.get("/briefings")
def briefings_page(request: Request, service: TheService) -> Response:
    briefings = list_briefings(service.store)
    return show(request, "list.html", briefings=briefings, atom_key=service.access.feed_key())


@router.get("/briefings/{briefing}")
async def briefing_page(
    request: Request, service: TheService, name: BriefingName, before: int | None = None
) -> Response:
    def page() -> Response:
        service.take_in_waiting()
        return overview(request, service, name, before=before)

    return await to_thread.run_sync(page, limiter=service.ranking_turn)


@router.post("/briefings/{briefing}/test")
def test_briefing(
    request: Request, service: TheService, name: BriefingName, form: Form
) -> Response:
    to = "webhook" if "webhook" in form else form.get("to", "").strip()
    try:
        service.take_in_waiting()
        service.briefings.send_test(name, to)
    except UnavailableError:
        raise
    except PnrError as error:
        status = 400 if isinstance(error, BadInputError) else 502
        return overview(request, service, name, status, form=form, error=str(error))
    return overview(request, service, name, form=form, tested=to)


@router.get("/briefings/{briefing}/editions/{number}")
def edition_page(
    request: Request, service: TheService, name: BriefingName, number: int
) -> Response:
    transaction = Transaction(service.store)
    briefing = require_briefing(transaction, name)
    edition = BriefingContents(transaction, name).edition(number)
    waiting = [one for one in briefing.deliveries if one.edition == number]
    return show(request, "edition.html", briefing=briefing, edition=edition, waiting=waiting)


def overview(
    request: Request,
    service: Service,
    name: str,
    status: int = 200,
    before: int | None = None,
    **values: object,
) -> Response:
    briefing, draft, _ = upcoming(service.backend, name, time.time())
    past, older = BriefingContents(Transaction(service.store), name).page(before, _EDITIONS_LISTED)
    return show(
        request,
        "briefing.html",
        status,
        briefing=briefing,
        edition=draft.edition,
        past=past,
        older=older,
        has_mailer=service.mailer is not None,
        atom_key=service.access.feed_key(name),
        **{"form": {}, "error": None, "tested": None, "secret": None} | values,
    )
