"""The flags that choose a back end."""

import functools
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from pnr_service.adapters.backends import open_embedded, open_servers
from pnr_service.adapters.config import KafkaConfig, RedisConfig
from pnr_service.cli.config import combined, secret, setting
from pnr_service.model.settings import duration_seconds, retention_seconds
from pnr_service.ports import Backend

_FILE = click.Path(exists=True, dir_okay=False)
_SECURITY = click.Choice(["plaintext", "ssl", "sasl_plaintext", "sasl_ssl"], case_sensitive=False)
_MECHANISM = click.Choice(["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"], case_sensitive=False)

# Set once for a deployment, mostly by variable, so they stay out of every command's help.
_KAFKA_SETTINGS: dict[str, tuple[str, Any]] = {
    "security": ("--kafka-security", _SECURITY),
    "mechanism": ("--kafka-mechanism", _MECHANISM),
    "username": ("--kafka-username", str),
    "ca_file": ("--kafka-ca", _FILE),
    "certificate_file": ("--kafka-cert", _FILE),
    "key_file": ("--kafka-key", _FILE),
    "partitions": ("--partitions", click.IntRange(1)),
    "replication": ("--replication", click.IntRange(1)),
    "retention_seconds": ("--log-retention", retention_seconds),
    "session_timeout_seconds": ("--session-timeout", duration_seconds),
    "poll_interval_seconds": ("--poll-interval", duration_seconds),
    "timeout_seconds": ("--kafka-timeout", duration_seconds),
}

_flags = combined(
    setting("--kafka", metavar="HOSTS", help="Kafka brokers, as host:port,... Needs --redis."),
    setting(
        "--redis",
        metavar="URL",
        help="Redis, a cluster or a sentinel, as redis://host:6379. Needs --kafka.",
    ),
    setting(
        "--data",
        type=click.Path(file_okay=False, path_type=Path),
        metavar="DIR",
        help="Folder of the embedded back end.  [default: your data folder]",
    ),
    setting(
        "--prefix", default="pnr", show_default=True, help="Names Kafka topics and Redis keys."
    ),
    setting(
        "--archive",
        metavar="URL",
        help="A folder or s3://bucket/path for articles' text. The store remembers it.",
    ),
    setting("--redis-ca", type=_FILE, hidden=True),
    *(
        setting(flag, f"kafka_{name}", type=kind, hidden=True)
        for name, (flag, kind) in _KAFKA_SETTINGS.items()
    ),
)


@dataclass(frozen=True)
class Connection:
    """What the flags say. With no `redis`, the back end is the embedded one."""

    kafka: str | None
    redis: str | None = field(repr=False)
    data: Path | None
    prefix: str
    redis_ca: str | None
    archive: str | None
    tuning: dict[str, Any]

    def open(self) -> Backend:
        from platformdirs import user_data_path

        folder = self.data or user_data_path("pnr")
        if not (self.kafka and self.redis):
            return open_embedded(folder, self.prefix, self.archive)
        kafka = self.brokers(self.kafka)
        redis = RedisConfig(
            url=self.redis,
            password=secret("redis_password"),
            sentinel_password=secret("redis_sentinel_password"),
            ca_file=self.redis_ca,
        )
        return open_servers(kafka, redis, self.prefix, folder, self.archive)

    def brokers(self, hosts: str) -> KafkaConfig:
        # Longer than a fetch waits, and too short for a send to fail the worker's health check.
        if not 1 <= self.tuning.get("timeout_seconds", 1) <= 45:
            raise click.UsageError("--kafka-timeout must be between 1s and 45s")
        return KafkaConfig(hosts=hosts, password=secret("kafka_password"), **self.tuning)


def with_connection(command: Callable[..., None]) -> Callable[..., None]:
    """Add the connection flags to a command, and pass it the `connection` that they describe."""

    @functools.wraps(command)
    def described(**arguments: Any) -> None:
        connection = _connection(arguments)
        command(connection=connection, **arguments)

    return _flags(described)


def with_backend(command: Callable[..., None]) -> Callable[..., None]:
    """Add the connection flags to a command, and pass it the open `backend`."""

    @functools.wraps(command)
    def connected(connection: Connection, **arguments: Any) -> None:
        with closing(connection.open()) as backend:
            command(backend=backend, **arguments)

    return with_connection(connected)


def _connection(arguments: dict[str, Any]) -> Connection:
    """Takes the connection flags out of `arguments`."""
    kafka, redis, data, prefix, redis_ca, archive = map(
        arguments.pop, ("kafka", "redis", "data", "prefix", "redis_ca", "archive")
    )
    tuning = {name: arguments.pop(f"kafka_{name}") for name in _KAFKA_SETTINGS}
    source = click.get_current_context().get_parameter_source
    if source("data") is ParameterSource.COMMANDLINE:
        if ParameterSource.COMMANDLINE in (source("kafka"), source("redis")):
            raise click.UsageError("--data is for the embedded back end; drop --kafka and --redis")
        if kafka and source("archive") is not ParameterSource.COMMANDLINE:
            archive = None  # It was set for the servers.
        kafka = redis = None
    if bool(kafka) != bool(redis):
        raise click.UsageError(
            "give both --kafka and --redis, or neither for the embedded back end"
        )
    given = {name: value for name, value in tuning.items() if value is not None}
    return Connection(kafka, redis, data, prefix, redis_ca, archive, given)
