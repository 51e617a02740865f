"""Templates, which escape all that they are given, and the helpers that they may call."""

import secrets
import time
from importlib.metadata import version

from humanize import naturaldelta
from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.requests import Request
from starlette.responses import HTMLResponse

from pnr_service.model import wording
from pnr_service.model.dates import format_instant
from pnr_service.model.documents import safe_link
from pnr_service.model.matching.syntax import literal
from pnr_service.model.settings import short_duration
from pnr_service.web import links, marking


def seconds_ahead(instant: str | float) -> float:
    return wording.seconds_of(instant) - time.time()


def relative(instant: str | float) -> str:
    if -60 < (ahead := seconds_ahead(instant)) < 1:
        return "just now"
    return f"in {naturaldelta(ahead)}" if ahead > 0 else f"{naturaldelta(-ahead)} ago"


TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.globals.update(
    version=version("pnr"),
    random_token=lambda: secrets.token_urlsafe(12),
    topic_link=links.topic_link,
    story_link=links.story_link,
    document_link=links.document_link,
    update_link=links.update_link,
    reason_pieces=marking.reason_pieces,
    with_query=links.with_query,
    source_name=wording.source_name,
    is_title=wording.is_title,
    matched=wording.matched,
    retention_cut=wording.retention_cut,
    differences=marking.differences,
)
TEMPLATES.filters.update(
    counted=wording.count,
    date=wording.date,
    moment=wording.moment,
    span=wording.span,
    wall_clock=wording.wall_clock,
    standing=wording.standing,
    credit=wording.credit,
    safe_link=safe_link,
    literal=literal,
    short_duration=short_duration,
    sentence_case=lambda text: text[:1].upper() + text[1:],
    relative=relative,
    seconds_ahead=seconds_ahead,
    iso=lambda instant: format_instant(wording.seconds_of(instant)),
    number="{:,}".format,
)


def render(request: Request, template: str, status: int = 200, **values: object) -> HTMLResponse:
    service = request.app.state.service
    page = TEMPLATES.get_template(template).render(
        has_login=bool(service.access.token),
        trouble=service.hub.trouble,
        can_refresh=request.method == "GET",
        lacks_worker=service.lacks_worker,
        **values,
    )
    return HTMLResponse(page, status)
