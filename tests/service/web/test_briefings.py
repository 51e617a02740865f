"""Briefings in the API, on pages and in Atom."""

import feedparser
import pytest
from selectolax.lexbor import LexborHTMLParser

from pnr_service.web.access import Access
from tests.service.desk import ANA, BEN, Desk
from tests.service.mail_server import PASSWORD, text_of
from tests.service.story import FERRIES, FIRE, SCHOOLS, article, send, work

MORNING = "/api/briefings/morning"
TOKEN = "a-long-enough-test-token"


def entries(reply):
    feed = feedparser.parse(reply.content, sanitize_html=False)
    assert (feed.version, feed.bozo) == ("atom10", False)
    return feed.entries


def test_a_program_sets_tests_sends_reads_and_deletes_one(backend, serve, smtp):
    api = serve(backend, mailer=smtp.mailer())
    made = api.put(MORNING, json={"emails": [ANA], "at": "6:30 pm", "days": "never"}).json()
    assert (made["at"], made["next_edition"], made["last_edition"]) == ("18:30", None, 0)
    assert api.put(MORNING, json={"words": 9, "timezone": "Paris"}).status_code == 400
    assert api.get("/api/briefings").json() == {"briefings": [made]}

    send(backend, article(FIRE))
    assert api.get(f"{MORNING}/next").json()["text"] == FIRE
    assert api.post(f"{MORNING}/test", params={"to": BEN}).status_code == 204
    assert api.post(f"{MORNING}/send").json()["outcome"] == "sent"
    test, real = smtp.mails
    assert (test["To"], real["To"]) == (BEN, ANA) and test["Subject"].startswith("[Test] Morning")
    assert FIRE in text_of(test) and FIRE in text_of(real)

    api.post(f"{MORNING}/send")
    page = api.get(f"{MORNING}/editions?limit=1").json()
    assert ([one["text"] for one in page["editions"]], page["next"]) == ([""], 2)
    page = api.get(f"{MORNING}/editions?limit=1&cursor=2").json()
    assert ([one["text"] for one in page["editions"]], page["next"]) == ([FIRE], None)
    assert (
        api.get(f"{MORNING}/editions/1?format=html").text.strip() == text_of(real, "html").strip()
    )
    assert FIRE in api.get("/api/brief?since=2026-03-01&topic=harbour&format=markdown").text

    assert api.delete(MORNING).status_code == 204
    gone = (MORNING, f"{MORNING}/editions/1", f"{MORNING}/editions", "/briefings/morning")
    assert {api.get(path).status_code for path in gone} == {404}


def test_no_secret_is_shown_and_no_private_webhook_taken(scratch, serve, smtp, site):
    api = serve(mailer=smtp.mailer())
    assert api.put(MORNING, json={"webhook": site.url("/hook")}).status_code == 400
    Desk(scratch, emails=[ANA], webhook=site.serve("/hunter2"), webhook_format="slack")
    smtp.password = "another"
    replies = [api.post(f"{MORNING}/send"), api.post("/briefings/morning/test", data={"to": ANA})]
    replies += map(api.get, (MORNING, "/briefings", "/briefings/morning/editions/1"))
    for reply in replies:
        assert "535 5.7.8" in reply.text
    for reply in (*replies, api.get("/briefings/morning/settings")):
        assert PASSWORD not in reply.text and "hunter2" not in reply.text
    assert "pnr_failing_briefings 1.0" in api.get("/metrics").text
    assert len(site.hits("/hunter2")) == 1


@pytest.mark.parametrize("name", ["a/b <i>?", "..", "Matin été"])
def test_any_name_survives_every_link_and_form(scratch, serve, name):
    work(scratch, article(FIRE, topic=name))
    api = serve()
    form = {"name": name, f"topic:{name}": "on", "at": "07:00", "timezone": "UTC"}
    page = LexborHTMLParser(api.post("/new-briefing", data=form, follow_redirects=True).text)
    for link in page.css("main a"):
        assert api.get(link.attributes["href"]).status_code == 200
    review = page.css_first("form[action*='/review']").attributes["action"]
    draft = LexborHTMLParser(api.post(review, follow_redirects=True).text).css_first("#draft")
    form = {"version": draft.css_first("[name=version]").attributes["value"], "do": "send"}
    sent = LexborHTMLParser(
        api.post(draft.attributes["action"], data=form, follow_redirects=True).text
    )
    assert sent.css_first(".prose").text() == FIRE
    assert not sent.css("main i")


def test_an_editor_who_has_not_seen_a_change_cannot_send(scratch, serve):
    desk, api = Desk(scratch, review=True), serve()
    work(scratch, article(FIRE), article(FERRIES))
    desk.next_edition()
    seen = {"version": desk.contents.draft().version}
    assert api.post("/briefings/morning/draft", data=seen | {"do": "drop 0 0"}).status_code == 303
    late = api.post("/briefings/morning/draft", data=seen | {"do": "send", "note": "Typed."})
    assert late.status_code == 409 and "Typed.</textarea>" in late.text
    assert desk.editions == []


def test_each_feed_opens_with_its_own_key_only(scratch, serve):
    desk, access = Desk(scratch), Access(token=TOKEN)
    work(
        scratch, article(FIRE, 1), article(FERRIES, 2, "<islands>"), article(SCHOOLS, 3), flush=True
    )
    desk.next_edition()
    api = serve(access=access)
    keys = {
        "/feed.atom": access.feed_key(),
        "/briefings/morning/feed.atom": access.feed_key("morning"),
    }
    updates, [edition] = (entries(api.get(path, params={"key": key})) for path, key in keys.items())
    assert [one.title for one in updates] == [
        f"harbour: {SCHOOLS}",
        f"<islands>: {FERRIES}",
        f"harbour: {FIRE}",
    ]
    assert FERRIES in edition.content[0].value and "&lt;islands&gt;" in edition.content[0].value
    assert edition.link.endswith("/briefings/morning/editions/1")
    for path in (*keys, "/briefings/morning", "/topics/harbour/feed.atom"):
        for key in {"", access.atom_key("morning"), *keys.values()} - {keys.get(path)}:
            assert api.get(path, params={"key": key}).status_code == 401
