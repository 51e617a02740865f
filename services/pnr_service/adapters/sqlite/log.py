"""The log in SQLite: one partition to a stream, trimmed as its records are released."""

import time
from collections.abc import Collection, Mapping, Sequence

from pnr_service.adapters.sqlite.database import Database
from pnr_service.ports import (
    POLL_BYTES,
    POLL_RECORDS,
    Fetch,
    Locate,
    Message,
    Partition,
    Record,
    Span,
    StreamFilter,
    Streams,
    Survey,
)

_WAIT_STEP_SECONDS = 0.05
_REJECTED_KEPT_SECONDS = 90 * 86_400


class SqliteLog:
    def __init__(self, database: Database, prefix: str) -> None:
        self._database = database
        self.streams = Streams.of(prefix)

    def append(self, messages: Sequence[Message]) -> None:
        with self._database.writing() as connection:
            ends = dict(connection.execute("SELECT name, next_offset FROM streams"))
            arrival, rows = time.time(), []
            for stream, key, value, mark in messages:
                offset = ends.get(stream, 0)
                ends[stream] = offset + 1
                rows.append((stream, offset, arrival, key, mark, value))
            connection.executemany("INSERT INTO records VALUES (?, ?, ?, ?, ?, ?)", rows)
            connection.executemany("REPLACE INTO streams VALUES (?, ?)", ends.items())

    def spans(self, stream_filter: StreamFilter) -> dict[Partition, Span]:
        # Released records leave gaps, which readers pass over, so a span always starts at zero.
        return {
            Partition(stream_filter.stream, 0): Span(0, _end(self._database, stream_filter.stream))
        }

    def survey(self, stream_filter: StreamFilter) -> Survey:
        return Survey(self.spans(stream_filter), {}, {})

    def refused_keys(self, stream: str, keys: Collection[str]) -> dict[str, str]:
        return {}

    def partition_number(self, key: str, count: int) -> int:
        return 0

    def reader(
        self, stream_filter: StreamFilter, locate: Locate, *, shared: bool = False
    ) -> "SqliteReader":
        # Workers on one file all read everything, and the conditional commit picks one.
        return SqliteReader(self._database, Partition(stream_filter.stream, 0), locate)

    def acknowledged(self) -> dict[Partition, int]:
        return {}

    def retention_seconds(self) -> float | None:
        return None

    def concerns(self) -> list[str]:
        return []

    def release_documents(self, positions: Mapping[Partition, int]) -> None:
        documents, _, rejected = self.streams
        position = positions.get(Partition(documents, 0), 0)
        with self._database.writing() as connection:
            connection.execute(
                "DELETE FROM records WHERE stream = ? AND arrival < ?",
                [rejected, time.time() - _REJECTED_KEPT_SECONDS],
            )
            # A record that its rejection holds only in part stays, so that it can be retried.
            connection.execute(
                "DELETE FROM records WHERE stream = ? AND offset < ? AND offset NOT IN ("
                " SELECT mark FROM records WHERE stream = ? AND mark >= 0)",
                [documents, position, rejected],
            )

    def release_summaries(self, topic: str, before_batch: int) -> None:
        with self._database.writing() as connection:
            connection.execute(
                "DELETE FROM records WHERE stream = ? AND key = ? AND mark < ?",
                [self.streams.summaries, topic, before_batch],
            )

    def close(self) -> None:
        self._database.close()


class SqliteReader:
    def __init__(self, database: Database, partition: Partition, locate: Locate) -> None:
        self._database, self._partition, self._locate = database, partition, locate
        self._cursor: int | None = None

    def poll(self, timeout_seconds: float) -> list[Fetch]:
        partition, deadline = self._partition, time.monotonic() + timeout_seconds
        start = self._locate([partition])[partition] if self._cursor is None else self._cursor
        self._cursor = start
        while (end := _end(self._database, partition.stream)) <= start:
            if time.monotonic() >= deadline:
                return []
            time.sleep(_WAIT_STEP_SECONDS)
        records, size = [], 0
        with self._database.reading() as connection:
            rows = connection.execute(
                "SELECT offset, arrival, value FROM records"
                " WHERE stream = ? AND offset >= ? AND offset < ? ORDER BY offset",
                [partition.stream, start, end],
            )
            for offset, arrival, value in rows:
                records.append(Record(offset, arrival, value))
                size += len(value)
                if len(records) >= POLL_RECORDS or size >= POLL_BYTES:
                    end = offset + 1
                    break
            rows.close()
        self._cursor = end
        return [Fetch(partition, start, end, records)]

    def cursors(self) -> Mapping[Partition, int]:
        return {} if self._cursor is None else {self._partition: self._cursor}

    def relocate(self) -> None:
        self._cursor = None

    def set_aside(self, partitions: Collection[Partition], seconds: float) -> None:
        """There are no others."""

    def acknowledge(self, positions: Mapping[Partition, int]) -> None:
        """No lag tool reads this log: `pnr status` asks the store."""

    def close(self) -> None:
        """The connection belongs to the log."""


def _end(database: Database, stream: str) -> int:
    with database.reading() as connection:
        rows = connection.execute("SELECT next_offset FROM streams WHERE name = ?", [stream])
        return next((int(end) for (end,) in rows.fetchall()), 0)
