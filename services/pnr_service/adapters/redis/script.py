"""The one script that commits to a bucket, and a change spelt as its arguments."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from pnr_service.adapters.redis.servers import Argument, Command
from pnr_service.ports import Change, Key

TIMERS = "timers"
LOCK = "lock"
APPLIED, LOCKED = 1, -1
# Lua's unpack takes about 8,000 values at most.
_ARGUMENTS_PER_COMMAND = 2000

# KEYS[1] is the bucket's lock. ARGV: the caller's token; the number of checks; for each a key's
# index, a field, and "-" or "=" with its value; then commands as a name, a key's index, a count
# and that many arguments.
# A script cannot roll back, so every check comes first. A full Redis refuses only the first write
# of a script, so running out of memory cannot leave half a commit either.
SCRIPT = """
local holder = redis.call('HGET', KEYS[1], 'holder')
if holder and holder ~= ARGV[1] then return -1 end
local at = 3
for _ = 1, tonumber(ARGV[2]) do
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
_DIGEST = hashlib.sha1(SCRIPT.encode(), usedforsecurity=False).hexdigest()


Expected = Mapping[Key, bytes | None]


class Step(NamedTuple):
    command: str
    space: str
    values: list[Argument]


# Deletes nothing, but a script that has begun with a deletion is let through by a full Redis.
EVEN_IF_FULL = Step("HDEL", LOCK, ["nothing"])
UNLOCK = Step("UNLINK", LOCK, [])


def locking(token: str, seconds: float) -> list[Step]:
    expiry = Step("PEXPIRE", LOCK, [round(1000 * seconds)])
    return [EVEN_IF_FULL, Step("HSET", LOCK, ["holder", token]), expiry]


def call(key_prefix: str, expected: Expected, steps: Iterable[Step], token: str) -> Command:
    """Take the steps if what is expected holds, and no one but `token` has the lock."""
    indices = {LOCK: 1}
    arguments: list[Argument] = [token, len(expected)]
    for (space, field), value in expected.items():
        index = indices.setdefault(space, len(indices) + 1)
        arguments += [index, field, b"-" if value is None else b"=" + value]
    for command, space, values in steps:
        index = indices.setdefault(space, len(indices) + 1)
        for start in range(0, max(1, len(values)), _ARGUMENTS_PER_COMMAND):
            some = values[start : start + _ARGUMENTS_PER_COMMAND]
            arguments += [command, index, len(some), *some]
    keys = [key_prefix + space for space in indices]
    return ["EVALSHA", _DIGEST, len(keys), *keys, *arguments]


def steps_of(change: Change) -> Iterator[Step]:
    """Whatever takes memory comes first, for a full Redis to refuse."""
    if change.dropped_spaces:
        yield from (Step("HSET", LOCK, ["room", ""]), Step("HDEL", LOCK, ["room"]))
    for space in change.dropped_spaces:
        yield Step("UNLINK", space, [])
    grouped: dict[tuple[str, str], list[Argument]] = {}
    for (space, field), value in change.writes.items():
        if value is None:
            grouped.setdefault(("HDEL", space), []).append(field)
        else:
            grouped.setdefault(("HSET", space), []).extend((field, value))
    for topic, due_at in change.timers.items():
        if due_at is None:
            grouped.setdefault(("ZREM", TIMERS), []).append(topic)
        else:
            grouped.setdefault(("ZADD", TIMERS), []).extend((due_at, topic))
    for command, space in sorted(grouped, key=lambda pair: pair[0] in ("HDEL", "ZREM")):
        yield Step(command, space, grouped[command, space])
