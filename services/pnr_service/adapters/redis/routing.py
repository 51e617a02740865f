"""Sending each bucket's commands to the server that holds it now.

The library's cluster client may reorder the commands of a pipeline that meets a moving slot. A
header must never be read after the values that it guards, so redirections are followed here.
"""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from redis.exceptions import AskError, MovedError, NoScriptError, TryAgainError

from pnr_service.adapters.config import RedisConfig
from pnr_service.adapters.redis.script import SCRIPT
from pnr_service.adapters.redis.servers import Command, Servers
from pnr_service.adapters.redis.topology import detect
from pnr_service.adapters.redis.url import Address, read_url
from pnr_service.errors import StoreFullError, UnavailableError

_MOVING_PATIENCE_SECONDS = 5.0
_MOVING_PAUSE_SECONDS = 0.02
# Sentinels that cannot be reached must not slow the work on a primary that can.
_UNANSWERED_SECONDS = 30.0
# With any of these the command has not run.
_NOT_RUN = (AskError, TryAgainError, NoScriptError)


class Router:
    def __init__(self, config: RedisConfig) -> None:
        target = read_url(config)
        self._servers = Servers(target.options)
        self._topology = detect(config, target, self._servers)
        self.tags = self._topology.tags
        self._known: list[Address] = []
        self._ask_at = 0.0

    def run(self, commands: Mapping[int, Sequence[Command]]) -> dict[int, list[Any]]:
        """The replies by bucket, in one round trip to each server. A bucket keeps its order.

        A bucket's commands may all run again, so one that writes must be alone. A full server's
        refusal is given as the reply.
        """
        primaries, replies = self._primaries(), {}
        by_server: dict[Address, list[int]] = {}
        for bucket in commands:
            by_server.setdefault(primaries[bucket], []).append(bucket)
        with self._doubting():
            for address, buckets in by_server.items():
                all_of_them = (command for bucket in buckets for command in commands[bucket])
                answers = iter(self._servers.send(address, all_of_them))
                for bucket in buckets:
                    own = [next(answers) for _ in commands[bucket]]
                    if any(isinstance(reply, _NOT_RUN) for reply in own):
                        replies[bucket] = [self._follow(address, one) for one in commands[bucket]]
                    else:
                        replies[bucket] = [self._accepted(address, reply) for reply in own]
        return replies

    def info(self, section: str) -> dict[Address, dict[str, Any] | None]:
        """Of each primary. None where the user may not ask, as on many hosted services."""
        with self._doubting():
            replies = {
                address: self._servers.send(address, [["INFO", section]])[0]
                for address in dict.fromkeys(self._primaries())
            }
        return {at: None if isinstance(one, Exception) else one for at, one in replies.items()}

    def names(self, pattern: str) -> Iterator[bytes]:
        """The keys that match, on all primaries."""
        with self._doubting():
            for address in dict.fromkeys(self._primaries()):
                cursor = None
                while cursor != 0:
                    scan: Command = ["SCAN", cursor or 0, "MATCH", pattern, "COUNT", 1000]
                    cursor, found = self._servers.ask(address, *scan)
                    yield from found

    def close(self) -> None:
        self._topology.close()
        self._servers.close()

    def _primaries(self) -> list[Address]:
        known = self._known
        if not known:
            self._known = known = self._topology.primaries()
            self._ask_at = time.monotonic() + self._topology.trusted_seconds
        elif time.monotonic() >= self._ask_at:
            self._ask_at = time.monotonic() + _UNANSWERED_SECONDS
            with suppress(UnavailableError):
                self._known = known = self._topology.primaries()
                self._ask_at = time.monotonic() + self._topology.trusted_seconds
        return known

    @contextmanager
    def _doubting(self) -> Iterator[None]:
        """After a failure, the next call asks afresh where the buckets are."""
        try:
            yield
        except UnavailableError:
            self._known = []
            raise

    def _accepted(self, address: Address, reply: Any) -> Any:
        try:
            return self._servers.accepted(address, reply)
        except StoreFullError as error:
            return error

    def _follow(self, start: Address, command: Command) -> Any:
        address, before = start, list[Command]()
        deadline = time.monotonic() + _MOVING_PATIENCE_SECONDS
        while True:
            reply = self._servers.send(address, [*before, command])[-1]
            if not isinstance(reply, _NOT_RUN):
                return self._accepted(address, reply)
            if time.monotonic() > deadline:
                raise UnavailableError(f"Redis at {start} is still moving a slot to another node")
            if isinstance(reply, NoScriptError):
                self._servers.ask(address, "SCRIPT", "LOAD", SCRIPT)
            elif isinstance(reply, AskError):
                address = Address(reply.host or address.host, reply.port)
                if isinstance(reply, MovedError):
                    self._known, before = [], []
                else:
                    before = [["ASKING"]]
            else:
                # A script waits until all the keys of its slot are on one node.
                time.sleep(_MOVING_PAUSE_SECONDS)
                address, before = start, []
