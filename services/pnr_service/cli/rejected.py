"""`pnr rejected`."""

import time

import click

from pnr_service.cli.connection import with_backend
from pnr_service.cli.flags import Format, format_flag
from pnr_service.cli.output import brief_time, print_json, print_table
from pnr_service.cli.terminal import REJECTED_EXIT, counted, note
from pnr_service.errors import BadDocumentError, NotFoundError
from pnr_service.ports import Backend

_SHORT_ID = 12


@click.group()
def rejected() -> None:
    """List rejected input with its cause, or send it again."""


@rejected.command("list")
@click.option("--topic", metavar="NAME", help="Only this topic's.")
@format_flag
@with_backend
def list_rejected(backend: Backend, topic: str | None, output_format: Format) -> None:
    """Print what was rejected and not since retried. --format jsonl includes the input itself."""
    from pnr_service.runtime.rejected import list_rejections

    found = (one for one in list_rejections(backend) if topic is None or one.topic == topic)
    if output_format == "jsonl":
        for one in found:
            print_json(one)
        return
    rows = sorted(
        (brief_time(one.time[:19]), one.id[:_SHORT_ID], one.topic or "-", one.origin, one.cause)
        for one in found
    )
    if rows:
        print_table(("time (UTC)", "id", "topic", "origin", "cause"), rows, output_format)
    else:
        note("Nothing is rejected.")


@rejected.command()
@click.argument("ids", nargs=-1, metavar="[ID]...")
@click.option("--topic", metavar="NAME", help="Only this topic's; it also supplies a missing one.")
@with_backend
def retry(backend: Backend, ids: tuple[str, ...], topic: str | None) -> None:
    """Publish rejected input again: all of it, or that whose id starts with ID.

    Use it once the cause is gone, as after raising --retain. What would still fail stays listed.
    """
    from pnr_service.runtime.rejected import list_rejections
    from pnr_service.runtime.rejected import retry as retry_one

    chosen = [
        one
        for one in list_rejections(backend)
        if one.id.startswith(ids or "") and (topic is None or one.topic in (None, topic))
    ]
    for prefix in ids:
        if not any(one.id.startswith(prefix) for one in chosen):
            raise NotFoundError(f"no rejection has the id {prefix}")
    refused = 0
    for one in chosen:
        try:
            retry_one(backend, one, topic, time.time())
        except BadDocumentError as error:
            refused += 1
            note(f"still rejected {one.origin}: {error}")
    note(f"Sent {counted(len(chosen) - refused, 'document')} again; {refused:,} still rejected.")
    if refused:
        raise SystemExit(REJECTED_EXIT)
