"""What Redis keeps for an article, with an archive and without, and what revisions cost."""

import time
from contextlib import closing

import redis
from msgspec.structs import replace

from benchmarks.speed.bench import START, Row, document, duration
from benchmarks.speed.workers import by_time
from pnr_service.adapters.backends import open_embedded, open_servers
from pnr_service.adapters.config import KafkaConfig, RedisConfig
from pnr_service.ports import Change, Key
from pnr_service.runtime.archivist import finish_archiving
from pnr_service.runtime.draining import close_open_batches, drain
from pnr_service.storage.headers import configure, list_topics
from pnr_service.storage.keys import TopicKeys
from pnr_service.storage.publishing import publish

TARGET_BYTES = {100: 600, 3: 2000, 2: 2000}


def with_an_archive(bench):
    """All the data as one topic, measured before and after the archive is switched on."""
    vectors = sum(len(analysis.pack()) for analysis in bench.analyses) / len(bench.analyses)
    yield Row("An article's vectors, until it leaves collection A", f"{vectors / 1000:.1f} kB")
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
            _drop_vectors(backend.store)
            plain = _memory(server, prefix)
            servers = KafkaConfig(hosts=stack.kafka), RedisConfig(url=stack.redis)
            with closing(open_servers(*servers, prefix, archive=str(folder))) as archived:
                started = time.process_time()
                finish_archiving(archived)
                seconds = time.process_time() - started
            kept = _memory(server, prefix)
        packs = [path.stat().st_size for path in folder.glob("*/*/*")]
        yield Row(
            f"Redis for each article, with an archive, in batches of {size}",
            f"{kept / count:,.0f} bytes; {sum(packs) / count:,.0f} archived, in {len(packs)} "
            f"objects, at {duration(seconds / count)} of CPU",
            f"without, {plain / count:,.0f} bytes",
            f"{kept / plain:.0%}",
            f"{target:,} bytes",
            kept / count <= target,
        )


def _memory(server, prefix):
    """With all of Redis's own overhead."""
    return sum(server.memory_usage(name, samples=0) for name in server.scan_iter(f"{prefix}:*"))


def _drop_vectors(store):
    """They are the latest batch's alone, so they are no cost of retaining an article."""
    space = TopicKeys("news").space
    names = [name for name in store.scan(space) if name.startswith((b"v:", b"r:"))]
    store.commit(Change(writes={Key(space, name): None for name in names}))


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
