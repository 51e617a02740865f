"""Compression, redirects beyond ASCII, and proxies. Every connection ends on loopback."""

import gzip
import zlib
from dataclasses import replace

import httpx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pnr_service.errors import BadInputError
from pnr_service.net.bodies import read_body
from pnr_service.net.client import FetchError, PrivateAddressError, WebClient
from pnr_service.net.proxy import parse_proxy
from tests.service.website import LoopbackNetwork

HOSTS = {"news.example": ["11.22.33.44"], "inside.example": ["127.0.0.1"]}


def inflated(packed, label="gzip"):
    return read_body([packed], httpx.Headers({"Content-Encoding": label}))


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(st.lists(st.tuples(st.randoms(), st.integers(0, 9000)), min_size=1, max_size=4))
def test_every_packing_gives_the_same_bytes(sizes):
    parts = [chance.randbytes(min(size, 50)) * (size // 50) for chance, size in sizes]
    whole, members = b"".join(parts), b"".join(gzip.compress(part, 0) for part in parts)
    assert inflated(members) == inflated(members + b"\0\r\n") == whole
    for framing in (zlib.MAX_WBITS, -zlib.MAX_WBITS):
        assert inflated(zlib.compress(whole, wbits=framing), "deflate") == whole
    with pytest.raises(zlib.error):
        inflated(members[:-1])


def test_members_share_the_size_limit():
    with pytest.raises(FetchError, match="16 MiB"):
        inflated(gzip.compress(bytes(2**20)) * 17)


@pytest.mark.parametrize(
    ("raw", "asked"), [("/à/新闻".encode(), "/%C3%A0/%E6%96%B0%E9%97%BB"), (b"/caf\xe9", "/caf%E9")]
)
def test_a_raw_location_is_asked_for_byte_by_byte(site, raw, asked):
    site.serve(asked, "found")
    url = site.serve("/old", status=302, headers={"Location": raw.decode("latin-1")})
    assert WebClient(allow_private=True).get(url).body == b"found"


@pytest.fixture
def proxied(site):
    """The site plays the proxy."""
    proxy = parse_proxy(f"me:p%40ss@127.0.0.1:{site.port}", "direct.example")
    return WebClient(
        proxy=proxy, resolver=lambda host: HOSTS.get(host, []), network=LoopbackNetwork(site)
    )


@pytest.mark.parametrize("host", ["news.example", "known-to-the-proxy.example"])
def test_a_proxy_gets_the_whole_url_and_its_login(site, proxied, host):
    site.serve(f"http://{host}/rss", "found")
    assert proxied.get(f"http://{host}/rss").body == b"found"
    assert proxied.network.asked == ["127.0.0.1"]
    assert site.requests[0].headers["Proxy-Authorization"] == "Basic bWU6cEBzcw=="


@pytest.mark.parametrize("host", ["inside.example", "127.0.0.1", "intranet", "wiki.internal"])
def test_a_proxy_is_no_way_around_the_address_check(site, proxied, host):
    site.serve("http://news.example/", status=302, headers={"Location": f"http://{host}/"})
    with pytest.raises(PrivateAddressError):
        proxied.get("http://news.example/")
    assert len(site.requests) == 1


def test_a_proxy_that_refuses_is_named_without_its_login(site, proxied):
    site.serve("http://news.example/", status=407)
    site.serve("news.example:443", status=407)
    for scheme in ("http", "https"):
        with pytest.raises(FetchError, match=rf"^the proxy 127.0.0.1:{site.port} answered 407"):
            proxied.get(f"{scheme}://news.example/")


def test_excepted_hosts_go_direct(site, proxied):
    replace(proxied, resolver=lambda _: HOSTS["news.example"]).get("http://www.direct.example/a")
    assert (proxied.network.asked, site.requests[0].path) == (HOSTS["news.example"], "/a")


def test_only_our_own_variable_names_a_proxy(monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", "http://127.0.0.1:1")
    assert WebClient().proxy is None
    monkeypatch.setenv("PNR_PROXY", "socks5://me:hunter2@127.0.0.1:1")
    with pytest.raises(BadInputError, match=r"^the proxy must be given as http://host:port, with"):
        WebClient()
