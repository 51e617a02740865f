"""The one HTTP client for URLs that users and feeds supply."""

import re
import ssl
import time
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from email.message import EmailMessage
from functools import cache
from importlib.metadata import version
from typing import NamedTuple
from urllib.parse import quote

import httpcore
import httpx

from pnr_service.errors import BadInputError
from pnr_service.model.dates import parse_instant
from pnr_service.model.documents import MAX_LABEL_CHARACTERS
from pnr_service.net.addresses import (
    Deadline,
    FetchError,
    GuardedNetwork,
    PrivateAddressError,
    Resolver,
    resolve,
)
from pnr_service.net.bodies import read_body
from pnr_service.net.proxy import Proxy, configured_proxy
from pnr_service.net.reasons import reason_in

__all__ = ["FetchError", "PrivateAddressError", "Reply", "WebClient", "check_url"]

USER_AGENT = f"pnr/{version('pnr')} (news update summaries)"
MAX_REDIRECTS = 10
LONGEST_RETRY_AFTER_SECONDS = 7 * 86_400

_MOVED = {301, 308}
_REDIRECTS = {302, 303, 307, *_MOVED}
_WORTH_RETRYING = {408, 425, 429}
_STRAY_BYTE = re.compile("[\udc80-\udcff]")


class Reply(NamedTuple):
    status: int
    headers: httpx.Headers
    body: bytes
    # Where the answer came from, and how far permanent redirects alone led. Both keep credentials.
    url: str
    permanent_url: str

    @property
    def charset(self) -> str | None:
        message = EmailMessage()
        message["content-type"] = self.headers.get("content-type", "")[:200]
        return message.get_content_charset()

    @property
    def retry_after_seconds(self) -> float | None:
        value = self.headers.get("retry-after", "").strip()
        try:
            is_count = value.isascii() and value.isdigit()
            seconds = float(value) if is_count else parse_instant(value) - time.time()
        except BadInputError:
            return None
        return min(max(seconds, 0.0), LONGEST_RETRY_AFTER_SECONDS)

    def raise_with_reason(self) -> None:
        """For the answer to a POST, whose body says what was wrong with it."""
        self.raise_for_status(reason_in(self.body, self.url))

    def raise_for_status(self, reason: str = "") -> None:
        if not 200 <= self.status < 300:
            phrase = httpx.codes.get_reason_phrase(self.status)
            server, wait = server_of(self.url), self.retry_after_seconds
            is_busy = self.status == 429 or (self.status == 503 and wait is not None)
            raise FetchError(
                f"{server} answered {self.status} {phrase}".rstrip() + (reason and f": {reason}"),
                lasting=self.status < 500 and self.status not in _WORTH_RETRYING,
                retry_after_seconds=wait,
                busy_server=server if is_busy else None,
            )


def check_url(url: str) -> str:
    """The URL in its usual spelling, if it is an http(s) one. Errors do not repeat it."""
    if len(url) > MAX_LABEL_CHARACTERS:
        raise BadInputError(f"the URL is over the limit of {MAX_LABEL_CHARACTERS:,} characters")
    try:
        parsed = httpx.URL(url.strip())
        is_whole = bool(parsed.host) and 0 < (parsed.port or 1) < 2**16
    except (httpx.InvalidURL, ValueError):
        raise BadInputError("the URL is not valid; check its host, port and characters") from None
    if parsed.scheme not in ("http", "https"):
        raise BadInputError("the URL must start with http:// or https://")
    if not is_whole:
        raise BadInputError("the URL lacks a host, or its port is out of range")
    return str(parsed.copy_with(fragment=None, raw_path=parsed.raw_path))


@dataclass(frozen=True, kw_only=True)
class WebClient:
    """Safe to share between threads. Any status is a `Reply`; no answer is a `FetchError`."""

    allow_private: bool = False
    # For all of a request: names, redirects and the body.
    deadline_seconds: float = 30.0
    resolver: Resolver = resolve
    network: httpcore.NetworkBackend = field(default_factory=httpcore.SyncBackend)
    # By default certifi's authorities, or those in SSL_CERT_FILE.
    tls: ssl.SSLContext | None = None
    proxy: Proxy | None = field(default_factory=configured_proxy)
    # Sees each URL of a `get`, redirects too. It may wait, or refuse with a `FetchError`.
    approve: Callable[[str], None] = lambda url: None

    def before_each(self, approve: Callable[[str], None]) -> "WebClient":
        return replace(self, approve=approve)

    def get(self, url: str, headers: Mapping[str, str] | None = None) -> Reply:
        # httpx takes no guarded network, and in following a redirect it reads a body of any size.
        url = permanent_url = _usable(url)
        seconds_left = self.deadline_seconds
        for _ in range(MAX_REDIRECTS + 1):
            self.approve(url)
            started = time.monotonic()
            reply = self._send("GET", url, headers or {}, None, Deadline(seconds_left))
            seconds_left -= time.monotonic() - started
            if reply.status not in _REDIRECTS or "location" not in reply.headers:
                return reply._replace(permanent_url=permanent_url)
            is_permanent = reply.status in _MOVED and url == permanent_url
            url = follow(url, _location(reply))
            permanent_url = url if is_permanent else permanent_url
        raise FetchError(f"more than {MAX_REDIRECTS} redirects", lasting=True)

    def post(self, url: str, body: bytes, headers: Mapping[str, str] | None = None) -> Reply:
        """Follows no redirect: a body meant for one receiver must not reach another.

        A status of 2xx says that it was taken, so that answer's body is not waited for.
        """
        return self._send(
            "POST", _usable(url), headers or {}, body, Deadline(self.deadline_seconds)
        )

    def _send(
        self,
        method: str,
        url: str,
        headers: Mapping[str, str],
        body: bytes | None,
        deadline: Deadline,
    ) -> Reply:
        parsed = httpx.URL(url)
        target = httpcore.URL(
            scheme=parsed.raw_scheme, host=parsed.raw_host, port=parsed.port, target=parsed.raw_path
        )
        network = GuardedNetwork(
            self.network, self.resolver, deadline, allow_private=self.allow_private
        )
        proxy = self.proxy if self.proxy and self.proxy.serves(parsed) else None
        peer = f"the proxy {_host(proxy.url)}" if proxy else _host(parsed)
        tls = self.tls or (_default_tls() if parsed.scheme == "https" else None)
        try:
            if proxy:
                network.check_for_proxy(parsed.raw_host.decode())
                # The proxy itself is the operator's choice, and mostly at a private address.
                network = GuardedNetwork(self.network, self.resolver, deadline, allow_private=True)
            route = proxy.route if proxy else None
            with (
                httpcore.ConnectionPool(tls, route, network_backend=network) as pool,
                pool.stream(
                    method, target, headers=_request_headers(parsed, headers), content=body
                ) as response,
            ):
                if proxy and response.status == 407:
                    raise httpcore.ProxyError("407 Proxy Authentication Required")
                received = httpx.Headers(response.headers, encoding="latin-1")
                is_taken = method == "POST" and httpx.codes.is_success(response.status)
                is_read = not is_taken and response.status not in {*_REDIRECTS, 304}
                content = read_body(response.iter_stream(), received) if is_read else b""
                return Reply(response.status, received, content, url, url)
        except (httpcore.TimeoutException, TimeoutError):
            cause = f"{_host(parsed)} did not answer in full within {self.deadline_seconds:g} s"
        except httpcore.ProxyError as error:
            cause = f"{peer} answered {str(error)[:100]}"
        except httpcore.NetworkError as error:
            way = f"{_host(parsed)} through {peer}" if proxy else peer
            cause = f"the connection to {way} failed: {_reason(*error.args)}"
        except httpcore.ProtocolError:
            cause = f"{_host(parsed)} broke off its answer, or does not speak HTTP"
        except zlib.error:
            cause = f"{_host(parsed)} sent damaged compressed data"
        raise FetchError(cause)


def follow(url: str, link: str) -> str:
    """Where a link leads. Credentials stay with their server, also from http to https."""
    here = httpx.URL(url)
    try:
        there = httpx.URL(check_url(str(here.join(link.strip()))))
    except (BadInputError, httpx.InvalidURL, ValueError):
        cause = f"{_host(here)} points to something other than a valid http(s) URL"
        raise FetchError(cause, lasting=True) from None
    is_same_server = there.netloc == here.netloc and there.scheme in (here.scheme, "https")
    if is_same_server and not there.userinfo:
        there = there.copy_with(userinfo=here.userinfo)
    return str(there)


def server_of(url: str) -> str:
    """The host, with its port if that is not the usual one."""
    return _host(httpx.URL(url))


def _location(reply: Reply) -> str:
    """Servers send letters beyond ASCII raw. As in a browser, the same bytes go back, quoted."""
    text = reply.headers["location"].encode("latin-1").decode(errors="surrogateescape")
    return _STRAY_BYTE.sub(lambda byte: quote(byte[0], errors="surrogateescape"), text)


def _usable(url: str) -> str:
    try:
        return check_url(url)
    except BadInputError as error:
        raise FetchError(str(error), lasting=True) from None


def _request_headers(url: httpx.URL, extra: Mapping[str, str]) -> list[tuple[bytes, bytes]]:
    given = {"User-Agent": USER_AGENT, "Accept-Encoding": "gzip", **extra}
    request = httpx.Request("GET", url, headers=httpx.Headers(given, encoding="latin-1"))
    if url.userinfo:
        request = next(httpx.BasicAuth(url.username, url.password).auth_flow(request))
    return request.headers.raw


def _reason(cause: object = "no cause given") -> object:
    if isinstance(cause, ssl.SSLCertVerificationError):
        return f"certificate verify failed: {cause.verify_message}"
    if isinstance(cause, ssl.SSLError) and cause.reason:
        return cause.reason.lower().replace("_", " ")
    return getattr(cause, "strerror", None) or cause


def _host(url: httpx.URL) -> str:
    return url.netloc.decode()


@cache
def _default_tls() -> ssl.SSLContext:
    return httpx.create_ssl_context()
