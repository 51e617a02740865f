"""A worker's log lines, Prometheus metrics and health. No metric has a label for the topic."""

import logging
import time
from typing import get_args

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    generate_latest,
)

from pnr_service.model.messages import Status
from pnr_service.runtime.observer import RejectionLogger, Work
from pnr_service.topics.admission import Outcome
from pnr_service.topics.status import hold_warning, query_warning

logger = logging.getLogger(__name__)

# Longer than any close or server time-out, so that only a hung loop fails the check.
STALLED_SECONDS = 120.0


class Metrics(RejectionLogger):
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)

        def counter(name: str, meaning: str, *labels: str) -> Counter:
            return Counter(name, meaning, labels, registry=registry)

        def gauge(name: str, meaning: str) -> Gauge:
            return Gauge(name, meaning, registry=registry)

        self._documents = counter("pnr_documents_total", "Documents read.", "outcome")
        self._summaries = counter("pnr_summaries_total", "Batches closed.", "status")
        self._rejections = counter("pnr_rejections_total", "Records rejected.")
        self._conflicts = counter("pnr_commit_conflicts_total", "Commits decided again.")
        self._failures = counter("pnr_ranking_failures_total", "Closes that fell back to lead.")
        self._model_failures = counter("pnr_model_failures_total", "Failed tries to load a model.")
        self._server_errors = counter("pnr_server_errors_total", "Failed turns of the poll loop.")
        self._archive_failures = counter("pnr_archive_failures_total", "Failed tries to archive.")
        self._lost = counter("pnr_lost_records_total", "Records that left the log unread.")
        self._lag = gauge("pnr_lag_records", "Records waiting in this worker's partitions.")
        self._outbox_age = gauge("pnr_outbox_age_seconds", "Age of the oldest unsent message.")
        self._ready = gauge("pnr_ready", "1 while the servers answer.")
        self._last_poll = gauge("pnr_last_poll_timestamp_seconds", "When the loop last came round.")
        self._close_seconds = Histogram(
            "pnr_close_seconds",
            "Time to load, rank and summarise a batch.",
            buckets=(0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30),
            registry=registry,
        )
        self._iterations = Histogram(
            "pnr_solver_iterations",
            "Iterations of the solver at a close.",
            buckets=(1, 2, 4, 6, 8, 12, 16, 24, 32, 64, 100),
            registry=registry,
        )
        # A series that first appears at 1 hides that step from rate().
        for outcome in get_args(Outcome):
            self._documents.labels(outcome)
        for status in get_args(Status):
            self._summaries.labels(status)
        self._looped_at = time.monotonic()
        self._reached_servers = False
        self._last_poll.set_to_current_time()

    @property
    def is_healthy(self) -> bool:
        return time.monotonic() - self._looped_at < STALLED_SECONDS

    @property
    def is_ready(self) -> bool:
        return self._reached_servers and self.is_healthy

    def exposition(self) -> bytes:
        return generate_latest(self.registry)

    def committed(self, work: Work) -> None:
        for outcome in work.outcomes:
            self._documents.labels(outcome).inc()
        self._rejections.inc(len(work.rejections))
        super().committed(work)
        self._model_failures.inc(sum(not one.is_damaged for one in work.held))
        for held in work.held:
            logger.error("%r: %s", held.name, hold_warning(held))
        for topic, summary, iterations, seconds in work.closes:
            self._summaries.labels(summary.status).inc()
            self._close_seconds.observe(seconds)
            self._iterations.observe(iterations)
            self._failures.inc(summary.method != topic.settings.method)
            logger.info(
                "closed batch %d of %r by %s: %s, %d documents",
                summary.batch,
                summary.topic,
                summary.closed_by,
                summary.status,
                summary.counts.documents,
            )
            if warning := query_warning(topic):
                logger.warning("%r: %s", topic.name, warning)

    def conflicted(self) -> None:
        self._conflicts.inc()

    def archive_failed(self) -> None:
        self._archive_failures.inc()

    def lost_records(self, count: int) -> None:
        self._lost.inc(count)
        # The loss goes to the rejected log, so a drain must not end as if all were well.
        self._rejections.inc(count > 0)

    def measured_lag(self, records: int) -> None:
        self._lag.set(records)

    def measured_outbox(self, age_seconds: float) -> None:
        self._outbox_age.set(age_seconds)

    def looped(self, *, ready: bool) -> None:
        self._looped_at, self._reached_servers = time.monotonic(), ready
        self._last_poll.set_to_current_time()
        self._ready.set(ready)
        self._server_errors.inc(not ready)
