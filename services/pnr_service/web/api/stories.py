"""The JSON API of a topic's stories."""

import time
from typing import Annotated

import msgspec
from fastapi import APIRouter, Query

from pnr_service.model.stories import MARKINGS, Marking
from pnr_service.runtime.draining import settle_if_unattended
from pnr_service.storage.headers import require_topic
from pnr_service.storage.transaction import Transaction
from pnr_service.topics.stories import listing
from pnr_service.web.api.replies import JsonReply, gives
from pnr_service.web.dependencies import TheService, TopicName

router = APIRouter(prefix="/api/topics/{topic}/stories", tags=["stories"])


class Stories(msgspec.Struct, frozen=True):
    stories: list[listing.Story]
    next: int | None


@router.get("", responses=gives(Stories, "The latest batch's first, each batch's by importance."))
def list_stories(
    service: TheService,
    name: TopicName,
    since: Annotated[str | None, Query(description="Only those with articles since then.")] = None,
    cursor: Annotated[int, Query(ge=0, le=10**9, description="The last page's `next`.")] = 0,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
) -> JsonReply:
    """A page of a topic's stories, those of its open batch included."""
    settle_if_unattended(service.backend)
    topic, end = require_topic(Transaction(service.store), name), cursor + limit
    instant = None if since is None else topic.since(since, time.time())
    found = listing.list_stories(service.store, name, since=instant, limit=end + 1)
    return JsonReply(Stories(found[cursor:end], end if found[end:] else None))


@router.get("/{story}", responses=gives(listing.StoryDetails, "The story."))
def get_story(service: TheService, name: TopicName, story: str) -> JsonReply:
    """A story with its timeline and articles. An id that it absorbed finds it too."""
    settle_if_unattended(service.backend)
    return JsonReply(listing.show_story(service.store, name, story))


@router.post("/{story}/{action}", responses=gives(listing.Story, "The story as it now is."))
def mark_story(service: TheService, name: TopicName, story: str, action: Marking) -> JsonReply:
    """Follow a story, mute it, or undo either."""
    return JsonReply(listing.mark_story(service.store, name, story, MARKINGS[action]))
