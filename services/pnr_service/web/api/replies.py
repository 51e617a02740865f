"""The API's JSON replies, and their schemas for OpenAPI."""

from typing import Any

import msgspec
from starlette.responses import Response

from pnr_service.model.messages import Summary
from pnr_service.storage.feeds import FeedStatus
from pnr_service.storage.webhooks import Target
from pnr_service.topics.figures import FigureSeries
from pnr_service.topics.status import TopicStatus

_REFERENCE = "#/components/schemas/{name}"
# The schemas that routes refer to, gathered as the routes are defined.
COMPONENTS: dict[str, Any] = {}


class Problem(msgspec.Struct, frozen=True):
    error: str


class Refused(msgspec.Struct, frozen=True):
    """A rejected document. `index` counts the request's documents from 0."""

    index: int
    origin: str
    topic: str | None
    cause: str


class Receipt(msgspec.Struct, frozen=True, omit_defaults=True):
    accepted: int
    rejected: list[Refused]
    error: str | None = None


class WebhookStatus(msgspec.Struct, frozen=True, kw_only=True):
    """Times are epoch seconds. `secret` is given once, by the request that made it."""

    target: Target
    position: int
    last_success: float | None
    failing_since: float | None
    last_error: str | None
    secret: str | msgspec.UnsetType = msgspec.UNSET


class TopicDetails(TopicStatus, frozen=True):
    feeds: list[FeedStatus]
    webhook: WebhookStatus | None


class Flushed(msgspec.Struct, frozen=True):
    summaries: list[Summary]


class Figures(msgspec.Struct, frozen=True):
    figures: list[FigureSeries]


class JsonReply(Response):
    media_type = "application/json"

    def render(self, content: object) -> bytes:
        return msgspec.json.encode(content)


def json_of(kind: object, description: str = "") -> dict[str, Any]:
    """An OpenAPI response or request body that holds this type."""
    [schema], components = msgspec.json.schema_components([kind], ref_template=_REFERENCE)
    COMPONENTS.update(components)
    return {"description": description, "content": {"application/json": {"schema": schema}}}


def gives(kind: object, description: str, status: int = 200) -> dict[int | str, dict[str, Any]]:
    return {status: json_of(kind, description)}
