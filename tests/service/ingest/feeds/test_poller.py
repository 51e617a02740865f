import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from queue import Queue

import pytest

from pnr_service.errors import BadInputError, NotFoundError, UnavailableError
from pnr_service.ingest.feeds import visit
from pnr_service.ingest.feeds.poller import Poller
from pnr_service.ingest.feeds.subscriptions import remove_feed
from pnr_service.net.client import WebClient
from pnr_service.storage import feeds
from pnr_service.storage.feeds import FEEDS
from pnr_service.storage.headers import delete_topic, read_topic
from tests.service.ingest.feeds.polling import add, outcomes, published
from tests.service.website import ARTICLE, LoopbackNetwork, article_page, item, rss

PATIENCE_SECONDS = 30


def held(site, path, body):
    """Serve a feed that waits, once asked for, until it is let go."""
    asked, let_go = threading.Event(), threading.Event()

    def answer(_):
        asked.set()
        let_go.wait(PATIENCE_SECONDS)
        return 200, {}, body.encode()

    return site.serve(path, answer), asked, let_go


@contextmanager
def running(poller):
    stop, results = threading.Event(), Queue()
    thread = threading.Thread(target=poller.run, args=(stop, results.put))
    thread.start()
    try:
        yield lambda: results.get(timeout=PATIENCE_SECONDS)
    finally:
        stop.set()
        thread.join()


def test_polls_are_conditional_and_publish_each_entry_once(backend, site, poller, clock):
    validators = {"ETag": '"v1"', "Last-Modified": "Mon, 02 Mar 2026 08:15:00 GMT"}
    add(backend, site.serve("/rss", rss(item("a", clock.now - 60)), headers=validators))
    assert outcomes(poller.poll_due()) == [("read", 1)]
    assert poller.poll_due() == []
    clock.now += 661
    assert outcomes(poller.poll_due()) == [("unchanged", 0)]
    assert site.requests[-1].headers["If-Modified-Since"] == validators["Last-Modified"]
    site.serve("/rss", rss(item("b", clock.now), item("a", clock.now - 721)))
    assert outcomes(poller.poll_all()) == [("read", 1)]
    assert [(one.id, one.source) for one in published(backend)] == [
        ("a", "Coast Wire"),
        ("b", "Coast Wire"),
    ]
    [status] = feeds.list_feeds(backend.store, "port")
    assert (status.title, status.last_success, status.last_error) == ("Coast Wire", clock.now, None)


def test_nothing_is_remembered_until_it_is_published(backend, site, poller, monkeypatch):
    def refuse(*_):
        raise UnavailableError("the log is down")

    add(backend, site.serve("/rss", rss(item("a")), headers={"ETag": '"v1"'}))
    poller.poll_due()
    site.serve("/rss", rss(item("b"), item("a")), headers={"ETag": '"v2"'})
    with monkeypatch.context() as patch:
        patch.setattr(visit, "publish", refuse)
        with pytest.raises(UnavailableError):
            list(poller.poll_all())
    assert outcomes(poller.poll_all()) == [("read", 1)]


def test_one_fetch_serves_several_topics_and_a_late_joiner(backend, site, poller):
    body = rss(item("a", text="A fire."), item("b", text="A flood."))
    url = site.serve("/rss", body, headers={"ETag": '"v1"'})
    add(backend, url, "fires", match="fire")
    add(backend, url, "floods", match="floods")
    poller.poll_due()
    assert len(site.requests) == 1
    add(backend, url, "all")
    poller.poll_due()
    found = sorted((one.topic, one.id) for one in published(backend))
    assert found == [("all", "a"), ("all", "b"), ("fires", "a"), ("floods", "b")]


def test_failures_back_off_and_a_success_clears_them(backend, site, poller, clock):
    add(backend, site.serve("/rss", status=500))
    since = clock.now
    for wait in (60, 120, 240):
        [result] = poller.poll_due()
        assert result.feed.failing_since == since
        assert result.feed.last_error.endswith("500 Internal Server Error")
        assert wait <= result.feed.next_poll - clock.now <= wait * 1.1
        clock.now = result.feed.next_poll
    site.serve("/rss", rss())
    [result] = poller.poll_due()
    assert (result.feed.failing_since, result.feed.last_error) == (None, None)


def test_retry_after_holds_even_for_a_poll_by_hand(backend, site, poller, clock):
    add(backend, site.serve("/rss", status=429, headers={"Retry-After": "7200"}))
    poller.poll_due()
    clock.now += 7199
    assert (poller.poll_due(), outcomes(poller.poll_all())) == ([], [("waiting", 0)])
    clock.now += 2
    assert (outcomes(poller.poll_due()), len(site.requests)) == ([("failed", 0)], 2)


def test_a_page_and_a_permanent_redirect_are_followed_once(backend, site, poller):
    link = '<link rel="alternate" type="application/rss+xml" href="old?a=1&amp;b=2">'
    site.serve("/old", status=301, headers={"Location": "/new"})
    site.serve("/new", rss(item("a")), headers={"Content-Type": "text/html"})
    add(backend, site.serve("/", article_page(link)))
    assert outcomes([*poller.poll_all(), *poller.poll_all()]) == [("read", 1), ("read", 0)]
    assert [one.path for one in site.requests] == ["/", "/old?a=1&b=2", "/new", "/new"]

    del site.routes["/new"]
    site.serve("/old", rss(item("b")))
    assert outcomes([*poller.poll_all(), *poller.poll_all()]) == [("failed", 0), ("read", 1)]


def test_full_text_replaces_a_teaser_where_it_can(backend, site, clock):
    site.serve("/a", article_page())
    links = {"a": "/a", "gone": "/gone", "inside": "http://inside.example/a"}
    site.serve("/rss", rss(*(item(name, text="Teaser.", link=to) for name, to in links.items())))
    hosts = {"news.example": ["11.22.33.44"], "inside.example": ["127.0.0.1"]}
    client = WebClient(resolver=hosts.__getitem__, network=LoopbackNetwork(site))
    for topic in ("port", "quay"):
        add(backend, "http://news.example/rss", topic, full_text=True, allow_private=False)
    poller = Poller(backend, client=client, clock=clock)
    assert outcomes([*poller.poll_all(), *poller.poll_all()]) == [("read", 6), ("read", 0)]
    texts = {one.id: one.text for one in published(backend)}
    assert texts == {"a": "\n\n".join(ARTICLE), "gone": "Teaser.", "inside": "Teaser."}
    assert len(site.hits("/a")) == 1


def test_private_feeds_need_leave_from_the_feed_or_the_poller(backend, site, poller):
    add(backend, site.serve("/rss", rss(item("a"))), allow_private=False)
    [result] = poller.poll_all()
    assert ("--allow-private" in result.feed.last_error, site.requests) == (True, [])
    assert outcomes(Poller(backend, allow_private=True).poll_all()) == [("read", 1)]


def test_two_pollers_fetch_each_feed_once(backend, site):
    for number in range(12):
        add(backend, site.serve(f"/{number}", rss(item(f"n{number}"))))
    with ThreadPoolExecutor() as pool:
        passes = [Poller(backend).poll_all() for _ in range(3)]
        results = [result for some in pool.map(list, passes) for result in some]
    assert len(site.requests) == sum(result.published for result in results) == 12


def test_a_stalled_poller_loses_its_lease_and_publishes_nothing(backend, site, poller, clock):
    url, asked, let_go = held(site, "/rss", rss(item("a")))
    add(backend, url)
    with ThreadPoolExecutor() as pool:
        stalled = pool.submit(poller.poll_due)
        assert asked.wait(PATIENCE_SECONDS)
        assert outcomes(poller.poll_all()) == [("busy", 0)]
        site.serve("/rss", rss(item("a")))
        clock.now += feeds.LEASE_SECONDS + 1
        assert outcomes(poller.poll_due()) == [("read", 1)]
        let_go.set()
        assert outcomes(stalled.result()) == [("busy", 0)]
    assert len(published(backend)) == 1


def test_slow_feeds_delay_no_other_and_are_handed_on_at_a_stop(backend, site):
    slow = [held(site, f"/slow{number}", rss()) for number in range(6)]
    with running(Poller(backend)) as next_result:
        for url, _, _ in slow:
            add(backend, url)
        assert all(asked.wait(PATIENCE_SECONDS) for _, asked, _ in slow)
        add(backend, site.serve("/quick", rss(item("a"))))
        assert next_result().feed.url == site.url("/quick")
    assert not any(feed.lease for feed in FEEDS.all(backend.store))
    for _, _, let_go in slow:
        let_go.set()


def test_a_running_poller_comes_back_after_each_interval(backend, site):
    add(backend, site.serve("/rss", rss(item("a"))), every="1s")
    with running(Poller(backend)) as next_result:
        assert outcomes([next_result(), next_result()]) == [("read", 1), ("read", 0)]


def test_a_feed_that_trips_the_parser_fails_alone(backend, site, poller, monkeypatch):
    monkeypatch.setattr(visit, "fresh_entries", lambda *_: 1 / 0)
    add(backend, site.serve("/rss", rss(item("a"))))
    [result] = poller.poll_due()
    assert (result.feed.last_error, poller.poll_due()) == ("internal error (ZeroDivisionError)", [])


def test_a_topic_deleted_during_a_fetch_gets_nothing(backend, site, poller):
    url, asked, let_go = held(site, "/rss", rss(item("a")))
    add(backend, url, "port")
    add(backend, url, "quay")
    with ThreadPoolExecutor() as pool:
        polling = pool.submit(poller.poll_due)
        assert asked.wait(PATIENCE_SECONDS)
        delete_topic(backend, "port")
        let_go.set()
        assert polling.result()[0].feed.topics == ["quay"]
    assert [one.topic for one in published(backend)] == ["quay"]
    delete_topic(backend, "quay")
    assert backend.store.scan("feeds") == backend.store.scan("feeds-seen") == {}


def test_adding_checks_the_feed(backend, site):
    for url, options, cause in [
        (site.serve("/", article_page()), {}, "advertises no feed"),
        (site.serve("/text", "Hello"), {}, "not an RSS"),
        (site.url("/gone"), {}, "404"),
        (site.serve("/rss", rss(item("a"))), {"allow_private": False}, "--allow-private"),
        (site.url("/rss"), {"match": "?!"}, "at least one word"),
        (site.url("/rss"), {"every": "0s"}, "between"),
    ]:
        with pytest.raises(BadInputError, match=cause):
            add(backend, url, check=True, **options)
    assert (feeds.list_feeds(backend.store), read_topic(backend.store, "port")) == ([], None)

    added = add(backend, site.url("/rss"), check=True)
    assert (added.feed.title, added.entries, added.warning) == ("Coast Wire", 1, None)
    assert "503" in add(backend, site.serve("/down", status=503), check=True).warning
    assert read_topic(backend.store, "port")


def test_a_feed_is_removed_by_its_url_its_listed_url_or_its_id(backend, site):
    url = site.url("/rss?key=hunter2")
    status = [add(backend, url, topic).feed for topic in "abc"][-1]
    assert "hunter2" not in repr(feeds.list_feeds(backend.store))
    for topic, name in zip("abc", (url, status.url, status.id), strict=True):
        assert remove_feed(backend.store, topic, name).topics == [topic]
    with pytest.raises(NotFoundError, match=r"key=\*\*\*"):
        remove_feed(backend.store, None, url)
