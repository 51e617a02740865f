"""`pnr status`."""

import time
from typing import TYPE_CHECKING

import click

from pnr_service.cli.connection import with_backend
from pnr_service.cli.flags import Format, format_flag
from pnr_service.cli.output import brief_time, print_json, print_table
from pnr_service.cli.terminal import counted, note, warn
from pnr_service.errors import NotFoundError
from pnr_service.ports import Backend

if TYPE_CHECKING:
    from pnr_service.topics.status import TopicStatus

_COLUMNS = (
    "topic",
    "open batch",
    "closes (UTC)",
    "last document",
    "last summary",
    "lag",
    "rejected",
    "filter",
)


@click.command()
@click.argument("names", nargs=-1, metavar="[TOPIC]...")
@format_flag
@with_backend
def status(backend: Backend, names: tuple[str, ...], output_format: Format) -> None:
    """Show each topic's open batch, last summary, lag and rejections."""
    from pnr_service.storage.archiving import waiting_batches
    from pnr_service.storage.briefings import list_briefings
    from pnr_service.storage.headers import list_topics
    from pnr_service.topics.status import service_status, warnings

    service = service_status(backend, time.time())
    topics = [topic for topic in service.topics if not names or topic.topic in names]
    if unknown := set(names) - {topic.topic for topic in topics}:
        raise NotFoundError(f"there is no topic {min(unknown)!r}")
    totals = (
        f"{counted(service.workers, 'worker')} running, {counted(service.lag, 'record')} waiting, "
        f"{service.rejections:,} rejected"
    )
    if backend.archive_link and (url := backend.archive_link.url()):
        unmoved = waiting_batches(backend.store, list_topics(backend.store))
        totals += f"\nArchive: {url}, with {unmoved:,} of the closed batches still to move there"
    if output_format == "jsonl":
        note(totals)
        print_json(*topics)
    else:
        click.echo(totals + "\n")
        if topics:
            print_table(_COLUMNS, map(_row, topics), output_format)
        else:
            click.echo("No topic has been set up or read yet.")
    if not service.workers and (service.lag or any(topic.open_batch for topic in topics)):
        warn("no worker is running; start `pnr worker` or `pnr serve`")
    for topic in topics:
        waiting = f" ({counted(topic.held, 'document')} held back)" if topic.held else ""
        for number, warning in enumerate(topic.warnings):
            warn(f"{topic.topic}{'' if number else waiting}: {warning}")
    for warning in warnings(backend, service):
        warn(warning)
    for briefing in list_briefings(backend.store):
        for trouble in briefing.troubles:
            warn(f"the briefing {briefing.name!r} is {trouble}")


def _row(topic: "TopicStatus") -> list[object]:
    batch, last = topic.open_batch, topic.last_summary
    solver = f"{counted(last.iterations, 'iteration')}, {last.start} start" if last else ""
    return [
        topic.topic,
        f"{batch.batch}: {counted(batch.documents, 'document')}" if batch else "-",
        brief_time(batch.closes) if batch else "-",
        brief_time(topic.last_document) if topic.last_document else "-",
        f"{last.batch}: {last.status.replace('_', ' ')} ({solver})" if last else "-",
        topic.lag,
        topic.rejections,
        ", then ".join(topic.filter_counts) or "-",
    ]
