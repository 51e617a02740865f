"""The migration runner, with invented steps in real processes that are really killed."""

import signal
import subprocess
from contextlib import closing

import pytest

from pnr_service.ports import Change, Key
from pnr_service.runtime.worker import Worker
from pnr_service.storage import migrations
from pnr_service.storage.keys import BOOKMARK, FORMAT
from tests.service.storage import later_release
from tests.service.storage.later_release import FIRST, SPACE, STEPS
from tests.service.story import FERRIES, FIRE, article, send, summaries, work
from tests.waiting import eventually

DONE = [b"%d" % max(STEPS), None]


def fill(store, names):
    store.commit(Change(writes={Key(SPACE, name): b"." for name in names}))


def trails(store):
    return [trail.decode() for _, trail in sorted(store.scan(SPACE).items())]


@pytest.fixture
def upgrade(monkeypatch):
    def install(steps=STEPS):
        monkeypatch.setattr(migrations, "STEPS", steps)
        monkeypatch.setattr(migrations, "FORMAT_VERSION", max(steps))

    return install


def test_steps_are_numbered_without_a_gap():
    assert list(migrations.STEPS) == list(range(2, migrations.FORMAT_VERSION + 1))


def test_a_kill_after_any_commit_repeats_and_skips_nothing(installation, backend):
    fill(backend.store, [b"", b"\0"])
    installation.program = [later_release.__file__]
    installation.environment["COMMITS"] = "1"
    seen = []
    while backend.store.read([FORMAT, BOOKMARK]) != DONE:
        installation.run("status", status=-signal.SIGKILL)
        seen.append(" ".join(trails(backend.store)))
        assert len(seen) < 20
    assert list(dict.fromkeys(seen)) == [". .", ".a .", ".a .a", ".ab .a", ".ab .ab"]
    del installation.environment["COMMITS"]
    assert "migrating" not in installation.run("status").stderr


def test_workers_that_start_at_once_share_it_and_outlive_each_other(installation, backend):
    work(backend, article(FIRE))
    send(backend, article(FERRIES, 2))
    fill(backend.store, [b"%d" % number for number in range(200)])
    installation.program = [later_release.__file__]
    victim, *others = [
        installation.start("worker", "--drain", "--flush", stderr=subprocess.PIPE) for _ in range(4)
    ]
    assert "migrating the store" in victim.stderr.readline()
    victim.kill()
    assert backend.store.read([FORMAT, BOOKMARK]) != DONE, "the kill came too late to tell"

    for worker in others:
        log = worker.communicate(timeout=120)[1]
        assert worker.returncode == 0, log
    assert trails(backend.store) == [".ab"] * 200
    assert backend.store.read([FORMAT, BOOKMARK]) == DONE
    assert [summary.text for summary in summaries(backend)] == [FIRE, FERRIES]


def test_an_older_worker_stops_before_any_piece_is_converted(installation, backend):
    fill(backend.store, [b"one"])
    older = installation.start("worker", stderr=subprocess.PIPE)
    send(backend, article(FIRE))
    eventually(lambda: backend.store.due(float("inf")))
    installation.program = [later_release.__file__]
    installation.environment["COMMITS"] = "1"
    installation.run("status", status=-signal.SIGKILL)

    assert f"format version {FIRST}, newer" in older.communicate(timeout=60)[1]
    assert (older.returncode, trails(backend.store)) == (1, ["."])


def test_an_older_backup_under_a_running_worker_is_migrated_first(backend, upgrade):
    work(backend)
    fill(backend.store, [b"one"])
    with closing(Worker(backend)) as worker:
        upgrade()
        worker.tidy()
    assert trails(backend.store) == [".ab"]


def test_a_step_that_fails_keeps_its_place(backend, upgrade):
    def refuse_two(transaction, name):
        STEPS[FIRST].convert(transaction, name)
        if name == b"two":
            raise ValueError("cannot convert")

    fill(backend.store, [b"one", b"two"])
    upgrade(STEPS | {FIRST: STEPS[FIRST]._replace(convert=refuse_two)})
    with pytest.raises(ValueError, match="cannot convert"):
        migrations.migrate(backend.store)
    assert trails(backend.store) == [".a", "."]
    upgrade()
    migrations.migrate(backend.store)
    assert trails(backend.store) == [".ab", ".ab"]


def test_a_new_store_needs_no_step(installation, upgrade):
    upgrade(dict.fromkeys(STEPS))
    with closing(installation.open()) as backend:
        assert backend.store.read([FORMAT, BOOKMARK]) == DONE
