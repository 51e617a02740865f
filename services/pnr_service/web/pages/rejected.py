"""The page of rejected input, which can be sent again or dismissed."""

import time
from functools import partial

from fastapi import APIRouter, Request
from starlette.responses import Response

from pnr_service.errors import BadDocumentError, BadInputError
from pnr_service.model.messages import Rejection
from pnr_service.model.wording import count
from pnr_service.runtime import rejected
from pnr_service.runtime.rejected_pages import open_rejection, rejection_page
from pnr_service.storage.publishing import rejection_counts
from pnr_service.storage.rejections import clear_rejections
from pnr_service.storage.transaction import Transaction, transact
from pnr_service.web.bodies import Form
from pnr_service.web.dependencies import Service, TheService
from pnr_service.web.events import format_cursor, parse_cursor
from pnr_service.web.links import with_query
from pnr_service.web.pages.editing import Question, Typed, go, number_in
from pnr_service.web.rendering import render

router = APIRouter()

_PER_PAGE = 50


@router.get("/rejected")
def rejected_page(
    request: Request, service: TheService, topic: str = "", before: str = ""
) -> Response:
    return _show(request, service, topic, before)


@router.post("/rejected/retry")
def retry(
    request: Request, service: TheService, form: Form, topic: str = "", before: str = ""
) -> Response:
    show = partial(_show, request, service, topic, before)
    if "id" not in form:
        listed = rejected.list_rejections(service.backend)
        chosen = [one for one in listed if topic in ("", one.topic)]
    elif one := _listed(service, form):
        chosen = [one]
    else:
        return show(outcome="That one has been dealt with already.")
    causes = {}
    for one in chosen:
        try:
            given = form.get("into", "").strip() or None
            rejected.retry(service.backend, one, given, time.time())
        except BadDocumentError as error:
            causes[one.id] = str(error)
    if "id" in form and causes:
        return show(400, causes=causes, into=form.get("into", ""))
    sent = f"Sent {count(len(chosen) - len(causes), 'document')} again."
    return show(
        outcome=sent + (f" {len(causes):,} would be rejected again." if causes else ""),
        causes=causes,
    )


@router.post("/rejected/dismiss")
def dismiss(
    request: Request, service: TheService, form: Form, topic: str = "", before: str = ""
) -> Response:
    here = with_query("/rejected", topic=topic, before=before)
    if "id" in form:
        if one := _listed(service, form):
            rejected.dismiss(service.store, one, time.time())
        return go(here)

    def decide(transaction: Transaction) -> None:
        topics = [topic] if topic else list(rejection_counts(service.store))
        total = clear_rejections(service.backend, transaction, topics, time.time())
        if total > (number_in(form, "agreed") or 0):
            text = f"{count(total, 'rejected document')} will no longer be listed, or sent again"
            answer = {"agreed": str(total)}
            raise Question(request, form, text, button="Dismiss all", answer=answer, back=here)

    transact(service.store, decide)
    return go(here)


def _listed(service: Service, form: Typed) -> Rejection | None:
    partition, offset = number_in(form, "partition"), number_in(form, "offset")
    if partition is None or offset is None:
        raise BadInputError("the form does not say where the rejection is; reload the page")
    return open_rejection(service.backend, partition, offset, form["id"])


def _show(
    request: Request, service: Service, topic: str, before: str, status: int = 200, **more: object
) -> Response:
    cursor = parse_cursor(before) if before else None
    page = rejection_page(service.backend, topic or None, cursor, _PER_PAGE)
    older = page.next and format_cursor(page.next)
    values = {"name": topic, "before": before, "page": page, "older": older, "causes": {}} | more
    return render(request, "rejected.html", status, **values)
