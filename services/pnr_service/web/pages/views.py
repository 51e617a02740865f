"""The front page, previews, catch-ups and explanations."""

import time
from functools import lru_cache, partial
from typing import Annotated

from anyio import to_thread
from fastapi import APIRouter, Query, Request
from starlette.responses import Response

from pnr_service.errors import BadInputError
from pnr_service.model.messages import Summary
from pnr_service.storage.headers import require_topic
from pnr_service.storage.records import Topic
from pnr_service.storage.transaction import Transaction
from pnr_service.topics import history
from pnr_service.topics.catch_up import summarise_missed
from pnr_service.topics.outlets import articles_by_outlet
from pnr_service.topics.preview import preview_open_batch
from pnr_service.web.dependencies import Service, TheService, TopicName
from pnr_service.web.pages import charts
from pnr_service.web.pages.overview import overview
from pnr_service.web.pages.stories import front
from pnr_service.web.rendering import render

router = APIRouter()

Search = Annotated[str, Query(max_length=200)]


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
        request,
        "batch.html",
        topic=header(service, name),
        found=found,
        rows=rows,
        listed=listed,
        page=page,
    )


def header(service: Service, name: str) -> Topic:
    return require_topic(Transaction(service.store), name)


@lru_cache(maxsize=64)
def _preview(service: Service, name: str, version: bytes) -> Summary | None:
    """Every open page asks after each change of the topic. One ranking serves them all."""
    found = preview_open_batch(service.store, name)
    return found.summary if found else None
