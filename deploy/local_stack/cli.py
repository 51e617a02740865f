"""Start and stop a real Kafka and Redis on free loopback ports, without Docker."""

import argparse
from collections.abc import Callable
from pathlib import Path

from . import certificates, kafka, programs, redis
from .console import StackError, say
from .folders import locked
from .kafka import Kafka
from .layout import SHAPES, Layout
from .redis import Redis
from .server import Server

SERVERS: dict[str, type[Server]] = {"kafka": Kafka, "redis": Redis}
# Single processes of a cluster or a sentinel group. "redis" stands for all of them.
NODES = sorted({*SHAPES["cluster"], *SHAPES["sentinel"]})


def servers_named(layout: Layout, name: str) -> list[Server]:
    if name == "kafka":
        return [Kafka(layout)]
    if name == "redis":
        return [*redis.nodes(layout)]
    if name not in layout.redis_nodes:
        raise StackError(f"{layout.folder} has no {name}")
    return [Redis(layout, name)]


def up(folder: Path, names: list[str], *, secure: bool, shape: str | None, valkey: bool) -> None:
    if secure and shape not in (None, "single"):
        raise StackError("--secure is for a single Redis")
    with locked(folder):
        layout = Layout.load(folder) or Layout.create(
            folder, secure=secure, shape=shape or "single", valkey=valkey
        )
        if secure and not layout.secure:
            raise StackError(f"{folder} was made without --secure: choose another folder")
        if shape not in (None, layout.shape) or (valkey and not layout.valkey):
            raise StackError(f"{folder} was made with another Redis: choose another folder")
        if layout.secure:
            certificates.ensure(layout.certificates)
        servers = [server for name in names for server in servers_named(layout, name)]
        _start(servers, lambda: redis.join(layout) if "redis" in names else None)
    if "kafka" in names:
        print(f"PNR_KAFKA={layout.kafka_hosts}")
    if "redis" in names:
        print(f"PNR_REDIS={layout.redis_url}")


def down(folder: Path, names: list[str], *, kill: bool) -> None:
    layout = Layout.load(folder)
    if layout is None:
        say(f"no stack in {folder}: nothing to stop")
        return
    with locked(folder):
        for name in names:
            for server in reversed(servers_named(layout, name)):
                server.stop(kill=kill)


def install(names: list[str]) -> bool:
    """Try them all, so that the user learns of everything missing at once. True if none is."""
    complete = True
    for name in names:
        try:
            programs.ensure("java" if name == "kafka" else name)
            if name == "kafka":
                kafka.libraries()
        except StackError as error:
            say(str(error))
            complete = False
    return complete


def _start(servers: list[Server], afterwards: Callable[[], None]) -> None:
    """Start all or none: a failure stops what this call started, and nothing else."""
    missing = [server for server in servers if not server.pid()]
    try:
        for server in missing:
            server.start()
        for server in servers:
            server.wait_until_ready()
        afterwards()
    except BaseException:
        for server in missing:
            server.stop(kill=True)
        raise


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="deploy/stack", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    start = commands.add_parser("up", help="start what is not running; print how to connect")
    stop = commands.add_parser("down", help="stop the servers and keep their data")
    for command in (start, stop):
        command.add_argument("--dir", type=Path, required=True, help="holds data, logs and ports")
        command.add_argument("--only", choices=[*SERVERS, *NODES], help="leave the others alone")
    start.add_argument("--secure", action="store_true", help="add TLS, SASL and a Redis password")
    start.add_argument("--shape", choices=SHAPES, help="one Redis, a cluster, or with sentinels")
    start.add_argument("--valkey", action="store_true", help="run Valkey in place of Redis")
    stop.add_argument("--kill", action="store_true", help="crash them, with SIGKILL")
    fetch = commands.add_parser("install", help="install what is missing; start nothing")
    fetch.add_argument("names", nargs="+", choices=["kafka", *programs.PROGRAMS])
    return parser


def main() -> int:
    arguments = _parser().parse_args()
    try:
        if arguments.command == "install":
            return 0 if install(arguments.names) else 1
        folder = arguments.dir.resolve()
        names = [arguments.only] if arguments.only else list(SERVERS)
        if arguments.command == "up":
            up(
                folder,
                names,
                secure=arguments.secure,
                shape=arguments.shape,
                valkey=arguments.valkey,
            )
        else:
            down(folder, names, kill=arguments.kill)
    except (StackError, OSError) as error:
        say(str(error))
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
