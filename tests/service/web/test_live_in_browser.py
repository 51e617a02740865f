"""Open pages in a real Chromium, as tabs are hidden and servers fail."""

import signal
import subprocess
from contextlib import closing

import pytest
from playwright.sync_api import expect

from pnr_service.adapters.backends import open_embedded
from pnr_service.adapters.config import RedisConfig
from pnr_service.adapters.redis.store import RedisStore
from pnr_service.errors import UnavailableError
from pnr_service.storage.buckets import Buckets
from pnr_service.storage.headers import configure, delete_topic
from pnr_service.web.access import Access
from tests.servers import Stack, require
from tests.service.serving import running
from tests.service.story import FERRIES, FIRE, NEWS, SCHOOLS, article, injured, work
from tests.service.web.conftest import FLAGS
from tests.service.web.tabs import open_tab
from tests.waiting import eventually

TOKEN = "a-long-enough-test-token"
# Pages ask for the pulse and refresh four times as often.
HURRY = """
const [later, now] = [setTimeout, performance.now.bind(performance)];
window.setTimeout = (task, milliseconds) => later(task, milliseconds / 4);
performance.now = () => now() * 4;
"""
NO_STORAGE = "Object.defineProperty(window, 'localStorage', {get() { throw new Error('denied'); }})"


@pytest.fixture(scope="module")
def tab(tmp_path_factory):
    with open_tab([require("chromium"), *FLAGS], tmp_path_factory.mktemp("profile"), HURRY) as tab:
        yield tab


@pytest.fixture
def page(page):
    page.context.add_init_script(HURRY)
    return page


def says(page, label):
    expect(page.locator("#connection")).to_have_text(label)


def test_what_was_missed_stays_until_it_is_dismissed(scratch, serve, tab):
    work(scratch, article(FIRE), flush=True)
    tab.send("Page.navigate", url=f"{serve().base_url}/topics/harbour")
    tab.shows("#connection", "Live")
    with tab.behind_another():
        work(scratch, article(injured(3), 2), article(FERRIES, 3), flush=True)
        tab.send("Network.setBlockedURLs", urls=["*/catch-up*"])
    tab.shows("#missed", "could not be loaded")
    tab.send("Network.setBlockedURLs", urls=[])
    tab.shows("#missed", injured(3))

    tab.reload()
    tab.shows("#missed", FERRIES)
    tab.click("#missed .credit a")
    tab.shows("#quoted:target", injured(3))
    tab.run("history.back()")
    tab.shows("#missed", injured(3))
    work(scratch, article(injured(12), 4), flush=True)
    tab.shows("#missed", injured(12))
    assert injured(3) not in tab.text("#missed")

    tab.click("#missed button")
    tab.reload()
    tab.shows("#connection", "Live")
    assert tab.text("#missed") == ""
    tab.click("[href='/new']")
    tab.shows("h1", "Add a topic")
    work(scratch, article(SCHOOLS, 5), article(NEWS[3], 6), flush=True)
    tab.run("history.back()")
    tab.shows("#missed", NEWS[3])
    assert tab.text("#missed .prose") == f"{SCHOOLS} {NEWS[3]}"

    with tab.behind_another():
        delete_topic(scratch, "harbour")
        work(scratch, article(NEWS[4], 7), flush=True)
    tab.shows(".entry", NEWS[4])
    assert tab.text(".entry .prose") == NEWS[4]


def test_a_selection_only_delays_the_preview_and_no_storage_is_needed(scratch, serve, page):
    work(scratch, article(FIRE), article(FERRIES, 2))
    page.add_init_script(NO_STORAGE)
    page.goto(f"{serve().base_url}/topics/harbour")
    preview = page.locator("#preview")
    preview.locator(".prose").select_text()
    work(scratch, article(SCHOOLS, 2))
    expect(preview).to_have_class("preview paused")
    assert page.evaluate("getSelection().toString()") == FERRIES
    page.evaluate("getSelection().empty()")
    expect(preview).to_contain_text(SCHOOLS)
    work(scratch, flush=True)
    expect(page.locator(".entry")).to_have_count(2)
    says(page, "Live")


def test_more_pages_than_a_browser_has_connections_all_stay_live(scratch, serve, page):
    configure(scratch.store, "harbour", {})
    address, pages = serve().base_url, [page, *(page.context.new_page() for _ in range(6))]
    for one in pages:
        one.goto(f"{address}/topics/harbour")
    work(scratch, article(FIRE), flush=True)
    for one in pages:
        expect(one.locator(".entry .prose")).to_have_text([FIRE])


def test_a_server_that_hangs_or_has_gone_is_not_live(embedded, page):
    server = embedded.start("serve", "--port", 0, stderr=subprocess.PIPE)
    page.goto(next(line for line in server.stderr if "serving" in line).split()[-1])
    says(page, "Live")
    server.send_signal(signal.SIGSTOP)
    says(page, "Offline")
    server.send_signal(signal.SIGCONT)
    says(page, "Live")
    server.kill()
    says(page, "Offline")


def test_an_outage_of_the_log_is_named_and_no_worker_is_asked_for(
    scratch, serve, page, monkeypatch
):
    def lost(_):
        raise UnavailableError("cannot reach Kafka")

    configure(scratch.store, "harbour", {})
    page.goto(str(serve().base_url))
    expect(page.get_by_text("No worker running")).to_be_visible()
    with monkeypatch.context() as patch:
        patch.setattr(scratch.log, "spans", lost)
        expect(page.locator("#notice")).to_have_text(
            "No update can come just now: cannot reach Kafka."
        )
        says(page, "Not updating")
        expect(page.get_by_text("No worker running")).to_be_hidden()
    says(page, "Live")
    expect(page.locator("#notice")).to_be_empty()


def test_a_page_waits_for_redis_and_back_shows_nothing_after_log_out(tab):
    with (
        Stack(only="redis") as stack,
        closing(open_embedded(None)) as embedded,
        closing(RedisStore(RedisConfig(url=stack.redis), "pnr", Buckets)) as store,
        running(embedded._replace(store=store), Access(token=TOKEN)) as api,
    ):
        configure(store, "harbour", {})
        tab.send("Page.navigate", url=f"{api.base_url}/topics/harbour/settings")
        tab.shows("h1", "Log in")
        tab.run(f"token.value = {TOKEN!r}; token.form.submit()")
        tab.shows("#connection", "Live")
        stack.stop()
        tab.reload()
        tab.shows("h1", "Not available just now")
        stack.start()
        tab.shows("h1", "Settings")
        tab.shows("#connection", "Live")

        tab.click("[action='/logout'] button")
        tab.shows("h1", "Log in")
        tab.run("history.back()")
        eventually(
            lambda: tab.run("document.forms[0].then.value") == "/topics/harbour/settings",
            seconds=30,
        )


def test_older_updates_are_near_and_a_breadcrumb_leads_back_to_them(scratch, serve, page):
    work(scratch, *(article(NEWS[day % 6], day, id=day) for day in range(1, 29)), flush=True)
    page.goto(f"{serve().base_url}/topics/harbour")
    page.get_by_role("link", name="Settings").focus()
    for key in ("Tab", "Tab"):
        page.keyboard.press(key)
    expect(page.get_by_role("link", name="Older updates").first).to_be_focused()
    page.get_by_label("Go to a date").fill("2026-03-04")
    page.get_by_role("button", name="Go", exact=True).click()
    page.locator("#batch-3:nth-child(2) .why").click()
    page.locator(".candidates .credit > a").first.click()
    page.get_by_label("Show only the key paragraphs").check()
    page.get_by_role("navigation", name="Breadcrumb").get_by_role("link", name="harbour").click()
    expect(page.locator(".entry")).to_have_count(4)
    assert page.url.endswith("?before=5#batch-3")
