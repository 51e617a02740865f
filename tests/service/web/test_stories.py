"""Stories in the API, in Atom and on the pages."""

import html
import re

import feedparser
import pytest
from selectolax.lexbor import LexborHTMLParser

from pnr_service.storage.feeds import list_feeds
from pnr_service.storage.headers import configure, list_topics, read_topic
from pnr_service.topics.stories import so_far
from pnr_service.topics.stories.listing import story_documents
from tests.mixed_news import (
    BLAZE,
    BLAZE_AND_OUTAGE,
    BRIDGE,
    BRIDGE_LATER,
    MONDAY,
    OUTAGE,
    STRIKE,
    TUESDAY,
    quake,
    reports,
)
from tests.service.story import work

SETTINGS = {"window": "1d", "stories": 2, "words": 40}
API, PAGE = "/api/topics/world/stories", "/topics/world/stories"
HTML = {"Accept": "text/html"}


@pytest.fixture
def world(scratch, serve):
    configure(scratch.store, "world", SETTINGS)
    return serve()


def texts(reply, selector):
    assert reply.status_code == 200, reply.text
    return [" ".join(one.text().split()) for one in LexborHTMLParser(reply.text).css(selector)]


def links(reply, selector):
    return [one.attributes["href"] for one in LexborHTMLParser(reply.text).css(selector)]


def subjects(reply):
    titles = texts(reply, ".story-card h3")
    return [re.search("bridge|strik|comet|cheese|earthquake", one)[0] for one in titles]


def test_the_api_lists_shows_follows_and_mutes(api, backend):
    configure(backend.store, "world", SETTINGS | {"stories": 1})
    work(backend, *MONDAY, flush=True)
    first = api.get(API, params={"limit": 2}).json()
    bridge, strike = first["stories"]
    assert (bridge["documents"], strike["documents"], first["next"]) == (3, 2, 2)
    rest = api.get(API, params={"cursor": first["next"]}).json()
    assert ([one["documents"] for one in rest["stories"]], rest["next"]) == ([1], None)
    assert api.get(API, params={"since": "2026-03-03"}).json()["stories"] == []

    assert api.post(f"{API}/{strike['id']}/follow").json()["mark"] == "followed"
    assert api.post(f"{API}/{bridge['id']}/mute").json()["mark"] == "muted"
    work(backend, *TUESDAY)
    shown = api.get(f"{API}/{strike['id']}").json()
    assert [(one["is_open"], len(one["sentences"])) for one in shown["timeline"]] == [
        (False, 0),
        (True, 1),
    ]
    assert [one["id"] for one in shown["articles"]] == ["strike-3-0", "strike-2-1", "strike-2-0"]
    [summary] = api.post("/api/topics/world/flush").json()["summaries"]
    assert [one["id"] for one in summary["stories"]] == [strike["id"]]
    assert api.post(f"{API}/{bridge['id']}/unmark").json()["mark"] is None

    assert api.get(f"{API}/nope").status_code == api.post(f"{API}/nope/mute").status_code == 404
    assert api.get("/api/topics/nope/stories").status_code == 404
    assert "'follow', 'mute' or 'unmark'" in api.post(f"{API}/{bridge['id']}/x").json()["error"]


def test_atom_heads_each_story_with_its_title_and_links_to_its_page(scratch, world):
    work(scratch, *MONDAY, flush=True)
    bridge, strike, _ = world.get(API).json()["stories"]
    [entry] = feedparser.parse(world.get("/topics/world/feed.atom").content).entries
    assert entry.title == f"{bridge['title']} (and 1 more story)"
    headings = LexborHTMLParser(entry.content[0].value).css("h3 a")
    assert [one.text() for one in headings] == [bridge["title"], strike["title"]]
    assert texts(world.get(headings[1].attributes["href"]), "h1") == [strike["title"]]


def test_the_front_page_has_the_open_batch_and_only_the_last_day(scratch, world):
    assert "Waiting for the first articles" in world.get("/").text
    work(scratch, *MONDAY)
    monday = world.get("/")
    assert subjects(monday) == ["bridge", "strik"]
    assert texts(monday, ".story-card .standing") == ["New 3 outlets", "New 2 outlets"]
    assert "comet" in texts(world.get(PAGE), "#more a")[0]

    work(scratch, *TUESDAY)
    tuesday = world.get("/")
    assert texts(tuesday, ".story-card .standing")[0] == "Continuing 2 outlets"
    told = texts(tuesday, ".story-card .prose")
    assert set(told) & set(BRIDGE_LATER) and not set(told) & set(BRIDGE + STRIKE)
    assert "Articles over time: 0, 0, 0, 0, 0, 3, 2" in tuesday.text

    work(scratch, *reports(quake("Velmora", "Tarsk", 6.4, 12), 5, name="quake"))
    assert subjects(world.get("/stories")) == ["earthquake"]
    assert len(links(world.get(PAGE, params={"page": 1}), ".story-rows a")) == 5


def test_hourly_updates_add_up_to_a_card_without_their_outdated_figures(scratch, world):
    def at(hour, texts):
        made = reports(texts, name=f"hour{hour}")
        own = {"title": "Earthquake hits Velmora", "published": f"2026-03-02T{hour:02}:00:00Z"}
        return [one | own for one in made]

    def toll(dead):
        return f"The death toll from the Velmora earthquake in Tarsk has risen to {dead}."

    configure(scratch.store, "world", {"window": "1h", "words": 100})
    road = quake("Velmora", "Tarsk", 6.4, 12)[2]
    work(scratch, *at(6, [road, toll(12)]), *at(9, [toll(31)]), flush=True)
    page = world.get("/")
    assert texts(page, ".story-card .prose") == [toll(31), road]
    assert "Articles over time: 0, 0, 0, 2, 0, 0, 1" in page.text


def test_a_link_to_an_open_story_survives_its_regrouping(scratch, world):
    work(scratch, *reports([OUTAGE, BLAZE], name="tram"))
    seen = links(world.get("/"), ".story-card h3 a")
    assert len(seen) == 2
    work(scratch, *reports(BLAZE_AND_OUTAGE, name="both"), flush=True)
    [(story, _)] = story_documents(scratch.store, "world")
    for link in seen:
        assert world.get(link, follow_redirects=True).url.path == f"{PAGE}/{story.id}"


def test_a_large_open_batch_is_not_sorted_for_every_document(scratch, world, monkeypatch):
    monkeypatch.setattr(so_far, "_SMALL_BATCH_DOCUMENTS", 2)
    monkeypatch.setattr(so_far, "_REST_RATIO", 1e9)
    work(scratch, *MONDAY[:3])
    assert subjects(world.get("/")) == ["strik", "comet"]
    work(scratch, *MONDAY[3:])
    assert subjects(world.get("/")) == ["strik", "comet"]
    world.post(f"{API}/{world.get(API).json()['stories'][0]['id']}/mute")
    assert subjects(world.get("/")) == ["bridge", "comet"]


def test_updates_previews_and_catch_ups_name_their_stories(scratch, world):
    work(scratch, *MONDAY, *TUESDAY)
    for rest in ("", "/batches/1", "/preview", "/catch-up"):
        pages = links(world.get(f"/topics/world{rest}"), ".story-title a")
        assert len(pages) == 2, rest
        assert "Dunmere" in texts(world.get(pages[0]), "h1")[0]
    verdicts = texts(world.get("/topics/world/batches/1"), ".story-rows .badge")
    assert verdicts == ["Reported", "Reported", "No room"]


def test_text_and_names_stay_text(scratch, serve):
    name, title = "a/b <i>", "Port <img src=x> closed by <b>warehouse</b> fire on Sunday night"
    configure(scratch.store, name, SETTINGS)
    hostile = {"title": title, "source": "<i>Wire</i>", "url": "javascript:go()"}
    work(scratch, reports([""], name="fire", topic=name)[0] | hostile, flush=True)
    api = serve()
    front = api.get("/")
    others = links(front, ".story-card h3 a, .story-section h2 a")
    for page in (front, *map(api.get, others)):
        assert html.escape(title) in page.text
        assert not any(markup in page.text for markup in ("<img src=x", "<i>", "javascript:"))


OPML = """<opml><body><outline text="Coast" xmlUrl="https://coast.example/rss"/>
<outline text="Café" xmlUrl="https://cafe.example/rss"/>
<outline text="Ports"><outline text="Quay" xmlUrl="https://quay.example/rss"/></outline>
</body></opml>"""


def upload(api, content, **form):
    return api.post("/import", data={"stories": 8} | form, files={"file": content}, headers=HTML)


def test_an_upload_makes_topics_with_stories_and_keeps_a_known_topics_window(api, backend):
    configure(backend.store, "Ports", {"window": "6h"})
    assert upload(api, OPML.encode(), timezone="Europe/Oslo").headers["location"] == "/"
    found = {one.name: one.settings for one in list_topics(backend.store)}
    assert {name: (one.stories, one.window, one.timezone) for name, one in found.items()} == {
        "news": (8, "1d", "Europe/Oslo"),
        "Ports": (8, "6h", "Europe/Oslo"),
    }
    assert {one.title for one in list_feeds(backend.store, "news")} == {"Coast", "Café"}
    assert not any(one.allow_private for one in list_feeds(backend.store))


@pytest.mark.parametrize(
    ("content", "form", "cause"),
    [
        (b"", {}, "not empty"),
        (b"<rss></rss>", {}, "not an OPML file"),
        (b"<opml></opml>", {}, "lists no feeds"),
        (OPML.encode("cp1252"), {}, 'name="encoding"'),
        (OPML.encode(), {"stories": 500}, "between 0 and 100"),
        (OPML.replace("https", "ftp").encode(), {}, "refused 3"),
    ],
    ids=["empty", "a feed", "no feeds", "encoding", "setting", "addresses"],
)
def test_a_bad_upload_names_its_cause_and_changes_nothing(scratch, serve, content, form, cause):
    reply = upload(serve(), content, **form)
    assert (reply.status_code, cause in reply.text) == (400, True)
    assert list_topics(scratch.store) == []


def test_an_upload_keeps_what_it_can_and_a_broken_form_is_refused(scratch, serve):
    api = serve()
    content = OPML.replace("https://quay", "ftp://quay").encode("cp1252")
    reply = upload(api, content, encoding="cp1252")
    assert "Imported 2 feeds, and refused 1" in reply.text and "feed 3 (Quay)" in reply.text
    assert read_topic(scratch.store, "Ports") is None
    for kind in ("text/xml", "multipart/form-data", "multipart/form-data; boundary=x"):
        assert api.post("/import", content=OPML, headers={"Content-Type": kind}).status_code == 400


def test_a_dormant_topic_comes_last_on_the_front_page(scratch, world):
    for name, day in (("Archive", 2), ("world", 9), ("Ports", 8)):
        configure(scratch.store, name, SETTINGS)
        work(scratch, *reports(BRIDGE, day, name="bridge", topic=name))
    assert texts(world.get("/"), ".story-section h2") == ["Ports", "world", "Archive"]
