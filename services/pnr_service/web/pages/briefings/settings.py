"""Setting a briefing up. A refused form comes back with its cause and what was typed."""

import time
from collections.abc import Mapping
from functools import cache
from zoneinfo import available_timezones

from fastapi import APIRouter, Request
from msgspec.structs import asdict
from starlette.responses import RedirectResponse, Response

from pnr_service.delivery.briefings.setting_up import configure, delete_briefing
from pnr_service.errors import BadInputError
from pnr_service.model.briefings.plan import Plan, check_briefing_name, day_numbers
from pnr_service.model.since import WEEKDAYS
from pnr_service.storage.briefings import BRIEFINGS, Briefing, require_briefing
from pnr_service.storage.headers import list_topics
from pnr_service.storage.transaction import Transaction
from pnr_service.web.bodies import Form
from pnr_service.web.dependencies import BriefingName, Service, TheService
from pnr_service.web.links import briefing_link
from pnr_service.web.pages.briefings.reading import overview, show

router = APIRouter()

# A form's fields have one value each, so each box that is ticked has a name of its own.
_TOPIC = "topic:"
_TYPED = ("at", "timezone", "words", "webhook", "webhook_format")


@router.get("/new-briefing")
def new_briefing_page(request: Request, service: TheService) -> Response:
    return _page(request, service, None, _as_form(Plan()))


@router.post("/new-briefing")
def add_briefing(request: Request, service: TheService, form: Form) -> Response:
    try:
        name = check_briefing_name(form.get("name", ""))
        if BRIEFINGS.read(service.store, name):
            raise BadInputError(f"there is a briefing {name!r} already")
        return _save(request, service, name, form)
    except BadInputError as error:
        return _page(request, service, None, form, str(error))


@router.get("/briefings/{briefing}/settings")
def briefing_settings_page(request: Request, service: TheService, name: BriefingName) -> Response:
    briefing = require_briefing(Transaction(service.store), name)
    form = _as_form(briefing.plan)
    if hook := briefing.hook:
        form |= {"webhook": hook.shown_url, "webhook_format": hook.format}
    return _page(request, service, briefing, form)


@router.post("/briefings/{briefing}/settings")
def save_briefing(
    request: Request, service: TheService, name: BriefingName, form: Form
) -> Response:
    briefing = require_briefing(Transaction(service.store), name)
    try:
        return _save(request, service, name, form)
    except BadInputError as error:
        return _page(request, service, briefing, form, str(error))


@router.post("/briefings/{briefing}/delete")
def discard_briefing(service: TheService, name: BriefingName, form: Form) -> Response:
    if "sure" not in form:
        raise BadInputError("tick the box to confirm")
    delete_briefing(service.store, name)
    return RedirectResponse("/briefings", 303)


def _save(request: Request, service: Service, name: str, form: Mapping[str, str]) -> Response:
    changes: dict[str, object] = {key: form[key].strip() for key in _TYPED if key in form}
    changes |= {
        "topics": [key.removeprefix(_TOPIC) for key in form if key.startswith(_TOPIC)],
        "emails": [form.get("emails", "")],
        "days": ",".join(day for day in WEEKDAYS if day in form) or "never",
        "review": "review" in form,
    }
    if changes.get("webhook_format") == "automatic":
        del changes["webhook_format"]
    _, secret = configure(
        service.store, name, changes, time.time(), allow_private=service.allow_private
    )
    if not secret:
        return RedirectResponse(briefing_link(name), 303)
    response = overview(request, service, name, secret=secret)
    response.headers["Cache-Control"] = "no-store"
    return response


def _as_form(plan: Plan) -> dict[str, object]:
    ticked = [WEEKDAYS[day] for day in day_numbers(plan.days)]
    ticked += [_TOPIC + topic for topic in plan.topics]
    return asdict(plan) | {"emails": "\n".join(plan.emails)} | dict.fromkeys(ticked, True)


def _page(
    request: Request,
    service: Service,
    briefing: Briefing | None,
    form: Mapping[str, object],
    error: str | None = None,
) -> Response:
    chosen = {key.removeprefix(_TOPIC) for key in form if key.startswith(_TOPIC)}
    return show(
        request,
        "settings.html",
        400 if error else 200,
        briefing=briefing,
        form=form,
        error=error,
        topics=sorted(chosen | {topic.name for topic in list_topics(service.store)}),
        weekdays=WEEKDAYS,
        zones=_zones(),
        has_mailer=service.mailer is not None,
    )


@cache
def _zones() -> list[str]:
    return sorted(available_timezones())
