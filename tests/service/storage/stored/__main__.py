"""Write the fixture of a new format version: `python -m tests.service.storage.stored`.

A released version's fixture is never written again.
"""

import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path
from unittest import mock

from pnr_service.storage.migrations import FORMAT_VERSION
from tests.service.conftest import Installation
from tests.service.story import CHARGER, FERRIES, FIRE, SCHOOLS, article, injured, work

FEED, WEBHOOK = "http://127.0.0.1:9/harbour.rss", "http://127.0.0.1:9/hook"


def fill(installation):
    """A little of everything that is stored."""
    settings = ["--window", "1d", "--query", "port fire", "--history", "2", "--retain", "9999d"]
    installation.run("topic", "set", "harbour", *settings, "--webhook", WEBHOOK, "--allow-private")
    installation.run("feed", "add", "harbour", FEED, "--allow-private", "--no-check")
    with closing(installation.open()) as backend:
        work(backend, article(FIRE, topic="gone"), flush=True)
        work(
            backend,
            article(f"{FIRE} {injured(3)}", id="first", source="Coast Wire"),
            article(f"{FIRE} {injured(3)}", id="copy", source="Selden Post"),
            article(f"{FIRE} {injured(3)} {FERRIES}", day=2, id="first", source="Coast Wire"),
            b"not JSON",
        )
        # The second summary stays in the outbox.
        with mock.patch("pnr_service.storage.outbox.deliver"):
            work(backend, article(SCHOOLS, day=3, id="open"), article(CHARGER, day=3, id="too"))
    installation.run("topic", "delete", "gone")


def main():
    with tempfile.TemporaryDirectory() as folder:
        installation = Installation(Path(folder))
        installation.prefix = installation.environment["PNR_PREFIX"] = "pnr"
        fill(installation)
        with (
            closing(sqlite3.connect(Path(folder, "data", "pnr.sqlite3"))) as database,
            Path(__file__).with_name(f"format-{FORMAT_VERSION}.sql").open("x") as dump,
        ):
            dump.writelines(f"{line}\n" for line in database.iterdump())


if __name__ == "__main__":
    main()
