"""Who may ask: known host names, writes from our own pages only, and the token."""

import hmac
import re
import time
from dataclasses import dataclass, field
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request

from pnr_service.ports import Store
from pnr_service.storage.logins import current_logins
from pnr_service.web.links import named

# Each login has a cookie of its own, since installations on one host see each other's cookies.
SESSION_COOKIE_PREFIX = "pnr_session_"
SESSION_SECONDS = 30 * 86_400

_PROBES = {"/healthz", "/readyz"}
_LOGIN_PAGE = {"/login", "/logout", "/static/style.css", "/static/stories.css", "/static/icon.svg"}
# These hold no news, and must answer while the store that knows the logins does not.
_FOR_OUTAGES = ("/static/", "/pulse")
_EXPIRY = re.compile(r"[0-9]{1,12}")
_ATOM = re.compile(r"/topics/([^/]+)/feed\.atom")
_OTHER_ATOM = re.compile(r"(?:/briefings/([^/]+))?/feed\.atom")


@dataclass(frozen=True, kw_only=True)
class Access:
    token: str | None = field(default=None, repr=False)
    # The address that the server listens on, and the names that a proxy gives it.
    host: str = "127.0.0.1"
    proxy_names: frozenset[str] = frozenset()

    async def check(self, request: Request, store: Store) -> None:
        """Raise an `HTTPException` that names the cause, unless the request may go on."""
        path = request.scope["path"]
        if path in _PROBES:
            return
        if not self._is_our_name(name := _host_name(f"//{request.headers.get('host', '')}")):
            cause = f"unexpected Host {name!r}; if that name is yours, give it to --allow-host"
            raise HTTPException(400, cause)
        if request.method not in ("GET", "HEAD") and self._is_from_elsewhere(request):
            raise HTTPException(403, "writes from another origin are refused")
        if not self.token or path in _LOGIN_PAGE or self._has_key(request):
            return
        logins = self.logins(request)
        if logins and not path.startswith(_FOR_OUTAGES):
            logins = await run_in_threadpool(current_logins, store, logins)
        if not logins:
            cause = "this needs the token, as in `Authorization: Bearer TOKEN`"
            raise HTTPException(401, cause, {"WWW-Authenticate": "Bearer"})

    def is_token(self, given: str) -> bool:
        return bool(self.token) and _same(given, self.token or "")

    def session(self, login: str, expires: int) -> str:
        """A cookie's value. It does not hold the token, and a new token ends it."""
        return f"{expires}.{self._derived(f'session:{login}:{expires}')}"

    def logins(self, request: Request) -> list[str]:
        """Those of the request's cookies that this token has signed, and that are not too old."""
        found = []
        for name, cookie in request.cookies.items():
            login, expires = name.removeprefix(SESSION_COOKIE_PREFIX), _EXPIRY.match(cookie)
            is_current = expires and int(expires[0]) > time.time()
            if expires and is_current and _same(cookie, self.session(login, int(expires[0]))):
                found.append(login)
        return found

    def atom_key(self, topic: str) -> str | None:
        """Opens one topic's feed and nothing else."""
        return self._derived(f"atom:{topic}") if self.token else None

    def feed_key(self, briefing: str = "") -> str | None:
        """Opens one briefing's feed, or with no name that of all topics, and nothing else."""
        return self._derived(f"feed:{briefing}") if self.token else None

    def _is_our_name(self, name: str) -> bool:
        # A page of another site can rebind a name of its own to us, but never an address.
        is_address = _is_address(name) and not is_loopback(self.host)
        return is_address or is_loopback(name) or name in {self.host.lower(), *self.proxy_names}

    def _is_from_elsewhere(self, request: Request) -> bool:
        if request.headers.get("sec-fetch-site", "none") not in ("same-origin", "none"):
            return True
        origin = request.headers.get("origin")
        return not (
            origin is None
            or origin.partition("://")[2].lower() == request.headers["host"].lower()
            or _host_name(origin) in self.proxy_names
        )

    def _has_key(self, request: Request) -> bool:
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        # Headers reach us as Latin-1, whatever the client meant.
        given = given.strip().encode("latin-1").decode(errors="replace")
        if scheme.lower() == "bearer" and self.is_token(given):
            return True
        if feed := _ATOM.fullmatch(request.scope["path"]):
            key = self.atom_key(named(feed[1], request.query_params, "topic"))
            return _same(request.query_params.get("key", ""), key or "")
        if feed := _OTHER_ATOM.fullmatch(request.scope["path"]):
            name = named(feed[1], request.query_params, "briefing") if feed[1] else ""
            return _same(request.query_params.get("key", ""), self.feed_key(name) or "")
        return False

    def _derived(self, purpose: str) -> str:
        return hmac.new((self.token or "").encode(), purpose.encode(), "sha256").hexdigest()[:32]


def is_loopback(host: str) -> bool:
    return host.lower() == "localhost" or (_is_address(host) and ip_address(host).is_loopback)


def proxy_names(listed: str) -> frozenset[str]:
    """Names separated by commas. A pasted URL or a port does no harm."""
    entries = listed.replace(",", " ").split()
    return frozenset(_host_name(one if "//" in one else f"//{one}") for one in entries) - {""}


def _host_name(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""


def _is_address(host: str) -> bool:
    try:
        ip_address(host)
    except ValueError:
        return False
    return True


def _same(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), expected.encode())
