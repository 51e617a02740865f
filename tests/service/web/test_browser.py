"""The dashboard in a real Chromium."""

import html
import re
import time

from playwright.sync_api import expect

from pnr_service.storage.headers import read_topic
from pnr_service.web.access import Access
from tests.service.story import CHARGER, FERRIES, FIRE, SCHOOLS, article, work
from tests.service.website import item, rss

HEADLINE = "Port <img src=x onerror=alert(1)> closed by <b>warehouse</b> fire"
TOKEN = "a-long-enough-test-token"


def test_from_a_feed_to_a_live_update_and_its_explanation(serve, site, page):
    headline = (
        '<feed xmlns="http://www.w3.org/2005/Atom"><title>Coast Wire</title><entry><id>1</id>'
        f'<title type="text">{html.escape(HEADLINE)}</title></entry></feed>'
    )
    api = serve(worker=True, feeds=True, allow_private=True)
    page.goto(str(api.base_url))
    page.get_by_role("link", name="Add your first topic").click()
    page.get_by_label("Name").fill("harbour")
    page.get_by_label("One update every").fill("7d")
    page.get_by_label("Feed URL").fill(site.serve("/atom", headline))
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="No update yet")).to_be_visible()
    page.evaluate("window.notReloaded = true")

    api.put("/api/topics/harbour", json={"window": "1s", "idle": "0s"})
    expect(page.locator(".entry .prose")).to_have_text([HEADLINE])
    assert page.evaluate("window.notReloaded")
    expect(page.get_by_role("heading", name="No update yet")).to_be_hidden()
    assert page.locator("main img, .entry b").count() == 0

    page.get_by_role("link", name="Why these sentences").click()
    chosen = page.locator(".candidates .chosen")
    expect(chosen).to_contain_text(HEADLINE)
    assert chosen.locator("rect.prior").bounding_box()["width"] > 10
    chosen.get_by_role("link").click()
    expect(page.get_by_role("heading", level=1)).to_have_text(HEADLINE)


def test_the_timeline_grows_and_a_return_catches_up(scratch, serve, page):
    work(scratch, article(FIRE, 1, "a/b"), flush=True)
    url = f"{serve().base_url}/topics/-?topic=a/b"
    page.goto(url)
    work(scratch, article(FERRIES, 2, "a/b"), flush=True)
    expect(page.locator(".entry .prose")).to_have_text([FERRIES, FIRE])
    expect(page.locator("#missed")).to_be_hidden()

    page.goto("about:blank")
    work(scratch, article(SCHOOLS, 3, "a/b"), article(CHARGER, 4, "a/b"), flush=True)
    page.goto(url)
    expect(page.locator("#missed .prose")).to_have_count(2)
    assert set(page.locator("#missed .prose").all_inner_texts()) == {SCHOOLS, CHARGER}
    page.get_by_label("Search updates").fill("smoke")
    page.keyboard.press("Enter")
    expect(page.locator(".entry .prose")).to_have_text([FERRIES])


def test_the_forms_behind_a_login(scratch, serve, site, page):
    work(scratch, article(FIRE))
    api = serve(access=Access(token=TOKEN), allow_private=True)
    page.goto(f"{api.base_url}/topics/harbour")
    page.get_by_label("Token").fill(TOKEN)
    page.keyboard.press("Enter")
    expect(page.locator("#preview .prose")).to_have_text([FIRE])
    page.get_by_role("button", name="Close batch now").click()
    expect(page.locator(".entry .prose")).to_have_text([FIRE])

    page.get_by_role("link", name="Settings").click()
    page.get_by_label("Words", exact=True).fill("40")
    page.get_by_role("button", name="Save settings").click()
    expect(page.get_by_text("Saved.")).to_be_visible()
    page.get_by_label("Feed URL").fill(site.serve("/rss", rss(item("a", time.time()))))
    page.get_by_role("button", name="Add feed").click()
    page.get_by_role("button", name="Remove Coast Wire").click()
    page.get_by_label("Receiver’s URL").fill(site.serve("/hook"))
    page.get_by_role("button", name="Save webhook").click()
    expect(page.get_by_text("whsec_")).to_be_visible()
    topic = api.get("/api/topics/harbour", headers={"Authorization": f"Bearer {TOKEN}"}).json()
    assert (topic["settings"]["words"], topic["feeds"]) == (40, [])
    assert topic["webhook"]["target"]["url"] == site.url("/hook")

    page.get_by_label("for good").check()
    page.get_by_role("button", name="Delete topic").click()
    expect(page.get_by_role("link", name="Add your first topic")).to_be_visible()


def test_no_page_is_wider_than_a_phone(scratch, serve, page):
    name = "x" * 200
    work(
        scratch,
        article(FIRE, 1, name, id="w", source=name, title=name),
        article("", 1, name),
        flush=True,
    )
    address, topic = serve(access=Access(token=TOKEN)).base_url, f"/topics/{name}"
    page.request.post(f"{address}/login", form={"token": TOKEN})
    page.set_viewport_size({"width": 320, "height": 700})
    for path in (
        "/",
        "/new",
        topic,
        f"{topic}/batches/1",
        f"{topic}/documents/w",
        f"{topic}/settings",
        f"{topic}/figures",
        "/rejected",
    ):
        assert page.goto(f"{address}{path}").ok
        assert page.evaluate("document.documentElement.scrollWidth") <= 320, path


def test_the_keyboard_skips_the_timeline_and_keeps_its_place(scratch, serve, page):
    work(scratch, article(FIRE), article(FERRIES, 2), article(""))
    api = serve()
    page.goto(f"{api.base_url}/topics/harbour")
    page.get_by_role("link", name="Settings").focus()
    for key in ("Tab", "Enter", "Tab"):
        page.keyboard.press(key)
    expect(page.get_by_role("button", name="Close batch now")).to_be_focused()

    page.get_by_role("link", name="1 rejected").focus()
    work(scratch, article("", 3))
    expect(page.get_by_role("link", name="2 rejected")).to_be_focused()


def test_a_deleted_topic_is_not_taken_for_an_outage(scratch, serve, page):
    work(scratch, article(FIRE), flush=True)
    api = serve()
    page.goto(f"{api.base_url}/topics/harbour")
    api.delete("/api/topics/harbour")
    expect(page.get_by_role("heading", name="Not found")).to_be_visible()


def test_strict_and_the_model_are_switched_on_and_off(scratch, serve, page):
    work(scratch, article(FIRE))
    page.goto(f"{serve().base_url}/topics/harbour/settings")

    def save(strict, model):
        page.get_by_label("Strict").set_checked(strict)
        page.get_by_label("Model").fill(model)
        page.get_by_role("button", name="Save settings").click()
        expect(page.locator("[aria-busy]")).to_have_count(0)
        settings = read_topic(scratch.store, "harbour").settings
        return settings.strict, settings.model

    assert save(True, "default") == (False, "none")
    expect(page.get_by_text("Needs a query")).to_be_visible()
    page.get_by_label("What interests you").fill("fire")
    assert save(True, "default") == (True, "default")
    expect(page.get_by_label("Strict")).to_be_checked()
    assert save(False, "") == (False, "none")


def test_searching_from_the_masthead_and_from_a_keyword(scratch, serve, page):
    work(scratch, article(f"{FIRE} {FERRIES}", title=HEADLINE, source="Coast Wire"), flush=True)
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(str(serve().base_url))
    page.get_by_role("navigation", name="Site").get_by_role("link", name="Search").click()
    box = page.get_by_role("searchbox")
    box.fill('"port selden" (smoke')
    box.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("this bracket is never closed")
    box.fill('"port selden" (smoke OR onerror)')
    box.press("Enter")
    expect(page.locator("#articles mark")).to_have_text(["onerror", "Port Selden", "smoke"])
    assert page.evaluate("document.documentElement.scrollWidth") <= 360

    page.locator("#updates h3 a").click()
    expect(page.locator(".outlet")).to_contain_text(HEADLINE)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    expect(page.get_by_role("link", name="Search results")).to_have_attribute(
        "href", re.compile("onerror")
    )
    page.locator(".keywords a").first.click()
    expect(page.locator("#updates mark").first).to_be_visible()
