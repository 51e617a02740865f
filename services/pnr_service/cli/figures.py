"""`pnr figures`."""

from typing import TYPE_CHECKING

import click

from pnr_service.cli.connection import with_backend
from pnr_service.cli.flags import Format, format_flag
from pnr_service.cli.output import brief_time, markdown, print_json, print_table
from pnr_service.cli.terminal import note, plain
from pnr_service.ports import Backend

if TYPE_CHECKING:
    from pnr_service.topics.figures import FigureSeries

_COLUMNS = ("value", "reported (UTC)", "batch", "source", "sentence")


@click.command()
@click.argument("topic")
@format_flag
@with_backend
def figures(backend: Backend, topic: str, output_format: Format) -> None:
    """Print each running figure of a topic's summaries, such as a toll, over time."""
    from pnr_service.topics.figures import running_figures

    found = running_figures(backend.store, topic)
    for series in found:
        if output_format == "jsonl":
            print_json(series)
        else:
            _print_series(series, output_format)
    if not found:
        note(f"The summaries of {topic} have given no running figure yet.")


def _print_series(series: "FigureSeries", style: Format) -> None:
    title = " · ".join(filter(None, dict.fromkeys([series.quantity, series.scope, series.unit])))
    click.secho(f"## {markdown(title)}\n" if style == "markdown" else plain(title), bold=True)
    rows = (
        (f"{one.value:,}", brief_time(one.time), one.batch, one.source or "-", one.sentence)
        for one in series.readings
    )
    print_table(_COLUMNS, rows, style)
    click.echo()
