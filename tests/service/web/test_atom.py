import html

import feedparser

from pnr_service.storage.headers import configure
from tests.service.story import FERRIES, SCHOOLS, article, injured, work

FEED = "/topics/harbour/feed.atom"


def parsed(reply):
    feed = feedparser.parse(reply.content, sanitize_html=False)
    assert (feed.version, feed.bozo) == ("atom10", False)
    return feed


def test_a_feed_reader_gets_the_updates_and_not_the_quiet_batches(api, backend):
    configure(backend.store, "harbour", {})
    assert parsed(api.get(FEED)).entries == []
    news = [article(injured(3), 1), article(injured(3), 2, id="copy")]
    work(backend, *news, article(injured(12), 3, url="https://coast.example/?a=1&b=2"), flush=True)

    reply = api.get(FEED)
    latest, first = parsed(reply).entries
    assert (latest.title, first.title) == (injured(12), injured(3))
    assert latest.updated == "2026-03-03T12:00:00Z"
    assert latest.id != first.id
    assert f"Before: {injured(3)}" in latest.content[0].value
    assert '<a href="https://coast.example/?a=1&amp;b=2">' in latest.content[0].value
    assert "Why these sentences" in api.get(latest.link).text
    assert parsed(api.get(f"{FEED}?nothing_new=true")).entries[1].title == "Nothing new"

    unchanged = {"If-None-Match": reply.headers["ETag"]}
    assert api.get(FEED, headers=unchanged).status_code == 304
    work(backend, article(FERRIES, 4), flush=True)
    assert api.get(FEED, headers=unchanged).status_code == 200


def test_text_stays_text(scratch, serve):
    title = "Port <b>closed</b> & ferries ]]> halted after the warehouse fire"
    hostile = {"source": "<i>Wire</i>\x0b\x01\uffff", "url": "javascript:alert(1)"}
    work(
        scratch, article("", 1, title=title, **hostile), article(SCHOOLS, 2, **hostile), flush=True
    )
    entry = parsed(serve().get(FEED)).entries[1]
    assert (entry.title, entry.title_detail.type) == (title, "text/plain")
    content = entry.content[0].value
    assert html.escape(title) in content
    assert not any(markup in content for markup in ("<b>", "<i>", "javascript:"))


def test_a_later_update_is_dated_later_though_its_documents_came_late(scratch, serve):
    configure(scratch.store, "harbour", {"window": "1d"})
    for text, day in [(injured(3), 5), (FERRIES, 2), (SCHOOLS, 1)]:
        work(scratch, article(text, day), flush=True)
    api = serve()
    for feed in (FEED, "/feed.atom"):
        dates = [entry.updated for entry in parsed(api.get(feed)).entries]
        assert dates == [f"2026-03-05T12:00:0{second}Z" for second in (2, 1, 0)]
