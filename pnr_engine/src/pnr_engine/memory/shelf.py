"""The storage that a caller lends to a topic's memory."""

from collections.abc import Sequence
from typing import Protocol


class Shelf(Protocol):
    """One topic's keys and values. A read may be a round trip to a server, so reads are few."""

    def read(self, keys: Sequence[bytes]) -> list[bytes | None]: ...

    def write(self, key: bytes, value: bytes | None) -> None:
        """None deletes. A write may be buffered, but later reads see it."""


class DictShelf:
    """A shelf in this process's memory."""

    def __init__(self) -> None:
        self.values: dict[bytes, bytes] = {}

    def read(self, keys: Sequence[bytes]) -> list[bytes | None]:
        return list(map(self.values.get, keys))

    def write(self, key: bytes, value: bytes | None) -> None:
        if value is None:
            self.values.pop(key, None)
        else:
            self.values[key] = value
