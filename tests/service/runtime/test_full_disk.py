"""A command on a full disk says so at once, and loses nothing."""

import resource
import subprocess
import sys
from contextlib import closing

import pytest

from pnr_service.adapters.sqlite.database import Database
from pnr_service.adapters.sqlite.log import SqliteLog
from pnr_service.adapters.sqlite.store import SqliteStore
from pnr_service.errors import DiskError
from pnr_service.runtime.draining import flush
from tests.service.story import FIRE, article, json_lines, lines, send

NEWS = [article(f"{FIRE} Berth {number} is shut. " * 10) for number in range(60)]


def test_a_drain_does_not_wait_for_room(scratch, caplog):
    with closing(Database(None)) as database:
        backend = scratch._replace(log=SqliteLog(database, "pnr"), store=SqliteStore(database))
        send(backend, *NEWS)
        with database.reading() as connection:
            connection.execute("PRAGMA max_page_count = 1")
        with pytest.raises(DiskError, match="disk is full; make room in TMPDIR"):
            flush(backend)
    assert "waiting" not in caplog.text


def test_flush_fails_with_one_line_and_works_once_there_is_room(embedded):
    embedded.run("publish", "-", stdin=lines(*NEWS))
    refused = subprocess.run(
        [sys.executable, *embedded.program, "flush"],
        env=embedded.environment | {"PYTHONDONTWRITEBYTECODE": "1"},
        capture_output=True,
        text=True,
        timeout=50,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000)),
    )
    [line] = refused.stderr.splitlines()
    assert refused.returncode == 1 and "make room on its disk" in line
    [summary] = json_lines(embedded.run("flush", "--format", "jsonl").stdout)
    assert summary["counts"]["documents"] == len(NEWS)
