"""Uploading an OPML file."""

from collections.abc import Sequence

from fastapi import APIRouter, Request
from starlette.responses import RedirectResponse, Response

from pnr_service.errors import BadFieldsError, BadInputError, Causes
from pnr_service.ingest.feeds.importing import Imported, import_outlines
from pnr_service.ingest.feeds.opml import Outline, parse_opml
from pnr_service.ingest.feeds.subscriptions import FeedOptions
from pnr_service.model.documents import check_topic_name
from pnr_service.model.settings import Settings
from pnr_service.web.dependencies import TheService
from pnr_service.web.pages.editing import Filled
from pnr_service.web.rendering import render
from pnr_service.web.uploads import Upload

router = APIRouter()

_BLANK = {"stories": 8, "full_text": False} | dict.fromkeys(
    ("file", "topic", "timezone", "encoding"), ""
)
# Someone is waiting for the answer.
_MOST_FEEDS = 5000


@router.get("/import")
def import_page(request: Request) -> Response:
    return _show(request, Filled(_BLANK))


@router.post("/import")
def import_opml(request: Request, service: TheService, upload: Upload) -> Response:
    form = upload.form
    typed = {name: value for name, value in form.items() if value.strip()}
    changes = {name: typed[name] for name in typed.keys() & {"stories", "timezone"}}
    causes, topic, outlines = Causes(), None, []
    with causes.of("stories"):
        Settings().changed(changes)
    with causes.of("topic"):
        topic = check_topic_name(typed["topic"]) if "topic" in typed else None
    with causes.of("file"):
        outlines = _outlines(upload.file, typed.get("encoding"))
    if causes:
        return _show(request, Filled(_BLANK, form, BadFieldsError(causes)), 400)
    # Not ticked, it leaves the feeds that are known as they are.
    full_text = "full_text" in form or None
    options = FeedOptions(full_text=full_text, allow_private=service.allow_private)
    outcomes = list(import_outlines(service.store, outlines, topic, options, changes))
    if not (refused := [one for one in outcomes if one.cause]):
        return RedirectResponse("/", 303)
    added = len({one.feed for one in outcomes if one.feed})
    return _show(request, Filled({**_BLANK, **form}), 200 if added else 400, refused, added)


def _outlines(file: bytes, encoding: str | None) -> list[Outline]:
    if not file:
        raise BadInputError("choose an OPML file that is not empty")
    try:
        outlines = parse_opml(file, encoding)
    except BadInputError as error:
        raise BadInputError(str(error).replace("--encoding", "encoding below")) from None
    if not outlines:
        raise BadInputError("the file lists no feeds")
    if len(outlines) > _MOST_FEEDS:
        raise BadInputError(f"the file has over {_MOST_FEEDS:,} feeds; use `pnr feed import`")
    return outlines


def _show(
    request: Request,
    form: Filled,
    status: int = 200,
    refused: Sequence[Imported] = (),
    added: int = 0,
) -> Response:
    return render(request, "stories/import.html", status, form=form, refused=refused, added=added)
