"""Forms lose nothing, also without scripts."""

import time
from concurrent.futures import ThreadPoolExecutor

from pnr_service.storage.briefings import BRIEFINGS
from pnr_service.storage.feeds import FEEDS, list_feeds
from pnr_service.storage.headers import configure, delete_topic, read_topic
from pnr_service.storage.webhooks import WEBHOOKS
from pnr_service.web.access import Access
from tests.service.story import FERRIES, FIRE, NEWS, SCHOOLS, article, send, work
from tests.service.web.forms import causes, follow, form_of, found, press
from tests.service.website import item, rss

TOPIC, SETTINGS = "/topics/harbour", "/topics/harbour/settings"
TOKEN = "a-long-enough-test-token"


def settings(backend):
    return read_topic(backend.store, "harbour").settings


def test_every_fault_is_named_at_once_beside_its_field(scratch, serve):
    configure(scratch.store, "harbour", {})
    api = serve()
    typed = {"words": "many", "max_documents": "0", "retain": "6M", "match": "(", "strict": "on"}
    refused = press(api, api.get(SETTINGS), "Save settings", timezone="europe/paris", **typed)
    assert (refused.status_code, causes(refused).keys()) == (400, typed.keys())
    assert not any(word in " ".join(causes(refused).values()) for word in ("_", "`", "$."))
    assert form_of(refused, "Save settings")[1].items() >= typed.items()

    mended = {"words": "9", "max_documents": "9", "retain": "6mo", "match": "", "strict": None}
    press(api, refused, "Save settings", **mended)
    assert (settings(scratch).timezone, settings(scratch).retain) == ("Europe/Paris", "6mo")
    typed = {"topic": "harbour", "window": "7h", "url": "ftp://a", "match": "("}
    assert causes(press(api, api.get("/new"), "Add topic", **typed)).keys() == typed.keys()


def test_a_shorter_retention_says_what_it_removes_and_asks(scratch, serve):
    configure(scratch.store, "harbour", {"window": "1d"})
    work(scratch, *(article(text, day) for day, text in enumerate(NEWS, 1)))
    api = serve()
    assert press(api, api.get(SETTINGS), "Save settings", retain="30d").status_code == 200
    asked = press(api, api.get(SETTINGS), "Save settings", retain="2d", words="50")
    assert "only 2 days removes 3 updates and 3 documents" in asked.text
    assert (settings(scratch).retain, settings(scratch).words) == ("30d", 100)

    work(scratch, article(FIRE, 7, id="later"))
    asked = press(api, asked, "Save, and remove them")
    assert "removes 4 updates" in asked.text
    press(api, asked, "Save, and remove them")
    assert (settings(scratch).retain, settings(scratch).words) == ("2d", 50)
    work(scratch, flush=True)
    assert read_topic(scratch.store, "harbour").first_batch == 5


def test_a_stale_page_undoes_nothing_and_brings_no_topic_back(backend, api):
    configure(backend.store, "harbour", {"ignore_source": ["Gull", "Tern"]})
    stale = api.get(SETTINGS)
    configure(backend.store, "harbour", {"words": 40, "query": "fire", "strict": True})
    press(api, stale, "Save settings", history="3", ignore_source="Gull\r\nTern")
    assert (settings(backend).words, settings(backend).strict, settings(backend).history) == (
        40,
        True,
        3,
    )

    clash = press(api, stale, "Save settings", words="70")
    assert "changed elsewhere to “40”" in causes(clash)["words"]
    assert settings(backend).words == 40
    press(api, clash, "Save settings")
    assert (settings(backend).words, settings(backend).history) == (70, 3)

    actions = {
        "Save settings": {"words": "9"},
        "Add feed": {"url": "ftp://a"},
        "Save webhook": {"webhook_url": "https://hooks.example/a"},
        "Delete topic": {"sure": "on"},
    }
    delete_topic(backend, "harbour")
    assert {press(api, stale, one, **typed).status_code for one, typed in actions.items()} == {404}
    assert read_topic(backend.store, "harbour") is None
    configure(backend.store, "harbour", {})
    assert {press(api, stale, one, **typed).status_code for one, typed in actions.items()} == {409}
    assert settings(backend).words == 100


def test_a_form_that_is_sent_twice_acts_once(scratch, serve, site):
    api = serve(allow_private=True)

    def twice(page, label, **typed):
        with ThreadPoolExecutor() as pool:
            replies = list(pool.map(lambda _: press(api, page, label, **typed), range(2)))
        return [*replies, press(api, page, label, **typed)]

    made = twice(api.get("/new"), "Add topic", topic="harbour", url=site.serve("/rss", rss()))
    assert [found(reply, "h1") for reply in made] == [["harbour"]] * 3
    assert len(site.hits("/rss")) == 1
    saved = twice(api.get(SETTINGS), "Save webhook", webhook_url=site.url("/hook"))
    secret = WEBHOOKS.read(scratch.store, "harbour").secret
    assert [found(reply, "#secret code") for reply in saved] == [[secret]] * 3
    replaced = press(api, api.get(SETTINGS), "Replace the secret")
    assert (
        found(replaced, "#secret code")
        == [WEBHOOKS.read(scratch.store, "harbour").secret]
        != [secret]
    )


def test_a_refused_webhook_keeps_a_box_unticked(scratch, serve):
    api = serve()
    api.put(
        "/api/topics/harbour",
        json={"webhook": {"url": "https://hooks.example/a", "nothing_new": True}},
    )
    refused = press(api, api.get(SETTINGS), "Save webhook", webhook_url="ftp://a", nothing_new=None)
    assert list(causes(refused)) == ["webhook_url"]
    press(api, refused, "Save webhook", webhook_url="https://hooks.example/b")
    target = WEBHOOKS.read(scratch.store, "harbour").target
    assert (target.url, target.nothing_new) == ("https://hooks.example/b", False)


def test_closing_publishes_the_batch_that_was_previewed_and_no_other(backend, api):
    work(backend, article(FIRE))
    send(backend, article(FERRIES))
    preview = api.get(f"{TOPIC}/preview")
    assert set(found(preview, ".prose")) == {FIRE, FERRIES}
    send(backend, article(SCHOOLS))
    assert SCHOOLS in api.get(f"{TOPIC}/catch-up?after_batch=0").text
    asked = press(api, preview, "Close batch now")
    assert "has gained 1 document" in asked.text
    assert read_topic(backend.store, "harbour").last_batch == 0

    send(backend, article(NEWS[3], 2))
    refused = press(api, asked, "Close it all the same")
    assert (refused.status_code, "Batch 1 has closed already" in refused.text) == (409, True)
    assert read_topic(backend.store, "harbour").last_batch == 1
    assert found(press(api, api.get(TOPIC), "Close batch now"), "#batch-2 .prose") == [NEWS[3]]


def test_an_action_after_the_login_has_ended_is_sent_on_after_the_next(scratch, serve):
    configure(scratch.store, "harbour", {})
    api = serve(access=Access(token=TOKEN))
    api.post("/login", data={"token": TOKEN})
    page = api.get(SETTINGS)
    api.post("/logout")
    asked = press(api, page, "Save settings", words="40")
    assert "so that was not done" in asked.text
    asked = press(api, asked, "Log in", token="a wrong one")
    assert (settings(scratch).words, "a wrong one" in asked.text) == (100, False)
    assert found(press(api, asked, "Log in", token=TOKEN), "h1") == ["Settings"]
    assert settings(scratch).words == 40


def test_a_feed_is_edited_checked_and_added_again_with_nothing_lost(backend, serve, site):
    configure(backend.store, "harbour", {})
    api, url = serve(backend, allow_private=True), site.serve("/rss", status=503) + "?key=hush"

    def stored():
        [feed] = FEEDS.all(backend.store)
        return feed.url, feed.subscriptions[0].match, feed.subscriptions[0].full_text

    page = press(api, api.get(SETTINGS), "Add feed", url=url, match="fire", full_text="on")
    assert "503" in found(page, ".feeds .failing")[0]
    for again in (url, list_feeds(backend.store)[0].url):
        page = press(api, api.get(SETTINGS), "Add feed", url=again)
        assert (page.status_code, stored()) == (200, (url, "fire", True))
    assert "***" in causes(press(api, page, "Add feed", url=site.url("/b?key=***")))["url"]

    edit = follow(api, page, "[aria-label^=Edit]")
    assert "hush" not in edit.text + page.text
    assert causes(press(api, edit, "Save feed", match="(", every="soon")).keys() == {
        "match",
        "every",
    }
    page = press(api, edit, "Save feed", full_text=None, every="2h")
    assert stored() == (url, "fire", False)
    site.serve("/rss", rss(item("a", time.time())))
    state = found(press(api, page, "Check now"), ".feeds small")
    assert "every 2h" in state[0]
    assert state[1] == "Read just now · next check in 2 hours"

    press(api, edit, "Save feed", url=site.serve("/new", rss()), match="")
    assert stored() == (site.url("/new"), None, False)


def test_a_briefings_settings_are_guarded_as_a_topics_are(scratch, serve):
    for name in ("harbour", "quay"):
        configure(scratch.store, name, {})
    api = serve()
    typed = {"words": "many", "timezone": "Mars", "emails": "nobody", "webhook": "ftp://a"}
    assert (
        causes(press(api, api.get("/new-briefing"), "Add briefing", name="a", **typed)).keys()
        == typed.keys()
    )
    press(api, api.get("/new-briefing"), "Add briefing", name="a", **{"topic:harbour": "on"})

    stale = api.get("/briefings/a/settings")
    press(
        api, stale, "Save settings", emails="desk@port.example", words="90", **{"topic:quay": "on"}
    )
    press(api, stale, "Save settings", review="on", **{"topic:harbour": None})
    assert list(causes(press(api, stale, "Save settings", words="70"))) == ["words"]
    plan = BRIEFINGS.read(scratch.store, "a").plan
    assert (plan.topics, plan.emails, plan.words, plan.review) == (
        ("quay",),
        ("desk@port.example",),
        90,
        True,
    )
    api.delete("/api/briefings/a")
    api.put("/api/briefings/a", json={})
    assert press(api, stale, "Delete briefing", sure="on").status_code == 409
