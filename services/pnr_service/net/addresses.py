"""Connections that reach only public addresses, and end by a deadline."""

import socket
import ssl
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any

import httpcore

from pnr_service.errors import PnrError

# A host name's addresses, best first.
Resolver = Callable[[str], Sequence[str]]

_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# Python before 3.11.10 takes most of this block for global.
_PROTOCOL_ASSIGNMENTS = ip_network("192.0.0.0/24")
_LOCAL_DOMAINS = (".localhost", ".local", ".internal", ".home.arpa", ".lan", ".corp")


class FetchError(PnrError):
    """A request that got no usable answer. The message names at most the host, never the URL."""

    def __init__(
        self,
        cause: str,
        *,
        lasting: bool = False,
        retry_after_seconds: float | None = None,
        busy_server: str | None = None,
    ) -> None:
        super().__init__(cause)
        # Whether trying again is unlikely to help.
        self.lasting = lasting
        self.retry_after_seconds = retry_after_seconds
        # The server that asked for fewer requests, if one did.
        self.busy_server = busy_server


class PrivateAddressError(FetchError):
    def __init__(self, host: str, address: str) -> None:
        subject = host if host == address else f"{host} is at {address}, which"
        super().__init__(
            f"{subject} is not a public address; give --allow-private if you trust it",
            lasting=True,
        )


def resolve(host: str) -> list[str]:
    found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(address[0]) for *_, address in found))


def is_public(address: str) -> bool:
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        if ip in _NAT64:
            ip = IPv4Address(ip.packed[-4:])
        elif inner := ip.ipv4_mapped or ip.sixtofour:
            ip = inner
        elif ip not in _GLOBAL_UNICAST:
            return False
    return ip.is_global and not ip.is_multicast and ip not in _PROTOCOL_ASSIGNMENTS


class Deadline:
    def __init__(self, seconds: float) -> None:
        self._end = time.monotonic() + seconds

    def seconds_left(self) -> float:
        if (left := self._end - time.monotonic()) <= 0:
            raise httpcore.TimeoutException
        return left


class GuardedNetwork(httpcore.NetworkBackend):
    """Connects to the very address that it checked, so a second DNS answer changes nothing."""

    def __init__(
        self,
        network: httpcore.NetworkBackend,
        resolver: Resolver,
        deadline: Deadline,
        *,
        allow_private: bool,
    ) -> None:
        self._network = network
        self._resolver = resolver
        self._deadline = deadline
        self._allow_private = allow_private

    def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: Iterable[httpcore.SOCKET_OPTION] | None = None,
    ) -> httpcore.NetworkStream:
        addresses = self._checked_addresses(host)
        failure: Exception = FetchError(f"cannot find the host {host}")
        for tried, address in enumerate(addresses):
            # An address that never answers must leave time for the next.
            share_seconds = self._deadline.seconds_left() / min(3, len(addresses) - tried)
            try:
                stream = self._network.connect_tcp(address, port, share_seconds)
            except (httpcore.ConnectError, httpcore.ConnectTimeout) as error:
                failure = error
            else:
                return _TimedStream(stream, self._deadline)
        raise failure

    def check_for_proxy(self, host: str) -> None:
        """Behind a proxy, public names often cannot be looked up. Those are left to it."""
        if self._allow_private or self._checked_addresses(host):
            return
        name = host.rstrip(".")
        if "." not in name or name.endswith(_LOCAL_DOMAINS):
            raise PrivateAddressError(host, host)

    def _checked_addresses(self, host: str) -> Sequence[str]:
        addresses = self._addresses(host)
        for address in addresses:
            if not self._allow_private and not is_public(address):
                raise PrivateAddressError(host, address)
        return addresses

    def _addresses(self, host: str) -> Sequence[str]:
        try:
            return [str(ip_address(host))]
        except ValueError:
            pass
        answer: Future[Sequence[str]] = Future()

        def ask() -> None:
            try:
                answer.set_result(self._resolver(host))
            except (OSError, UnicodeError):
                answer.set_result([])

        # The system's resolver takes no time-out.
        threading.Thread(target=ask, name="resolver", daemon=True).start()
        return answer.result(self._deadline.seconds_left())


class _TimedStream(httpcore.NetworkStream):
    """A time-out on each read alone would let a server drip bytes for ever."""

    def __init__(self, stream: httpcore.NetworkStream, deadline: Deadline) -> None:
        self._stream = stream
        self._deadline = deadline

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        return self._stream.read(max_bytes, self._deadline.seconds_left())

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        self._stream.write(buffer, self._deadline.seconds_left())

    def start_tls(
        self,
        ssl_context: ssl.SSLContext,
        server_hostname: str | None = None,
        timeout: float | None = None,
    ) -> httpcore.NetworkStream:
        secured = self._stream.start_tls(
            ssl_context, server_hostname, self._deadline.seconds_left()
        )
        return _TimedStream(secured, self._deadline)

    def get_extra_info(self, info: str) -> Any:
        return self._stream.get_extra_info(info)

    def close(self) -> None:
        self._stream.close()
