"""Which bucket holds what. A cluster has many, and every other store has one.

All of a topic is in one bucket, together with positions, an outbox and timers of the bucket's
own. So a worker's commit stays on one server, and is rolled back whole if that one fails over.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

import xxhash

from pnr_service.ports import Key, Store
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
