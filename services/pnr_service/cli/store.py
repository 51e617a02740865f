"""`pnr store`: the store as a whole."""

from contextlib import closing
from pathlib import Path

import click

from pnr_service.adapters.backends import open_embedded, open_servers
from pnr_service.adapters.config import RedisConfig
from pnr_service.cli.config import secret
from pnr_service.cli.connection import Connection, with_connection
from pnr_service.cli.terminal import counted, note, progress, warn
from pnr_service.ports import Backend


@click.group()
def store() -> None:
    """Move the store to another back end."""


@store.command()
@click.option("--to", required=True, metavar="URL|DIR", help="A Redis URL, or a data folder.")
@click.option(
    "--to-kafka", metavar="HOSTS", help="The brokers beside that Redis.  [default: --kafka]"
)
@with_connection
def copy(connection: Connection, to: str, to_kafka: str | None) -> None:
    """Copy all that is stored to an empty Redis, Redis Cluster or data folder.

    Stop the workers and `pnr serve` first, and afterwards start them on the copy alone. The
    target's password may be in PNR_TO_REDIS_PASSWORD.
    """
    from pnr_service.runtime import draining
    from pnr_service.runtime.observer import RejectionLogger
    from pnr_service.storage import copying
    from pnr_service.storage.headers import list_topics
    from pnr_service.storage.positions import other_streams
    from pnr_service.storage.publishing import rejection_counts

    is_redis = "://" in to
    if not is_redis and (to_kafka or to.rpartition(":")[2].isdigit()):
        raise click.UsageError("--to names a folder; write a Redis as redis://host:6379/0")
    hosts = (to_kafka or connection.kafka) if is_redis else None
    if is_redis and not hosts:
        raise click.UsageError("a Redis needs its brokers: give --to-kafka")
    same_log = bool(connection.redis) and hosts == connection.kafka
    with closing(connection.open()) as source, closing(_open(connection, to, hosts)) as target:
        copying.require_copyable(source.store, target.store)
        if not (same_log and copying.is_level(source.store)):
            with progress("took in") as report:
                goal = draining.drain(
                    source,
                    patterns=other_streams(source),
                    observer=RejectionLogger(),
                    on_progress=report,
                )
            if goal.obstacles:
                raise draining.HinderedError(goal.obstacles.values())
        with progress("copied", "entries") as report:
            copying.copy_store(source.store, target, same_log=same_log, on_progress=report)
        note(
            f"Copied {counted(len(list_topics(target.store)), 'topic')}. From now on use only the "
            "copy: workers on both would send everything twice."
        )
        if not same_log and (rejected := sum(rejection_counts(source.store).values())):
            warn(f"{counted(rejected, 'rejection')} stayed behind, in the source's log")
        for concern in target.store.concerns():
            warn(concern)


def _open(connection: Connection, to: str, hosts: str | None) -> Backend:
    if not hosts:
        return open_embedded(Path(to).expanduser(), connection.prefix, as_it_is=True)
    redis = RedisConfig(
        url=to,
        password=secret("to_redis_password"),
        sentinel_password=secret("redis_sentinel_password"),
        ca_file=connection.redis_ca,
    )
    return open_servers(connection.brokers(hosts), redis, connection.prefix, as_it_is=True)
