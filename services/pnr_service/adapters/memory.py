"""The store in memory, for a run that keeps nothing."""

import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence

from pnr_service.ports import Change, Key


class MemoryStore:
    bucket_count = 1

    def __init__(self) -> None:
        self._spaces: defaultdict[str, dict[bytes, bytes]] = defaultdict(dict)
        self._timers: dict[str, float | None] = {}
        self._lock = threading.RLock()

    def read(self, keys: Sequence[Key]) -> list[bytes | None]:
        with self._lock:
            return [self._spaces[space].get(field) for space, field in keys]

    def scan(self, space: str) -> dict[bytes, bytes]:
        return self._snapshot(space)

    def spaces(self) -> list[str]:
        with self._lock:
            return [space for space, entries in self._spaces.items() if entries]

    def pages(self, space: str) -> Iterator[dict[bytes, bytes]]:
        if entries := self._snapshot(space):
            yield entries

    def due(self, now: float) -> list[str]:
        with self._lock:
            timers = [(due, topic) for topic, due in self._timers.items() if due is not None]
        return [topic for due, topic in sorted(timers) if due <= now]

    def commit(self, change: Change) -> bool:
        with self._lock:
            if self.read(list(change.expected)) != list(change.expected.values()):
                return False
            for space in change.dropped_spaces:
                self._spaces[space].clear()
            for (space, field), value in change.writes.items():
                if value is None:
                    self._spaces[space].pop(field, None)
                else:
                    self._spaces[space][field] = value
            self._timers.update(change.timers)
            return True

    def alarms(self) -> list[str]:
        return []

    def concerns(self) -> list[str]:
        return []

    def close(self) -> None:
        with self._lock:
            self._spaces.clear()

    def _snapshot(self, space: str) -> dict[bytes, bytes]:
        with self._lock:
            return dict(self._spaces[space])
