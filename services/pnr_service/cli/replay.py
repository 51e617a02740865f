"""`pnr replay` and `pnr demo`: the whole pipeline on a scratch back end."""

from collections.abc import Callable
from contextlib import closing
from functools import partial
from typing import Any, NamedTuple

import click

from pnr_service.adapters.backends import open_embedded
from pnr_service.cli.config import setting
from pnr_service.cli.flags import Format, format_flag, with_settings
from pnr_service.cli.lots import Plan, plan
from pnr_service.cli.output import print_summary
from pnr_service.cli.reading import Files, Input, file_flags, read_input, report_rejection
from pnr_service.cli.serve import address_flags, serve_demo
from pnr_service.cli.terminal import REJECTED_EXIT, note, progress, warn
from pnr_service.model.documents import Document
from pnr_service.model.messages import Rejection, Summary
from pnr_service.model.settings import Settings
from pnr_service.model.wording import matched
from pnr_service.ports import Backend
from pnr_service.storage.headers import list_topics
from pnr_service.storage.records import Topic


class _Replayed(NamedTuple):
    summaries: list[Summary]
    # By the index of the document.
    rejections: dict[int, Rejection]
    topics: list[Topic]


@click.command()
@file_flags
@with_settings
@format_flag
@setting(
    "--jobs",
    type=click.IntRange(1),
    metavar="N",
    help="Processes that share the topics.  [default: one for each core, where that pays]",
)
def replay(files: Files, changes: dict[str, Any], output_format: Format, jobs: int | None) -> None:
    """Summarise files, with no server and nothing stored.

    FILE is JSON, a news API's reply, CSV, a workbook, a feed, mail, a Factiva or Nexis export,
    text, HTML, a list of links, a folder of these, or - for standard input.
    """
    settings = Settings().changed(changes)
    found = read_input(files)
    shares = plan(found.documents, settings, jobs)
    if shares.jobs > 1:
        summaries = _replay_shared(shares, found, changes)
    else:
        with closing(open_embedded(None)) as scratch:
            summaries = _replay_whole(scratch, found, changes)
    for summary in summaries:
        print_summary(summary, output_format)
    if found.rejections:
        raise SystemExit(REJECTED_EXIT)


def replay_files(
    scratch: Backend, files: Files, changes: dict[str, Any]
) -> tuple[list[Summary], list[Rejection]]:
    """In this process, so that `scratch` holds every topic afterwards."""
    Settings().changed(changes)
    found = read_input(files)
    return _replay_whole(scratch, found, changes), found.rejections


def _replay_whole(scratch: Backend, found: Input, changes: dict[str, Any]) -> list[Summary]:
    from pnr_service.runtime import replaying

    with progress("summarised") as report:
        summaries = replaying.replay(
            scratch, found.documents, changes, partial(_reject, found), report
        )
    _remark_on(list_topics(scratch.store))
    return summaries


def _replay_shared(shares: Plan, found: Input, changes: dict[str, Any]) -> list[Summary]:
    """Says and returns what `_replay_whole` would, in the same order."""
    from pnr_service.cli.jobs import run_tasks

    if (settings := Settings().changed(changes)).model != "none":
        from pnr_service.topics.encoders import topic_encoder

        topic_encoder(settings)  # so that only one process downloads it, or fails to
    documents = found.documents
    tasks = [partial(_replay_lot, {i: documents[i] for i in lot}, changes) for lot in shares.lots]
    with progress("summarised") as report:
        parts = run_tasks(tasks, shares.jobs, lambda done: report(done, len(documents)))
    from pnr_service.runtime.replaying import in_order_of_time

    rejections = {index: one for part in parts for index, one in part.rejections.items()}
    for index in sorted(rejections):
        _reject(found, index, rejections[index])
    _remark_on(sorted((one for part in parts for one in part.topics), key=lambda one: one.name))
    return in_order_of_time(one for part in parts for one in part.summaries)


def _replay_lot(
    lot: dict[int, Document], changes: dict[str, Any], report: Callable[[int], None]
) -> _Replayed:
    from pnr_service.runtime import replaying

    indices, rejections = list(lot), dict[int, Rejection]()
    with closing(open_embedded(None)) as scratch:
        summaries = replaying.replay(
            scratch,
            list(lot.values()),
            changes,
            lambda at, rejection: rejections.update({indices[at]: rejection}),
            lambda done, total: report(done),
        )
        return _Replayed(summaries, rejections, list_topics(scratch.store))


def _reject(found: Input, index: int, rejection: Rejection) -> None:
    found.rejections.append(rejection)
    report_rejection(found.origins[index], rejection.cause)


def _remark_on(topics: list[Topic]) -> None:
    from pnr_service.topics.status import query_warning

    for one in topics:
        if one.settings.filter:
            note(f"{one.name}: {matched(one.matched, one.filtered)}")
        if warning := query_warning(one):
            warn(f"{one.name}: {warning}")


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
