"""The search page, of one topic or of all."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Request
from starlette.responses import Response

from pnr_service.model.documents import check_topic_name
from pnr_service.model.matching.syntax import MalformedError
from pnr_service.ports.index import Kind
from pnr_service.search import finding
from pnr_service.search.indexing import KINDS
from pnr_service.storage.headers import read_topic
from pnr_service.web.api.search import Cursor
from pnr_service.web.dependencies import TheService
from pnr_service.web.rendering import render

router = APIRouter()

_OF_EACH_KIND, _OF_ONE_KIND = 10, 20
_LONGEST_TRAIL = 50


@router.get("/search")
def search_page(
    request: Request,
    service: TheService,
    q: str = "",
    topic: str = "",
    kind: Kind | None = None,
    cursor: Cursor = None,
    trail: Annotated[str, Query(max_length=4000)] = "",
) -> Response:
    name = check_topic_name(topic) if topic else None
    # The index reads only towards the past, so a link carries the cursors of the newer pages.
    cursors = [*trail.split(), str(cursor)][-_LONGEST_TRAIL:] if cursor else []
    show = partial(render, request, "search.html", q=q, name=name, kind=kind, cursors=cursors)
    if not q.strip():
        return show(found=None, error=None)
    try:
        found = finding.search(
            service.backend,
            q,
            topic=name,
            kinds=[kind] if kind else KINDS,
            before=cursor,
            limit=_OF_ONE_KIND if kind else _OF_EACH_KIND,
        )
    except MalformedError as error:
        return show(400, found=None, error=str(error))
    names = {hit.topic for hit in found.updates} | {hit.topic for hit in found.articles}
    headers = filter(None, (read_topic(service.store, one) for one in names))
    zones = {one.name: one.settings.timezone for one in headers}
    return show(found=found, error=None, zones=zones)
