"""Which server holds each bucket: the only one, the one that sentinels name, or a cluster's."""

from binascii import crc_hqx
from contextlib import closing, suppress
from functools import cache
from itertools import count
from typing import Any

from pnr_service.adapters.config import RedisConfig
from pnr_service.adapters.redis.servers import (
    Argument,
    LoginError,
    RefusedError,
    Servers,
    first_answer,
)
from pnr_service.adapters.redis.url import Address, Target
from pnr_service.errors import PnrError, UnavailableError

# Part of the stored format: with another number, every topic would be looked for elsewhere.
CLUSTER_BUCKETS = 64
_SLOTS = 16384
_SENTINEL_TIMEOUT_SECONDS = 2


class Single:
    # What each bucket adds to the names of its keys.
    tags: tuple[str, ...] = ("",)
    # How long an answer of `primaries` is trusted while nothing fails.
    trusted_seconds = float("inf")

    def __init__(self, addresses: list[Address]) -> None:
        self._addresses = addresses

    def primaries(self) -> list[Address]:
        return self._addresses[:1]

    def close(self) -> None: ...


class Sentinels(Single):
    # A primary that has been replaced may go on taking writes, which will all be lost.
    trusted_seconds = 1.0

    def __init__(self, target: Target, password: str | None) -> None:
        super().__init__(target.addresses)
        timeouts = dict.fromkeys(
            ("socket_timeout", "socket_connect_timeout"), _SENTINEL_TIMEOUT_SECONDS
        )
        options = target.options | timeouts | {"db": 0}
        # Sentinels have a password of their own, the primary's, or none.
        logins = [{"username": None, "password": password}, *([] if password else [{}])]
        self._logins = [Servers(options | login, "the Redis sentinel") for login in logins]
        self._service = target.service or first_answer(self._addresses, self._only_service)

    def primaries(self) -> list[Address]:
        return [first_answer(self._addresses, self._primary)]

    def close(self) -> None:
        for servers in self._logins:
            servers.close()

    def _primary(self, sentinel: Address) -> Address:
        found = self._ask(sentinel, "GET-MASTER-ADDR-BY-NAME", self._service)
        if not found:
            raise RefusedError(
                f"the Redis sentinel at {sentinel} knows no primary {self._service!r}; "
                f"it watches {', '.join(self._services(sentinel)) or 'none'}"
            )
        peers = map(_fields, self._ask(sentinel, "SENTINELS", self._service))
        others = {Address(peer[b"ip"].decode(), int(peer[b"port"])) for peer in peers}
        self._addresses += others.difference(self._addresses)
        return Address(found[0].decode(), int(found[1]))

    def _services(self, sentinel: Address) -> list[str]:
        return sorted(_fields(one)[b"name"].decode() for one in self._ask(sentinel, "MASTERS"))

    def _only_service(self, sentinel: Address) -> str:
        if len(names := self._services(sentinel)) != 1:
            raise PnrError(
                f"the Redis sentinel at {sentinel} watches {', '.join(names) or 'nothing'}; "
                f"name the primary, as in redis+sentinel://{sentinel}/NAME"
            )
        return names[0]

    def _ask(self, sentinel: Address, *question: Argument) -> Any:
        try:
            return self._logins[0].ask(sentinel, "SENTINEL", *question)
        except LoginError:
            self._logins.reverse()
            return self._logins[0].ask(sentinel, "SENTINEL", *question)


class Cluster(Single):
    def __init__(self, addresses: list[Address], servers: Servers) -> None:
        super().__init__(addresses)
        self._servers = servers
        self.tags = tuple(f"{{{tag}}}:" for tag, _ in _tags_and_slots())

    def primaries(self) -> list[Address]:
        return first_answer(self._addresses, self._primaries)

    def _primaries(self, asked: Address) -> list[Address]:
        served = []
        for first, last, *nodes in self._servers.ask(asked, "CLUSTER", "SLOTS"):
            # A node that does not know its own name leaves it out.
            found = [
                Address((host or b"").decode() or asked.host, port) for host, port, *_ in nodes
            ]
            self._addresses += set(found).difference(self._addresses)
            served += [(slot, found[0]) for _, slot in _tags_and_slots() if first <= slot <= last]
        if len(served) < CLUSTER_BUCKETS:
            raise RefusedError(f"the Redis Cluster at {asked} has slots that no node serves")
        return [address for _, address in sorted(served)]


def detect(config: RedisConfig, target: Target, servers: Servers) -> Single:
    def mode(address: Address) -> bytes:
        try:
            return _mode(servers, address)
        except RefusedError:
            # A sentinel knows neither the primary's login nor its database.
            login = {"username": None, "password": config.sentinel_password, "db": 0}
            with closing(Servers(target.options | login)) as other, suppress(UnavailableError):
                if _mode(other, address) == b"sentinel":
                    return b"sentinel"
            raise

    found = b"sentinel" if target.is_sentinel else first_answer(target.addresses, mode)
    if found == b"sentinel":
        return Sentinels(target, config.sentinel_password)
    if found == b"cluster":
        return Cluster(target.addresses, servers)
    if len(target.addresses) > 1:
        raise PnrError(
            f"the Redis URL names several hosts, but {target.addresses[0]} is neither a "
            "cluster's node nor a sentinel"
        )
    return Single(target.addresses)


def _mode(servers: Servers, address: Address) -> bytes:
    """Every user may say HELLO. A server too old to know it is taken for a single one."""
    [reply] = servers.send(address, [["HELLO", 2]])
    return b"" if isinstance(reply, Exception) else bytes(_fields(reply).get(b"mode", b""))


@cache
def _tags_and_slots() -> list[tuple[int, int]]:
    """A tag in each 64th of the slots, so that nodes with equal shares get equal loads."""
    found: dict[int, tuple[int, int]] = {}
    tags = count()
    while len(found) < CLUSTER_BUCKETS:
        slot = crc_hqx(b"%d" % (tag := next(tags)), 0) % _SLOTS
        found.setdefault(slot * CLUSTER_BUCKETS // _SLOTS, (tag, slot))
    return [found[bucket] for bucket in range(CLUSTER_BUCKETS)]


def _fields(reply: list[Any]) -> dict[bytes, Any]:
    return dict(zip(reply[::2], reply[1::2], strict=True))
