"""Which bucket holds what. A cluster has many, and every other store has one.

All of a topic is in one bucket, together with positions, an outbox and timers of the bucket's
own. So a worker's commit stays on one server, and is rolled back whole if that one fails over.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

import xxhash

from pnr_service.ports import Change, Key, Store
from pnr_service.storage import keys

T = TypeVar("T")


class Buckets:
    def __init__(self, count: int) -> None:
        self._count = count

    def of_topic(self, name: str) -> int:
        return self._of_name(name.encode())

    def of_keys(self, some: Iterable[Key]) -> list[int]:
        if self._count == 1:
            return [0 for _ in some]
        return [self._of_key(space, field) for space, field in some]

    def of_space(self, space: str) -> Sequence[int]:
        is_spread = space in keys.BY_NAME or space in keys.IN_EVERY_BUCKET
        return range(self._count) if is_spread else [self._of_key(space, b"")]

    def split(self, change: Change) -> dict[int, Change]:
        if self._count == 1:
            return {0: change}
        parts = defaultdict[int, Change](lambda: Change(makes_room=change.makes_room))
        for key, value in change.expected.items():
            parts[self._of_key(*key)].expected[key] = value
        for key, value in change.writes.items():
            parts[self._of_key(*key)].writes[key] = value
        for space in change.dropped_spaces:
            for bucket in self.of_space(space):
                parts[bucket].dropped_spaces.add(space)
        for topic, due_at in change.timers.items():
            parts[self.of_topic(topic)].timers[topic] = due_at
        return parts

    def _of_key(self, space: str, field: bytes) -> int:
        if space.startswith(keys.BY_DIGEST):
            return int(space[-4:], 16) % self._count
        if space in keys.BY_NAME:
            return self._of_name(field)
        if space in keys.IN_EVERY_BUCKET:
            return keys.named_bucket(field)
        return 0

    def _of_name(self, name: bytes) -> int:
        return (xxhash.xxh3_128_intdigest(name) & 0xFFFF) % self._count


def bucket_of(store: Store, topic: str) -> int:
    return Buckets(store.bucket_count).of_topic(topic)


def by_bucket(store: Store, some: Iterable[T], topic_of: Callable[[T], str]) -> dict[int, list[T]]:
    buckets, grouped = Buckets(store.bucket_count), dict[int, list[T]]()
    for one in some:
        grouped.setdefault(buckets.of_topic(topic_of(one)), []).append(one)
    return grouped
