"""Cheap storage for what is only read on request: objects that never change, in folders."""

from collections.abc import Iterator, Sequence
from typing import Protocol

from pnr_service.ports.store import Store


class Archive(Protocol):
    """Names are paths with `/`. Any failure is an `UnavailableError`."""

    def put(self, name: str, data: bytes) -> None:
        """Return once the whole object is durable."""

    def read(self, name: str, ranges: Sequence[range]) -> list[bytes] | None:
        """Parts of an object, or None if there is no such object."""

    def names(self, folder: str) -> Iterator[str]:
        """What a folder holds, in order of name, with whatever an unfinished `put` left."""

    def delete(self, names: Sequence[str]) -> None:
        """Some may be gone already."""


class ArchiveLink(Protocol):
    """A store's tie to its archive, which another process may make at any time."""

    @property
    def plain_store(self) -> Store:
        """The store as it is, with a pointer in place of each archived value."""

    def url(self) -> str | None:
        """Where the store has its archive, if it has one."""

    def archive(self) -> Archive | None: ...
