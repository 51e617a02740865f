"""`pnr publish`."""

import shlex
import time
from contextlib import suppress

import click

from pnr_service.cli.connection import with_backend
from pnr_service.cli.flags import Format, format_flag
from pnr_service.cli.output import brief_time, markdown, print_json
from pnr_service.cli.reading import Files, file_flags, read_input
from pnr_service.cli.terminal import REJECTED_EXIT, counted, plain, progress, warn
from pnr_service.errors import BadDocumentError
from pnr_service.model import rules
from pnr_service.model.dates import format_instant
from pnr_service.model.documents import Document
from pnr_service.ports import Backend, Store

_TOPICS_NAMED = 10


@click.command()
@file_flags
@format_flag
@with_backend
def publish(
    backend: Backend,
    files: Files,
    output_format: Format,
) -> None:
    """Send documents to their topics, oldest first.

    FILE is JSON, a news API's reply, CSV, a workbook, a feed, mail, a Factiva or Nexis export,
    text, HTML, a list of links, a folder of these, or - for standard input.
    """
    from pnr_service.storage import presence, publishing

    documents, _, rejections = read_input(files)
    with progress("published") as report:
        publishing.publish(backend, documents, rejections, report)

    newest = {document.topic: document for document in documents}
    closes = {
        name: _closing_time(backend.store, newest[name]) for name in sorted(newest)[:_TOPICS_NAMED]
    }
    if output_format == "jsonl":
        print_json({"published": len(documents), "rejected": len(rejections), "closes": closes})
    else:
        clean = markdown if output_format == "markdown" else plain
        for line in _report(len(documents), len(rejections), len(newest), closes):
            click.echo(clean(line))
    if documents and not presence.live_workers(backend.store, time.time()):
        warn(
            "no worker is running, so no batch closes by itself; start `pnr worker` or `pnr serve`"
        )
    if rejections:
        raise SystemExit(REJECTED_EXIT)


def _closing_time(store: Store, newest: Document) -> str:
    from pnr_service.storage.headers import load_topic
    from pnr_service.storage.transaction import Transaction

    topic, now = load_topic(Transaction(store), newest.topic), time.time()
    reached, settings = topic.progress, topic.settings
    with suppress(BadDocumentError):
        placement = rules.place(reached, settings, newest.published, now)
        reached = rules.admit(reached, settings, placement, arrival=now, sentences=0, is_copy=False)
    return format_instant(rules.due_at(reached, settings) or now)


def _report(published: int, rejected: int, topics: int, closes: dict[str, str]) -> list[str]:
    lines = [f"Published {counted(published, 'document')} to {counted(topics, 'topic')}."]
    if rejected:
        lines.append(f"Rejected {counted(rejected, 'record')}: see `pnr rejected list`.")
    lines += [
        f"The batch of {name} will close at {brief_time(instant)} UTC, if nothing more arrives."
        for name, instant in closes.items()
    ]
    if closes:
        name = shlex.quote(next(iter(closes))) if topics == 1 else "TOPIC"
        lines.append(f"`pnr flush {name}` closes it now; `pnr preview {name}` shows it so far.")
    return lines
