"""`pnr subscribe`."""

from collections.abc import Iterable

import click

from pnr_service.cli.connection import with_backend
from pnr_service.cli.flags import Format, format_flag
from pnr_service.cli.output import print_summary
from pnr_service.cli.terminal import note, stop_on_signal
from pnr_service.model.documents import check_topic_name
from pnr_service.model.messages import Summary
from pnr_service.ports import Backend


@click.command()
@click.argument("topics", nargs=-1, metavar="[TOPIC]...")
@click.option("--from-start", is_flag=True, help="Begin with the oldest summary in the log.")
@click.option("--follow/--no-follow", default=True, help="Wait for more, or exit at the log's end.")
@format_flag
@with_backend
def subscribe(
    backend: Backend, topics: tuple[str, ...], from_start: bool, follow: bool, output_format: Format
) -> None:
    """Print summaries as they come, each once."""
    from pnr_service.runtime.follower import Follower
    from pnr_service.runtime.outage import Outage

    wanted = set(map(check_topic_name, topics))

    def show(summaries: Iterable[Summary]) -> None:
        for summary in summaries:
            if not wanted or summary.topic in wanted:
                print_summary(summary, output_format)

    log = backend.log
    with Follower(log, log.streams.summaries, Summary, {} if from_start else None) as follower:
        if not follow:
            show(follower.to_end())
            if not from_start:
                note("Nothing has come since now. --from-start prints the earlier summaries.")
            return
        stop = stop_on_signal()
        note("Waiting for summaries; Ctrl-C stops.")
        outage = Outage(stop)
        while not stop.is_set():
            with outage.attempt():
                show(follower.poll(0.5))
