"""The search index in SQLite's FTS5, in a file of its own.

Words come here already read, so FTS5 only parts them at spaces. The signs that mark the special
tokens below are never part of a word.
"""

import logging
import sqlite3
import threading
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import xxhash
import zstandard

from pnr_service.adapters.sqlite.database import Database
from pnr_service.errors import PnrError
from pnr_service.model.matching.syntax import AllOf, AnyOf, Tree, Without
from pnr_service.ports.index import Candidate, Entry, Kind, Section

if TYPE_CHECKING:
    from pnr_service.model.matching.matcher import Phrase

logger = logging.getLogger(__name__)

# An FTS5 table that keeps no text must be told a row's tokens to delete it, so `entries` has them.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS sections (
    topic TEXT NOT NULL, kind TEXT NOT NULL, bookmark BLOB NOT NULL, PRIMARY KEY (topic, kind));
CREATE TABLE IF NOT EXISTS entries (
    place INTEGER PRIMARY KEY, topic TEXT NOT NULL, kind TEXT NOT NULL, number INTEGER NOT NULL,
    tokens BLOB NOT NULL);
CREATE UNIQUE INDEX IF NOT EXISTS entries_by_number ON entries (topic, kind, number);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (
    tokens, content='', columnsize=0, tokenize='ascii');
"""
_SCOPE, _CAPITALS, _BREAK, _NOTHING = "§", "↑", "¶", "∅"
# A place is an entry's time, then a count. FTS5 yields rows in this order without sorting them.
_PLACES_PER_SECOND = 2**24
_LAST_PLACE = 2**63 - 1
_REMOVED_AT_ONCE = 200


class SqliteIndex:
    """The file is made by the first write. With no path, it is a scratch one."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._lock = threading.Lock()
        self._opened: Database | None = None

    def bookmarks(self, topic: str | None = None) -> dict[Section, bytes]:
        if not (self._opened or (self._path and self._path.exists())):
            return {}
        with self._database().reading() as connection:
            query = "SELECT topic, kind, bookmark FROM sections"
            if topic is not None:
                query += " WHERE topic = :topic"
            rows = connection.execute(query, {"topic": topic})
            return {Section(name, kind): bookmark for name, kind, bookmark in rows}

    def add(
        self, section: Section, expected: bytes | None, bookmark: bytes, entries: Sequence[Entry]
    ) -> None:
        # FTS5 starts a new segment whenever a row comes before the last.
        rows = [(one, _tokens(section, one)) for one in sorted(entries, key=lambda one: one.time)]
        with self._database().writing() as connection:
            if _bookmark(connection, section) != expected:
                return
            connection.execute("REPLACE INTO sections VALUES (?, ?, ?)", [*section, bookmark])
            placed = []
            for entry, tokens in rows:
                place = _free_place(connection, entry.time)
                connection.execute(
                    "INSERT INTO entries VALUES (?, ?, ?, ?, ?)",
                    [place, *section, entry.number, zstandard.compress(tokens.encode(), 1)],
                )
                placed.append((place, tokens))
            connection.executemany("INSERT INTO words (rowid, tokens) VALUES (?, ?)", placed)

    def trim(self, section: Section, expected: bytes, below: int) -> int:
        with self._database().writing() as connection:
            is_current = _bookmark(connection, section) == expected
            return _remove(connection, section, below) if is_current else 0

    def clear(self, section: Section, expected: bytes) -> int:
        with self._database().writing() as connection:
            if _bookmark(connection, section) != expected:
                return 0
            removed = _remove(connection, section, _LAST_PLACE)
            change = "UPDATE sections SET bookmark = x''" if removed else "DELETE FROM sections"
            connection.execute(f"{change} WHERE topic = ? AND kind = ?", section)
            return removed

    def find(
        self,
        trees: Mapping[str, Tree["Phrase"]],
        kind: Kind,
        topic: str | None,
        before: int | None,
        limit: int,
    ) -> list[Candidate]:
        found: list[Candidate] = []
        with self._database().reading() as connection:
            for language, tree in trees.items():
                scope = _scope(kind, language, topic)
                rows = connection.execute(
                    "SELECT place, topic, number FROM entries WHERE place IN (SELECT rowid FROM "
                    "words WHERE words MATCH ? AND rowid < ? ORDER BY rowid DESC LIMIT ?)",
                    [
                        f"{scope} AND {_query(tree, scope, generous=True)}",
                        _LAST_PLACE if before is None else before,
                        limit,
                    ],
                )
                found += map(Candidate._make, rows)
        return sorted(found, reverse=True)[:limit]

    def place_of(self, section: Section, number: int) -> int | None:
        with self._database().reading() as connection:
            row = connection.execute(
                "SELECT place FROM entries WHERE topic = ? AND kind = ? AND number >= ? "
                "ORDER BY number LIMIT 1",
                [*section, number],
            ).fetchone()
        return row[0] if row else None

    def close(self) -> None:
        if self._opened:
            self._opened.close()

    def _database(self) -> Database:
        with self._lock:
            if self._opened is None:
                try:
                    self._opened = Database(self._path, _SCHEMA)
                except PnrError as error:
                    # A server on Kafka and Redis need have no disk of its own.
                    logger.warning("%s; the search index will last for this run only", error)
                    self._opened = Database(None, _SCHEMA)
            return self._opened


def _bookmark(connection: sqlite3.Connection, section: Section) -> bytes | None:
    query = "SELECT bookmark FROM sections WHERE topic = ? AND kind = ?"
    row = connection.execute(query, section).fetchone()
    return row[0] if row else None


def _free_place(connection: sqlite3.Connection, time: float) -> int:
    first = int(time // 1) * _PLACES_PER_SECOND
    query = "SELECT max(place) FROM entries WHERE place >= ? AND place < ?"
    [last] = connection.execute(query, [first, first + _PLACES_PER_SECOND]).fetchone()
    return first if last is None else last + 1


def _remove(connection: sqlite3.Connection, section: Section, below: int) -> int:
    query = "SELECT place, tokens FROM entries WHERE topic = ? AND kind = ? AND number < ? LIMIT ?"
    rows = sorted(connection.execute(query, [*section, below, _REMOVED_AT_ONCE]))
    connection.executemany("DELETE FROM entries WHERE place = ?", [row[:1] for row in rows])
    connection.executemany(
        "INSERT INTO words (words, rowid, tokens) VALUES ('delete', ?, ?)",
        [(place, zstandard.decompress(tokens).decode()) for place, tokens in rows],
    )
    return len(rows)


def _scope(kind: Kind, language: str, topic: str | None) -> str:
    return _SCOPE + xxhash.xxh3_64_hexdigest(repr((kind, language, topic)).encode())


def _tokens(section: Section, entry: Entry) -> str:
    def tokens() -> Iterator[str]:
        yield from (_scope(section.kind, entry.language, one) for one in (None, section.topic))
        for passage in entry.passages:
            for reading in passage.readings:
                yield from reading
                yield _BREAK
        capitals = {word for passage in entry.passages for word in passage.capitals.values()}
        yield from (_CAPITALS + word for word in sorted(capitals))

    return " ".join(tokens())


def _query(tree: Tree["Phrase"], scope: str, *, generous: bool) -> str:
    """The index knows which words are in capitals but not where, so for a phrase with such a word
    it can only find too much (`generous`) or too little."""
    match tree:
        case AllOf() | AnyOf():
            operator = " AND " if isinstance(tree, AllOf) else " OR "
            return f"({operator.join(_query(one, scope, generous=generous) for one in tree.parts)})"
        case Without():
            return f"({scope} NOT {_query(tree.part, scope, generous=not generous)})"
    capitals = [f'"{_CAPITALS}{word}"' for _, word in tree.capitals]
    if capitals and tree.length == 1:
        return capitals[0]
    if capitals and not generous:
        return _NOTHING
    readings = " OR ".join(f'"{" ".join(terms)}"' for terms in tree.readings)
    return f"({' AND '.join([f'({readings})', *capitals])})"
