"""The store in Redis: a hash for each space, a sorted set of timers, and one commit script."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from pnr_service.adapters.config import RedisConfig
from pnr_service.errors import PnrError, UnavailableError
from pnr_service.ports import Change, Key, fields_by_space

# Lua's unpack takes about 8,000 values at most.
_ARGUMENTS_PER_COMMAND = 2000

# ARGV: the number of checks; for each a key's index, a field, and "-" or "=" with its value; then
# commands as a name, a key's index, a count and that many arguments.
# A script cannot roll back, so every check comes first. A full Redis refuses only the first write
# of a script, so running out of memory cannot leave half a commit either.
_COMMIT = """
local at = 2
for _ = 1, tonumber(ARGV[1]) do
    local held = redis.call('HGET', KEYS[tonumber(ARGV[at])], ARGV[at + 1])
    if (held and '=' .. held or '-') ~= ARGV[at + 2] then return 0 end
    at = at + 3
end
while at <= #ARGV do
    local last = at + 2 + tonumber(ARGV[at + 2])
    redis.call(ARGV[at], KEYS[tonumber(ARGV[at + 1])], unpack(ARGV, at + 3, last))
    at = last + 1
end
return 1
"""

Argument = bytes | str | int | float


class RedisStore:
    def __init__(self, config: RedisConfig, prefix: str) -> None:
        self._prefix = prefix
        try:
            parts = urlsplit(config.url)
            self._address = f"{parts.hostname}:{parts.port or 6379}" if parts.hostname else "socket"
            tls = {"ssl_ca_certs": config.ca_file} if parts.scheme == "rediss" else {}
            self._client: Any = redis.Redis.from_url(
                config.url,
                password=config.password,
                socket_connect_timeout=5,
                socket_timeout=30,
                socket_keepalive=True,
                # The caller reads and decides again. A blind retry would hide the outage.
                retry=Retry(NoBackoff(), 0),
                **tls,
            )
        except ValueError:
            # The library's message may quote a part of the password.
            raise PnrError("cannot read the Redis URL; write it as redis://host:6379/0") from None
        self._commit = self._client.register_script(_COMMIT)
        policy = self._info("memory").get("maxmemory_policy", "")
        if policy.startswith("allkeys-"):
            raise PnrError(
                f"Redis at {self._address} has the eviction policy {policy}, which would drop "
                "data silently; set maxmemory-policy to noeviction"
            )

    def read(self, keys: Sequence[Key]) -> list[bytes | None]:
        wanted = fields_by_space(keys)
        with self._explained():
            # Not MULTI, in which a full Redis refuses even reads.
            pipeline = self._client.pipeline(transaction=False)
            for space, fields in wanted.items():
                pipeline.hmget(self._name(space), fields)
            replies = {
                space: iter(reply) for space, reply in zip(wanted, pipeline.execute(), strict=True)
            }
        return [next(replies[key.space]) for key in keys]

    def scan(self, space: str) -> dict[bytes, bytes]:
        with self._explained():
            return dict(self._client.hgetall(self._name(space)))

    def due(self, now: float) -> list[str]:
        with self._explained():
            names = self._client.zrangebyscore(self._name("timers"), "-inf", now)
        return [name.decode() for name in names]

    def commit(self, change: Change) -> bool:
        indices: dict[str, int] = {}
        arguments: list[Argument] = [len(change.expected)]
        for (space, field), value in change.expected.items():
            index = indices.setdefault(space, len(indices) + 1)
            arguments += [index, field, b"-" if value is None else b"=" + value]
        for command, space, values in _commands(change):
            index = indices.setdefault(space, len(indices) + 1)
            for start in range(0, max(1, len(values)), _ARGUMENTS_PER_COMMAND):
                some = values[start : start + _ARGUMENTS_PER_COMMAND]
                arguments += [command, index, len(some), *some]
        with self._explained():
            return bool(self._commit([self._name(space) for space in indices], arguments))

    def concerns(self) -> list[str]:
        if self._info("persistence").get("aof_enabled"):
            return []
        return [f"Redis at {self._address} has AOF off (appendonly no): a restart may empty it"]

    def close(self) -> None:
        self._client.close()

    def _name(self, space: str) -> str:
        return f"{self._prefix}:{space}"

    def _info(self, section: str) -> dict[str, Any]:
        # INFO rather than CONFIG, which hosted services switch off.
        with self._explained():
            return dict(self._client.info(section))

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except redis.OutOfMemoryError as error:
            raise UnavailableError(f"Redis at {self._address} is out of memory") from error
        except redis.AuthenticationError as error:
            problem = "the password is wrong or missing"
            raise UnavailableError(
                f"cannot log in to Redis at {self._address}: {problem}"
            ) from error
        except (redis.ResponseError, redis.BusyLoadingError) as error:
            # After a failover, the name leads to the new primary, but an open connection does not.
            self._client.connection_pool.disconnect(inuse_connections=False)
            raise UnavailableError(f"Redis at {self._address} refused: {error}") from error
        except (redis.RedisError, OSError) as error:
            raise UnavailableError(f"cannot reach Redis at {self._address}: {error}") from error


def _commands(change: Change) -> Iterator[tuple[str, str, list[Argument]]]:
    """Drops come first, so that a full Redis can be given room. Then whatever takes memory."""
    for space in change.dropped_spaces:
        yield "UNLINK", space, []
    grouped: dict[tuple[str, str], list[Argument]] = {}
    for (space, field), value in change.writes.items():
        if value is None:
            grouped.setdefault(("HDEL", space), []).append(field)
        else:
            grouped.setdefault(("HSET", space), []).extend((field, value))
    for topic, due_at in change.timers.items():
        if due_at is None:
            grouped.setdefault(("ZREM", "timers"), []).append(topic)
        else:
            grouped.setdefault(("ZADD", "timers"), []).extend((due_at, topic))
    for command, space in sorted(grouped, key=lambda pair: pair[0] in ("HDEL", "ZREM")):
        yield command, space, grouped[command, space]
