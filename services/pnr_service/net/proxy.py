"""The way out through a company's proxy, which is taken only when PNR's own setting names one."""

import os
from typing import NamedTuple
from urllib.request import proxy_bypass_environment  # type: ignore[attr-defined]

import httpcore
import httpx

from pnr_service.errors import BadInputError


class Proxy(NamedTuple):
    url: httpx.URL
    # Hosts that are reached directly, as NO_PROXY would list them.
    exceptions: str = ""

    def serves(self, url: httpx.URL) -> bool:
        return not proxy_bypass_environment(url.netloc.decode(), {"no": self.exceptions})

    @property
    def route(self) -> httpcore.Proxy:
        url = self.url
        login = (url.username.encode(), url.password.encode()) if url.userinfo else None
        return httpcore.Proxy(f"{url.scheme}://{url.netloc.decode()}", auth=login)


def parse_proxy(address: str, exceptions: str = "") -> Proxy:
    """Errors do not repeat the address, which may hold a password."""
    address = address.strip()
    try:
        url = httpx.URL(address if "://" in address else f"http://{address}")
        if url.scheme in ("http", "https") and url.host and 0 < (url.port or 1) < 2**16:
            return Proxy(url, exceptions)
    except (httpx.InvalidURL, ValueError):
        pass
    raise BadInputError("the proxy must be given as http://host:port, with a login if need be")


def configured_proxy() -> Proxy | None:
    """From the environment, so that every request of a process takes the same way."""
    address = os.environ.get("PNR_PROXY")
    return parse_proxy(address, os.environ.get("PNR_NO_PROXY", "")) if address else None
