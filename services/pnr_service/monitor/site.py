"""What every route may ask for: the running service, and the topic that the URL names."""

from dataclasses import dataclass, field
from typing import Annotated

from anyio import CapacityLimiter
from fastapi import Depends, Path, Query, Request

from pnr_service.monitor.access import Access
from pnr_service.monitor.hub import Hub
from pnr_service.monitor.links import named
from pnr_service.ports import Backend, Store
from pnr_service.stream.documents import check_topic_name
from pnr_service.stream.messages import Summary
from pnr_service.worker import draining
from pnr_service.worker.metrics import Metrics


@dataclass(frozen=True, kw_only=True, eq=False)
class Site:
    backend: Backend
    hub: Hub
    access: Access
    # Those of the worker in this process, if there is one.
    metrics: Metrics | None = None
    # Whether feeds and webhooks that are added here may be at private addresses.
    allow_private: bool = False
    # Streams that are far behind wait here for the log, and hold no thread meanwhile.
    backlog_turn: CapacityLimiter = field(default_factory=lambda: CapacityLimiter(1))
    # And pages wait here for a preview or a catch-up, so that other requests find a thread.
    ranking_turn: CapacityLimiter = field(default_factory=lambda: CapacityLimiter(2))

    @property
    def store(self) -> Store:
        return self.backend.store

    def flush(self, name: str) -> list[Summary]:
        draining.settle(self.backend)
        return draining.close_open_batches(self.backend, [name], self.metrics)


async def _site(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


async def _topic_name(
    request: Request,
    segment: Annotated[str, Path(alias="topic", description="Percent-encoded, or `-`.")],
    _: Annotated[str | None, Query(alias="topic", description="Replaces the path's.")] = None,
) -> str:
    return check_topic_name(named(segment, request.query_params, "topic"))


async def _document_id(
    request: Request,
    segment: Annotated[str, Path(alias="id", description="Percent-encoded, or `-`.")],
    _: Annotated[str | None, Query(alias="id", description="Replaces the path's.")] = None,
) -> str:
    return named(segment, request.query_params, "id")


TheSite = Annotated[Site, Depends(_site)]
TopicName = Annotated[str, Depends(_topic_name)]
DocumentId = Annotated[str, Depends(_document_id)]
