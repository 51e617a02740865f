"""`pnr` as a release two formats on. With COMMITS set, it is killed after that many."""

import os
import signal
import time
from itertools import count

from pnr_service import cli
from pnr_service.ports import Key
from pnr_service.storage import migrations
from pnr_service.storage.transaction import Transaction

SPACE = "trails"
FIRST = migrations.FORMAT_VERSION + 1


def appending(mark):
    """A step that leaves a trace each time it runs, and trips over its own result."""

    def convert(transaction, name):
        time.sleep(0.005)
        [trail] = transaction.read([Key(SPACE, name)])
        assert not trail.endswith(mark)
        transaction.write(Key(SPACE, name), trail + mark)

    return migrations.Step(lambda store: store.scan(SPACE), convert)


STEPS = migrations.STEPS | {FIRST: appending(b"a"), FIRST + 1: appending(b"b")}


def die_after(commits):
    commit, numbers = Transaction.commit, count(1)

    def counted(transaction):
        applied = commit(transaction)
        if next(numbers) == commits:
            os.kill(os.getpid(), signal.SIGKILL)
        return applied

    Transaction.commit = counted


if __name__ == "__main__":
    migrations.STEPS, migrations.FORMAT_VERSION = STEPS, max(STEPS)
    die_after(int(os.environ.get("COMMITS", 0)))
    cli.main()
