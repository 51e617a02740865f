"""Uploading an OPML file."""

from fastapi import APIRouter, Request
from starlette.responses import RedirectResponse, Response

from pnr_service.errors import BadInputError
from pnr_service.ingest.feeds.importing import import_outlines
from pnr_service.ingest.feeds.opml import parse_opml
from pnr_service.ingest.feeds.subscriptions import FeedOptions
from pnr_service.model.documents import check_topic_name
from pnr_service.model.settings import Settings
from pnr_service.web.dependencies import TheService
from pnr_service.web.rendering import render
from pnr_service.web.uploads import Upload

router = APIRouter()

_USUAL_STORIES = 8
# Someone is waiting for the answer.
_MOST_FEEDS = 5000


@router.get("/import")
def import_page(request: Request) -> Response:
    form = {"stories": _USUAL_STORIES}
    return render(request, "stories/import.html", form=form, error=None, refused=[], added=0)


@router.post("/import")
def import_opml(request: Request, service: TheService, upload: Upload) -> Response:
    form = upload.form
    typed = {name: value for name, value in form.items() if value.strip()}
    changes = {name: typed[name] for name in typed.keys() & {"stories", "timezone"}}
    try:
        Settings().changed(changes)
        topic = check_topic_name(typed["topic"]) if "topic" in typed else None
        if not upload.file:
            raise BadInputError("choose an OPML file that is not empty")
        outlines = parse_opml(upload.file, typed.get("encoding"))
        if not outlines:
            raise BadInputError("the file lists no feeds")
        if len(outlines) > _MOST_FEEDS:
            raise BadInputError(f"the file has over {_MOST_FEEDS:,} feeds; use `pnr feed import`")
    except BadInputError as error:
        cause = str(error).replace("--encoding", "encoding below")
        return render(
            request, "stories/import.html", 400, form=form, error=cause, refused=[], added=0
        )
    options = FeedOptions(full_text="full_text" in form, allow_private=service.allow_private)
    outcomes = list(import_outlines(service.store, outlines, topic, options, changes))
    if not (refused := [one for one in outcomes if one.cause]):
        return RedirectResponse("/", 303)
    added = len({one.feed for one in outcomes if one.feed})
    status = 200 if added else 400
    return render(
        request, "stories/import.html", status, form=form, error=None, refused=refused, added=added
    )
