"""A topic's summaries for a feed reader."""

import re
from typing import Annotated

import xxhash
from fastapi import APIRouter, Query, Request
from starlette.responses import Response

from pnr_service.model.dates import format_instant
from pnr_service.model.messages import Summary
from pnr_service.storage.headers import require_topic
from pnr_service.storage.transaction import Transaction
from pnr_service.topics import history
from pnr_service.web.dependencies import TheService, TopicName
from pnr_service.web.rendering import TEMPLATES

router = APIRouter(tags=["subscribing"])

ENTRIES = 50
_MEDIA_TYPE = "application/atom+xml"
# XML cannot hold these, not even escaped.
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@router.get(
    "/topics/{topic}/feed.atom",
    response_class=Response,
    responses={200: {"content": {_MEDIA_TYPE: {}}}},
)
def atom_feed(
    request: Request,
    service: TheService,
    name: TopicName,
    nothing_new: Annotated[bool, Query(description="Include batches with no news.")] = False,
    key: Annotated[str | None, Query(description="Stands in for the token.")] = None,
) -> Response:
    """The latest updates as Atom."""
    topic = require_topic(Transaction(service.store), name)
    page = history.summary_page(service.store, name, nothing_new=nothing_new, limit=ENTRIES)
    entries = [(summary, _updated(summary)) for summary in page.summaries]
    xml = TEMPLATES.get_template("feed.xml").render(
        topic=topic,
        feed_id=xxhash.xxh3_128_hexdigest(
            f"{service.backend.log.streams.summaries}/{name}".encode()
        ),
        base=str(request.base_url).rstrip("/"),
        query={"key": key, "nothing_new": "true" if nothing_new else None},
        entries=entries,
        updated=max((updated for _, updated in entries), default=format_instant(0)),
    )
    body = _NOT_XML.sub(" ", xml).encode()
    headers = {"ETag": f'"{xxhash.xxh3_64_hexdigest(body)}"', "Cache-Control": "private, no-cache"}
    if headers["ETag"] in request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers=headers)
    return Response(body, media_type=f"{_MEDIA_TYPE}; charset=utf-8", headers=headers)


def _updated(summary: Summary) -> str:
    """Its newest sentence's time. The window of a flushed batch may end in the future."""
    window = summary.window
    return min(window.end, max([window.start, *(one.published for one in summary.sentences)]))
