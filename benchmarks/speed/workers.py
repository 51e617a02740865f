"""Workers on a real Kafka and Redis: their rate, their costs, and how both scale."""

import time
from contextlib import ExitStack

import redis
from msgspec.structs import replace

from benchmarks.speed.bench import (
    DAY,
    PNR,
    START,
    Row,
    document,
    duration,
    in_turn,
    peak_megabytes,
    run,
    running,
    wait_until,
)
from benchmarks.speed.processes import ONE_JOB, replay_of
from pnr_service.ports import StreamFilter
from pnr_service.storage import positions, presence
from pnr_service.storage.publishing import publish

# Nothing may close by the clock while it is being measured.
DAILY = {"window": "1d", "idle": "1d", "retain": "9999d"}


def by_time(documents):
    return sorted(documents, key=lambda one: one.published)


def drain_all(bench):
    """One worker's run over all the data, and how Redis's counters moved during it."""
    with (
        bench.service({one.topic for one in bench.documents}, **DAILY) as (backend, flags),
        redis.Redis.from_url(bench.stack.redis) as server,
    ):
        publish(backend, by_time(bench.documents))
        before = server.info("all")
        drained = run([*PNR, "worker", "--drain", "--flush", *flags])
        after = server.info("all")
    moved = {
        name: after[name] - before[name]
        for name in after
        if type(after[name]) in (int, float) and name in before
    }
    return drained, moved


def one_worker(bench):
    (drained, moved), replayed = in_turn(
        lambda: drain_all(bench), lambda: replay_of(bench.files, *ONE_JOB), rounds=3
    )
    count = len(bench.documents)
    sentences = sum(len(analysis.sentences) for analysis in bench.analyses)
    ratio = drained.seconds / replayed.seconds
    yield Row(
        "One worker on Kafka and Redis",
        f"{duration(drained.seconds)}, {count / drained.seconds:.0f} documents/s",
        f"`pnr replay --jobs 1`, {duration(replayed.seconds)}",
        f"{ratio:.2f}×",
        "1.25×",
        ratio <= 1.25,
    )
    redis_seconds = moved["used_cpu_user"] + moved["used_cpu_sys"]
    yield Row(
        f"Cost of a document ({sentences / count:.0f} sentences)",
        f"worker CPU {duration(drained.cpu_seconds / count)}, "
        f"Redis CPU {duration(redis_seconds / count)}, "
        f"{moved['total_commands_processed'] / count:.1f} Redis commands, "
        f"{moved['total_net_input_bytes'] / count / 1000:.1f} kB sent to it, "
        f"{moved['used_memory'] / count / 1000:.1f} kB kept "
        f"({moved['used_memory'] / sentences:.0f} bytes a sentence)",
    )


def on_a_cluster(bench):
    """A topic for each month of each story, so that every node has work."""
    documents = by_time(
        replace(one, topic=f"{one.topic}-{int(one.published // (30 * DAY))}")
        for one in bench.documents
    )
    topics = {one.topic for one in documents}

    def drained(url):
        with bench.service(topics, url, **DAILY) as (backend, flags):
            publish(backend, documents)
            return run([*PNR, "worker", "--drain", "--flush", *flags])

    single, cluster = in_turn(
        lambda: drained(bench.stack.redis), lambda: drained(bench.cluster.redis), rounds=3
    )

    def rate(one):
        count = len(documents)
        return (
            f"{count / one.seconds:.0f} documents/s, CPU {duration(one.cpu_seconds / count)} each"
        )

    yield Row(
        f"One worker on a Redis Cluster of three primaries with replicas, {len(topics)} topics",
        rate(cluster),
        f"on one Redis, {rate(single)}",
        f"{single.seconds / cluster.seconds:.0%}, "
        f"by CPU {single.cpu_seconds / cluster.cpu_seconds:.0%}",
        "80%",
        single.seconds >= 0.8 * cluster.seconds,
    )


def seconds_to_work_through(bench, documents, worker_count, afterwards=lambda process: None):
    """From the first document sent until running workers have stored the last."""
    with (
        bench.service({one.topic for one in documents}, **DAILY) as (backend, flags),
        ExitStack() as stack,
    ):
        store, selection = backend.store, StreamFilter(backend.log.streams.documents)
        started = [
            stack.enter_context(running([*PNR, "worker", *flags])) for _ in range(worker_count)
        ]
        wait_until(lambda: len(presence.live_workers(store, time.time())) == worker_count)
        time.sleep(3)
        began = time.perf_counter()
        publish(backend, documents)
        spans = backend.log.spans(selection)
        wait_until(lambda: not any(positions.lag(store, spans).values()))
        return time.perf_counter() - began, afterwards(started[0])


def two_workers(bench):
    """Each story is copied to several topics, so that all partitions have work."""
    documents = [
        replace(one, topic=f"{one.topic}-{copy}-{int(one.published // (30 * DAY))}")
        for copy in range(2)
        for one in bench.documents
    ]
    one, two = (seconds_to_work_through(bench, by_time(documents), n)[0] for n in (1, 2))
    yield Row(
        "Two workers, on the same cores as both servers",
        f"{len(documents) / two:.0f} documents/s",
        f"one worker, {len(documents) / one:.0f} documents/s",
        f"{one / two:.2f}×",
    )


def many_topics(bench):
    def at_rest(process):
        time.sleep(3)
        return process.cpu_percent(10), peak_megabytes(process.pid)

    def rate(topics):
        # Three short documents a topic. The third closes a batch and leaves one open.
        texts = bench.pieces(3 * topics, 4)
        documents = [
            document(f"topic-{n // 3}", n, START + DAY * (n % 3 == 2), text)
            for n, text in enumerate(texts)
        ]
        seconds, rest = seconds_to_work_through(bench, by_time(documents), 1, at_rest)
        return len(documents) / seconds, rest

    (few, _), (many, (idle_percent, megabytes)) = rate(1000), rate(10_000)
    yield Row(
        "10,000 topics",
        f"{many:.0f} documents/s, {megabytes:.0f} MB, {idle_percent:.1f}% CPU when idle",
        f"1,000 topics, {few:.0f} documents/s",
        f"{many / few:.0%}",
        "80%, 500 MB, idle under 2%",
        many >= 0.8 * few and megabytes < 500 and idle_percent < 2,
    )
