"""The pages that only read."""

import heapq
import time
from functools import lru_cache, partial
from typing import Annotated

from anyio import to_thread
from fastapi import APIRouter, Query, Request
from starlette.responses import Response

from pnr_service.errors import BadInputError
from pnr_service.model.messages import Summary
from pnr_service.ports import StreamFilter
from pnr_service.runtime.rejected import list_rejections
from pnr_service.search.finding import place_of_batch
from pnr_service.storage import positions
from pnr_service.storage.feeds import list_feeds
from pnr_service.storage.headers import require_topic
from pnr_service.storage.presence import live_workers
from pnr_service.storage.publishing import rejection_counts
from pnr_service.storage.records import Topic
from pnr_service.storage.transaction import Transaction
from pnr_service.storage.webhooks import WEBHOOKS
from pnr_service.topics import history
from pnr_service.topics.catch_up import summarise_missed
from pnr_service.topics.key_paragraphs import source_article
from pnr_service.topics.outlets import articles_by_outlet
from pnr_service.topics.preview import preview_open_batch
from pnr_service.topics.status import placed, subscriptions_by_topic, topic_status
from pnr_service.web.dependencies import DocumentId, Service, TheService, TopicName
from pnr_service.web.marking import Marker
from pnr_service.web.pages import charts
from pnr_service.web.pages.overview import overview
from pnr_service.web.pages.search import search_page
from pnr_service.web.pages.stories import front
from pnr_service.web.rendering import render

router = APIRouter()

Search = Annotated[str, Query(max_length=200)]

_CHART_BATCHES = 40
_REJECTIONS_SHOWN = 100


@router.get("/")
def front_page(
    request: Request,
    service: TheService,
    q: Search = "",
    attention: bool = False,
    page: Annotated[int, Query(ge=1)] = 1,
) -> Response:
    view = overview(service.backend, time.time(), q, attention, page, not service.hub.trouble)
    stories = None if q or attention or page > 1 else front(service.store)
    return render(request, "overview.html", view=view, front=stories, q=q, attention=attention)


@router.get("/topics/{topic}")
def topic_page(
    request: Request,
    service: TheService,
    name: TopicName,
    q: str = "",
    before: int | None = None,
) -> Response:
    if q.strip():
        place = None if before is None else place_of_batch(service.backend, name, before)
        return search_page(request, service, q, name, None if before is None else "update", place)
    store = service.store
    topic = header(service, name)
    [batches] = history.recent_batches(store, [topic], _CHART_BATCHES)
    feeds, workers = list_feeds(store, name), len(live_workers(store, time.time()))
    page = history.summary_page(store, name, before=before)
    return render(
        request,
        "topic.html",
        topic=topic,
        state=topic_status(topic, {}, rejection_counts(store), subscriptions_by_topic(feeds)),
        page=page,
        before=before,
        activity=charts.activity(batches),
        workers=workers,
        waiting=0 if workers else _waiting(service, topic),
        feeds=feeds,
        webhook=WEBHOOKS.read(store, name),
        atom_key=service.access.atom_key(name),
    )


@router.get("/topics/{topic}/preview")
async def preview_page(request: Request, service: TheService, name: TopicName) -> Response:
    def page() -> Response:
        service.take_in_waiting()
        topic = header(service, name)
        summary = _preview(service, name, topic.version)
        return render(request, "preview.html", topic=topic, summary=summary)

    return await to_thread.run_sync(page, limiter=service.ranking_turn)


@router.get("/topics/{topic}/catch-up")
async def catch_up_page(
    request: Request, service: TheService, name: TopicName, since: str = "", after_batch: int = 0
) -> Response:
    def page() -> Response:
        service.take_in_waiting()
        topic = header(service, name)
        show = partial(render, request, "catch_up.html", topic=topic, since=since)
        try:
            instant = topic.since(since, time.time()) if since.strip() else None
        except BadInputError as error:
            return show(400, summary=None, error=str(error))
        summary = summarise_missed(service.store, name, since=instant, after_batch=after_batch)
        return show(summary=summary, error=None)

    return await to_thread.run_sync(page, limiter=service.ranking_turn)


@router.get("/topics/{topic}/batches/{number}")
def batch_page(
    request: Request,
    service: TheService,
    name: TopicName,
    number: int,
    page: Annotated[int, Query(ge=1)] = 1,
) -> Response:
    found = history.explain(service.store, name, number)
    rows = list(zip(found.candidates, charts.rank_bars(found.candidates), strict=True))
    listed = articles_by_outlet(service.store, name, number, page)
    return render(
        request, "batch.html", topic=header(service, name), found=found, rows=rows, listed=listed
    )


@router.get("/topics/{topic}/documents/{id:path}")
def document_page(
    request: Request,
    service: TheService,
    name: TopicName,
    document_id: DocumentId,
    batch: int | None = None,
    quote: Annotated[str, Query(max_length=1000)] = "",
) -> Response:
    article = source_article(service.store, name, document_id, batch, holding=quote)
    summary = history.summaries_at(service.store, {name: article.batch}).get(name)
    sentences = summary.sentences if summary else []
    quoted = [sentence.text for sentence in sentences if sentence.document == document_id]
    quoted = [quote] if quote else quoted
    return render(
        request,
        "document.html",
        topic=header(service, name),
        article=article,
        key_indexes={paragraph.index for paragraph in article.paragraphs},
        is_closed=summary is not None,
        has_quotes=bool(quoted),
        mark_quotes=Marker(quoted),
        mark_keywords=Marker(article.keywords),
    )


@router.get("/rejected")
def rejected_page(request: Request, service: TheService, topic: str = "") -> Response:
    matching = (one for one in list_rejections(service.backend) if not topic or one.topic == topic)
    latest = heapq.nlargest(_REJECTIONS_SHOWN, matching, key=lambda one: one.time)
    return render(request, "rejected.html", name=topic, rejections=latest)


def header(service: Service, name: str) -> Topic:
    return require_topic(Transaction(service.store), name)


def _waiting(service: Service, topic: Topic) -> int:
    """The unread documents of the topic's partition, which a preview would take in."""
    if service.hub.trouble:
        return 0
    log = service.backend.log
    lag = positions.lag(service.store, log.spans(StreamFilter(log.streams.documents)))
    partition = placed(log, topic, lag).partition
    return lag.get(partition, 0) if partition else 0


@lru_cache(maxsize=64)
def _preview(service: Service, name: str, version: bytes) -> Summary | None:
    """Every open page asks after each change of the topic. One ranking serves them all."""
    found = preview_open_batch(service.store, name)
    return found.summary if found else None
