"""`pnr subscribe`."""

import time
from collections.abc import Iterable
from functools import cache

import click

from pnr_service.cli.connection import with_backend
from pnr_service.cli.flags import SINCE_HELP, Format, format_flag
from pnr_service.cli.output import print_summary
from pnr_service.cli.terminal import note, stop_on_signal
from pnr_service.model.documents import check_topic_name
from pnr_service.model.messages import Summary
from pnr_service.model.since import parse_since
from pnr_service.model.wording import seconds_of
from pnr_service.ports import Backend
from pnr_service.storage.headers import read_topic


@click.command()
@click.argument("topics", nargs=-1, metavar="[TOPIC]...")
@click.option("--from-start", is_flag=True, help="Begin with the oldest summary in the log.")
@click.option("--since", metavar="TIME", help=f"Begin with the windows since then. {SINCE_HELP}")
@click.option("--follow/--no-follow", default=True, help="Wait for more, or exit at the log's end.")
@format_flag
@with_backend
def subscribe(
    backend: Backend,
    topics: tuple[str, ...],
    from_start: bool,
    since: str | None,
    follow: bool,
    output_format: Format,
) -> None:
    """Print summaries as they come, each once."""
    from pnr_service.runtime.follower import Follower
    from pnr_service.runtime.outage import Outage

    wanted, now = set(map(check_topic_name, topics)), time.time()
    if since is not None:
        if from_start:
            raise click.UsageError("give --from-start or --since, not both")
        parse_since(since, now)
        from_start = True

    @cache
    def start_of(name: str) -> float:
        topic = read_topic(backend.store, name)
        return topic.since(since or "", now) if topic else parse_since(since or "", now)

    def show(summaries: Iterable[Summary]) -> None:
        for summary in summaries:
            if not wanted or summary.topic in wanted:
                print_summary(summary, output_format)

    log = backend.log
    with Follower(log, log.streams.summaries, Summary, {} if from_start else None) as follower:
        if since is not None:
            earlier = follower.to_end()
            show(one for one in earlier if seconds_of(one.window.end) > start_of(one.topic))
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
