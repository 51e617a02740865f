"""The store in Redis. Each bucket has a hash for each space, and a sorted set of timers."""

import secrets
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from pnr_service.adapters.config import RedisConfig
from pnr_service.adapters.redis import script
from pnr_service.adapters.redis.routing import Router
from pnr_service.adapters.redis.script import Step
from pnr_service.adapters.redis.servers import Command
from pnr_service.adapters.redis.url import Address
from pnr_service.errors import FULL_STORE_CURES, PnrError, StoreFullError, UnavailableError
from pnr_service.ports import Change, Key, Placement, fields_by_space

# What a process that dies between buckets costs the others.
_LOCK_SECONDS = 3.0
_LOCK_PAUSE_SECONDS = 0.005
# What a full Redis lets a commit add to entries that it has already, as new settings may.
_SLACK_BYTES = 256
_FIELDS_PER_PAGE = 500


class RedisStore:
    def __init__(
        self, config: RedisConfig, prefix: str, placement: Callable[[int], Placement]
    ) -> None:
        self._router = Router(config)
        self._prefix = prefix
        self._prefixes = [f"{prefix}:{tag}" for tag in self._router.tags]
        self.bucket_count = len(self._prefixes)
        self._placement = placement(self.bucket_count)
        for problem in _evictions(self._router.info("memory")):
            self.close()
            raise PnrError(problem)

    def read(self, keys: Sequence[Key]) -> list[bytes | None]:
        buckets = self._placement.of_keys(keys)
        grouped: dict[int, list[Key]] = defaultdict(list)
        for bucket, key in zip(buckets, keys, strict=True):
            grouped[bucket].append(key)
        wanted = {bucket: fields_by_space(some) for bucket, some in grouped.items()}
        replies = self._router.run(
            {
                bucket: [["HMGET", self._prefixes[bucket] + s, *f] for s, f in spaces.items()]
                for bucket, spaces in wanted.items()
            }
        )
        values = {
            bucket: dict(zip(spaces, map(iter, replies[bucket]), strict=True))
            for bucket, spaces in wanted.items()
        }
        return [next(values[bucket][key.space]) for bucket, key in zip(buckets, keys, strict=True)]

    def scan(self, space: str) -> dict[bytes, bytes]:
        parts = self._ask_each(self._placement.of_space(space), "HGETALL", space)
        return {field: value for part in parts for field, value in part.items()}

    def spaces(self) -> list[str]:
        start = f"{self._prefix}:"
        names = (name.decode().removeprefix(start) for name in self._router.names(f"{start}*"))
        return sorted({name.rpartition("}:")[2] for name in names} - {script.TIMERS, script.LOCK})

    def pages(self, space: str) -> Iterator[dict[bytes, bytes]]:
        for bucket in self._placement.of_space(space):
            cursor = None
            while cursor != 0:
                scan = cursor or 0, "COUNT", _FIELDS_PER_PAGE
                [(cursor, page)] = self._ask_each([bucket], "HSCAN", space, *scan)
                if page:
                    yield page

    def due(self, now: float) -> list[str]:
        buckets = range(self.bucket_count)
        parts = self._ask_each(buckets, "ZRANGEBYSCORE", script.TIMERS, "-inf", now, "WITHSCORES")
        timers = (
            pair for part in parts for pair in zip(map(float, part[1::2]), part[::2], strict=True)
        )
        return [name.decode() for _, name in sorted(timers)]

    def commit(self, change: Change) -> bool:
        parts = self._placement.split(change)
        only_checks = not (change.writes or change.timers or change.dropped_spaces)
        if len(parts) <= 1 or change.is_divisible or only_checks or not change.expected:
            return self._apply(parts)
        return self._apply_under_locks(dict(sorted(parts.items())))

    def alarms(self) -> list[str]:
        memory = self._router.info("memory")
        return _evictions(memory) + [
            f"Redis at {address} is full; {FULL_STORE_CURES}"
            for address, info in memory.items()
            if info and 0 < info.get("maxmemory", 0) <= info.get("used_memory", 0)
        ]

    def concerns(self) -> list[str]:
        found = self.alarms()
        for address, info in self._router.info("persistence").items():
            if info is None:
                found.append(
                    f"Redis at {address} does not answer INFO, so see for yourself that it keeps "
                    "its data (appendonly yes) and evicts none (maxmemory-policy noeviction)"
                )
            elif not info.get("aof_enabled"):
                found.append(
                    f"Redis at {address} has AOF off (appendonly no): a restart may empty it"
                )
        return found

    def close(self) -> None:
        self._router.close()

    def _ask_each(self, buckets: Iterable[int], name: str, space: str, *rest: Any) -> list[Any]:
        commands = {bucket: [[name, self._prefixes[bucket] + space, *rest]] for bucket in buckets}
        return [reply for [reply] in self._router.run(commands).values()]

    def _apply_under_locks(self, parts: Mapping[int, Change]) -> bool:
        """Check and lock every bucket, and only then write. The order rules out a deadlock."""
        token, locked = secrets.token_hex(8), []
        try:
            for bucket, part in parts.items():
                steps = script.locking(token, _LOCK_SECONDS)
                if self._call({bucket: self._script(bucket, part.expected, steps, token)}) != {
                    bucket: True
                }:
                    return False
                locked.append(bucket)
            for bucket, part in parts.items():
                if not self._apply({bucket: part}, token, [script.UNLOCK]):
                    return False
                locked.remove(bucket)
            return True
        finally:
            unlocks = {one: [self._script(one, {}, [script.UNLOCK], token)] for one in locked}
            with suppress(UnavailableError):
                self._router.run(unlocks)

    def _apply(
        self, parts: Mapping[int, Change], token: str = "", last: Sequence[Step] = ()
    ) -> bool:
        def command(bucket: int, *first: Step) -> Command:
            steps = [*first, *script.steps_of(parts[bucket]), *last]
            return self._script(bucket, parts[bucket].expected, steps, token)

        outcomes = self._call({bucket: command(bucket) for bucket in parts})
        for bucket, outcome in list(outcomes.items()):
            if isinstance(outcome, StoreFullError):
                if not parts[bucket].makes_room and self._takes_room(bucket, parts[bucket]):
                    raise outcome
                outcomes |= self._call({bucket: command(bucket, script.EVEN_IF_FULL)})
        return all(outcome is True for outcome in outcomes.values())

    def _script(
        self, bucket: int, expected: script.Expected, steps: list[Step], token: str
    ) -> Command:
        return script.call(self._prefixes[bucket], expected, steps, token)

    def _call(self, scripts: Mapping[int, Command]) -> dict[int, bool | StoreFullError]:
        """Whether each applied, after waiting for any lock."""
        outcomes: dict[int, bool | StoreFullError] = {}
        while waiting := {b: [command] for b, command in scripts.items() if b not in outcomes}:
            for bucket, [reply] in self._router.run(waiting).items():
                if reply != script.LOCKED:
                    is_full = isinstance(reply, StoreFullError)
                    outcomes[bucket] = reply if is_full else reply == script.APPLIED
            if len(outcomes) < len(scripts):
                time.sleep(_LOCK_PAUSE_SECONDS)
        return outcomes

    def _takes_room(self, bucket: int, part: Change) -> bool:
        prefix, writes = self._prefixes[bucket], part.writes
        sizes: list[Command] = [["HSTRLEN", prefix + space, field] for space, field in writes]
        sizes += [["EXISTS", prefix + space] for space in part.dropped_spaces]
        before = self._router.run({bucket: sizes})[bucket]
        if any(before[len(writes) :]):
            return False
        after = [len(value or b"") for value in writes.values()]
        adds_entries = any(new and not old for old, new in zip(before, after, strict=False))
        return bool(sum(after) - sum(before) > (0 if adds_entries else _SLACK_BYTES))


def _evictions(memory: Mapping[Address, dict[str, Any] | None]) -> list[str]:
    """From INFO rather than CONFIG, which more hosted services switch off."""
    return [
        f"Redis at {address} has the eviction policy {policy}, which would drop data silently; "
        "set maxmemory-policy to noeviction"
        for address, info in memory.items()
        if (policy := (info or {}).get("maxmemory_policy", "")).startswith("allkeys-")
    ]
