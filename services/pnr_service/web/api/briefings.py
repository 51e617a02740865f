"""The JSON API of briefings and their editions."""

import time
from typing import Annotated, Literal

import msgspec
from anyio import to_thread
from fastapi import APIRouter, Query
from starlette.responses import Response

from pnr_service.delivery.briefings import formats
from pnr_service.delivery.briefings.compiling import compile_since
from pnr_service.delivery.briefings.issuing import upcoming
from pnr_service.delivery.briefings.sender import Outcome
from pnr_service.delivery.briefings.setting_up import configure, delete_briefing
from pnr_service.model.briefings.edition import Edition
from pnr_service.model.briefings.plan import DEFAULT_WORDS, MAX_WORDS, HookFormat, Plan
from pnr_service.runtime.draining import settle, settle_if_unattended
from pnr_service.storage.briefings import (
    BriefingContents,
    BriefingStatus,
    list_briefings,
    require_briefing,
)
from pnr_service.storage.transaction import Transaction
from pnr_service.web.api.replies import JsonReply, gives, json_of
from pnr_service.web.bodies import RequestBody, settings_in
from pnr_service.web.dependencies import BriefingName, TheService

router = APIRouter(prefix="/api", tags=["briefings"])

Format = Annotated[Literal["json", "text", "markdown", "html"], Query(alias="format")]

_MEDIA_TYPES = {"text": "text/plain", "markdown": "text/markdown", "html": "text/html"}
# The mail's styles are inline. It has no script, and loads nothing.
_MAIL_POLICY = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'; sandbox"


class BriefingChanges(Plan, frozen=True, kw_only=True):
    """Any of the settings. Those left out stay as they are; a null webhook removes it."""

    webhook: str | None = None
    webhook_format: HookFormat | None = None


class Briefings(msgspec.Struct, frozen=True):
    briefings: list[BriefingStatus]


class Editions(msgspec.Struct, frozen=True):
    editions: list[Edition]
    next: int | None


class Sending(msgspec.Struct, frozen=True):
    """What failed is in the briefing's `deliveries`, and is tried again."""

    outcome: Outcome
    briefing: BriefingStatus


@router.get("/brief", responses=gives(Edition, "An edition that is neither sent nor stored."))
async def brief(
    service: TheService,
    topic: Annotated[list[str] | None, Query(description="Repeatable. Default: all.")] = None,
    since: str = "24h",
    words: Annotated[int, Query(ge=1, le=MAX_WORDS)] = DEFAULT_WORDS,
    timezone: str | None = None,
    style: Format = "json",
) -> Response:
    """One briefing across topics, now."""

    def reply() -> Response:
        settle_if_unattended(service.backend)
        edition = compile_since(service.backend, topic or [], since, time.time(), words, timezone)
        return _formatted(edition, style)

    return await to_thread.run_sync(reply, limiter=service.ranking_turn)


@router.get("/briefings", responses=gives(Briefings, "By name."))
def list_all_briefings(service: TheService) -> JsonReply:
    """Every briefing, with its schedule and what has not been delivered."""
    return JsonReply(Briefings([one.shown() for one in list_briefings(service.store)]))


@router.get("/briefings/{briefing}", responses=gives(BriefingStatus, "The briefing."))
def get_briefing(service: TheService, name: BriefingName) -> JsonReply:
    """A briefing's settings and state."""
    return JsonReply(require_briefing(Transaction(service.store), name).shown())


@router.put(
    "/briefings/{briefing}",
    responses=gives(BriefingStatus, "The briefing as it now is."),
    openapi_extra={"requestBody": json_of(BriefingChanges) | {"required": True}},
)
def set_briefing(service: TheService, name: BriefingName, body: RequestBody) -> JsonReply:
    """Change the settings given, all or none, and create the briefing if need be."""
    briefing, secret = configure(
        service.store, name, settings_in(body), time.time(), allow_private=service.allow_private
    )
    return JsonReply(msgspec.structs.replace(briefing.shown(), secret=secret or msgspec.UNSET))


@router.delete("/briefings/{briefing}", status_code=204)
def remove_briefing(service: TheService, name: BriefingName) -> Response:
    """Remove a briefing with its editions. Its topics stay."""
    delete_briefing(service.store, name)
    return Response(status_code=204)


@router.post("/briefings/{briefing}/send", responses=gives(Sending, "After one try at each."))
def send_briefing(
    service: TheService,
    name: BriefingName,
    reviewed: Annotated[bool, Query(description="Send the draft as it stands.")] = False,
) -> JsonReply:
    """Send now what is new since the last edition, or hold it as a draft for review."""
    settle(service.backend)
    outcome, briefing = service.briefings.send_now(name, reviewed=reviewed)
    return JsonReply(Sending(outcome, briefing.shown()))


@router.post("/briefings/{briefing}/test", status_code=204)
def send_test(
    service: TheService,
    name: BriefingName,
    to: Annotated[str, Query(description="A mail address, or `webhook`.")],
) -> Response:
    """Send the next edition as a test. Nothing is recorded."""
    settle_if_unattended(service.backend)
    service.briefings.send_test(name, to)
    return Response(status_code=204)


@router.get("/briefings/{briefing}/next", responses=gives(Edition, "The draft, if one waits."))
async def next_edition(service: TheService, name: BriefingName, style: Format = "json") -> Response:
    """The next edition as it stands."""

    def reply() -> Response:
        settle_if_unattended(service.backend)
        return _formatted(upcoming(service.backend, name, time.time()).draft.edition, style)

    return await to_thread.run_sync(reply, limiter=service.ranking_turn)


@router.get("/briefings/{briefing}/editions", responses=gives(Editions, "Newest first."))
def list_editions(
    service: TheService,
    name: BriefingName,
    cursor: Annotated[int | None, Query(description="The last page's `next`.")] = None,
    limit: Annotated[int, Query(ge=1, le=100)] = 20,
) -> JsonReply:
    """A page of past editions."""
    contents = BriefingContents(Transaction(service.store), name)
    return JsonReply(Editions(*contents.page(cursor, limit)))


@router.get("/briefings/{briefing}/editions/{n}", responses=gives(Edition, "The edition."))
def get_edition(
    service: TheService, name: BriefingName, n: int, style: Format = "json"
) -> Response:
    """A past edition."""
    return _formatted(BriefingContents(Transaction(service.store), name).edition(n), style)


def _formatted(edition: Edition, style: formats.Style | Literal["json"]) -> Response:
    if style == "json":
        return JsonReply(edition)
    headers = {"Content-Security-Policy": _MAIL_POLICY}
    return Response(formats.render(edition, style), 200, headers, _MEDIA_TYPES[style])
