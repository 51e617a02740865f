"""Setting a briefing up. A refused form comes back with its cause and what was typed."""

import time
from functools import cache
from zoneinfo import available_timezones

from fastapi import APIRouter, Request
from msgspec.structs import asdict
from starlette.responses import RedirectResponse, Response

from pnr_service.delivery.briefings.setting_up import configure, delete_briefing
from pnr_service.errors import BadFieldsError, BadInputError, Causes, OutdatedError
from pnr_service.model.briefings.plan import Plan, check_briefing_name, day_numbers
from pnr_service.model.since import WEEKDAYS
from pnr_service.storage.briefings import BRIEFINGS, Briefing, require_briefing
from pnr_service.storage.headers import list_topics
from pnr_service.storage.transaction import Transaction
from pnr_service.web.bodies import Form
from pnr_service.web.dependencies import BriefingName, Service, TheService
from pnr_service.web.links import briefing_link
from pnr_service.web.pages.briefings.reading import overview, show
from pnr_service.web.pages.editing import Filled, Typed, Values, clashes, edited

router = APIRouter()

# A form's fields have one value each, so each box that is ticked has a name of its own.
_TOPIC = "topic:"
_TYPED = ("at", "timezone", "words", "review", "webhook", "webhook_format")


@router.get("/new-briefing")
def new_briefing_page(request: Request, service: TheService) -> Response:
    return _page(request, service, None)


@router.post("/new-briefing")
def add_briefing(request: Request, service: TheService, form: Form) -> Response:
    causes, name = Causes(), ""
    with causes.of("name"):
        name = check_briefing_name(form.get("name", ""))
        if BRIEFINGS.read(service.store, name):
            raise BadInputError(f"there is a briefing {name!r} already")
    return _save(request, service, name, None, form, causes)


@router.get("/briefings/{briefing}/settings")
def briefing_settings_page(request: Request, service: TheService, name: BriefingName) -> Response:
    return _page(request, service, require_briefing(Transaction(service.store), name))


@router.post("/briefings/{briefing}/settings")
def save_briefing(
    request: Request, service: TheService, name: BriefingName, form: Form
) -> Response:
    briefing = _same_briefing(service, name, form)
    causes = Causes(clashes(form, _values(briefing, form)))
    return _save(request, service, name, briefing, form, causes)


@router.post("/briefings/{briefing}/delete")
def discard_briefing(service: TheService, name: BriefingName, form: Form) -> Response:
    if "sure" not in form:
        raise BadInputError("tick the box to confirm")
    delete_briefing(service.store, _same_briefing(service, name, form).name)
    return RedirectResponse("/briefings", 303)


def _same_briefing(service: Service, name: str, form: Typed) -> Briefing:
    briefing = require_briefing(Transaction(service.store), name)
    if form.get("life", briefing.life) != briefing.life:
        raise OutdatedError(f"the briefing {name!r} was deleted and added again; reload the page")
    return briefing


def _save(
    request: Request,
    service: Service,
    name: str,
    briefing: Briefing | None,
    form: Typed,
    causes: Causes,
) -> Response:
    stored = _values(briefing, form)
    edits = edited(form, stored)
    wanted = stored | edits
    changes = {key: edits[key] for key in _TYPED if key in edits} | {
        "topics": [key.removeprefix(_TOPIC) for key in _topic_boxes(wanted) if wanted[key]],
        "emails": [wanted["emails"]],
        "days": ",".join(day for day in WEEKDAYS if wanted[day]) or "never",
    }
    if changes.get("webhook_format") == "automatic":
        del changes["webhook_format"]
    with causes.of("settings"):
        if causes:
            Plan().changed({key: changes[key] for key in changes if "webhook" not in key})
        else:
            _, secret = configure(
                service.store, name, changes, time.time(), allow_private=service.allow_private
            )
    if causes:
        return _page(request, service, briefing, form, BadFieldsError(causes))
    if not secret:
        return RedirectResponse(briefing_link(name), 303)
    response = overview(request, service, name, secret=secret)
    response.headers["Cache-Control"] = "no-store"
    return response


def _topic_boxes(values: Values) -> list[str]:
    return [key for key in values if key.startswith(_TOPIC)]


def _values(briefing: Briefing | None, typed: Typed) -> dict[str, object]:
    """With a box for each topic that is ticked, in the store or in the form."""
    plan, hook = (briefing.plan, briefing.hook) if briefing else (Plan(), None)
    values = asdict(plan) | {
        "name": "",
        "emails": "\n".join(plan.emails),
        "webhook": hook.shown_url if hook else "",
        "webhook_format": hook.format if hook else "automatic",
    }
    del values["topics"], values["days"]
    values |= {day: number in day_numbers(plan.days) for number, day in enumerate(WEEKDAYS)}
    values |= {_TOPIC + topic: True for topic in plan.topics}
    return values | {box: False for box in _topic_boxes(typed) if box not in values}


def _page(
    request: Request,
    service: Service,
    briefing: Briefing | None,
    typed: Typed | None = None,
    error: BadInputError | None = None,
) -> Response:
    form = Filled(_values(briefing, typed or {}), typed, error)
    chosen = {key.removeprefix(_TOPIC) for key in _topic_boxes(form)}
    return show(
        request,
        "settings.html",
        400 if error else 200,
        briefing=briefing,
        form=form,
        topics=sorted(chosen | {topic.name for topic in list_topics(service.store)}),
        weekdays=WEEKDAYS,
        zones=_zones(),
        has_mailer=service.mailer is not None,
    )


@cache
def _zones() -> list[str]:
    return sorted(available_timezones())
