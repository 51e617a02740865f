"""Open pages in a Chromium whose tabs are really hidden, and whose Back uses its caches."""

import os
import signal
import subprocess
from contextlib import closing

import pytest
from playwright.sync_api import expect

from pnr_service.adapters.backends import open_embedded
from pnr_service.adapters.config import RedisConfig
from pnr_service.adapters.redis.store import RedisStore
from pnr_service.errors import UnavailableError
from pnr_service.storage.headers import configure, delete_topic
from pnr_service.web.access import Access
from tests.servers import Stack, require
from tests.service.serving import running
from tests.service.story import FERRIES, FIRE, NEWS, SCHOOLS, article, injured, work
from tests.service.web.conftest import FLAGS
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
def tabs(driver, tmp_path_factory):
    """Playwright's own launch keeps every tab visible, and switches Back's cache off."""
    profile = tmp_path_factory.mktemp("profile")
    flags = ["--headless", "--remote-debugging-port=0", f"--user-data-dir={profile}", *FLAGS]
    flags += ["--no-sandbox"] * (os.geteuid() == 0)
    with subprocess.Popen([require("chromium"), *flags], stderr=subprocess.DEVNULL) as chromium:
        try:
            note = profile / "DevToolsActivePort"
            eventually(lambda: note.exists() and "\n" in note.read_text())
            address = f"http://127.0.0.1:{note.read_text().split()[0]}"
            [context] = driver.chromium.connect_over_cdp(address, no_defaults=True).contexts
            context.add_init_script(HURRY)
            yield context
        finally:
            chromium.terminate()


@pytest.fixture
def tab(tabs):
    faults, page = [], tabs.new_page()
    page.on("pageerror", lambda error: faults.append(error))
    yield page
    for one in tabs.pages[1:]:
        one.close()
    assert faults == []


def hide(tab):
    tab.context.pages[0].bring_to_front()
    eventually(lambda: tab.evaluate("document.hidden"))


def back(tab):
    """A page that comes from Back's cache fires no load, which `go_back` would wait for."""
    here = tab.evaluate("location.href")
    tab.evaluate("setTimeout(() => history.back())")
    eventually(lambda: tab.wait_for_timeout(20) or tab.url != here)


def says(tab, label):
    expect(tab.locator("#connection")).to_have_text(label)


def test_what_was_missed_stays_until_it_is_dismissed(scratch, serve, tab):
    work(scratch, article(FIRE), flush=True)
    tab.goto(f"{serve().base_url}/topics/harbour")
    missed = tab.locator("#missed")
    says(tab, "Live")
    hide(tab)
    work(scratch, article(injured(3), 2), article(FERRIES, 3), flush=True)
    tab.route("**/catch-up*", lambda route: route.abort())
    tab.bring_to_front()
    expect(missed).to_contain_text("could not be loaded")
    tab.unroute_all()
    expect(missed).to_contain_text(injured(3))

    tab.reload()
    missed.locator(".credit a").first.click()
    expect(tab.locator("#quoted")).to_be_in_viewport()
    back(tab)
    expect(missed).to_contain_text(injured(3))
    work(scratch, article(injured(12), 4), flush=True)
    expect(missed).to_contain_text(injured(12))
    expect(missed).not_to_contain_text(injured(3))

    missed.get_by_role("button", name="Dismiss").click()
    tab.reload()
    says(tab, "Live")
    expect(missed).to_be_hidden()
    tab.get_by_role("link", name="Add topic").click()
    expect(tab.get_by_label("Name")).to_be_visible()
    work(scratch, article(SCHOOLS, 5), article(NEWS[3], 6), flush=True)
    back(tab)
    expect(missed.locator(".prose")).to_have_text([SCHOOLS, NEWS[3]])


def test_a_page_never_stays_behind(scratch, serve, tab):
    work(scratch, article(FIRE), article(FERRIES, 2))
    tab.add_init_script(NO_STORAGE)
    tab.goto(f"{serve().base_url}/topics/harbour")
    preview = tab.locator("#preview")
    preview.locator(".prose").select_text()
    work(scratch, article(SCHOOLS, 2))
    expect(preview).to_have_class("preview paused")
    assert tab.evaluate("getSelection().toString()") == FERRIES
    tab.evaluate("getSelection().empty()")
    expect(preview).to_contain_text(SCHOOLS)
    says(tab, "Live")

    hide(tab)
    delete_topic(scratch, "harbour")
    work(scratch, article(NEWS[3], 3), flush=True)
    tab.bring_to_front()
    expect(tab.locator(".entry .prose")).to_have_text([NEWS[3]])


def test_more_pages_than_a_browser_has_connections_all_stay_live(scratch, serve, page):
    configure(scratch.store, "harbour", {})
    address, pages = serve().base_url, [page, *(page.context.new_page() for _ in range(6))]
    for one in pages:
        one.goto(f"{address}/topics/harbour")
    work(scratch, article(FIRE), flush=True)
    for one in pages:
        expect(one.locator(".entry .prose")).to_have_text([FIRE])


def test_a_server_that_hangs_or_has_gone_is_not_live(embedded, tab):
    server = embedded.start("serve", "--port", 0, stderr=subprocess.PIPE)
    tab.goto(next(line for line in server.stderr if "serving" in line).split()[-1])
    says(tab, "Live")
    server.send_signal(signal.SIGSTOP)
    says(tab, "Offline")
    server.send_signal(signal.SIGCONT)
    says(tab, "Live")
    server.kill()
    says(tab, "Offline")


def test_an_outage_of_the_log_is_named_and_no_worker_is_asked_for(scratch, serve, tab, monkeypatch):
    def lost(_):
        raise UnavailableError("cannot reach Kafka")

    configure(scratch.store, "harbour", {})
    tab.goto(str(serve().base_url))
    expect(tab.get_by_text("No worker running")).to_be_visible()
    with monkeypatch.context() as patch:
        patch.setattr(scratch.log, "spans", lost)
        expect(tab.locator("#notice")).to_have_text(
            "No update can come just now: cannot reach Kafka."
        )
        says(tab, "Not updating")
        expect(tab.get_by_text("No worker running")).to_be_hidden()
    says(tab, "Live")
    expect(tab.locator("#notice")).to_be_empty()


def test_a_page_waits_for_redis_and_back_shows_nothing_after_log_out(tab):
    with (
        Stack(only="redis") as stack,
        closing(open_embedded(None)) as embedded,
        closing(RedisStore(RedisConfig(url=stack.redis), "pnr")) as store,
        running(embedded._replace(store=store), Access(token=TOKEN)) as api,
    ):
        configure(store, "harbour", {})
        tab.goto(f"{api.base_url}/topics/harbour/settings")
        tab.get_by_label("Token").fill(TOKEN)
        tab.keyboard.press("Enter")
        says(tab, "Live")
        stack.stop()
        tab.reload()
        expect(tab.get_by_role("heading")).to_have_text("Not available just now")
        stack.start()
        expect(tab.get_by_label("Keep for")).to_be_visible()

        tab.get_by_role("button", name="Log out").click()
        expect(tab.get_by_label("Token")).to_be_visible()
        back(tab)
        expect(tab.get_by_label("Token")).to_be_visible()


def test_older_updates_are_near_and_a_breadcrumb_leads_back_to_them(scratch, serve, tab):
    work(scratch, *(article(NEWS[day % 6], day, id=day) for day in range(1, 29)), flush=True)
    tab.goto(f"{serve().base_url}/topics/harbour")
    tab.get_by_role("link", name="Settings").focus()
    for key in ("Tab", "Tab"):
        tab.keyboard.press(key)
    expect(tab.get_by_role("link", name="Older updates").first).to_be_focused()
    tab.get_by_label("Go to a date").fill("2026-03-04")
    tab.get_by_role("button", name="Go", exact=True).click()
    tab.locator("#batch-3:nth-child(2) .why").click()
    tab.locator(".candidates .credit > a").first.click()
    tab.get_by_label("Show only the key paragraphs").check()
    tab.get_by_role("navigation", name="Breadcrumb").get_by_role("link", name="harbour").click()
    expect(tab.locator(".entry")).to_have_count(4)
    assert tab.url.endswith("?before=5#batch-3")
