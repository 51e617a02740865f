"""What each format version stored still opens, and the story goes on from it."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import redis

from pnr_service.ports import Change
from pnr_service.storage.feeds import list_feeds
from pnr_service.storage.headers import list_topics
from pnr_service.storage.keys import FORMAT
from pnr_service.storage.migrations import FORMAT_VERSION
from pnr_service.storage.webhooks import WEBHOOKS
from pnr_service.topics import history
from pnr_service.topics.figures import running_figures
from tests.service.story import (
    BERTHS,
    CHARGER,
    FERRIES,
    FIRE,
    SCHOOLS,
    WATCHMAN,
    article,
    injured,
    summaries,
    work,
)


@pytest.fixture(params=range(1, FORMAT_VERSION + 1), ids="format-{}".format)
def restored(request, installation):
    """A back end that holds what the version's release wrote, put there by no code of ours."""
    dump = Path(__file__).with_name("stored").joinpath(f"format-{request.param}.sql").read_text()
    prefix, folder = installation.prefix, installation.folder / "data"
    folder.mkdir()
    if not installation.servers:
        installation.prefix = prefix = "pnr"
    with closing(sqlite3.connect(folder / f"{prefix}.sqlite3")) as database:
        database.executescript(dump)
        if installation.servers:
            with redis.Redis.from_url(installation.servers.redis) as server:
                for space, field, value in database.execute("SELECT * FROM entries"):
                    server.hset(f"{prefix}:{space}", field, value)
                server.zadd(f"{prefix}:timers", dict(database.execute("SELECT * FROM timers")))
    with closing(installation.open()) as backend:
        yield backend


def test_all_that_was_stored_can_be_read(restored):
    store = restored.store
    [topic] = list_topics(store)
    assert (topic.name, topic.settings.query, topic.settings.history) == ("harbour", "port fire", 2)
    second, first = history.summary_page(store, "harbour").summaries
    assert (first.text, first.counts.copies) == (f"{FIRE} {injured(3)}", 1)
    assert second.text == FERRIES
    assert [one.verdict for one in history.explain(store, "harbour", 2).candidates] == ["chosen"]
    assert history.source_document(store, "harbour", "open").text == SCHOOLS
    assert [feed.url for feed in list_feeds(store)] == ["http://127.0.0.1:9/harbour.rss"]
    assert WEBHOOKS.read(store, "harbour").target.url == "http://127.0.0.1:9/hook"
    assert store.due(float("inf")) == ["harbour"]


def test_the_story_goes_on(restored):
    work(
        restored,
        article(SCHOOLS, day=3, id="open"),
        article(f"{FERRIES} {injured(12)} {BERTHS}", day=4),
        article(BERTHS, day=4, topic="gone"),
        flush=True,
    )
    sent = {(summary.topic, summary.batch): summary for summary in summaries(restored)}
    assert sent["harbour", 2].text == FERRIES, "it was waiting in the outbox"
    assert {one.text for one in sent["harbour", 3].sentences} == {SCHOOLS, CHARGER}
    assert sent["harbour", 3].counts.documents == 2, "the redelivery is known"
    revision, news = sent["harbour", 4].sentences
    assert (revision.revises.text, news.text) == (injured(3), BERTHS)
    assert sent["gone", 2].text == BERTHS


def test_the_rebuilt_memory_knows_when_each_report_was_made(restored):
    [series] = running_figures(restored.store, "harbour")
    [reading] = series.readings
    assert (reading.value, reading.time, reading.source) == (
        3,
        "2026-03-01T12:00:00Z",
        "Coast Wire",
    )
    work(restored, article(injured(2), published="2026-03-01T09:00:00Z"), flush=True)
    assert "injured" not in summaries(restored)[-1].text


def test_a_stored_article_can_be_revised_but_not_set_back(restored):
    known = f"{FIRE} {injured(3)} {FERRIES}"
    work(restored, flush=True)
    work(restored, article(f"{known} {WATCHMAN}", day=1, id="first"), flush=True)
    work(restored, article(f"{known} {BERTHS}", day=2, id="first"), flush=True)
    last = summaries(restored)[-1]
    assert (last.batch, last.counts.sentences, last.text) == (4, 1, BERTHS)


def test_a_newer_format_is_refused(installation, backend):
    backend.store.commit(Change(writes={FORMAT: b"%d" % (FORMAT_VERSION + 1)}))
    for command in (["status"], ["worker", "--drain"]):
        refusal = installation.run(*command, status=1).stderr
        assert f"format version {FORMAT_VERSION + 1}" in refusal and "upgrade" in refusal
