"""What other producers and operators may do to the log."""

import json
import os
import tracemalloc
from contextlib import closing

import pytest
from kafka import KafkaProducer, TopicPartition
from kafka.admin import ConfigResource

from pnr_service.adapters.config import KafkaConfig
from pnr_service.adapters.kafka.log import KafkaLog
from pnr_service.errors import UnavailableError
from pnr_service.ports import Message, StreamFilter
from pnr_service.storage import outbox
from pnr_service.storage.headers import configure, read_topic
from tests.faults import verdict
from tests.faults.probing import Probes
from tests.faults.rig import frozen
from tests.servers import unique_prefix
from tests.waiting import eventually


def producing(rig, **options):
    return closing(KafkaProducer(bootstrap_servers=rig.stack.kafka, **options))


def causes(output):
    return [rejection["cause"] for rejection in verdict.first_deliveries(output.rejections)]


def test_records_that_left_the_log_unread_are_named(rig, admin):
    probes = Probes()
    worker = rig.start_worker("--metrics-port", probes.port)
    rig.feed(0)
    rig.catch_up()
    [(partition, span)] = [(p, span) for p, span in rig.spans().items() if span.end]
    key = rig.workload.records[0][0]
    with frozen(worker.pid):
        # More than a fetch that is already waiting can bring.
        for _ in range(8):
            rig.backend.log.append([Message(rig.documents, key, os.urandom(900_000))])
        admin.delete_records({TopicPartition(*partition): span.end + 8})
    rig.feed(0)
    rig.until(lambda: probes.metric("pnr_lost_records_total"), "the loss to be counted")

    lost = int(probes.metric("pnr_lost_records_total"))
    *read, loss = causes(rig.finish())
    assert lost + len(read) == 8
    assert loss.startswith(f"{lost} records are missing: offsets {10 - lost} to 9 ")
    assert f"error: {partition}: {loss}" in worker.log


def test_a_drain_that_finds_records_missing_does_not_end_as_if_all_were_well(rig, admin):
    assert rig.start("worker", "--drain").wait() == 0
    rig.feed(0)
    admin.delete_records({TopicPartition(*p): span.end for p, span in rig.spans().items()})
    again = rig.start("worker", "--drain")
    assert again.wait() == 3
    assert "2 records are missing: offsets 0 to 1" in again.log


def test_a_replaced_log_is_read_from_its_start(rig, admin):
    worker = rig.start_worker()
    rig.feed(0)
    rig.catch_up()
    admin.delete_topics([rig.documents])
    rig.until(lambda: f"no topic {rig.documents}" in worker.log, "the cause to be named")
    # Any command makes the topics that are missing.
    assert rig.start("status", PNR_PARTITIONS="4").wait() == 0
    rig.until(lambda: "it was replaced or cut" in worker.log, "the worker to notice")
    rig.feed(0)
    count, extra = rig.breaches()
    assert "rejections" in count and "records may be missing" in extra


def test_aborted_records_and_markers_count_for_nothing(rig):
    with producing(rig, transactional_id=rig.prefix) as producer:
        producer.init_transactions()
        for _ in range(2):
            producer.begin_transaction()
            for key, value in rig.workload.more(15):
                producer.send(rig.documents, value, key.encode()).get(60)
            producer.commit_transaction()
            producer.begin_transaction()
            for topic in rig.workload.topics:
                withdrawn = json.dumps({"topic": topic, "text": "This was never said."})
                producer.send(rig.documents, withdrawn.encode(), topic.encode()).get(60)
            producer.abort_transaction()
    # Every partition in use now ends in aborted records and a marker.
    rig.start_worker()
    offsets = len(rig.workload.records) + 2 * len(rig.workload.topics)
    rig.until(lambda: sum(span.end for span in rig.spans().values()) > offsets, "the markers")
    assert rig.breaches() == []


@pytest.mark.parametrize("codec", ["gzip", "lz4", "zstd"])
def test_a_batch_that_unpacks_to_far_more_is_read_a_piece_at_a_time(rig, codec):
    sizes = [30_000_000] + [1_000_000] * 100
    options = {"batch_size": 200_000_000, "max_request_size": 200_000_000, "linger_ms": 60_000}
    with producing(rig, compression_type=codec, **options) as producer:
        sent = [producer.send(rig.documents, bytes(size), partition=0) for size in sizes]
        producer.flush()
        assert [future.get(60).offset for future in sent] == list(range(len(sizes)))

    def from_start(partitions):
        return dict.fromkeys(partitions, 0)

    tracemalloc.start()
    with closing(rig.backend.log.reader(StreamFilter(rig.documents), from_start)) as reader:
        [fetch] = eventually(lambda: reader.poll(1.0), "the batch")
        peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < sum(sizes) / 4
    assert "over the limit of 900 kB" in fetch.records[0].cause
    assert fetch.records[1].value == bytes(1_000_000)


def test_a_header_name_that_is_not_text_does_no_harm(rig):
    class Binary(str):
        def encode(self, *_):
            return b"\xff" * len(self)

    with producing(rig) as producer:
        for key, value in rig.workload.more(10):
            producer.send(rig.documents, value, key.encode(), [(Binary("ab"), b"")]).get(60)
    rig.start_worker()
    assert rig.breaches() == []


def test_a_summary_that_the_broker_refuses_waits_in_the_outbox(rig, admin):
    def limit(size):
        name = rig.backend.log.streams.summaries
        admin.alter_configs([ConfigResource("TOPIC", name, {"max.message.bytes": str(size)})])

    limit(100)
    rig.feed(0)
    worker = rig.start_worker()
    rig.until(lambda: "MessageSizeTooLarge" in worker.log, "the cause to be named")
    assert f"(sending to {rig.prefix}.summaries)" in worker.log
    assert outbox.waiting(rig.backend.store)
    limit(1_000_000)
    assert rig.breaches() == []


def test_a_compacted_log_is_refused_and_a_limit_in_bytes_is_warned_of(rig, admin):
    def status_after(settings, expected):
        admin.alter_configs([ConfigResource("TOPIC", rig.documents, settings)])
        eventually(lambda: expected in " ".join(rig.backend.log.concerns()), "the setting")
        status = rig.start("status")
        assert status.wait() == 0 and expected in status.log

    status_after({"retention.bytes": "5000"}, "only 5,000 bytes in each partition")
    status_after({"cleanup.policy": "compact,delete"}, "is compacted")
    source = rig.folder / "news.jsonl"
    source.write_bytes(b"\n".join(value for _, value in rig.workload.more(0)))
    for arguments in (["publish", source], ["worker"], ["worker", "--drain", "--flush"]):
        program = rig.start(*arguments)
        assert program.wait() == 1 and "set its cleanup.policy to delete" in program.log
    assert rig.lag() == 0


def test_an_open_transaction_is_named_and_holds_up_only_its_own_partition(rig):
    log, store = rig.backend.log, rig.backend.store
    by_partition = {log.partition_number(f"t{n}", len(rig.spans())): f"t{n}" for n in range(20)}
    stuck, free = by_partition[0], by_partition[1]

    def publish(topic, text):
        record = {"topic": topic, "text": text, "published": "2026-03-02T08:15:00Z"}
        log.append([Message(rig.documents, topic, json.dumps(record).encode())])

    for topic in (stuck, free):
        configure(store, topic, {"idle": "1s"})
        publish(topic, "A fire closed the north harbour on Monday.")
    with producing(rig, transactional_id=rig.prefix) as producer:
        producer.init_transactions()
        producer.begin_transaction()
        producer.send(rig.documents, b"withdrawn", partition=0).get(60)
        publish(stuck, "Two of the five berths reopened at noon.")
        drain = rig.start("worker", "--drain", "--flush")
        assert drain.wait() == 1 and "open transaction" in drain.log
        assert [read_topic(store, name).last_batch for name in (stuck, free)] == [0, 1]
        status = rig.start("status")
        assert status.wait() == 0 and "2 records waiting" in status.output
        assert "partition 0 cannot be read past offset 1" in status.log

        publish(free, "The east quay will stay shut until May.")
        rig.start_worker()
        rig.until(lambda: read_topic(store, free).last_batch == 2, "a close by the clock")
        assert read_topic(store, stuck).last_batch == 0
        producer.abort_transaction()
    closed = rig.until(lambda: read_topic(store, stuck).latest, "the other close")
    assert closed.tally.documents == 2


def test_a_topic_that_cannot_be_made_is_explained(servers):
    with pytest.raises(UnavailableError, match=r"cannot create the topic.*replication factor of 3"):
        KafkaLog(KafkaConfig(hosts=servers.kafka, replication=3), unique_prefix())
