"""`pnr rejected`."""

import time
from collections.abc import Callable
from functools import partial

import click

from pnr_service.cli.connection import with_backend
from pnr_service.cli.flags import Format, format_flag
from pnr_service.cli.output import brief_time, print_json, print_table
from pnr_service.cli.terminal import REJECTED_EXIT, counted, note
from pnr_service.errors import BadDocumentError, BadInputError, NotFoundError
from pnr_service.model.messages import Rejection
from pnr_service.ports import Backend
from pnr_service.storage.transaction import transact

_SHORT_ID = 12


@click.group()
def rejected() -> None:
    """List rejected input with its cause, send it again, or dismiss it."""


@rejected.command("list")
@click.option("--topic", metavar="NAME", help="Only this topic's.")
@format_flag
@with_backend
def list_rejected(backend: Backend, topic: str | None, output_format: Format) -> None:
    """Print what was rejected and is still open. --format jsonl includes the input itself."""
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
    from pnr_service.runtime.rejected import retry as retry_one

    chosen = _chosen(backend, ids, lambda one: topic is None or one.topic in (None, topic))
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


@rejected.command()
@click.argument("ids", nargs=-1, metavar="[ID]...")
@click.option("--topic", metavar="NAME", help="Only this topic's.")
@with_backend
def clear(backend: Backend, ids: tuple[str, ...], topic: str | None) -> None:
    """Dismiss rejections: all of them, or those whose id starts with ID.

    They are no longer counted, listed or retried. The rejected log keeps them.
    """
    from pnr_service.runtime.rejected import dismiss
    from pnr_service.storage.publishing import rejection_counts
    from pnr_service.storage.rejections import clear_rejections

    if ids:
        chosen = _chosen(backend, ids, lambda one: topic in (None, one.topic))
        for one in chosen:
            dismiss(backend.store, one, time.time())
        total = len(chosen)
    else:
        topics = [name for name in rejection_counts(backend.store) if topic in (None, name)]
        total = transact(
            backend.store, partial(clear_rejections, backend, topics=topics, now=time.time())
        )
    note(f"Dismissed {counted(total, 'rejection')}.")


def _chosen(
    backend: Backend, ids: tuple[str, ...], is_wanted: Callable[[Rejection], bool]
) -> list[Rejection]:
    from pnr_service.runtime.rejected import list_rejections

    if "" in ids:
        raise BadInputError("an ID cannot be empty; give none to mean all")
    chosen = [
        one for one in list_rejections(backend) if one.id.startswith(ids or "") and is_wanted(one)
    ]
    for prefix in ids:
        if not any(one.id.startswith(prefix) for one in chosen):
            raise NotFoundError(f"no rejection has the id {prefix}")
    return chosen
