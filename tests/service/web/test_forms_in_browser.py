"""Forms in a real Chromium, behind a login and a TLS proxy."""

import pytest
from playwright.sync_api import expect

from pnr_service.storage.feeds import list_feeds
from pnr_service.storage.headers import configure, delete_topic, read_topic
from pnr_service.storage.webhooks import WEBHOOKS
from pnr_service.web.access import Access
from tests.service.story import NEWS, article, work
from tests.service.web.proxy import behind_tls
from tests.service.website import rss

TOKEN = "a-long-enough-test-token"


@pytest.fixture
def address(backend, serve, tmp_path):
    api = serve(backend, Access(token=TOKEN), allow_private=True)
    with behind_tls(api.base_url.port, tmp_path / "certificates") as address:
        yield address


def test_nothing_that_was_typed_or_shown_is_lost(backend, address, site, page):
    def button(name):
        return page.get_by_role("button", name=name)

    def stored():
        return read_topic(backend.store, "harbour").settings

    page.goto(f"{address}/new")
    page.get_by_label("Token").fill(TOKEN)
    page.keyboard.press("Enter")
    page.get_by_label("Name").fill("harbour")
    page.get_by_label("One update every").fill("1d")
    button("Add topic").dblclick()
    page.get_by_role("link", name="Settings").click()
    assert [cookie["secure"] for cookie in page.context.cookies()] == [True]
    work(backend, *(article(text, day) for day, text in enumerate(NEWS, 1)))

    words, keep, feed = (
        page.get_by_label(one, exact=True) for one in ("Words", "Keep for", "Feed URL")
    )
    words.fill("40")
    keep.fill("6M")
    feed.fill(site.serve("/rss", rss()))
    button("Save settings").click()
    expect(keep).to_be_focused()
    configure(backend.store, "harbour", {"history": 3})
    page.get_by_label("Receiver’s URL").fill(site.serve("/hook"))
    button("Save webhook").dblclick(delay=150)
    expect(page.locator("#secret code")).to_be_visible()
    button("Add feed").click()
    expect(button("Check now")).to_be_visible()
    expect(feed).to_have_value("")
    expect(page.locator("#secret code")).to_have_text(
        WEBHOOKS.read(backend.store, "harbour").secret
    )
    assert (words.input_value(), keep.input_value(), len(list_feeds(backend.store))) == (
        "40",
        "6M",
        1,
    )

    keep.fill("2d")
    page.context.clear_cookies()
    button("Save settings").click()
    expect(page.get_by_role("dialog")).to_contain_text("so that was not done")
    page.get_by_label("Token").fill(TOKEN)
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("removes 3 updates")
    page.get_by_role("link", name="Cancel").click()
    assert (keep.input_value(), stored().retain) == ("2d", "90d")
    button("Save settings").click()
    button("Save, and remove them").click()
    expect(page.get_by_text("Saved.")).to_be_visible()
    assert (stored().words, stored().retain, stored().history) == (40, "2d", 3)

    words.fill("50")
    delete_topic(backend, "harbour")
    button("Save settings").click()
    expect(page.get_by_role("alert")).to_have_text("Not done. There is no topic 'harbour'.")
    expect(words).to_have_value("50")
