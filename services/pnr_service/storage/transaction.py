"""Reading, deciding and committing against the store, with optimistic retries."""

from collections.abc import Callable, Iterable
from functools import cache
from itertools import filterfalse
from typing import Any, TypeVar

import msgspec

from pnr_service.errors import PnrError
from pnr_service.ports import Change, Key, Store

T = TypeVar("T")


class MissingValueError(PnrError):
    """A value is gone that a header refers to: normally because the header is stale."""


def pack(value: object) -> bytes:
    return msgspec.msgpack.encode(value)


def unpack(data: bytes, kind: type[T]) -> T:
    value: T = _decoder(kind).decode(data)  # type: ignore[arg-type]
    return value


def scan(store: Store, space: str, kind: type[T]) -> dict[str, T]:
    return {name.decode(): unpack(data, kind) for name, data in store.scan(space).items()}


@cache
def _decoder(kind: type) -> msgspec.msgpack.Decoder[Any]:
    return msgspec.msgpack.Decoder(kind)


class Transaction:
    """A view of the store that remembers what it read and holds its writes until `commit`."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._read: dict[Key, bytes | None] = {}
        # What was read, with the writes laid over it.
        self._view: dict[Key, bytes | None] = {}
        self._change = Change()

    def read(self, keys: Iterable[Key]) -> list[bytes | None]:
        """Values for the keys, in one round trip at most."""
        wanted, view = list(keys), self._view
        if missing := list(filterfalse(view.__contains__, wanted)):
            if dropped := self._change.dropped_spaces:
                view.update((key, None) for key in missing if key.space in dropped)
                missing = [key for key in missing if key.space not in dropped]
            self._fetch(missing)
            view.update(zip(missing, map(self._read.__getitem__, missing), strict=True))
        return list(map(view.__getitem__, wanted))

    def require(self, keys: Iterable[Key]) -> list[bytes]:
        values = self.read(keys)
        present = [value for value in values if value is not None]
        if len(present) < len(values):
            raise MissingValueError(
                "the store lacks entries that a topic refers to; if Redis has evicted them, "
                "restore a backup or use `pnr topic reset`"
            )
        return present

    def get(self, key: Key, kind: type[T]) -> T | None:
        data = self._view[key] if key in self._view else self.read([key])[0]
        return None if data is None else unpack(data, kind)

    def load(self, keys: Iterable[Key], kind: type[T]) -> list[T]:
        return list(map(_decoder(kind).decode, self.require(keys)))  # type: ignore[arg-type]

    def get_guarded(self, key: Key, kind: type[T]) -> T | None:
        self.guard(key)
        return self.get(key, kind)

    def guard(self, key: Key) -> None:
        """Commit only if the key still holds what this transaction first read."""
        self._fetch([key])
        self._change.expected[key] = self._read[key]

    def write(self, key: Key, data: bytes | None) -> None:
        self._change.writes[key] = self._view[key] = data

    def put(self, key: Key, value: object) -> None:
        self.write(key, pack(value))

    def delete(self, key: Key) -> None:
        self.write(key, None)

    def drop(self, space: str) -> None:
        self._change.dropped_spaces.add(space)
        for key in [key for key in self._view if key.space == space]:
            self._change.writes.pop(key, None)
            del self._view[key]

    def schedule(self, topic: str, due_at: float | None) -> None:
        self._change.timers[topic] = due_at

    def allow_division(self) -> None:
        """Let each bucket's part apply by itself. Deciding again must then do no harm."""
        self._change.is_divisible = True

    @property
    def writes(self) -> dict[Key, bytes | None]:
        return self._change.writes

    def is_stale(self) -> bool:
        return not self.store.commit(Change(expected=self._change.expected))

    def commit(self) -> bool:
        is_empty = self._change == Change(is_divisible=self._change.is_divisible)
        return is_empty or self.store.commit(self._change)

    def _fetch(self, keys: list[Key]) -> None:
        if missing := list(filterfalse(self._read.__contains__, dict.fromkeys(keys))):
            self._read.update(zip(missing, self.store.read(missing), strict=True))


def transact(
    store: Store, decide: Callable[[Transaction], T], on_conflict: Callable[[], None] = lambda: None
) -> T:
    """Run `decide` and commit it, again and again until no one else has come between."""
    while True:
        transaction, result = consult(store, lambda transaction: (transaction, decide(transaction)))
        if transaction.commit():
            return result
        on_conflict()


def consult(store: Store, look: Callable[[Transaction], T]) -> T:
    """Run `look` and discard its writes. It runs again if entries vanish while it reads."""
    while True:
        transaction = Transaction(store)
        try:
            return look(transaction)
        except MissingValueError:
            if not transaction.is_stale():
                raise
