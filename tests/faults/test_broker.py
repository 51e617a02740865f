"""Faults that need a broker of their own."""

import json
import signal
import threading
from contextlib import closing

import pytest

from pnr_service.adapters.config import KafkaConfig
from pnr_service.adapters.kafka.log import KafkaLog
from pnr_service.errors import UnavailableError
from pnr_service.ports import Message
from tests.faults import verdict
from tests.faults.harness import SERVER_FAULTS, WORKER_FAULTS, Harness
from tests.faults.probing import Probes
from tests.faults.rig import frozen
from tests.servers import Stack
from tests.waiting import eventually


@pytest.fixture(scope="module")
def stack():
    with Stack() as running:
        yield running


@pytest.fixture
def rig(make_rig, stack):
    yield make_rig(stack)
    stack.start()


def test_a_short_run_with_one_fault_of_every_kind(rig):
    harness = Harness(rig, seed=3)
    for name in harness.plan(len(WORKER_FAULTS | SERVER_FAULTS)):
        harness.inject(name)
    assert rig.breaches() == []


def test_worker_publisher_and_subscriber_across_an_outage(rig):
    probes = Probes()
    worker = rig.start_worker("--metrics-port", probes.port, "--log-format", "json")
    subscriber = rig.start("subscribe", "--from-start", "--format", "jsonl")
    rig.feed()
    rig.catch_up()
    rig.until(lambda: subscriber.output and probes.status("/readyz") == 200, "all to be at work")
    source = rig.folder / "more.jsonl"
    source.write_bytes(b"\n".join(value for _, value in rig.workload.more(0)))
    rig.traps.set("during the send", "stall")
    publisher = rig.start("publish", source)
    rig.until(rig.traps.victim, "the first document to be acknowledged")

    rig.stack.kill("kafka")
    rig.traps.release()
    too_late = rig.start("publish", source)
    assert (too_late.wait(), too_late.output) == (1, "")
    assert "cannot reach Kafka" in too_late.log and "refused" in too_late.log.lower()
    rig.until(lambda: probes.status("/readyz") == 503, "the worker to notice")
    rig.until(lambda: "cannot reach Kafka" in subscriber.log, "the subscriber to notice")
    assert probes.status("/healthz") == 200
    assert probes.metric("pnr_ready") == 0 and probes.metric("pnr_server_errors_total") > 0
    assert publisher.status != 0 and publisher.output == ""

    rig.start_broker()
    # On a busy machine the outage may have outlasted the publisher's patience.
    assert publisher.wait() == 0 or rig.start("publish", source).wait() == 0
    rig.until(lambda: probes.status("/readyz") == 200, "the worker to be ready")
    output = rig.finish()
    assert verdict.breaches(rig.workload, output) == []
    ids = sorted(summary["id"] for summary in verdict.first_deliveries(output.summaries))
    rig.until(lambda: subscriber.output.count("\n") >= len(ids), "the subscriber to catch up")
    subscriber.signal(signal.SIGTERM)
    assert subscriber.wait() == 0
    assert sorted(json.loads(line)["id"] for line in subscriber.output.splitlines()) == ids
    messages = [json.loads(line)["message"] for line in worker.log.splitlines()]
    assert any("Kafka" in message and "waiting for it" in message for message in messages)
    assert any(message.startswith("working again") for message in messages)


def test_a_silent_broker_fails_a_send_and_leaves_no_thread_behind(rig):
    config = KafkaConfig(hosts=rig.stack.kafka, timeout_seconds=2)
    log = eventually(lambda: KafkaLog(config, rig.prefix), "the broker")
    threads, message = set(threading.enumerate()), Message(rig.documents, "key", b"value")
    log.append([message])
    with closing(log), frozen(rig.stack.pid("kafka")):
        with pytest.raises(UnavailableError, match=f"Time.*sending to {rig.documents}"):
            log.append([message])
        with pytest.raises(UnavailableError, match="cannot reach Kafka"):
            KafkaLog(config, rig.prefix)
        eventually(lambda: set(threading.enumerate()) <= threads, "the threads to end", 10)


def test_a_damaged_batch_is_rejected_and_blocks_nothing(rig):
    topic, log = rig.workload.topics[0], rig.backend.log
    log.append([Message(rig.documents, topic, b"DOOMED")])
    number = log.partition_number(topic, len(rig.spans()))
    [segment] = (rig.stack.data_folder("kafka") / f"{rig.documents}-{number}").glob("*.log")
    with segment.open("r+b") as file:
        file.seek(segment.read_bytes().index(b"DOOMED"))
        file.write(b"BROKEN")
    rig.feed(60)
    rig.start_worker()

    count, extra = rig.breaches()
    assert "rejections" in count
    assert "offsets 0 to 0 are in a damaged batch: its checksum is wrong" in extra
