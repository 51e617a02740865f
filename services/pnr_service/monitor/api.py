"""The JSON API of topics: their status, settings, summaries and sources."""

import time
from typing import Annotated, Any

import msgspec
from fastapi import APIRouter, Query
from starlette.responses import Response

from pnr_service.errors import BadInputError, NotFoundError
from pnr_service.monitor.bodies import Body
from pnr_service.monitor.replies import (
    Flushed,
    JsonReply,
    TopicDetails,
    WebhookStatus,
    gives,
    json_of,
)
from pnr_service.monitor.site import DocumentId, Site, TheSite, TopicName
from pnr_service.monitor.sourcing import SourceArticle, source_article
from pnr_service.monitor.webhooks.targets import as_changes, change_webhook
from pnr_service.state import digests, history, topics
from pnr_service.state.feeds import list_feeds
from pnr_service.state.presence import live_workers
from pnr_service.state.status import ServiceStatus, service_status
from pnr_service.state.transaction import Transaction, transact
from pnr_service.state.webhooks import Target, read_webhook
from pnr_service.stream.catching_up import parse_since
from pnr_service.stream.messages import Summary
from pnr_service.stream.settings import Settings
from pnr_service.worker.draining import settle

router = APIRouter(prefix="/api/topics", tags=["topics"])


class Changes(Settings, frozen=True, kw_only=True):
    """Any of the settings. Those left out stay as they are; a null webhook removes it."""

    webhook: Target | str | None = None


@router.get("", responses=gives(ServiceStatus, "The service and its topics, by name."))
def list_topics(site: TheSite) -> JsonReply:
    """Workers, lag and rejections, with each topic's status and settings."""
    return JsonReply(service_status(site.backend, time.time()))


@router.get("/{topic}", responses=gives(TopicDetails, "The topic."))
def get_topic(site: TheSite, name: TopicName) -> JsonReply:
    """A topic's status, settings, feeds and webhook."""
    return JsonReply(_details(site, name))


@router.put(
    "/{topic}",
    responses=gives(TopicDetails, "The topic as it now is."),
    openapi_extra={"requestBody": json_of(Changes) | {"required": True}},
)
def set_topic(site: TheSite, name: TopicName, body: Body) -> JsonReply:
    """Change the settings given, all or none, and create the topic if need be."""
    try:
        given = msgspec.json.decode(body.strip() or b"{}", type=dict[str, Any])
    except (ValueError, RecursionError) as error:
        raise BadInputError(f"the body must be a JSON object of settings: {error}") from None
    changes = {key.lower().replace("-", "_"): value for key, value in given.items()}
    webhook = as_changes(changes.pop("webhook")) if "webhook" in changes else None
    if webhook and webhook.get("allow_private") and not site.allow_private:
        raise BadInputError("allow_private needs a server that was started with --allow-private")

    def decide(transaction: Transaction) -> str | None:
        topic = topics.change_settings(transaction, name, changes)
        if webhook is None:
            return None
        trust = {"allow_private": True} if site.allow_private else {}
        return change_webhook(transaction, topic, trust | webhook)

    secret = transact(site.store, decide)
    return JsonReply(_details(site, name, secret))


@router.delete("/{topic}", status_code=204)
def delete_topic(site: TheSite, name: TopicName) -> Response:
    """Remove a topic with its documents, summaries, feeds and webhook."""
    topics.delete_topic(site.backend, name)
    return Response(status_code=204)


@router.post("/{topic}/flush", responses=gives(Flushed, "The summary, if a batch was open."))
def flush(site: TheSite, name: TopicName) -> JsonReply:
    """Close the open batch, after everything published before is in."""
    return JsonReply(Flushed(site.flush(name)))


@router.get("/{topic}/summaries", responses=gives(history.Page, "Newest first."))
def list_summaries(
    site: TheSite,
    name: TopicName,
    cursor: Annotated[int | None, Query(description="The last page's `next`.")] = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 20,
    q: Annotated[str, Query(max_length=200, description="Only those with all these words.")] = "",
) -> JsonReply:
    """A page of a topic's summaries."""
    return JsonReply(history.search_summaries(site.store, name, q, before=cursor, limit=limit))


@router.get("/{topic}/preview", responses=gives(Summary | None, "Null if no batch is open."))
def preview(site: TheSite, name: TopicName) -> JsonReply:
    """The summary of the open batch so far. It changes no later summary."""
    _take_in_if_unattended(site)
    found = digests.preview(site.store, name)
    return JsonReply(found.summary if found else None)


@router.get("/{topic}/catch-up", responses=gives(Summary, "A summary that is not published."))
def catch_up(
    site: TheSite,
    name: TopicName,
    since: Annotated[str | None, Query(description="A date, or a time ago such as 2d.")] = None,
    after_batch: Annotated[int | None, Query(ge=0, description="The last batch read.")] = None,
) -> JsonReply:
    """One summary of all since then, for a reader who knows what came before."""
    if since is None and after_batch is None:
        raise BadInputError("give `since` (a date, or a time ago such as 2d) or `after_batch`")
    instant = None if since is None else parse_since(since, time.time())
    _take_in_if_unattended(site)
    return JsonReply(
        digests.catch_up(site.store, name, since=instant, after_batch=after_batch or 0)
    )


@router.get("/{topic}/batches/{n}", responses=gives(history.Explanation, "The explanation."))
def explain(site: TheSite, name: TopicName, n: int) -> JsonReply:
    """Why each leading candidate of a batch was chosen or left out."""
    return JsonReply(history.explain(site.store, name, n))


@router.get("/{topic}/documents/{id:path}", responses=gives(SourceArticle, "The document."))
def get_document(
    site: TheSite,
    name: TopicName,
    document_id: DocumentId,
    batch: Annotated[int | None, Query(description="The version as of this batch.")] = None,
    ratio: Annotated[float, Query(gt=0, le=1, description="The share of paragraphs.")] = 0.3,
) -> JsonReply:
    """A source document with its keywords and key paragraphs."""
    return JsonReply(source_article(site.store, name, document_id, batch, ratio))


def _details(site: Site, name: str, secret: str | None = None) -> TopicDetails:
    everything = service_status(site.backend, time.time()).topics
    status = next((one for one in everything if one.topic == name), None)
    if status is None:
        raise NotFoundError(f"there is no topic {name!r}")
    webhook = None
    if stored := read_webhook(site.store, name):
        webhook = WebhookStatus(
            target=stored.target.shown(),
            position=stored.position,
            last_success=stored.last_success,
            failing_since=stored.failing_since,
            last_error=stored.last_error,
            secret=secret or msgspec.UNSET,
        )
    feeds = list_feeds(site.store, name)
    return TopicDetails(**msgspec.structs.asdict(status), feeds=feeds, webhook=webhook)


def _take_in_if_unattended(site: Site) -> None:
    if not live_workers(site.store, time.time()):
        settle(site.backend)
