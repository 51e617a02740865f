"""What goes to the archive and when, and that nothing stays there that should not."""

import sqlite3
import threading
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

import pytest
import redis

from pnr_service.adapters.config import RedisConfig
from pnr_service.adapters.objects.addresses import open_archive
from pnr_service.adapters.redis.store import RedisStore
from pnr_service.errors import StoreFullError, UnavailableError
from pnr_service.runtime import archivist
from pnr_service.runtime.archivist import GATHER_SECONDS, GRACE_SECONDS, Archivist, finish_archiving
from pnr_service.runtime.metrics import Metrics
from pnr_service.runtime.running import run_worker
from pnr_service.runtime.supervisor import supervised
from pnr_service.storage.archived import Address, with_archive
from pnr_service.storage.archiving import waiting_batches
from pnr_service.storage.buckets import Buckets
from pnr_service.storage.headers import configure, delete_topic, list_topics
from pnr_service.storage.keys import TopicKeys
from pnr_service.topics import history
from tests.servers import Stack
from tests.service.story import FIRE, article, send, work
from tests.waiting import eventually


class Crash(BaseException):
    pass


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


def cargo(n):
    return f"The ship Vessel{n} unloaded its cargo{n} at the pier{n} before the storm{n} came."


def hourly(backend, hours, **fields):
    """A batch for each hour."""
    ships = (article(cargo(n), id=str(n), published=1_772_000_000 + 3600 * n) for n in hours)
    work(backend, *(one | fields for one in ships), flush=True)


def text_of(backend, hour):
    return history.source_document(backend.store, "harbour", str(hour)).text


@contextmanager
def after_a_put(backend, monkeypatch, then):
    archive = backend.archive_link.archive()
    put, once = archive.put, [then]

    def put_and_then(name, data):
        put(name, data)
        if once:
            once.pop()()

    with monkeypatch.context() as patch:
        patch.setattr(archive, "put", put_and_then)
        yield
    assert not once


def crash():
    raise Crash


def test_small_batches_gather_into_one_pack(connect, folder):
    backend, clock = connect(folder.url), Clock()
    keeper = Archivist(backend, clock=clock)
    for hour in range(5):
        hourly(backend, [hour])
        keeper.tend()
    assert folder.batches == [(1, 1)]
    clock.now += GATHER_SECONDS
    keeper.tend()
    assert folder.batches == [(1, 1), (2, 5)]


def test_a_full_pack_does_not_wait(connect, folder, monkeypatch):
    monkeypatch.setattr("pnr_service.storage.archiving.PACK_DOCUMENTS", 3)
    backend = connect(folder.url)
    keeper = Archivist(backend, clock=Clock())
    for hours in (range(7), range(7, 9), range(9, 10)):
        hourly(backend, hours)
        keeper.tend()
    assert folder.batches == [(1, 3), (4, 6), (7, 7), (8, 10)]


def test_packs_follow_retention_after_a_grace(connect, place):
    backend, clock = connect(place.url), Clock()
    keeper = Archivist(backend, clock=clock)
    configure(backend.store, "harbour", {"retain": "10h"})
    hourly(backend, range(6))
    keeper.tend()
    assert place.batches == [(1, 2), (3, 4), (5, 6)]
    hourly(backend, [13])
    keeper.tend()
    assert len(place.batches) == 3
    clock.now += GRACE_SECONDS
    keeper.tend()
    assert place.batches == [(3, 4), (5, 6)]
    assert text_of(backend, 3) == cargo(3)
    hourly(backend, [40])
    finish_archiving(backend)
    assert place.batches == [(8, 8)]


def test_deleting_a_topic_takes_its_packs_and_no_others(connect, place):
    backend = connect(place.url)
    hourly(backend, range(3))
    hourly(backend, range(1), topic="other")
    finish_archiving(backend)
    delete_topic(connect(), "harbour")
    assert place.batches == [(1, 1)]
    hourly(backend, [9])
    finish_archiving(backend)
    assert (place.batches, text_of(backend, 9)) == ([(1, 1), (4, 4)], cargo(9))


def test_a_crash_before_the_commit_leaves_no_orphan(connect, place, monkeypatch):
    backend = connect(place.url)
    hourly(backend, range(2))
    with after_a_put(backend, monkeypatch, crash), pytest.raises(Crash):
        finish_archiving(backend)
    assert text_of(backend, 0) == cargo(0)
    hourly(backend, [2])
    finish_archiving(connect())
    assert (place.batches, text_of(backend, 0)) == ([(1, 3)], cargo(0))


def test_a_file_that_was_cut_off_is_swept(connect, folder):
    backend = connect(folder.url)
    hourly(backend, range(2))
    finish_archiving(backend)
    [pack] = Path(folder.url).rglob(folder.packs[0])
    pack.with_name(f"{pack.name}.0a1b2c3d.part").write_bytes(b"half")
    pack.with_name("notes.txt").write_text("not ours")
    finish_archiving(backend)
    assert folder.packs == [pack.name, "notes.txt"]


def test_a_lost_reply_to_the_commit_loses_nothing(connect, folder, monkeypatch):
    backend = connect(folder.url)
    hourly(backend, range(2))
    store, keeper = backend.archive_link.plain_store, Archivist(backend)
    commit = store.commit

    def unanswered(change):
        commit(change)
        raise UnavailableError("no reply")

    with monkeypatch.context() as patch, pytest.raises(UnavailableError):
        patch.setattr(store, "commit", unanswered)
        keeper.tend()
    keeper.tend()
    assert (folder.batches, text_of(backend, 1)) == ([(1, 2)], cargo(1))


@pytest.mark.parametrize("crashes", [False, True])
def test_a_topic_deleted_during_a_move_leaves_nothing(connect, folder, monkeypatch, crashes):
    backend = connect(folder.url)
    hourly(backend, range(2))
    archive = backend.archive_link.archive()
    put = archive.put

    def late_put(name, data):
        delete_topic(connect(), "harbour")
        put(name, data)
        if crashes:
            crash()

    monkeypatch.setattr(archive, "put", late_put)
    if crashes:
        with pytest.raises(Crash):
            finish_archiving(backend)
        assert folder.batches == [(1, 2)]
        backend = connect()
    finish_archiving(backend)
    assert (folder.packs, backend.store.scan(TopicKeys("harbour").space)) == ([], {})


def test_two_movers_leave_one_pack(connect, folder, monkeypatch):
    backend = connect(folder.url)
    hourly(backend, range(2))
    with after_a_put(backend, monkeypatch, lambda: finish_archiving(connect())):
        finish_archiving(backend)
    assert (folder.batches, text_of(backend, 1)) == ([(1, 2)], cargo(1))


def test_a_move_neither_waits_for_a_quiet_topic_nor_undoes_a_revision(connect, folder, monkeypatch):
    backend = connect(folder.url)
    hourly(backend, range(2))
    revised = f"{cargo(0)} {FIRE}"
    with after_a_put(backend, monkeypatch, lambda: hourly(backend, [2], id="0", text=revised)):
        finish_archiving(backend)
    assert (folder.batches[0], text_of(backend, 0)) == ((1, 2), revised)


def test_batches_that_expire_during_a_move_leave_no_pointer(connect, folder, monkeypatch):
    backend = connect(folder.url)
    configure(backend.store, "harbour", {"retain": "10h"})
    hourly(backend, range(2))
    with after_a_put(backend, monkeypatch, lambda: hourly(backend, [30])):
        finish_archiving(backend)
    assert folder.packs == []
    assert backend.store.read([TopicKeys("harbour").body(0)]) == [None]


def test_a_store_that_is_rolled_back_leaves_no_orphan(connect, embedded, folder):
    backend, clock = connect(folder.url), Clock()
    keeper = Archivist(backend, clock=clock)
    hourly(backend, range(2))
    [file] = (embedded.folder / "data").glob("*.sqlite3")
    with closing(sqlite3.connect(file)) as live, closing(sqlite3.connect(":memory:")) as backup:
        live.backup(backup)
        for hours in ([], [2], [3]):
            hourly(backend, hours)
            clock.now += GATHER_SECONDS
            keeper.tend()
        backup.backup(live)
    keeper.tend()
    assert folder.batches == [(1, 2), (3, 3), (4, 4)]
    hourly(backend, [2, 3])
    clock.now += GATHER_SECONDS
    keeper.tend()
    assert (folder.batches, text_of(backend, 3)) == ([(1, 2), (3, 4)], cargo(3))


@contextmanager
def a_hasty_worker(backend, monkeypatch):
    monkeypatch.setattr(archivist, "_PAUSE_SECONDS", 0.05)
    monkeypatch.setattr("pnr_service.runtime.running._TIDY_SECONDS", 0.05)
    monkeypatch.setattr("pnr_service.runtime.running._POLL_SECONDS", 0.05)
    metrics = Metrics()
    with supervised({"worker": partial(run_worker, backend, observer=metrics)}, threading.Event()):
        yield metrics


def test_a_running_worker_closes_batches_while_the_archive_is_away(
    connect, folder, monkeypatch, caplog
):
    backend, root = connect(folder.url), Path(folder.url)
    configure(backend.store, "harbour", {"max_documents": 1})
    away = root.rename(root.with_name("unmounted"))
    with a_hasty_worker(backend, monkeypatch) as metrics:
        send(backend, article(cargo(0), id="0"))
        eventually(lambda: "cannot write to the archive" in caplog.text)
        assert metrics.registry.get_sample_value("pnr_archive_failures_total")
        assert history.summary_page(backend.store, "harbour").summaries
        away.rename(root)
        eventually(lambda: folder.packs and not folder.packs[0].endswith(".part"))
    assert text_of(backend, 0) == cargo(0)


@pytest.mark.parametrize("drains", [False, True])
def test_switching_it_on_frees_a_full_redis(scratch, folder, monkeypatch, drains):
    with Stack(only="redis") as stack, redis.from_url(stack.redis) as server:
        store = RedisStore(RedisConfig(url=stack.redis), "pnr", Buckets)
        backend = scratch._replace(store=store)
        hourly(backend, range(3))
        server.config_set("maxmemory", 1)
        backend = with_archive(backend, "pnr", Address(folder.url), open_archive)
        with closing(store):
            if drains:
                # No text that is moved gets it below that limit.
                with pytest.raises(StoreFullError):
                    hourly(backend, [3])
            else:
                with a_hasty_worker(backend, monkeypatch):
                    eventually(lambda: not waiting_batches(store, list_topics(store)))
            assert (folder.batches, text_of(backend, 0)) == ([(1, 3)], cargo(0))
