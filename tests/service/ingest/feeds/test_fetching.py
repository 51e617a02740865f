import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from pnr_service.errors import BadInputError
from pnr_service.ingest.feeds import apart, fetching
from pnr_service.ingest.feeds.answers import article_text, feed_or_page
from pnr_service.storage.feeds import list_feeds
from tests.service.ingest.feeds.polling import add, outcomes, published
from tests.service.website import ARTICLE, article_page, item, rss


def link(href, title=""):
    return f'<link rel="alternate" type="application/rss+xml" title="{title}" href="{href}">'


@pytest.mark.parametrize(
    "head",
    [
        link("/c", "Post &raquo; Comments Feed") + link("/main", "Post"),
        link("/c", "Bote » Kommentar-Feed") + link("/main"),
        link("/comments/feed/") + link("/main"),
        link("/?feed=comments-rss2", "No Comments") + link("/main", "No Comments"),
        link("/main", "Comment and commentary") + link("/other"),
        f"<!-- {link('/old')} -->{link('/main')}",
        link("/main", "Comments"),
    ],
)
def test_discovery_takes_the_main_feed(head):
    assert feed_or_page(article_page(head).encode(), None, "").feed_link == "/main"


def test_discovery_heeds_base_href(backend, site):
    site.serve("/news/rss", rss(item("a")))
    url = site.serve("/a/b", article_page(link("rss") + '<base href="../news/">'))
    assert add(backend, url, check=True).feed.location == site.url("/news/rss")


@pytest.mark.parametrize("status", [200, 302, 307])
def test_a_page_in_the_feeds_place_rebinds_nothing(backend, site, poller, status):
    page = article_page(link(site.serve("/other", rss(item("other")))))
    site.serve("/home", page)
    add(backend, site.serve("/old", status=301, headers={"Location": "/rss"}))
    site.serve("/rss", rss(item("a")))
    poller.poll_due()
    site.serve("/rss", page, status, {"Location": "/home"})
    for _ in range(2):
        [result] = poller.poll_all()
        assert site.url("/other") in result.feed.last_error
    site.serve("/rss", rss(item("b")))
    list(poller.poll_all())
    assert [one.id for one in published(backend)] == ["a", "b"]


def test_a_feed_found_past_a_temporary_redirect_is_not_remembered(backend, site, poller):
    site.serve("/home", article_page(link(site.serve("/other", rss(item("other"))))))
    add(backend, site.serve("/rss", status=302, headers={"Location": "/home"}), check=True)
    assert outcomes(poller.poll_due()) == [("read", 1)]
    site.serve("/rss", rss(item("a")))
    list(poller.poll_all())
    assert [one.id for one in published(backend)] == ["other", "a"]


def test_a_feed_that_has_moved_for_good_is_followed_in_sight(backend, site, poller):
    site.serve("/home", article_page(link(site.serve("/new", rss(item("b"))))))
    add(backend, site.serve("/rss", rss(item("a"))), check=True)
    site.serve("/rss", status=301, headers={"Location": "/home"})
    assert outcomes(poller.poll_due()) == [("read", 1)]
    assert list_feeds(backend.store)[0].location == site.url("/new")


def paged(style, names, older):
    if style == "json":
        items = [{"id": name, "title": f"Report {name}"} for name in names]
        return json.dumps({"items": items, "next_url": older})
    onward = f'<a:link xmlns:a="http://www.w3.org/2005/Atom" rel="{style}" href="{older}"/>'
    return rss(onward, *map(item, names))


@pytest.mark.parametrize("style", ["json", "next", "prev-archive"])
def test_only_a_backfill_follows_pages_and_only_once(backend, site, poller, style):
    for page, names, older in [("1", "ed", "2"), ("2", "dc", "3"), ("3", "ba", "1")]:
        site.serve(f"/{page}", paged(style, names, older))
    add(backend, site.url("/1"), "all", backfill=True)
    add(backend, site.url("/1"), "recent")
    assert outcomes([*poller.poll_all(), *poller.poll_all()]) == [("read", 7), ("read", 0)]
    assert [one.id for one in published(backend) if one.topic == "all"] == list("abcde")
    assert len(site.hits("/2")) == 1


@pytest.mark.parametrize(("most", "cause"), [(2, "limit"), (100, "500")])
def test_a_backfill_that_ends_early_says_so(backend, site, poller, monkeypatch, most, cause):
    monkeypatch.setattr(fetching, "MOST_PAGES", most)
    site.serve("/2", paged("next", "a", site.serve("/3", status=500)))
    add(backend, site.serve("/1", paged("next", "b", "2")), backfill=True)
    [result] = poller.poll_due()
    assert result.published == 2
    assert re.search(f"after page 2.*{cause}", result.rejections[0].cause)


def test_an_article_is_decoded_as_a_browser_would():
    page = article_page().replace("Two of", "“Two” of €5 and").encode("cp1252")
    assert "“Two” of €5" in article_text(page, "iso-8859-1")


def test_a_tag_with_countless_attributes_loses_only_those():
    attributes = " ".join(f"a{number}=1" for number in range(95_000))
    page = article_page().replace("<p>", f"<p {attributes}>", 1)
    assert article_text(page.encode(), None) == "\n\n".join(ARTICLE)


def test_a_stuck_parser_is_stopped_and_holds_up_no_other(monkeypatch):
    monkeypatch.setattr(apart, "BASE_SECONDS", 0.5)
    with ThreadPoolExecutor() as pool:
        stuck = pool.submit(apart.run_apart, re.match, b"(a+)+b", b"a" * 99)
        assert apart.run_apart(len, b"abc") == 3
        with pytest.raises(BadInputError, match="processor time"):
            stuck.result()
    with pytest.raises(BadInputError, match=r"malformed to read \(ValueError\)"):
        apart.run_apart(int, b"x")
    assert apart.run_apart(int, b"7") == 7
