"""Stored records that one process at a time works on, such as feeds and webhooks."""

import secrets
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Generic, Self, TypeVar

import msgspec
from msgspec.structs import replace

from pnr_service.ports import Key, Store
from pnr_service.storage.transaction import Transaction, scan, transact


class Leased(msgspec.Struct, frozen=True, kw_only=True):
    # Each record declares these and the fields set below itself, in the order that it is stored.
    if TYPE_CHECKING:
        lease: str | None = None
        leased_until: float = 0.0
        failing_since: float | None = None
        failures: int = 0

    def released(self) -> Self:
        return replace(self, lease=None, leased_until=0.0)

    def succeeded(self, now: float) -> Self:
        return replace(self, last_success=now, failing_since=None, failures=0, last_error=None)

    def failed(self, error: Exception, now: float) -> Self:
        since, failures = self.failing_since or now, self.failures + 1
        return replace(self, failing_since=since, failures=failures, last_error=str(error))


L = TypeVar("L", bound=Leased)


class LeaseLostError(Exception):
    """The record was removed, or another process has taken it over."""


@dataclass(frozen=True)
class Table(Generic[L]):
    space: str
    kind: type[L]
    lease_seconds: float

    def all(self, store: Store) -> list[L]:
        return list(scan(store, self.space, self.kind).values())

    def find(self, transaction: Transaction, name: str) -> L | None:
        return transaction.get_guarded(Key(self.space, name.encode()), self.kind)

    def read(self, store: Store, name: str) -> L | None:
        return self.find(Transaction(store), name)

    def save(self, transaction: Transaction, name: str, record: L) -> None:
        transaction.put(Key(self.space, name.encode()), record)

    def remove(self, transaction: Transaction, name: str) -> None:
        transaction.delete(Key(self.space, name.encode()))


class Lease(Generic[L]):
    """One attempt to work on one record. It runs out unless it is renewed."""

    def __init__(self, table: Table[L], store: Store, name: str, clock: Callable[[], float]):
        self._table, self._store, self.name, self.clock = table, store, name, clock
        self._token = secrets.token_hex(8)

    def claim(self, is_wanted: Callable[[L], bool]) -> L | None:
        """The record, if it was wanted and free, and is now ours."""

        def decide(transaction: Transaction) -> L | None:
            record = self._table.find(transaction, self.name)
            if record is None or record.leased_until > self.clock() or not is_wanted(record):
                return None
            self._table.save(transaction, self.name, record := self.renewed(record))
            return record

        return transact(self._store, decide)

    def renewed(self, record: L) -> L:
        until = self.clock() + self._table.lease_seconds
        return replace(record, lease=self._token, leased_until=until)

    def update(
        self, change: Callable[[L], L], also: Callable[[Transaction, L], None] = lambda *_: None
    ) -> L:
        """Change the record, and `also` more in the same commit, or raise `LeaseLostError`."""

        def decide(transaction: Transaction) -> L:
            record = self._table.find(transaction, self.name)
            if record is None or record.lease != self._token:
                raise LeaseLostError
            self._table.save(transaction, self.name, record := change(record))
            also(transaction, record)
            return record

        return transact(self._store, decide)

    def release(self) -> None:
        with suppress(LeaseLostError):
            self.update(lambda record: record.released())
