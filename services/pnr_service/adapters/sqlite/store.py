"""The store in SQLite."""

import sqlite3
from collections.abc import Iterator, Sequence

from pnr_service.adapters.sqlite.database import Database
from pnr_service.ports import Change, Key, fields_by_space

_FIELDS_PER_QUERY = 500


class SqliteStore:
    bucket_count = 1

    def __init__(self, database: Database) -> None:
        self._database = database

    def read(self, keys: Sequence[Key]) -> list[bytes | None]:
        with self._database.reading() as connection:
            return _read(connection, keys)

    def scan(self, space: str) -> dict[bytes, bytes]:
        with self._database.reading() as connection:
            return dict(
                connection.execute("SELECT field, value FROM entries WHERE space = ?", [space])
            )

    def spaces(self) -> list[str]:
        with self._database.reading() as connection:
            return [space for (space,) in connection.execute("SELECT DISTINCT space FROM entries")]

    def pages(self, space: str) -> Iterator[dict[bytes, bytes]]:
        query = (
            "SELECT field, value FROM entries WHERE space = ? AND field >= ? ORDER BY field LIMIT ?"
        )
        start = b""
        while True:
            with self._database.reading() as connection:
                page = dict(connection.execute(query, [space, start, _FIELDS_PER_QUERY]))
            if not page:
                return
            start = max(page) + b"\0"
            yield page

    def due(self, now: float) -> list[str]:
        with self._database.reading() as connection:
            rows = connection.execute("SELECT topic FROM timers WHERE due <= ? ORDER BY due", [now])
            return [topic for (topic,) in rows]

    def commit(self, change: Change) -> bool:
        writes, timers = change.writes.items(), change.timers.items()
        only_checks = not (writes or timers or change.dropped_spaces)
        with self._database.reading() if only_checks else self._database.writing() as connection:
            if _read(connection, list(change.expected)) != list(change.expected.values()):
                return False
            for statement, rows in (
                ("DELETE FROM entries WHERE space = ?", [[s] for s in change.dropped_spaces]),
                (
                    "DELETE FROM entries WHERE space = ? AND field = ?",
                    [key for key, value in writes if value is None],
                ),
                (
                    "INSERT INTO entries VALUES (?, ?, ?) "
                    "ON CONFLICT (space, field) DO UPDATE SET value = excluded.value",
                    [(*key, value) for key, value in writes if value is not None],
                ),
                ("DELETE FROM timers WHERE topic = ?", [[t] for t, due in timers if due is None]),
                ("REPLACE INTO timers VALUES (?, ?)", [t for t in timers if t[1] is not None]),
            ):
                connection.executemany(statement, rows)
            return True

    def alarms(self) -> list[str]:
        return []

    def concerns(self) -> list[str]:
        return []

    def close(self) -> None:
        self._database.close()


def _read(connection: sqlite3.Connection, keys: Sequence[Key]) -> list[bytes | None]:
    found: dict[str, dict[bytes, bytes]] = {}
    for space, fields in fields_by_space(keys).items():
        found[space] = {}
        for start in range(0, len(fields), _FIELDS_PER_QUERY):
            some = fields[start : start + _FIELDS_PER_QUERY]
            marks = ",".join("?" * len(some))
            query = f"SELECT field, value FROM entries WHERE space = ? AND field IN ({marks})"
            found[space].update(connection.execute(query, [space, *some]))
    return [found[space].get(field) for space, field in keys]
