"""`pnr replay` and `pnr demo`: the whole pipeline on a scratch back end."""

from contextlib import closing
from typing import Any

import click

from pnr_service.adapters.backends import open_embedded
from pnr_service.cli.flags import Format, format_flag, with_settings
from pnr_service.cli.output import print_summary
from pnr_service.cli.reading import Files, file_flags, read_input, report_rejection
from pnr_service.cli.serve import address_flags, serve_demo
from pnr_service.cli.terminal import REJECTED_EXIT, note, progress, warn
from pnr_service.model.messages import Rejection, Summary
from pnr_service.model.settings import Settings
from pnr_service.model.wording import matched
from pnr_service.ports import Backend
from pnr_service.storage.headers import list_topics


@click.command()
@file_flags
@with_settings
@format_flag
def replay(
    files: Files,
    changes: dict[str, Any],
    output_format: Format,
) -> None:
    """Summarise files, with no server and nothing stored.

    FILE is JSON, a news API's reply, CSV, a workbook, a feed, mail, a Factiva or Nexis export,
    text, HTML, a list of links, a folder of these, or - for standard input.
    """
    with closing(open_embedded(None)) as scratch:
        summaries, rejections = replay_files(scratch, files, changes)
    for summary in summaries:
        print_summary(summary, output_format)
    if rejections:
        raise SystemExit(REJECTED_EXIT)


def replay_files(
    scratch: Backend, files: Files, changes: dict[str, Any]
) -> tuple[list[Summary], list[Rejection]]:
    Settings().changed(changes)
    documents, origins, rejections = read_input(files)
    from pnr_service.runtime import replaying
    from pnr_service.topics.status import query_warning

    def on_rejection(index: int, rejection: Rejection) -> None:
        rejections.append(rejection)
        report_rejection(origins[index], rejection.cause)

    with progress("summarised") as report:
        summaries = replaying.replay(scratch, documents, changes, on_rejection, report)
    for one in list_topics(scratch.store):
        if one.settings.filter:
            note(f"{one.name}: {matched(one.matched, one.filtered)}")
        if warning := query_warning(one):
            warn(f"{one.name}: {warning}")
    return summaries, rejections


@click.command()
@click.option("--serve", is_flag=True, help="Play it into the dashboard instead.")
@click.option(
    "--seconds",
    type=click.FloatRange(0, 3600),
    default=60,
    show_default=True,
    help="With --serve: how long the story takes.",
)
@address_flags
@format_flag
def demo(serve: bool, output_format: Format, **serving: Any) -> None:
    """Play an invented news story, and print each update."""
    if serve:
        with closing(open_embedded(None)) as scratch:
            serve_demo(scratch, **serving)
        return
    from pnr_service.ingest.demo import DEMO_INTRODUCTION, DEMO_SETTINGS, demo_documents
    from pnr_service.runtime import replaying

    with closing(open_embedded(None)) as scratch:
        summaries = replaying.replay(scratch, demo_documents(), DEMO_SETTINGS)
    if output_format == "text":
        click.echo(DEMO_INTRODUCTION + "\n")
    for summary in summaries:
        print_summary(summary, output_format)
    if output_format == "text":
        note("Next: `pnr replay FILE` for your own news, or `pnr demo --serve` for the dashboard.")
