"""From sending the document that closes a batch to receiving its summary."""

import multiprocessing
import time
from contextlib import closing, contextmanager

import numpy as np
from kafka import KafkaConsumer, KafkaProducer, TopicPartition
from msgspec.structs import replace

from benchmarks.speed.bench import DAY, PNR, START, Row, document, duration, running
from benchmarks.speed.workers import DAILY, by_time, drain_all
from pnr_service.adapters.kafka.workarounds import fetch_only_when_drained
from pnr_service.model.documents import encode_document

ROUNDS = 300
WARM_UP_ROUNDS = 10


def consumer_of(hosts, *streams):
    consumer = KafkaConsumer(bootstrap_servers=hosts, auto_offset_reset="earliest")
    fetch_only_when_drained(consumer)
    numbers = {stream: consumer.partitions_for_topic(stream) for stream in streams}
    consumer.assign([TopicPartition(name, n) for name in streams for n in numbers[name]])
    return consumer


def echo(hosts, source, target):
    producer = KafkaProducer(bootstrap_servers=hosts)
    for record in consumer_of(hosts, source):
        producer.send(target, record.value, record.key).get()


def load(hosts, stream, records, per_second):
    producer, began = KafkaProducer(bootstrap_servers=hosts), time.monotonic()
    for number, (key, value) in enumerate(records):
        time.sleep(max(0.0, began + number / per_second - time.monotonic()))
        producer.send(stream, value, key)


@contextmanager
def in_background(target, *arguments):
    process = multiprocessing.get_context("spawn").Process(target=target, args=arguments)
    process.start()
    try:
        yield process
    finally:
        process.kill()
        process.join()


def closing_latency(bench):
    full_rate = len(bench.documents) / drain_all(bench)[0].seconds
    others = [(f"{one.topic}-{lap}", one) for lap in range(5) for one in by_time(bench.documents)]
    records = [(name.encode(), encode_document(replace(one, topic=name))) for name, one in others]
    topics, hosts = {"probe", *(name for name, _ in others)}, bench.stack.kafka
    with bench.service(topics, **DAILY) as (backend, flags), bench.service() as (bare, _):
        ours, theirs = backend.log.streams, bare.log.streams
        with (
            running([*PNR, "worker", *flags]),
            in_background(echo, hosts, theirs.documents, theirs.summaries),
            in_background(load, hosts, ours.documents, records, full_rate / 10) as loader,
            closing(KafkaProducer(bootstrap_servers=hosts)) as producer,
            closing(consumer_of(hosts, ours.summaries, theirs.summaries)) as consumer,
        ):
            times = np.array(list(_rounds(bench, producer, consumer, ours, theirs)))
            assert loader.is_alive(), "the background load ran out"
    served, echoed = np.percentile(times[WARM_UP_ROUNDS:], [50, 99], axis=0).T
    extra = served[1] - echoed[1]
    yield Row(
        f"Closing document to summary, beside {full_rate / 10:.0f} documents/s",
        f"median {duration(served[0])}, p99 {duration(served[1])}",
        f"an echo, median {duration(echoed[0])}, p99 {duration(echoed[1])}",
        f"p99 +{duration(extra)}",
        "+50 ms",
        bool(extra <= 0.05),
    )


def _rounds(bench, producer, consumer, ours, theirs):
    """Each batch has 400 sentences, and so has the one before it."""

    def round_trip(streams, value):
        began = time.perf_counter()
        producer.send(streams.documents, value, b"probe")
        next(r for r in consumer if (r.topic, r.key) == (streams.summaries, b"probe"))
        return time.perf_counter() - began

    texts = bench.pieces(10 * (WARM_UP_ROUNDS + ROUNDS + 1) + 1, 40)
    values = [
        encode_document(document("probe", n, START + n // 10 * DAY, f"{text} Item {n} ends."))
        for n, text in enumerate(texts)
    ]
    for number, value in enumerate(values):
        if number and number % 10 == 0:
            time.sleep(0.1)
            yield round_trip(ours, value), round_trip(theirs, value)
        else:
            producer.send(ours.documents, value, b"probe")
