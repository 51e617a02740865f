"""Reading the Redis URL. No message quotes it, since any part may be a password."""

import re
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

import redis
from redis.backoff import NoBackoff
from redis.connection import parse_url
from redis.retry import Retry

from pnr_service.adapters.config import RedisConfig
from pnr_service.errors import PnrError

_SENTINEL = "+sentinel"
_SWITCH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


class Address(NamedTuple):
    """With no host, the URL's Unix socket."""

    host: str = ""
    port: int = 0

    def __str__(self) -> str:
        return f"{self.host}:{self.port}" if self.host else "socket"


class Target(NamedTuple):
    # Any one of these is enough to find the rest.
    addresses: list[Address]
    # For a connection pool, less the address.
    options: dict[str, Any]
    is_sentinel: bool
    # The name under which the sentinels know the primary.
    service: str | None


def read_url(config: RedisConfig) -> Target:
    try:
        target = _read(config)
    except ValueError:
        raise PnrError(
            "cannot read the Redis URL; write it as redis://host:6379/0, or as "
            "redis+sentinel://host:26379,host:26379/NAME"
        ) from None
    try:
        redis.ConnectionPool(**target.options).make_connection()
    except (TypeError, ValueError, AttributeError, redis.RedisError) as error:
        named = re.search(r"keyword argument '(\w+)'", str(error))
        option = f"the option {named[1]}" if named else "an option"
        raise PnrError(
            f"the Redis URL has {option}, which cannot be used; for TLS, start it with rediss://"
        ) from None
    return target


def _read(config: RedisConfig) -> Target:
    scheme, _, rest = config.url.strip().partition("://")
    is_sentinel = scheme.lower().endswith(_SENTINEL)
    scheme = scheme.lower().removesuffix(_SENTINEL).replace("valkey", "redis")
    addresses, service = [Address()], None
    if scheme != "unix":
        parts = re.fullmatch(r"([^/?#]*@)?([^/?#]*)([^?#]*)(.*)", rest, re.DOTALL)
        assert parts
        login, hosts, path, query = parts.groups("")
        addresses = [_address(host, 26379 if is_sentinel else 6379) for host in hosts.split(",")]
        if is_sentinel:
            name, _, path = path.lstrip("/").partition("/")
            service = unquote(name) or None
        rest = f"{login}host/{path.lstrip('/')}{query}"
    given = parse_url(f"{scheme}://{rest}")  # type: ignore[no-untyped-call]
    given.pop("host", None)
    if (switch := str(given.pop("ssl", "false")).lower()) not in _SWITCH:
        raise ValueError
    tls = {"connection_class": redis.SSLConnection, "ssl_ca_certs": config.ca_file}
    options = {
        "password": config.password,
        "socket_connect_timeout": 5,
        "socket_timeout": 30,
        **({} if scheme == "unix" else {"socket_keepalive": True}),
        # The caller reads and decides again. A blind retry would hide the outage.
        "retry": Retry(NoBackoff(), 0),
        # A thread holds one connection at most, so the threads are the limit.
        "max_connections": 2**31,
        **(tls if scheme == "rediss" or _SWITCH[switch] else {}),
        **given,
        # Replies are read in this protocol's shapes.
        "protocol": 2,
    }
    return Target(addresses, options, is_sentinel, service)


def _address(text: str, default_port: int) -> Address:
    parts = urlsplit(f"//{text.strip()}")
    return Address(unquote(parts.hostname or "localhost"), parts.port or default_port)
