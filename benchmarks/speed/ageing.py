"""One topic over 5,000 batches: the time of a close, and the size of the store."""

import random
import sqlite3
from collections import defaultdict
from contextlib import closing
from statistics import median

import redis
from msgspec.structs import replace

from benchmarks.speed.bench import START, Row, document, duration
from pnr_service.adapters.backends import open_embedded
from pnr_service.runtime.draining import drain
from pnr_service.runtime.observer import Observer
from pnr_service.storage.headers import configure
from pnr_service.storage.publishing import publish

BATCHES = 5000
# Closes differ much with their text, so fewer would not tell a tenth from chance.
TIMED = 500
CHECKPOINTS = (1500, 3000, BATCHES)


class CloseTimes(Observer):
    def __init__(self):
        self.seconds = defaultdict(list)

    def committed(self, work):
        for closed in work.closes:
            self.seconds[closed.topic.name].append(closed.seconds)


def hourly_documents(bench):
    # Shuffled, so that early and late batches hold the same kind of text.
    texts = bench.pieces(BATCHES + 1, 20)
    random.Random(0).shuffle(texts)
    return [document("news", n, START + 3600 * n, text) for n, text in enumerate(texts)]


def close_time(bench):
    """Nothing expires, so the memory of what was told holds all 5,000 batches."""
    documents, times = hourly_documents(bench), CloseTimes()
    # A young topic and an old one close batches in turn, so that a slow spell falls on both.
    past, timed = documents[:-TIMED], documents[-TIMED:]
    younger = [replace(one, topic="young") for one in past[TIMED // 2 - 500 :]]
    # Not the same text, or the second would find it in the caches.
    others = [
        replace(one, topic="young", text=early.text)
        for one, early in zip(timed, past, strict=False)
    ]
    pairs = [one for pair in zip(others, timed, strict=True) for one in pair]
    with bench.service(["news", "young"], retain="9999d") as (backend, _):
        publish(backend, past + younger)
        drain(backend)
        for start in range(0, len(pairs), 20):
            publish(backend, pairs[start : start + 20])
            drain(backend, observer=times)
    young, old = median(times.seconds["young"]), median(times.seconds["news"])
    yield Row(
        "A close near batch 5,000",
        duration(old),
        f"near batch 500, {duration(young)}",
        f"{old / young:.2f}×",
        "the same, within 10%",
        old <= 1.1 * young,
    )


def _settled_size(path):
    """Until a checkpoint, the file still has the size of some earlier moment, backlog and all."""
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return path.stat().st_size


def stored_size(bench):
    documents = hourly_documents(bench)

    def sizes(backend, measure):
        configure(backend.store, "news", {"retain": "7d"})
        for end in range(500, BATCHES + 1, 500):
            publish(backend, documents[end - 500 : end])
            drain(backend)
            if end in CHECKPOINTS:
                yield measure() / 1e6

    with bench.service() as (backend, flags), redis.Redis.from_url(bench.stack.redis) as server:
        keys = f"{flags[-1]}:*"
        in_redis = list(
            sizes(backend, lambda: sum(server.memory_usage(k, 0) for k in server.scan_iter(keys)))
        )
    with closing(open_embedded(bench.scratch)) as backend:
        in_sqlite = list(sizes(backend, lambda: _settled_size(bench.scratch / "pnr.sqlite3")))

    for name, megabytes in (("Redis", in_redis), ("SQLite", in_sqlite)):
        yield Row(
            f"{name} after 1,500, 3,000 and 5,000 hourly batches, `--retain 7d`",
            ", ".join(f"{size:.2f}" for size in megabytes) + " MB",
            "itself",
            f"{megabytes[-1] / megabytes[0]:.2f}×",
            "level, within 10%",
            megabytes[-1] <= 1.1 * megabytes[0],
        )
