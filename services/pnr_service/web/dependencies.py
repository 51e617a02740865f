"""What every route may ask for: the running service, and the topic that the URL names."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Annotated

from anyio import CapacityLimiter
from fastapi import Depends, Path, Query, Request

from pnr_service.delivery.briefings.sender import BriefingSender
from pnr_service.delivery.mail import Mailer
from pnr_service.errors import BadFieldsError
from pnr_service.model.briefings.plan import check_briefing_name
from pnr_service.model.documents import check_topic_name
from pnr_service.model.messages import Summary
from pnr_service.ports import Backend, Store
from pnr_service.runtime import draining
from pnr_service.runtime.metrics import Metrics
from pnr_service.storage.headers import change_settings, load_topic
from pnr_service.storage.presence import SILENCE_SECONDS
from pnr_service.storage.records import Topic
from pnr_service.storage.transaction import Transaction
from pnr_service.web.access import Access
from pnr_service.web.hub import Hub
from pnr_service.web.links import named


@dataclass(frozen=True, kw_only=True, eq=False)
class Service:
    backend: Backend
    hub: Hub
    access: Access
    # Those of the worker in this process, if there is one.
    metrics: Metrics | None = None
    # Whether feeds and webhooks that are added here may be at private addresses, and models in
    # folders.
    allow_private: bool = False
    mailer: Mailer | None = None
    # Streams that are far behind wait here for the log, and hold no thread meanwhile.
    backlog_turn: CapacityLimiter = field(default_factory=lambda: CapacityLimiter(1))
    # And pages wait here for a preview or a catch-up, so that other requests find a thread.
    ranking_turn: CapacityLimiter = field(default_factory=lambda: CapacityLimiter(2))

    @property
    def store(self) -> Store:
        return self.backend.store

    @property
    def briefings(self) -> BriefingSender:
        return BriefingSender(self.backend, self.mailer)

    def change_settings(
        self, transaction: Transaction, name: str, changes: Mapping[str, object]
    ) -> Topic:
        """A request may keep a model's folder, but not have workers look into another."""
        before = load_topic(transaction, name).settings
        topic = change_settings(transaction, name, changes)
        is_new_folder = topic.settings.has_model_folder and topic.settings.model != before.model
        if is_new_folder and not self.allow_private:
            cause = (
                "a model's folder is set with `pnr topic set`, "
                "or on a server that was started with --allow-private"
            )
            raise BadFieldsError({"model": cause})
        return topic

    def flush(self, name: str, check: Callable[[Topic], None] = lambda _: None) -> list[Summary]:
        return draining.flush(self.backend, [name], observer=self.metrics, check=check)

    def take_in_waiting(self) -> None:
        """So that, with no worker, a page shows all that a close would publish."""
        if not self.hub.trouble:
            draining.settle_if_unattended(self.backend)

    def lacks_worker(self, workers: int) -> bool:
        """Workers also fall silent in an outage, and then to start another would not help."""
        return not (workers or self.metrics or self.hub.seconds_since_trouble < SILENCE_SECONDS)


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


async def _topic_name(
    request: Request,
    segment: Annotated[str, Path(alias="topic", description="Percent-encoded, or `-`.")],
    _: Annotated[str | None, Query(alias="topic", description="Replaces the path's.")] = None,
) -> str:
    return check_topic_name(named(segment, request.query_params, "topic"))


async def _briefing_name(
    request: Request,
    segment: Annotated[str, Path(alias="briefing", description="Percent-encoded, or `-`.")],
    _: Annotated[str | None, Query(alias="briefing", description="Replaces the path's.")] = None,
) -> str:
    return check_briefing_name(named(segment, request.query_params, "briefing"))


async def _document_id(
    request: Request,
    segment: Annotated[str, Path(alias="id", description="Percent-encoded, or `-`.")],
    _: Annotated[str | None, Query(alias="id", description="Replaces the path's.")] = None,
) -> str:
    return named(segment, request.query_params, "id")


TheService = Annotated[Service, Depends(_service)]
TopicName = Annotated[str, Depends(_topic_name)]
BriefingName = Annotated[str, Depends(_briefing_name)]
DocumentId = Annotated[str, Depends(_document_id)]
