import html
import re
from contextlib import closing

from pnr_service.adapters.backends import open_embedded
from pnr_service.web.access import Access, proxy_names
from tests.service.serving import running
from tests.service.story import FIRE, article, work

TOKEN = "a-long-enough-test-token"
BEARER = {"Authorization": f"Bearer {TOKEN}"}
BROWSER = {"Accept": "text/html"}
PAGES = ["/", "/new", "/rejected", "/topics/harbour", "/topics/harbour/settings"]


def test_every_route_but_the_probes_needs_the_token(scratch, serve):
    work(scratch, article(FIRE), flush=True)
    api = serve(access=Access(token=TOKEN))
    described = api.get("/openapi.json", headers=BEARER).json()["paths"]
    routes = [
        (method, re.sub("{.*?}", "harbour", path))
        for path, methods in described.items()
        for method in methods
    ]
    routes += [("get", path) for path in (*PAGES, "/openapi.json", "/static/page.js")]
    for method, path in [*routes, ("post", "/topics/harbour/delete")]:
        for headers in ({}, {"Authorization": "Bearer wrong"}, {"Authorization": "Bearer"}):
            status = api.request(method, path, headers=headers).status_code
            assert status == (200 if path in ("/healthz", "/readyz") else 401), path
    assert all(api.get(path, headers=BEARER).status_code == 200 for path in PAGES)


def test_a_browser_logs_in_and_out(serve):
    access = Access(token=TOKEN)
    api = serve(access=access)
    asked = api.get("/new?a=1", headers=BROWSER)
    assert (asked.status_code, 'name="then" value="/new?a=1"' in asked.text) == (401, True)
    assert api.post("/login", data={"token": "wrong"}).status_code == 401
    for then, led_to in [("/new", "/new"), ("//x.example", "/"), ("/\\x.example", "/")]:
        reply = api.post("/login", data={"token": TOKEN, "then": then})
        assert reply.headers["location"] == led_to
    assert "HttpOnly" in reply.headers["set-cookie"]
    assert TOKEN not in reply.headers["set-cookie"]
    assert api.get("/").status_code == 200
    assert api.get("/").headers["cache-control"] == "no-store"
    cookies = {"Cookie": "; ".join(map("=".join, api.cookies.items()))}
    assert serve(access=access).get("/", headers=cookies).status_code == 200
    assert serve(access=Access(token="a new token")).get("/", headers=cookies).status_code == 401
    api.post("/logout")
    assert (api.get("/").status_code, len(api.cookies)) == (401, 0)
    assert api.get("/", headers=cookies).status_code == 401


def test_a_login_ends_by_itself(serve, monkeypatch):
    monkeypatch.setattr("pnr_service.web.pages.login.SESSION_SECONDS", -1)
    api = serve(access=Access(token=TOKEN))
    cookie = api.post("/login", data={"token": TOKEN}).headers["set-cookie"].partition(";")[0]
    assert api.get("/", headers={"Cookie": cookie}).status_code == 401


def test_two_installations_on_one_host_keep_their_own_logins(serve):
    with closing(open_embedded(None)) as backend, running(backend, Access(token=TOKEN)) as other:
        api = serve(access=Access(token=TOKEN))
        other.cookies = api.cookies.jar
        api.post("/login", data={"token": TOKEN})
        assert other.get("/").status_code == 401
        other.post("/login", data={"token": TOKEN})
        assert (api.get("/").status_code, other.get("/").status_code) == (200, 200)
        other.post("/logout")
        assert (api.get("/").status_code, other.get("/").status_code) == (200, 401)


def test_an_atom_key_opens_one_feed_and_nothing_else(scratch, serve):
    work(scratch, article(FIRE), article(FIRE, topic="other"), flush=True)
    api = serve(access=Access(token=TOKEN))
    page = api.get("/topics/harbour", headers=BEARER).text
    link = html.unescape(re.search(r'href="([^"]*feed\.atom[^"]*)"', page)[1])
    assert TOKEN not in page
    assert FIRE in api.get(link).text
    key = link.partition("key=")[2]
    for url in (
        f"{link}&topic=other",
        f"/topics/other/feed.atom?key={key}",
        f"/topics/harbour?key={key}",
        f"/topics/harbour/feed.atom?key={TOKEN}",
    ):
        assert api.get(url).status_code == 401, url
    assert api.get("/api/topics", headers={"Authorization": f"Bearer {key}"}).status_code == 401


def test_only_expected_host_names_are_answered(serve):
    def answered(api, host):
        return api.get("/api/topics", headers={"Host": host} | BEARER).status_code == 200

    local = serve()
    assert all(answered(local, host) for host in ("localhost:9000", "127.0.0.1", "[::1]:8400"))
    assert not any(answered(local, host) for host in ("x.example", "192.0.2.7", "localhost.x", "["))
    assert "--allow-host" in local.get("/", headers={"Host": "x.example"}).json()["error"]
    assert local.get("/healthz", headers={"Host": "x.example"}).status_code == 200

    names = proxy_names("https://News.example/, serve:8400")
    mapped = serve(access=Access(token=TOKEN, host="0.0.0.0", proxy_names=names))
    assert all(answered(mapped, h) for h in ("localhost:81", "192.0.2.7", "news.example", "serve"))
    assert not answered(mapped, "x.example")


def test_writes_from_another_origin_are_refused(serve):
    api = serve(access=Access(proxy_names=frozenset({"news.example"})))
    for headers in (
        {"Origin": "https://x.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "same-site"},
    ):
        assert api.post("/api/documents", json=article(FIRE), headers=headers).status_code == 403
        assert api.post("/new", data={"topic": "a"}, headers=headers).status_code == 403
    untouched = {"workers": 0, "lag": 0, "rejections": 0, "topics": [], "obstacles": []}
    assert api.get("/api/topics").json() == untouched
    for origin in (str(api.base_url).rstrip("/"), "https://news.example"):
        assert api.put("/api/topics/a", json={}, headers={"Origin": origin}).status_code == 200


def test_pages_and_refusals_carry_a_strict_policy(serve):
    api = serve()
    for reply in (
        api.get("/"),
        api.get("/none", headers=BROWSER),
        api.get("/", headers={"Host": "x"}),
    ):
        policy = reply.headers["content-security-policy"]
        assert policy.startswith("default-src 'none'")
        assert "unsafe" not in policy
