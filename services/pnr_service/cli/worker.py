"""`pnr worker` and `pnr flush`."""

import logging
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING

import click

from pnr_service.cli.briefing import configured_mailer
from pnr_service.cli.config import setting
from pnr_service.cli.connection import with_backend
from pnr_service.cli.flags import Format, format_flag, log_flag
from pnr_service.cli.interpreter import keep_pauses_short
from pnr_service.cli.output import print_summary
from pnr_service.cli.proxy import proxy_flag
from pnr_service.cli.terminal import (
    REJECTED_EXIT,
    configure_logging,
    counted,
    note,
    progress,
    stop_on_signal,
    warn,
)
from pnr_service.model.messages import Summary
from pnr_service.ports import Backend
from pnr_service.storage.headers import read_topic

if TYPE_CHECKING:
    from pnr_service.storage.positions import Recovery

logger = logging.getLogger(__name__)


def _pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise click.BadParameter(f"not a regular expression: {error}") from None


@click.command()
@click.option("--drain", is_flag=True, help="Finish what is published, then exit. No clock closes.")
@click.option("--flush", "then_flush", is_flag=True, help="With --drain: close all open batches.")
@setting("--pattern", type=_pattern, metavar="REGEX", help="Also read Kafka topics of these names.")
@click.option("--rebuild", is_flag=True, help="If Redis was emptied: read the log from its start.")
@click.option(
    "--resume", is_flag=True, help="If Redis was emptied: go on from the group's offsets."
)
@setting("--metrics-port", type=click.IntRange(1, 65535), help="Serve probes and metrics here.")
@setting("--metrics-host", default="127.0.0.1", show_default=True, help="The address for those.")
@proxy_flag
@log_flag
@with_backend
def worker(
    backend: Backend,
    drain: bool,
    then_flush: bool,
    pattern: re.Pattern[str] | None,
    rebuild: bool,
    resume: bool,
    metrics_port: int | None,
    metrics_host: str,
    log_format: str,
) -> None:
    """Read documents, close batches and publish their summaries."""
    if then_flush and not drain:
        raise click.UsageError("--flush needs --drain; `pnr flush` closes batches at any time")
    if rebuild and resume:
        raise click.UsageError("give --rebuild or --resume, not both")
    recovery: Recovery | None = "rebuild" if rebuild else "resume" if resume else None
    configure_logging(log_format)
    stop = stop_on_signal()
    from pnr_service.delivery.briefings.sender import BriefingSender
    from pnr_service.delivery.webhooks.sender import WebhookSender
    from pnr_service.runtime import draining, running
    from pnr_service.runtime.archivist import finish_archiving
    from pnr_service.runtime.metrics import Metrics
    from pnr_service.runtime.probes import serving_probes
    from pnr_service.runtime.supervisor import supervised

    for concern in [*backend.store.concerns(), *backend.log.concerns()]:
        logger.warning("%s", concern)
    metrics, sender = Metrics(), WebhookSender(backend.store)
    with ExitStack() as stack:
        if metrics_port:
            stack.enter_context(serving_probes(metrics, metrics_host, metrics_port))
        if not drain:
            keep_pauses_short()
            briefings = BriefingSender(backend, configured_mailer())
            senders = {"webhook sender": sender.run, "briefing sender": briefings.run}
            stack.enter_context(supervised(senders, stop))
            logger.info("reading %s", backend.log.streams.documents)
            running.run_worker(backend, stop, pattern=pattern, observer=metrics, recovery=recovery)
            logger.info("stopped")
            return
        # Each close is logged, which is progress enough, and keeps a JSON log all JSON.
        goal = draining.drain(
            backend,
            patterns=[pattern] if pattern else [],
            observer=metrics,
            recovery=recovery,
            stop=stop,
        )
        if stop.is_set():
            logger.error("stopped before the log was drained")
            raise SystemExit(1)
        unfinished = draining.finish(backend, goal, metrics, then_flush=then_flush)
        sender.deliver_due(stop)
        finish_archiving(backend, stop=stop)
    if unfinished:
        logger.error("%s", unfinished)
        raise SystemExit(1)
    if metrics.registry.get_sample_value("pnr_rejections_total"):
        raise SystemExit(REJECTED_EXIT)


@click.command()
@click.argument("topics", nargs=-1, metavar="[TOPIC]...")
@format_flag
@with_backend
def flush(backend: Backend, topics: tuple[str, ...], output_format: Format) -> None:
    """Close open batches now, and print their summaries.

    Everything published before is taken in first. No worker has to be running.
    """
    from pnr_service.runtime import draining
    from pnr_service.runtime.archivist import finish_archiving
    from pnr_service.storage.publishing import rejection_counts

    # Counted in the store, since running workers may be the ones that reject.
    rejected_before = Counter(rejection_counts(backend.store))
    try:
        with progress("took in") as report:
            summaries = draining.flush(backend, topics, report)
    except (draining.TopicsHeldError, draining.HinderedError) as error:
        _print_closed(backend, error.summaries, output_format)
        raise
    _print_closed(backend, summaries, output_format)
    if not summaries:
        note("No batch was open.")
    finish_archiving(backend, {summary.topic for summary in summaries})
    if rejected := (Counter(rejection_counts(backend.store)) - rejected_before).total():
        note(f"Rejected {counted(rejected, 'document')}; `pnr rejected list` gives the causes.")
        raise SystemExit(REJECTED_EXIT)


def _print_closed(backend: Backend, summaries: Sequence[Summary], output_format: Format) -> None:
    from pnr_service.topics.status import query_warning

    for summary in summaries:
        print_summary(summary, output_format)
    for name in dict.fromkeys(summary.topic for summary in summaries if summary.query):
        if (topic := read_topic(backend.store, name)) and (warning := query_warning(topic)):
            warn(f"{name}: {warning}")
