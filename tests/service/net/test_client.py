"""Every connection here ends at the test's own loopback site, whatever address is named."""

import gzip
import select
import socket
import ssl
import subprocess
import time
from dataclasses import replace
from email.utils import formatdate

import httpcore
import pytest

from pnr_service.errors import BadInputError
from pnr_service.net.addresses import is_public
from pnr_service.net.client import FetchError, PrivateAddressError, WebClient, check_url
from pnr_service.net.proxy import parse_proxy
from tests.service.website import LoopbackNetwork, Website

PUBLIC, OTHER_PUBLIC = "11.22.33.44", "11.22.33.45"
HOSTS = {
    "news.example": [PUBLIC],
    "other.example": [OTHER_PUBLIC],
    "inside.example": ["127.0.0.1"],
    "mixed.example": [PUBLIC, "127.0.0.1"],
}


@pytest.fixture
def client(site):
    return WebClient(resolver=lambda host: HOSTS.get(host, []), network=LoopbackNetwork(site))


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.9", "192.168.1.9", "169.254.7.7"),
        *("100.64.0.9", "192.0.0.100", "224.0.0.9", "255.255.255.255", "::", "::1", "fe80::9%lo"),
        *("fd00::9", "fec0::9", "ff0e::9", "::ffff:127.0.0.1", "::127.0.0.1", "64:ff9b::a01:203"),
        "2002:7f00:1::",
    ],
)
def test_addresses_that_are_not_public(address):
    assert not is_public(address)


@pytest.mark.parametrize(
    "address", [PUBLIC, "2a00:1:2::3", f"::ffff:{PUBLIC}", "64:ff9b::b16:212c"]
)
def test_public_addresses(address):
    assert is_public(address)


@pytest.mark.parametrize("host", ["inside.example", "mixed.example", "127.0.0.1", "[::1]"])
def test_a_private_host_is_refused_directly_and_after_a_redirect(site, client, host):
    site.serve("/away", status=302, headers={"Location": f"http://{host}/secret"})
    site.serve("/secret", "inside")
    for request in (
        lambda: client.get(f"http://{host}/secret"),
        lambda: client.post(f"http://{host}/secret", b"{}"),
        lambda: client.get("http://news.example/away"),
    ):
        with pytest.raises(PrivateAddressError, match="--allow-private"):
            request()
    assert (client.network.asked, site.hits("/secret")) == ([PUBLIC], [])
    assert replace(client, allow_private=True).get("http://news.example/away").body == b"inside"


@pytest.mark.parametrize("host", ["localhost", "2130706433", "127.1"])
def test_other_names_for_loopback_are_refused(site, host):
    with pytest.raises(PrivateAddressError):
        WebClient(network=LoopbackNetwork(site)).get(f"http://{host}:{site.port}/")


def test_the_address_that_was_checked_is_the_one_connected_to(site, client):
    answers = iter([[PUBLIC], ["127.0.0.1"]])
    replace(client, resolver=lambda _: next(answers)).get("http://news.example:8080/")
    assert client.network.asked == [PUBLIC]
    assert site.requests[0].headers["Host"] == "news.example:8080"
    assert site.requests[0].headers["User-Agent"].startswith("pnr/")


def test_the_next_address_is_tried_when_one_fails(site):
    class FirstIsDown(LoopbackNetwork):
        def connect_tcp(self, host, *arguments):
            if host == PUBLIC:
                raise httpcore.ConnectError("refused")
            return super().connect_tcp(host, *arguments)

    client = WebClient(resolver=lambda _: [PUBLIC, OTHER_PUBLIC], network=FirstIsDown(site))
    assert client.get("http://news.example/").status == 404


@pytest.mark.parametrize(
    "url",
    ["file:///etc/hosts", "ftp://news.example/", "news.example/rss", "http://", "http://a:99999/"],
)
def test_only_whole_http_urls_are_used(site, client, url):
    with pytest.raises(BadInputError):
        check_url(url)
    with pytest.raises(FetchError):
        client.get(url)
    assert not client.network.asked


def test_a_redirect_to_another_scheme_or_in_a_circle_fails(site, client):
    site.serve("/file", status=302, headers={"Location": "file:///etc/hosts"})
    site.serve("/loop", status=302, headers={"Location": "/loop"})
    with pytest.raises(FetchError, match=r"other than a valid http\(s\) URL"):
        client.get("http://news.example/file")
    with pytest.raises(FetchError, match="more than 10 redirects"):
        client.get("http://news.example/loop")


def test_only_permanent_redirects_move_the_url(site, client):
    for path, status, target in [("/a", 301, "/b"), ("/b", 302, "/c"), ("/c", 308, "/d")]:
        site.serve(path, status=status, headers={"Location": target})
    reply = client.get("http://news.example/a")
    assert (reply.url, reply.permanent_url) == ("http://news.example/d", "http://news.example/b")


def test_credentials_stay_with_their_host_and_out_of_errors(site, client):
    site.serve("/a", status=302, headers={"Location": "http://news.example/b"})
    site.serve("/b", status=302, headers={"Location": "//other.example/c"})
    client.get("http://me:hunter2@news.example/a")
    sent = [request.headers.get("Authorization") for request in site.requests]
    assert sent == ["Basic bWU6aHVudGVyMg==", "Basic bWU6aHVudGVyMg==", None]
    with pytest.raises(FetchError, match=r"^news\.example answered 404 Not Found$"):
        client.get("http://me:hunter2@news.example/T0/hunter2").raise_for_status()


def test_a_post_carries_its_body_and_follows_no_redirect(site, client):
    site.serve("/hook", status=307, headers={"Location": "/elsewhere"})
    assert client.post("http://news.example/hook", b"{}", {"X-Signature": "abc"}).status == 307
    [request] = site.requests
    assert (request.method, request.body, request.headers["X-Signature"]) == ("POST", b"{}", "abc")


def test_the_size_limit_holds_after_decompression(site, client):
    def endless(handler):
        handler.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n")
        while not site.closing.is_set():
            handler.wfile.write(b"x" * 2**16)

    zipped = {"Content-Encoding": "gzip"}
    site.serve("/fits", gzip.compress(bytes(2**24), 1), headers=zipped)
    site.serve("/bomb", gzip.compress(bytes(2**24 + 1), 1), headers=zipped)
    site.serve("/declared", headers={"Content-Length": 2**30})
    site.serve("/endless", endless)
    assert len(client.get("http://news.example/fits").body) == 2**24
    for path in ("bomb", "declared", "endless"):
        with pytest.raises(FetchError, match="16 MiB"):
            client.get(f"http://news.example/{path}")


def test_a_cut_off_answer_is_an_error(site, client):
    site.serve("/short", "half", headers={"Content-Length": 100})
    site.serve("/zipped", gzip.compress(b"whole")[:-9], headers={"Content-Encoding": "gzip"})
    for path, cause in [("short", "broke off"), ("zipped", "damaged")]:
        with pytest.raises(FetchError, match=cause):
            client.get(f"http://news.example/{path}")


def test_the_deadline_covers_dripping_servers_and_slow_names(site, client):
    def drip(handler):
        handler.wfile.write(b"HTTP/1.0 200 OK\r\nX-Drip: ")
        while not site.closing.wait(0.02):
            handler.wfile.write(b"x")

    site.serve("/drip", drip)
    hasty = replace(client, deadline_seconds=0.2)
    for each in (hasty, replace(hasty, resolver=lambda _: site.closing.wait() and [])):
        with pytest.raises(FetchError, match=r"within 0\.2 s"):
            each.get("http://news.example/drip")


def test_a_failed_connection_is_explained_in_plain_words(site, client):
    with pytest.raises(FetchError, match=r"^the connection to news\.example failed: [a-z ]+$"):
        client.get("https://news.example/")  # the site speaks no TLS


def test_an_unknown_host_is_named(client):
    with pytest.raises(FetchError, match=r"cannot find the host gone\.example"):
        client.get("http://gone.example/")


def test_retry_after_is_read_as_seconds_or_a_date(site, client):
    def wait(value):
        site.serve("/busy", status=429, headers={"Retry-After": value})
        return client.get("http://news.example/busy").retry_after_seconds

    assert wait("120") == 120
    assert wait(formatdate(time.time() + 3600, usegmt=True)) == pytest.approx(3600, abs=60)
    assert wait("9" * 400) == 7 * 86_400
    assert wait("soon") is None


def test_tls_checks_the_host_name_though_it_connects_by_address(tmp_path):
    pem = tmp_path / "site.pem"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=site"
    names = ["-addext", "subjectAltName=DNS:news.example", "-keyout", pem, "-out", pem]
    subprocess.run([*command.split(), *names], check=True, capture_output=True)
    server = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    server.load_cert_chain(pem)
    with Website(server) as site:
        site.serve("/", "secure")
        stranger = WebClient(resolver=HOSTS.__getitem__, network=LoopbackNetwork(site))
        client = replace(stranger, tls=ssl.create_default_context(cafile=pem))
        assert client.get("https://news.example/").body == b"secure"
        for each, host in [(client, "other.example"), (stranger, "news.example")]:
            with pytest.raises(FetchError, match="certificate verify failed"):
                each.get(f"https://{host}/")

        with Website() as proxy:
            proxy.serve("news.example:443", tunnel_to(site))
            route = parse_proxy(proxy.url(""))
            proxied = replace(client, proxy=route, network=LoopbackNetwork(proxy))
            assert proxied.get("https://news.example/").body == b"secure"
            assert [request.method for request in proxy.requests] == ["CONNECT"]


def tunnel_to(site):
    def relay(handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        with socket.create_connection(("127.0.0.1", site.port)) as far:
            other_end = {far: handler.connection, handler.connection: far}
            while data := (end := select.select(other_end, [], [])[0][0]).recv(2**16):
                other_end[end].sendall(data)

    return relay
