"""What Redis keeps for an article, with an archive and without, and what revisions cost."""

import time
from contextlib import closing

import redis
from msgspec.structs import replace

from benchmarks.speed.bench import START, Row, document, duration
from benchmarks.speed.workers import by_time
from pnr_service.adapters.backends import open_embedded, open_servers
from pnr_service.adapters.config import KafkaConfig, RedisConfig
from pnr_service.runtime.archivist import finish_archiving
from pnr_service.runtime.draining import close_open_batches, drain
from pnr_service.storage.headers import configure, list_topics
from pnr_service.storage.keys import TopicKeys
from pnr_service.storage.publishing import publish

TARGET_BYTES = {100: 600, 3: 2000, 2: 2000}


def with_an_archive(bench):
    """All the data as one topic, measured before and after the archive is switched on."""
    for size, target in TARGET_BYTES.items():
        documents = by_time(bench.documents)[: len(bench.documents) // size * size]
        documents = [replace(one, topic="news", published=START) for one in documents]
        folder, count = bench.scratch / f"archive-{size}", len(documents)
        with (
            bench.service(["news"], max_documents=size, retain="9999d") as (backend, flags),
            redis.Redis.from_url(bench.stack.redis) as server,
        ):
            publish(backend, documents)
            drain(backend)
            prefix, stack = flags[-1], bench.stack
            plain, _ = _kept(server, prefix)
            servers = KafkaConfig(hosts=stack.kafka), RedisConfig(url=stack.redis)
            with closing(open_servers(*servers, prefix, archive=str(folder))) as archived:
                started = time.process_time()
                finish_archiving(archived)
                seconds = time.process_time() - started
            kept, vectors = _kept(server, prefix)
        packs = [path.stat().st_size for path in folder.glob("*/*/*")]
        yield Row(
            f"Redis for each article, with an archive, in batches of {size}",
            f"{(kept - vectors) / count:,.0f} bytes, and {vectors / size / 1000:.1f} kB for each "
            f"of the latest batch; {sum(packs) / count:,.0f} bytes archived, in {len(packs)} "
            f"objects, at {duration(seconds / count)} of CPU",
            f"without, {(plain - vectors) / count:,.0f} bytes",
            f"{(kept - vectors) / (plain - vectors):.0%}",
            f"{target:,} bytes",
            (kept - vectors) / count <= target,
        )


def _kept(server, prefix):
    """The prefix's memory with all of Redis's overhead, and the bytes of the vectors in it."""
    names = list(server.scan_iter(f"{prefix}:*"))
    vectors = sum(
        len(value)
        for name in names
        if name.endswith(TopicKeys("news").space.encode())
        for _, value in server.hscan_iter(name, "v:*", 10_000)
    )
    return sum(server.memory_usage(name, samples=0) for name in names), vectors


def revisions(bench):
    def ticker(count):
        texts = bench.pieces(count, 1)
        return _work([document("news", "live", START + n, one) for n, one in enumerate(texts)])[0]

    ticker(60)
    few, many = ticker(600), ticker(6000)
    yield Row(
        "6,000 revisions of one id",
        f"{duration(many)} of CPU",
        f"600, {duration(few)}",
        f"{many / few:.1f}×",
        "12×",
        many <= 12 * few,
    )

    posts = bench.pieces(300, 4)
    texts = ["\n\n".join(posts[n::-1]) for n in range(len(posts))]
    _, stored = _work(
        [document("news", "live", START + 60 * n, one) for n, one in enumerate(texts)]
    )
    size = len(texts[-1].encode())
    yield Row(
        "A live blog, published again after each of 300 posts",
        f"{stored / 1000:,.0f} kB stored",
        f"its last text, {size / 1000:,.0f} kB",
        f"{stored / size:.1f}×",
    )


def _work(documents):
    """CPU time, and the bytes of keys and values that are left."""
    with closing(open_embedded(None)) as backend:
        configure(backend.store, "news", {"retain": "9999d"})
        publish(backend, documents)
        started = time.process_time()
        drain(backend)
        close_open_batches(backend)
        seconds = time.process_time() - started
        keys = TopicKeys(list_topics(backend.store)[0].name)
        entries = backend.store.scan(keys.space) | backend.store.scan(keys.memory_space)
    return seconds, sum(len(name) + len(value) for name, value in entries.items())
