"""/healthz, /readyz and /metrics. The probes ask no server, so they answer during an outage."""

import time
from collections.abc import Iterator
from contextlib import suppress

from fastapi import APIRouter
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, ProcessCollector
from prometheus_client import generate_latest as exposition
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from starlette.responses import PlainTextResponse, Response

from pnr_service.errors import UnavailableError
from pnr_service.storage.briefings import BRIEFINGS
from pnr_service.storage.feeds import FEEDS
from pnr_service.storage.presence import live_workers
from pnr_service.storage.webhooks import WEBHOOKS
from pnr_service.web.dependencies import Service, TheService

router = APIRouter(tags=["operations"], default_response_class=PlainTextResponse)


@router.get("/healthz", openapi_extra={"security": []})
async def health(service: TheService) -> Response:
    """Fails only if this process's worker has stalled."""
    if service.metrics and not service.metrics.is_healthy:
        return PlainTextResponse("stalled\n", 503)
    return PlainTextResponse("ok\n")


@router.get("/readyz", openapi_extra={"security": []})
async def readiness(service: TheService) -> Response:
    """Fails while the log or the store does not answer."""
    if service.hub.has_outage or (service.metrics and not service.metrics.is_ready):
        return PlainTextResponse("waiting for a server\n", 503)
    return PlainTextResponse("ok\n")


@router.get("/metrics")
def metrics(service: TheService) -> Response:
    """Prometheus metrics, with the worker's if one runs in this process."""
    registry = CollectorRegistry()
    registry.register(_Gauges(service))
    if not service.metrics:
        ProcessCollector(registry=registry)
    workers = service.metrics.exposition() if service.metrics else b""
    return Response(workers + exposition(registry), media_type=CONTENT_TYPE_LATEST)


class _Gauges(Collector):
    def __init__(self, service: Service) -> None:
        self._service = service

    def collect(self) -> Iterator[GaugeMetricFamily]:
        store, hub = self._service.store, self._service.hub
        yield GaugeMetricFamily("pnr_event_streams", "Open event streams.", hub.listeners)
        if hub.has_outage:
            return
        with suppress(UnavailableError):
            workers = len(live_workers(store, time.time()))
            feeds = sum(one.failing_since is not None for one in FEEDS.all(store))
            webhooks = sum(one.failing_since is not None for one in WEBHOOKS.all(store))
            yield GaugeMetricFamily("pnr_workers", "Workers with a recent heartbeat.", workers)
            yield GaugeMetricFamily("pnr_failing_feeds", "Feeds whose last poll failed.", feeds)
            yield GaugeMetricFamily("pnr_failing_webhooks", "Webhooks being retried.", webhooks)
            briefings = sum(bool(one.troubles) for one in BRIEFINGS.all(store))
            yield GaugeMetricFamily("pnr_failing_briefings", "Briefings being retried.", briefings)
