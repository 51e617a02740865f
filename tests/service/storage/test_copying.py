"""`pnr store copy`, from SQLite to Redis, to a cluster, and back."""

import time
from contextlib import closing

import pytest

from pnr_service.adapters.backends import open_embedded
from pnr_service.delivery.webhooks.targets import change_webhook
from pnr_service.errors import PnrError
from pnr_service.ingest.feeds.subscriptions import FeedOptions, add_feed
from pnr_service.ports import Change, Key
from pnr_service.runtime.archivist import finish_archiving
from pnr_service.runtime.draining import close_open_batches
from pnr_service.storage import copying, outbox, presence
from pnr_service.storage.feeds import list_feeds
from pnr_service.storage.headers import configure, list_topics, require_topic
from pnr_service.storage.migrations import migrate
from pnr_service.storage.transaction import transact
from pnr_service.storage.webhooks import WEBHOOKS
from pnr_service.topics import history
from tests.servers import Servers
from tests.service.conftest import Installation
from tests.service.story import (
    BERTHS,
    CHARGER,
    FERRIES,
    FIRE,
    SCHOOLS,
    article,
    send,
    summaries,
    work,
)

TOPICS = ["harbour", "港 {1}", "7@8", *(f"topic {number}" for number in range(5))]


def news(text, day):
    return [article(f"{FIRE} {text}", day, topic, id=f"day {day}") for topic in TOPICS]


def told(store):
    return [history.summary_page(store, topic).summaries for topic in TOPICS]


def beside(installation, folder, servers=None):
    folder.mkdir()
    other = Installation(folder, servers)
    other.prefix = other.environment["PNR_PREFIX"] = installation.prefix
    return other


def test_a_story_goes_on_through_every_kind_of_store(
    embedded, servers, redis_cluster, scratch, tmp_path, monkeypatch
):
    single = beside(embedded, tmp_path / "single", servers)
    cluster = beside(embedded, tmp_path / "cluster", Servers(servers.kafka, redis_cluster.redis))
    last = beside(embedded, tmp_path / "last")
    embedded.environment["PNR_PARTITIONS"] = "3"
    days = [news(text, day) for day, text in enumerate([FERRIES, SCHOOLS, CHARGER, BERTHS], 1)]
    work(scratch, *(document for day in days for document in day), flush=True)

    archive = str(tmp_path / "archive")
    with closing(open_embedded(tmp_path / "data", embedded.prefix, archive)) as backend:
        url, store = "http://127.0.0.1:9/", backend.store
        add_feed(store, "harbour", url, FeedOptions(allow_private=True), check=False)
        hook = {"url": url, "allow_private": True}
        transact(store, lambda one: change_webhook(one, require_topic(one, "harbour"), hook))
        work(backend, *days[0], *days[1][1:], b"not JSON")
        close_open_batches(backend, ["7@8"])
        finish_archiving(backend)
        send(backend, *days[1])
    done = embedded.run("store", "copy", "--to", servers.redis, "--to-kafka", servers.kafka)
    assert "Copied 8 topics" in done.stderr and "1 rejection stayed behind" in done.stderr

    with closing(single.open()) as backend, monkeypatch.context() as patch:
        patch.setattr(outbox, "deliver", lambda *_: [])
        work(backend, *days[2])
        send(backend, *days[3], b"not JSON")
    single.run("store", "copy", "--to", redis_cluster.redis)

    with closing(cluster.open()) as backend:
        assert len(outbox.waiting(backend.store)) == len(TOPICS) - 1
        assert sorted(backend.store.due(float("inf"))) == sorted(TOPICS)
    cluster.run("store", "copy", "--to", last.folder / "data")
    with closing(cluster.open()) as backend:
        assert len(summaries(backend)) == 2 * len(TOPICS) - 1

    with closing(last.open()) as backend:
        work(backend, *days[3], flush=True)
        texts = [[one.text for one in page] for page in told(backend.store)]
        assert texts == [[one.text for one in page] for page in told(scratch.store)]
        assert told(backend.store)[0] == told(scratch.store)[0]
        assert history.source_document(backend.store, "7@8", "day 1").text == f"{FIRE} {FERRIES}"
        assert len(list_feeds(backend.store)) == len(WEBHOOKS.all(backend.store)) == 1
    assert list((tmp_path / "archive").rglob("*/*/*")), "no text was read from the archive"


def test_a_copy_that_is_cut_short_or_overtaken_cannot_be_used_but_can_be_repeated(scratch):
    work(scratch, *news(FERRIES, 1))
    many = {Key("many", b"%d" % number): b"." for number in range(1200)}
    scratch.store.commit(Change(writes=many))

    def interrupt(done, total):
        raise KeyboardInterrupt

    def meddle(done, total):
        configure(scratch.store, "harbour", {"words": 50})

    with closing(open_embedded(None)) as target:
        for trouble, error in ((interrupt, KeyboardInterrupt), (meddle, PnrError)):
            with pytest.raises(error):
                copying.copy_store(scratch.store, target, same_log=False, on_progress=trouble)
            with pytest.raises(PnrError, match="has not finished"):
                migrate(target.store)
        target.store.commit(Change(writes={Key("stale", b""): b"."}, timers={"stale": 1.0}))
        copying.require_copyable(scratch.store, target.store)
        copying.copy_store(scratch.store, target, same_log=False, on_progress=lambda *_: None)
        migrate(target.store)
        assert target.store.spaces() == scratch.store.spaces()
        assert target.store.scan("many") == scratch.store.scan("many")
        assert "stale" not in target.store.due(float("inf"))
        assert list_topics(target.store)[1].settings.words == 50


def test_an_empty_source_a_used_target_and_running_workers_are_refused(scratch):
    with closing(open_embedded(None)) as target:
        with pytest.raises(PnrError, match="nothing to copy"):
            copying.require_copyable(scratch.store, target.store)
        work(scratch, article(FIRE))
        with pytest.raises(PnrError, match="holds data"):
            copying.require_copyable(scratch.store, scratch.store)
        presence.announce(scratch.store, "one", presence.Heartbeat(time.time()))
        with pytest.raises(PnrError, match="running on the source"):
            copying.require_copyable(scratch.store, target.store)
