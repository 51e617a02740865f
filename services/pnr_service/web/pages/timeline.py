"""A topic's page, with its updates, and the page of its running figures."""

import time
from datetime import date, datetime, timedelta
from typing import Annotated, NamedTuple
from zoneinfo import ZoneInfo

from fastapi import APIRouter, Query, Request
from starlette.responses import Response

from pnr_service.ports import StreamFilter
from pnr_service.search.finding import place_of_batch
from pnr_service.storage import positions
from pnr_service.storage.feeds import list_feeds
from pnr_service.storage.presence import live_workers
from pnr_service.storage.publishing import rejection_counts
from pnr_service.storage.records import Topic
from pnr_service.storage.webhooks import WEBHOOKS
from pnr_service.topics import history
from pnr_service.topics.status import placed, subscriptions_by_topic, topic_status
from pnr_service.web.dependencies import Service, TheService, TopicName
from pnr_service.web.links import UPDATES_PER_PAGE, topic_link
from pnr_service.web.pages import charts
from pnr_service.web.pages.editing import go
from pnr_service.web.pages.figures import figure_charts
from pnr_service.web.pages.search import search_page
from pnr_service.web.pages.views import header
from pnr_service.web.rendering import render

router = APIRouter()

_CHART_BATCHES = 40


class Pager(NamedTuple):
    """The links to other pages of updates, where there are such."""

    latest: str | None
    newer: str | None
    older: str | None
    first: str | None


@router.get("/topics/{topic}")
def topic_page(
    request: Request,
    service: TheService,
    name: TopicName,
    q: str = "",
    before: int | None = None,
    day: Annotated[date | None, Query(alias="date", lt=date.max)] = None,
) -> Response:
    if q.strip():
        place = None if before is None else place_of_batch(service.backend, name, before)
        return search_page(request, service, q, name, None if before is None else "update", place)
    store, topic = service.store, header(service, name)
    if day:
        zone = ZoneInfo(topic.settings.timezone)
        end = datetime.combine(day + timedelta(days=1), datetime.min.time(), zone).timestamp()
        later = history.first_batch_from(store, name, end)
        return go(_page_link(topic, max(later, topic.first_batch + 1)))
    [batches] = history.recent_batches(store, [topic], _CHART_BATCHES)
    feeds, workers = list_feeds(store, name), len(live_workers(store, time.time()))
    page = history.summary_page(store, name, before=before, limit=UPDATES_PER_PAGE)
    return render(
        request,
        "topic.html",
        topic=topic,
        state=topic_status(topic, {}, rejection_counts(store), subscriptions_by_topic(feeds)),
        page=page,
        before=before,
        pager=_pager(topic, before, page.next),
        activity=charts.activity(batches),
        charts=figure_charts(service, topic),
        workers=workers,
        waiting=0 if workers else _waiting(service, topic),
        feeds=feeds,
        webhook=WEBHOOKS.read(store, name),
        atom_key=service.access.atom_key(name),
    )


@router.get("/topics/{topic}/figures")
def figures_page(request: Request, service: TheService, name: TopicName) -> Response:
    topic = header(service, name)
    return render(request, "figures.html", topic=topic, charts=figure_charts(service, topic))


def _pager(topic: Topic, before: int | None, older: int | None) -> Pager:
    newer = before and max(before, topic.first_batch) + UPDATES_PER_PAGE
    return Pager(
        latest=None if before is None else topic_link(topic.name),
        newer=_page_link(topic, newer) if newer else None,
        older=_page_link(topic, older) if older else None,
        first=_page_link(topic, topic.first_batch + UPDATES_PER_PAGE) if older else None,
    )


def _page_link(topic: Topic, before: int) -> str:
    return topic_link(topic.name, before=before if before <= topic.last_batch else None)


def _waiting(service: Service, topic: Topic) -> int:
    """The unread documents of the topic's partition, which a preview would take in."""
    if service.hub.trouble:
        return 0
    log = service.backend.log
    lag = positions.lag(service.store, log.spans(StreamFilter(log.streams.documents)))
    partition = placed(log, topic, lag).partition
    return lag.get(partition, 0) if partition else 0
