"""Connections to Redis servers, and their failures in plain words."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import redis

from pnr_service.adapters.redis.url import Address
from pnr_service.errors import StoreFullError, UnavailableError

T = TypeVar("T")
Argument = bytes | str | int | float
Command = Sequence[Argument]


class RefusedError(UnavailableError):
    """The server is there, and says no."""


class LoginError(RefusedError):
    """It will not have this password."""


class Servers:
    """A pool of connections for each address, all with the same login."""

    def __init__(self, options: dict[str, Any], kind: str = "Redis") -> None:
        self._options, self._kind = options, kind
        self._clients: dict[Address, Any] = {}

    def send(self, address: Address, commands: Iterable[Command]) -> list[Any]:
        """One round trip. A command that is refused has its error for a reply."""
        with self.explained(address):
            # Not MULTI, in which a full Redis refuses even reads.
            pipeline = self._client(address).pipeline(transaction=False)
            for command in commands:
                pipeline.execute_command(*command)
            return list(pipeline.execute(raise_on_error=False))

    def ask(self, address: Address, *command: Argument) -> Any:
        [reply] = self.send(address, [command])
        return self.accepted(address, reply)

    def accepted(self, address: Address, reply: T) -> T:
        if isinstance(reply, Exception):
            with self.explained(address):
                raise reply
        return reply

    def close(self) -> None:
        for client in list(self._clients.values()):
            client.connection_pool.disconnect()

    @contextmanager
    def explained(self, address: Address) -> Iterator[None]:
        server = f"{self._kind} at {address}"
        try:
            yield
        except redis.OutOfMemoryError as error:
            raise StoreFullError(f"{server} is out of memory") from error
        except redis.AuthenticationError as error:
            problem = "the password is wrong or missing"
            raise LoginError(f"cannot log in to {server}: {problem}") from error
        except (redis.ResponseError, redis.BusyLoadingError) as error:
            # After a failover, the name leads to the new primary, but an open connection does not.
            self._client(address).connection_pool.disconnect(inuse_connections=False)
            raise RefusedError(f"{server} refused: {error}") from error
        except (redis.RedisError, OSError) as error:
            raise UnavailableError(f"cannot reach {server}: {error}") from error

    def _client(self, address: Address) -> Any:
        if address not in self._clients:
            pool = redis.ConnectionPool(
                **self._options, **(address._asdict() if address.host else {})
            )
            self._clients.setdefault(address, redis.Redis(connection_pool=pool))
        return self._clients[address]


def first_answer(addresses: list[Address], ask: Callable[[Address], T]) -> T:
    """Those that fail move to the end of `addresses`, so the next question does not wait."""
    failures = []
    for address in list(addresses):
        try:
            return ask(address)
        except UnavailableError as error:
            failures.append(error)
            addresses.sort(key=address.__eq__)
    raise next((one for one in failures if isinstance(one, RefusedError)), failures[0])
