from types import SimpleNamespace

import pytest

from pnr_service.ingest.feeds import hosts
from pnr_service.ingest.feeds.poller import Poller
from tests.service.ingest.feeds.polling import add, outcomes, published
from tests.service.website import ARTICLE, Website, article_page, item, rss

TEASER, WHOLE = ARTICLE[0], "\n\n".join(ARTICLE)


@pytest.fixture(autouse=True)
def no_gap(monkeypatch):
    monkeypatch.setattr(hosts, "ARTICLE_GAP_SECONDS", 0.0)


def serve_entries(site, *names):
    for name in names:
        if f"/{name}" not in site.routes:
            site.serve(f"/{name}", article_page())
    return site.serve("/rss", rss(*(item(name, text=TEASER, link=f"/{name}") for name in names)))


def texts(backend):
    return {one.id: one.text for one in published(backend)}


@pytest.mark.parametrize("headers", [{}, {"Retry-After": "5"}])
def test_too_many_requests_never_bring_the_next_sooner(backend, site, poller, clock, headers):
    add(backend, site.serve("/rss", status=429, headers=headers), every="1h")
    for wait in (3600, 7200):
        [result] = poller.poll_due()
        assert wait <= result.feed.next_poll - clock.now <= wait * 1.1
        clock.now = result.feed.next_poll


def test_a_pause_holds_for_the_whole_server_and_every_poller(backend, site, poller, clock):
    add(backend, site.serve("/busy", status=429, headers={"Retry-After": "900"}), "first")
    poller.poll_due()
    with Website() as other:
        add(backend, site.serve("/rss", rss(item("a"))))
        add(backend, other.serve("/moved", status=302, headers={"Location": site.url("/rss")}))
        add(backend, other.serve("/rss", rss(item("b"))))
        results = Poller(backend, clock=clock).poll_due()
        assert sorted(outcomes(results)) == [("read", 1), ("waiting", 0), ("waiting", 0)]
        assert (len(site.requests), any(one.feed.last_error for one in results)) == (1, False)
        clock.now += 901
        assert {one.outcome for one in poller.poll_all(frozenset(["port"]))} == {"read"}


def test_a_refused_article_pauses_articles_but_loses_no_entry(backend, site, poller, clock):
    site.serve("/a", status=429, headers={"Retry-After": "900"})
    add(backend, serve_entries(site, "b", "a"), full_text=True)
    poller.poll_due()
    serve_entries(site, "c")
    list(Poller(backend, clock=clock).poll_all())
    assert (site.hits("/b"), site.hits("/c")) == ([], [])
    clock.now += 901
    serve_entries(site, "d")
    list(poller.poll_all())
    assert texts(backend) == {"a": TEASER, "b": TEASER, "c": TEASER, "d": WHOLE}


def test_robots_txt_governs_articles_after_redirects_too(backend, site, poller):
    site.serve("/robots.txt", "User-agent: *\nDisallow: /\n\nUser-agent: pnr\nDisallow: /b*\n")
    with Website() as other:
        other.serve("/robots.txt", "\ufeffUser-agent: *\nDisallow: /\n")
        site.serve("/c", status=302, headers={"Location": other.serve("/c", article_page())})
        add(backend, serve_entries(site, "a", "b", "c"), full_text=True)
        poller.poll_due()
    assert texts(backend) == {"a": WHOLE, "b": TEASER, "c": TEASER}
    assert (len(site.hits("/robots.txt")), site.hits("/b"), other.hits("/c")) == (1, [], [])


def test_a_failing_robots_txt_forbids_for_a_while(backend, site, poller, clock):
    site.serve("/robots.txt", status=500)
    add(backend, serve_entries(site, "a"), full_text=True)
    poller.poll_due()
    del site.routes["/robots.txt"]
    clock.now += 700
    serve_entries(site, "b")
    poller.poll_due()
    assert texts(backend) == {"a": TEASER, "b": WHOLE}


def test_crawl_delay_spaces_articles_or_leaves_them(backend, site, poller, monkeypatch):
    sleeps = []
    frozen = SimpleNamespace(monotonic=lambda: 0.0, sleep=sleeps.append)
    monkeypatch.setattr(hosts, "time", frozen)
    site.serve("/robots.txt", "User-agent: *\nCrawl-delay: 20\n")
    add(backend, serve_entries(site, "c", "b", "a"), full_text=True)
    poller.poll_due()
    assert (sleeps, texts(backend)) == ([0, 20], {"a": WHOLE, "b": WHOLE, "c": TEASER})
