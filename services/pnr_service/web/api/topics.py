"""The JSON API of topics: their status, settings, summaries and sources."""

import time
from typing import Annotated

import msgspec
from fastapi import APIRouter, Query
from starlette.responses import Response

from pnr_service.delivery.webhooks.targets import as_changes, change_webhook
from pnr_service.errors import BadInputError, NotFoundError
from pnr_service.model.catching_up import CatchUp
from pnr_service.model.messages import Summary
from pnr_service.model.settings import Settings
from pnr_service.model.since import parse_since
from pnr_service.runtime.draining import settle_if_unattended
from pnr_service.search.finding import matching_summaries
from pnr_service.storage import headers
from pnr_service.storage.feeds import list_feeds
from pnr_service.storage.transaction import Transaction, transact
from pnr_service.storage.webhooks import WEBHOOKS, Target
from pnr_service.topics import history
from pnr_service.topics.catch_up import summarise_missed
from pnr_service.topics.figures import running_figures
from pnr_service.topics.key_paragraphs import SourceArticle, source_article
from pnr_service.topics.outlets import Outlets, articles_by_outlet
from pnr_service.topics.preview import preview_open_batch
from pnr_service.topics.status import ServiceStatus, service_status
from pnr_service.web.api.replies import (
    Figures,
    Flushed,
    JsonReply,
    TopicDetails,
    WebhookStatus,
    gives,
    json_of,
)
from pnr_service.web.bodies import RequestBody, settings_in
from pnr_service.web.dependencies import DocumentId, Service, TheService, TopicName

router = APIRouter(prefix="/api/topics", tags=["topics"])


class Changes(Settings, frozen=True, kw_only=True):
    """Any of the settings. Those left out stay as they are; a null webhook removes it."""

    webhook: Target | str | None = None


@router.get("", responses=gives(ServiceStatus, "The service and its topics, by name."))
def list_topics(service: TheService) -> JsonReply:
    """Workers, lag and rejections, with each topic's status and settings."""
    return JsonReply(service_status(service.backend, time.time()))


@router.get("/{topic}", responses=gives(TopicDetails, "The topic."))
def get_topic(service: TheService, name: TopicName) -> JsonReply:
    """A topic's status, settings, feeds and webhook."""
    return JsonReply(_details(service, name))


@router.put(
    "/{topic}",
    responses=gives(TopicDetails, "The topic as it now is."),
    openapi_extra={"requestBody": json_of(Changes) | {"required": True}},
)
def set_topic(service: TheService, name: TopicName, body: RequestBody) -> JsonReply:
    """Change the settings given, all or none, and create the topic if need be."""
    changes = settings_in(body)
    webhook = as_changes(changes.pop("webhook")) if "webhook" in changes else None
    if webhook and webhook.get("allow_private") and not service.allow_private:
        raise BadInputError("allow_private needs a server that was started with --allow-private")

    def decide(transaction: Transaction) -> str | None:
        topic = service.change_settings(transaction, name, changes)
        if webhook is None:
            return None
        trust = {"allow_private": True} if service.allow_private else {}
        return change_webhook(transaction, topic, trust | webhook)

    secret = transact(service.store, decide)
    return JsonReply(_details(service, name, secret))


@router.delete("/{topic}", status_code=204)
def delete_topic(service: TheService, name: TopicName) -> Response:
    """Remove a topic with its documents, summaries, feeds and webhook."""
    headers.delete_topic(service.backend, name)
    return Response(status_code=204)


@router.post("/{topic}/flush", responses=gives(Flushed, "The summary, if a batch was open."))
def flush(service: TheService, name: TopicName) -> JsonReply:
    """Close the open batch, after everything published before is in."""
    return JsonReply(Flushed(service.flush(name)))


@router.get("/{topic}/summaries", responses=gives(history.Page, "Newest first."))
def list_summaries(
    service: TheService,
    name: TopicName,
    cursor: Annotated[int | None, Query(description="The last page's `next`.")] = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 20,
    q: Annotated[str, Query(description="Only the updates that match this expression.")] = "",
) -> JsonReply:
    """A page of a topic's summaries."""
    if q.strip():
        found = matching_summaries(service.backend, q, name, cursor, limit + 1)
        return JsonReply(history.Page.of(found, limit))
    return JsonReply(history.summary_page(service.store, name, before=cursor, limit=limit))


@router.get("/{topic}/preview", responses=gives(Summary | None, "Null if no batch is open."))
def preview(service: TheService, name: TopicName) -> JsonReply:
    """The summary of the open batch so far. It changes no later summary."""
    settle_if_unattended(service.backend)
    found = preview_open_batch(service.store, name)
    return JsonReply(found.summary if found else None)


@router.get("/{topic}/catch-up", responses=gives(CatchUp, "A summary that is not published."))
def catch_up(
    service: TheService,
    name: TopicName,
    since: Annotated[str | None, Query(description="A date, or a time ago such as 2d.")] = None,
    after_batch: Annotated[int | None, Query(ge=0, description="The last batch read.")] = None,
) -> JsonReply:
    """One summary of all since then, for a reader who knows what came before."""
    if since is None and after_batch is None:
        raise BadInputError("give `since` (a date, or a time ago such as 2d) or `after_batch`")
    if since is not None:
        parse_since(since, time.time())
    settle_if_unattended(service.backend)
    topic = headers.require_topic(Transaction(service.store), name)
    instant = None if since is None else topic.since(since, time.time())
    return JsonReply(
        summarise_missed(service.store, name, since=instant, after_batch=after_batch or 0)
    )


@router.get("/{topic}/figures", responses=gives(Figures, "The latest to change first."))
def figures(service: TheService, name: TopicName) -> JsonReply:
    """Each running figure of the retained summaries, such as a toll, over time."""
    return JsonReply(Figures(running_figures(service.store, name)))


@router.get("/{topic}/batches/{n}", responses=gives(history.Explanation, "The explanation."))
def explain(service: TheService, name: TopicName, n: int) -> JsonReply:
    """Why each leading candidate of a batch was chosen or left out."""
    return JsonReply(history.explain(service.store, name, n))


@router.get("/{topic}/batches/{n}/articles", responses=gives(Outlets, "A page of them."))
def list_articles(
    service: TheService, name: TopicName, n: int, page: Annotated[int, Query(ge=1)] = 1
) -> JsonReply:
    """A batch's articles, by outlet."""
    return JsonReply(articles_by_outlet(service.store, name, n, page))


@router.get("/{topic}/documents/{id:path}", responses=gives(SourceArticle, "The document."))
def get_document(
    service: TheService,
    name: TopicName,
    document_id: DocumentId,
    batch: Annotated[int | None, Query(description="The version as of this batch.")] = None,
    ratio: Annotated[float, Query(gt=0, le=1, description="The share of paragraphs.")] = 0.3,
) -> JsonReply:
    """A source document with its keywords and key paragraphs."""
    return JsonReply(source_article(service.store, name, document_id, batch, ratio))


def _details(service: Service, name: str, secret: str | None = None) -> TopicDetails:
    everything = service_status(service.backend, time.time()).topics
    status = next((one for one in everything if one.topic == name), None)
    if status is None:
        raise NotFoundError(f"there is no topic {name!r}")
    webhook = None
    if stored := WEBHOOKS.read(service.store, name):
        webhook = WebhookStatus(
            target=stored.target.shown(),
            position=stored.position,
            last_success=stored.last_success,
            failing_since=stored.failing_since,
            last_error=stored.last_error,
            secret=secret or msgspec.UNSET,
        )
    feeds = list_feeds(service.store, name)
    return TopicDetails(**msgspec.structs.asdict(status), feeds=feeds, webhook=webhook)
