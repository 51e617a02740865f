"""`pnr preview`, `pnr explain` and `pnr catch-up`: questions about one topic."""

import time

import click

from pnr_service.cli.connection import with_backend
from pnr_service.cli.flags import Format, format_flag
from pnr_service.cli.output import markdown, print_json, print_summary, print_table, wrapped
from pnr_service.cli.terminal import counted, note, plain, progress
from pnr_service.ports import Backend
from pnr_service.stream.catching_up import parse_since


@click.command()
@click.argument("topic")
@format_flag
@with_backend
def preview(backend: Backend, topic: str, output_format: Format) -> None:
    """Summarise a topic's open batch so far, without closing it."""
    from pnr_service.state import digests

    _take_in_if_unattended(backend)
    found = digests.preview(backend.store, topic)
    if found is None:
        note(f"{topic} has no open batch.")
        return
    print_summary(found.summary, output_format, f"preview of batch {found.summary.batch}")


@click.command()
@click.argument("topic")
@click.argument("batch", type=int)
@format_flag
@with_backend
def explain(backend: Backend, topic: str, batch: int, output_format: Format) -> None:
    """Say why each leading candidate of a batch was chosen or left out."""
    from pnr_service.state import history

    found = history.explain(backend.store, topic, batch)
    if output_format == "jsonl":
        print_json(found)
        return
    solver = f"{counted(found.iterations, 'iteration')} from a {found.start} start"
    details = f" · batch {batch} · {found.summary.method} · {solver}"
    legend = "rank = prior + gain from this batch (B) - loss to the batches before (A)"
    if output_format == "markdown":
        click.echo(f"## {markdown(found.topic)}{details}\n\n{legend}\n")
        print_table(
            ("verdict", "rank", "prior", "gain", "loss", "sentence"),
            ((c.reason, c.rank, c.prior, c.gain, c.loss, c.text) for c in found.candidates),
            output_format,
        )
        return
    click.echo(click.style(plain(found.topic), bold=True) + f"{details}\n{legend}\n")
    for one in found.candidates:
        verdict = click.style(
            plain(one.reason), fg="green" if one.verdict == "chosen" else "yellow"
        )
        terms = f"prior {one.prior:.3g} + gain {one.gain:.3g} - loss {one.loss:.3g}"
        click.echo(f"{verdict} · rank {one.rank:.3g} = {terms}")
        click.echo(wrapped(one.text, "    ", "    "))
    if not found.candidates:
        click.echo("The batch had no sentences to rank: its documents were copies, or empty.")


@click.command("catch-up")
@click.argument("topic")
@click.option("--since", required=True, metavar="TIME", help="A date, or a time ago such as 2d.")
@format_flag
@with_backend
def catch_up(backend: Backend, topic: str, since: str, output_format: Format) -> None:
    """Summarise all that came since a time, for a reader who knew the rest."""
    from pnr_service.state import digests

    instant = parse_since(since, time.time())
    _take_in_if_unattended(backend)
    print_summary(digests.catch_up(backend.store, topic, since=instant), output_format, "catch-up")


def _take_in_if_unattended(backend: Backend) -> None:
    """With no worker running, what was just published would otherwise be missing."""
    from pnr_service.state.presence import live_workers
    from pnr_service.worker.draining import settle

    if not live_workers(backend.store, time.time()):
        with progress("took in") as report:
            settle(backend, report)
