"""A store of values in spaces, with conditional commits and timers."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import repeat
from typing import NamedTuple, Protocol


class Key(NamedTuple):
    space: str
    field: bytes


def keys_in(space: str, fields: Iterable[bytes]) -> list[Key]:
    """Many keys at once, without a Python call for each."""
    return list(map(tuple.__new__, repeat(Key), zip(repeat(space), fields)))


def fields_by_space(keys: Sequence[Key]) -> dict[str, list[bytes]]:
    grouped: dict[str, list[bytes]] = {}
    for space, name in keys:
        grouped.setdefault(space, []).append(name)
    return grouped


@dataclass
class Change:
    """Applied whole, or not at all if any `expected` value (None: absent) no longer holds.

    A crash or an outage can cut one that spans buckets short, after the lower ones.
    """

    expected: dict[Key, bytes | None] = field(default_factory=dict)
    # Dropped before the writes are made.
    dropped_spaces: set[str] = field(default_factory=set)
    # None deletes.
    writes: dict[Key, bytes | None] = field(default_factory=dict)
    # When each topic's batch falls due. None cancels.
    timers: dict[str, float | None] = field(default_factory=dict)
    # Each bucket's part applies by itself. The commit succeeds if all of them did.
    is_divisible: bool = False
    # A full store takes it too, since it leads to room.
    makes_room: bool = False


class Placement(Protocol):
    """In which buckets things are kept."""

    def of_keys(self, some: Iterable[Key]) -> list[int]: ...

    def of_space(self, space: str) -> Sequence[int]: ...

    def split(self, change: Change) -> dict[int, Change]: ...


class Store(Protocol):
    # Each may be on a server of its own, and lose its latest commits while the others keep theirs.
    bucket_count: int

    def read(self, keys: Sequence[Key]) -> list[bytes | None]:
        """Not a snapshot: spaces are read in turn, so name the keys that guard others first."""

    def scan(self, space: str) -> dict[bytes, bytes]:
        """All of a space, each bucket's part as it is at one moment."""

    def spaces(self) -> list[str]:
        """Those that hold anything. This may look at every key of the server."""

    def pages(self, space: str) -> Iterator[dict[bytes, bytes]]:
        """All of a space of any size, a little at a time. An entry may come twice."""

    def due(self, now: float) -> list[str]:
        """The topics whose timer is at or before `now`, earliest first."""

    def commit(self, change: Change) -> bool: ...

    def alarms(self) -> list[str]:
        """Those of the concerns that may arise at any time, and cannot wait."""

    def concerns(self) -> list[str]:
        """What an operator should know about how safe the data is."""

    def close(self) -> None: ...
