"""Opening a back end. Client libraries are imported only by the one that needs them."""

import hashlib
import re
from pathlib import Path

from pnr_service.adapters.config import KafkaConfig, RedisConfig
from pnr_service.adapters.objects.addresses import open_archive, parse_address
from pnr_service.adapters.sqlite.index import SqliteIndex
from pnr_service.errors import BadInputError
from pnr_service.ports import Backend
from pnr_service.storage.archived import with_archive
from pnr_service.storage.buckets import Buckets
from pnr_service.storage.migrations import migrate


def open_embedded(
    folder: Path | None, prefix: str = "pnr", archive: str | None = None, *, as_it_is: bool = False
) -> Backend:
    """The SQLite back end in a folder or, with none, a scratch one that is gone once closed."""
    from pnr_service.adapters.sqlite.database import Database
    from pnr_service.adapters.sqlite.log import SqliteLog
    from pnr_service.adapters.sqlite.store import SqliteStore

    check_prefix(prefix)
    database = Database(folder / f"{prefix}.sqlite3" if folder else None)
    store = SqliteStore(database)
    if as_it_is:
        return Backend(SqliteLog(database, prefix), store, _index(None, prefix))
    migrate(store)
    backend = Backend(SqliteLog(database, prefix), store, _index(folder, prefix))
    return _with_archive(backend, prefix, archive) if folder or archive else backend


def open_in_memory() -> Backend:
    """A scratch back end that spares SQLite's cost for each entry, and takes memory instead."""
    from pnr_service.adapters.memory import MemoryStore
    from pnr_service.adapters.sqlite.database import Database
    from pnr_service.adapters.sqlite.log import SqliteLog

    store = MemoryStore()
    migrate(store)
    return Backend(SqliteLog(Database(None), "pnr"), store, _index(None, "pnr"))


def open_servers(
    kafka: KafkaConfig,
    redis: RedisConfig,
    prefix: str = "pnr",
    folder: Path | None = None,
    archive: str | None = None,
    *,
    as_it_is: bool = False,
) -> Backend:
    """`folder` is for the search index. A store `as_it_is` is only fit to be copied into."""
    from pnr_service.adapters.kafka.log import KafkaLog
    from pnr_service.adapters.redis.store import RedisStore

    check_prefix(prefix)
    store = RedisStore(redis, prefix, Buckets)
    if as_it_is:
        return Backend(KafkaLog(kafka, prefix), store, _index(None, prefix))
    migrate(store)
    server = hashlib.sha256(redis.url.rpartition("@")[2].encode()).hexdigest()[:12]
    backend = Backend(KafkaLog(kafka, prefix), store, _index(folder, f"{prefix}@{server}"))
    return _with_archive(backend, prefix, archive)


def _with_archive(backend: Backend, prefix: str, archive: str | None) -> Backend:
    """Without `archive`, it is the one that the store remembers, if any."""
    try:
        address = None if archive is None else parse_address(archive)
        return with_archive(backend, prefix, address, open_archive)
    except BaseException:
        backend.close()
        raise


def _index(folder: Path | None, name: str) -> SqliteIndex:
    return SqliteIndex(folder / "search" / f"{name}.sqlite3" if folder else None)


def check_prefix(prefix: str) -> None:
    # It becomes part of a file name, of Kafka topic names and of Redis keys.
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,99}", prefix):
        raise BadInputError(
            "a prefix is up to 100 letters, digits, '.', '_' or '-', and starts with one of the "
            "first two"
        )
