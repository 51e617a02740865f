"""`pnr preview` and `pnr catch-up`: summaries that are not published."""

import time

import click

from pnr_service.cli.connection import with_backend
from pnr_service.cli.flags import SINCE_HELP, Format, format_flag
from pnr_service.cli.output import print_summary
from pnr_service.cli.terminal import note, progress, warn
from pnr_service.model import wording
from pnr_service.model.since import parse_since
from pnr_service.ports import Backend
from pnr_service.storage.headers import require_topic
from pnr_service.storage.transaction import Transaction


@click.command()
@click.argument("topic")
@format_flag
@with_backend
def preview(backend: Backend, topic: str, output_format: Format) -> None:
    """Summarise a topic's open batch so far, without closing it."""
    from pnr_service.runtime.draining import settle_if_unattended
    from pnr_service.topics.preview import preview_open_batch

    with progress("took in") as report:
        settle_if_unattended(backend, report)
    found = preview_open_batch(backend.store, topic)
    if found is None:
        note(f"{topic} has no open batch.")
        return
    print_summary(found.summary, output_format, f"preview of batch {found.summary.batch}")


@click.command("catch-up")
@click.argument("topic")
@click.option("--since", required=True, metavar="TIME", help=SINCE_HELP)
@format_flag
@with_backend
def catch_up(backend: Backend, topic: str, since: str, output_format: Format) -> None:
    """Summarise all that came since a time, for a reader who knew the rest."""
    from pnr_service.runtime.draining import settle_if_unattended
    from pnr_service.topics.catch_up import summarise_missed

    parse_since(since, time.time())
    with progress("took in") as report:
        settle_if_unattended(backend, report)
    header = require_topic(Transaction(backend.store), topic)
    zone = header.settings.timezone
    found = summarise_missed(backend.store, topic, since=header.since(since, time.time()))
    print_summary(found, output_format, "catch-up", dated_in=zone)
    if found.retained_from:
        warn(wording.retention_cut(found.retained_from, header.settings.retain, zone))
