"""Summaries and editions for a feed reader."""

import math
import re
from collections.abc import Sequence
from typing import Annotated, Any

import xxhash
from fastapi import APIRouter, Query, Request
from starlette.responses import Response

from pnr_service.delivery.briefings.formats import as_html
from pnr_service.model.briefings import phrases
from pnr_service.model.dates import format_instant
from pnr_service.model.messages import Summary
from pnr_service.ports import Store
from pnr_service.storage.briefings import BriefingContents, require_briefing
from pnr_service.storage.headers import require_topic
from pnr_service.storage.records import Topic
from pnr_service.storage.transaction import Transaction
from pnr_service.topics import history
from pnr_service.web.dependencies import BriefingName, TheService, TopicName
from pnr_service.web.links import briefing_link, topic_link, with_query
from pnr_service.web.rendering import TEMPLATES

router = APIRouter(tags=["subscribing"])

ENTRIES, ENTRIES_OF_ALL, EDITIONS = 50, 200, 20
# So that an entry keeps its date as those before it leave the feed.
_LOOK_BACK_BATCHES = 200
_MEDIA_TYPE = "application/atom+xml"
_ATOM_ROUTE: dict[str, Any] = {
    "response_class": Response,
    "responses": {200: {"content": {_MEDIA_TYPE: {}}}},
}
# XML cannot hold these, not even escaped.
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")

Key = Annotated[str | None, Query(description="Stands in for the token.")]


@router.get("/topics/{topic}/feed.atom", **_ATOM_ROUTE)
def atom_feed(
    request: Request,
    service: TheService,
    name: TopicName,
    nothing_new: Annotated[bool, Query(description="Include batches with no news.")] = False,
    key: Key = None,
) -> Response:
    """The latest updates as Atom."""
    topic = require_topic(Transaction(service.store), name)
    page = history.summary_page(service.store, name, nothing_new=nothing_new, limit=ENTRIES)
    return _feed(
        request,
        "feed.xml",
        title=name,
        subtitle=topic.settings.query,
        language=topic.settings.language,
        feed_id=f"topic:{_hash(f'{service.backend.log.streams.summaries}/{name}')}",
        own_link=topic_link(name, "/feed.atom", key=key, nothing_new="true" * nothing_new),
        page_link=topic_link(name),
        entries=_dated(service.store, [(topic, summary) for summary in page.summaries]),
    )


@router.get("/feed.atom", **_ATOM_ROUTE)
def atom_feed_of_all(request: Request, service: TheService, key: Key = None) -> Response:
    """The latest updates of all topics as Atom."""
    latest = history.latest_updates(service.store, ENTRIES_OF_ALL)
    return _feed(
        request,
        "feed.xml",
        title="All topics",
        subtitle=None,
        language=None,
        feed_id=f"topics:{_hash(service.backend.log.streams.summaries)}",
        own_link=with_query("/feed.atom", key=key),
        page_link="/",
        entries=_dated(service.store, latest),
    )


@router.get("/briefings/{briefing}/feed.atom", **_ATOM_ROUTE)
def atom_feed_of_briefing(
    request: Request, service: TheService, name: BriefingName, key: Key = None
) -> Response:
    """A briefing's latest editions as Atom."""
    transaction = Transaction(service.store)
    return _feed(
        request,
        "briefings/feed.xml",
        briefing=require_briefing(transaction, name),
        editions=BriefingContents(transaction, name).page(None, EDITIONS)[0],
        key=key,
        phrases=phrases,
        as_html=as_html,
        briefing_link=briefing_link,
    )


def _feed(request: Request, template: str, **values: object) -> Response:
    base = str(request.base_url).rstrip("/")
    body = _NOT_XML.sub(" ", TEMPLATES.get_template(template).render(base=base, **values)).encode()
    headers = {"ETag": f'"{xxhash.xxh3_64_hexdigest(body)}"', "Cache-Control": "private, no-cache"}
    if headers["ETag"] in request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers=headers)
    return Response(body, media_type=f"{_MEDIA_TYPE}; charset=utf-8", headers=headers)


def _hash(text: str) -> str:
    return xxhash.xxh3_128_hexdigest(text.encode())


def _dated(
    store: Store, updates: Sequence[tuple[Topic, Summary]]
) -> list[tuple[Topic, Summary, str]]:
    """Each with its topic's document time at the close, which late documents do not set back.

    Readers sort by date, so batches that closed at the same time are set a second apart.
    """
    dates = {}
    oldest = {topic.name: (topic, summary.batch) for topic, summary in updates}
    for topic, number in oldest.values():
        count, latest = max(0, topic.last_batch - number) + _LOOK_BACK_BATCHES, -math.inf
        for batch in history.recent_batches(store, [topic], count)[0]:
            dates[topic.name, batch.number] = latest = max(batch.time, latest + 1)
    return [
        (topic, summary, format_instant(dates[topic.name, summary.batch]))
        for topic, summary in updates
        if (topic.name, summary.batch) in dates
    ]
