"""The SQLite file that holds the embedded back end's log and store."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pnr_service.errors import DiskError, PnrError, UnavailableError

_BUSY_SECONDS = 30
# A quota, or a limit on the size of a file, shows as an error of I/O.
_DISK_FAULTS = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)
_SCHEMA = """
CREATE TABLE IF NOT EXISTS entries (
    space TEXT NOT NULL, field BLOB NOT NULL, value BLOB NOT NULL, PRIMARY KEY (space, field));
CREATE TABLE IF NOT EXISTS timers (topic TEXT PRIMARY KEY, due REAL NOT NULL);
CREATE INDEX IF NOT EXISTS timers_by_due ON timers (due);
CREATE TABLE IF NOT EXISTS streams (name TEXT PRIMARY KEY, next_offset INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS records (
    stream TEXT NOT NULL, offset INTEGER NOT NULL, arrival REAL NOT NULL, key TEXT NOT NULL,
    mark INTEGER NOT NULL, value BLOB NOT NULL, PRIMARY KEY (stream, offset));
CREATE INDEX IF NOT EXISTS records_by_mark ON records (stream, key, mark);
"""


class Database:
    """One connection, shared by threads. With no path, a scratch file that vanishes on close."""

    def __init__(self, path: Path | None, schema: str = _SCHEMA) -> None:
        self._name = str(path or "the scratch database")
        self._cure = "make room on its disk" if path else "make room in TMPDIR, or set another"
        self._lock = threading.RLock()
        try:
            if path:
                path.parent.mkdir(parents=True, exist_ok=True)
            self._connection = sqlite3.connect(
                path or "", timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
            if path:
                self._make_durable()
            else:
                self._connection.execute("PRAGMA journal_mode = MEMORY")
            self._connection.executescript(schema)
        except (OSError, sqlite3.Error) as error:
            raise PnrError(f"cannot open {self._name}: {error}") from None

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._lock:
                yield self._connection
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorcode", 0) & 0xFF in _DISK_FAULTS:
                raise DiskError(f"cannot use {self._name}: {error}; {self._cure}") from error
            raise UnavailableError(f"cannot use {self._name}: {error}") from error

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        with self.reading() as connection, connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def _make_durable(self) -> None:
        deadline = time.monotonic() + _BUSY_SECONDS
        while True:
            try:
                if not self._connection.execute("PRAGMA page_count").fetchone()[0]:
                    self._connection.execute("PRAGMA auto_vacuum = FULL")
                self._connection.executescript(
                    "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
                    "PRAGMA journal_size_limit = 8000000;"
                )
                return
            except sqlite3.OperationalError as error:
                # Two processes that create the file at once do not wait for each other here.
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.05)
