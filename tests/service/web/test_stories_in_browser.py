"""The pages of stories in a real Chromium."""

import time

from playwright.sync_api import expect

from pnr_service.storage.headers import configure
from tests.mixed_news import BRIDGE, BRIDGE_LATER, COMET, MONDAY, STRIKE, TUESDAY
from tests.service.story import summaries, work
from tests.service.website import item, rss

SETTINGS = {"window": "1d", "stories": 2, "words": 40}


def test_from_an_uploaded_file_to_the_front_page(serve, site, page):
    outlines, now = [], time.time()
    for number, texts in enumerate(([BRIDGE[0], STRIKE[0]], [BRIDGE[1], *COMET], [BRIDGE[2]])):
        items = (item(f"{number}-{place}", now, text) for place, text in enumerate(texts))
        untitled = (one.replace("title>", "comments>") for one in items)
        url = site.serve(f"/{number}", rss(*untitled, title=f"Outlet {number}"))
        outlines.append(f'<outline text="Outlet {number}" xmlUrl="{url}"/>')
    opml = f"<opml><body>{''.join(outlines)}</body></opml>".encode()

    page.goto(str(serve(worker=True, feeds=True, allow_private=True).base_url))
    page.get_by_role("link", name="Import your feeds").click()
    upload = {"name": "my.opml", "mimeType": "text/x-opml", "buffer": opml}
    page.get_by_label("OPML file").set_input_files(upload)
    page.get_by_role("button", name="Import").click()
    cards = page.locator(".story-card")
    expect(cards.first).to_contain_text("3 outlets")
    expect(cards).to_have_count(3)
    expect(cards.first.get_by_role("heading")).to_contain_text("swing bridge")
    assert cards.first.locator(".coverage rect").last.bounding_box()["height"] > 20


def test_following_muting_and_a_story_that_grows_while_it_is_read(scratch, serve, page):
    configure(scratch.store, "world", SETTINGS)
    work(scratch, *MONDAY)
    page.add_init_script("window.setInterval = () => {}")
    page.goto(str(serve().base_url))
    cards = page.locator(".story-card")
    cards.filter(has_text="strike").get_by_role("button", name="Mute").click()
    expect(cards).to_contain_text(["bridge", "comet"])
    page.get_by_role("button", name="Unmute").click()
    expect(cards).to_contain_text(["bridge", "strike"])

    page.get_by_role("link", name="More stories").click()
    page.locator("#more li", has_text="comet").get_by_role("button", name="Follow").click()
    expect(cards).to_contain_text(["Following", "bridge"])
    cards.last.get_by_role("heading").get_by_role("link").click()
    expect(page.locator(".turns h3")).to_have_text(["Mon 2 Mar 2026, so far"])
    work(scratch, *TUESDAY, flush=True)
    expect(page.locator(".turns h3")).to_have_text(["Tue 3 Mar 2026", "Mon 2 Mar 2026"])
    assert COMET[0] in summaries(scratch)[0].text
    expect(page.locator("#story-articles li")).to_have_count(len(BRIDGE + BRIDGE_LATER))
    page.locator("#story-articles li a").first.click()
    expect(page.get_by_text(BRIDGE_LATER[1]).first).to_be_visible()


def test_no_page_of_stories_is_wider_than_a_phone(scratch, serve, page):
    configure(scratch.store, "world", SETTINGS)
    work(scratch, *(one | {"title": "Bridge" * 40} for one in MONDAY), *TUESDAY)
    api = serve()
    story = api.get("/api/topics/world/stories").json()["stories"][0]["id"]
    page.set_viewport_size({"width": 375, "height": 700})
    own = ("stories", "stories?page=1", f"stories/{story}", "batches/1")
    for path in ("/", "/import", *(f"/topics/world/{rest}" for rest in own)):
        assert page.goto(f"{api.base_url}{path}").ok
        assert page.evaluate("document.documentElement.scrollWidth") == 375, path
