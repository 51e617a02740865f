"""Each test shows, in the bare kafka-python, a fault that `workarounds.py` mends.

When one fails after an upgrade, remove its workaround, and then the test.
"""

import socket
import threading
import tracemalloc
from contextlib import closing, nullcontext, suppress
from types import SimpleNamespace

import pytest
from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer, TopicPartition
from kafka.consumer.fetcher import Fetcher
from kafka.errors import (
    CorruptRecordError,
    KafkaConnectionError,
    KafkaError,
    KafkaTimeoutError,
    OutOfOrderSequenceNumberError,
    SaslAuthenticationFailedError,
)
from kafka.net.compat import KafkaNetClient
from kafka.record.memory_records import MemoryRecords, MemoryRecordsBuilder

from pnr_service.adapters.kafka import workarounds
from tests.servers import unique_prefix
from tests.waiting import eventually

NONE, ZSTD = 0, 4


def batch(values, codec=NONE, headers=()):
    builder = MemoryRecordsBuilder(magic=2, compression_type=codec, batch_size=2**30)
    for value in values:
        builder.append(0, None, value, list(headers))
    builder.close()
    return bytes(builder.buffer())


def first_record(data):
    return Fetcher.PartitionRecords(0, TopicPartition("news", 0), MemoryRecords(data)).take(1)


def test_it_unpacks_a_whole_batch_for_one_record():
    packed = batch([bytes(100_000)] * 100, ZSTD)
    tracemalloc.start()
    first_record(packed)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes > 10_000_000


def test_it_raises_on_a_damaged_batch():
    with pytest.raises(CorruptRecordError):
        first_record(batch([b"DOOMED"]).replace(b"DOOMED", b"BROKEN"))


def test_it_raises_on_a_header_name_that_is_not_text():
    class Binary(str):
        def encode(self, *_):
            return b"\xff" * len(self)

    with pytest.raises((CorruptRecordError, UnicodeDecodeError)):
        first_record(batch([b"news"], headers=[(Binary("ab"), b"")]))


@pytest.fixture
def closed_port():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{unused.getsockname()[1]}"


@pytest.fixture
def failed_connection():
    """Gives what a bare constructor raised and logged, and the threads that it left."""
    networks = []

    def network(**options):
        networks.append(KafkaNetClient(**options))
        return networks[-1]

    def attempt(hosts):
        before = set(threading.enumerate())
        with workarounds.logged_causes() as causes, pytest.raises(KafkaError) as raised:
            KafkaAdminClient(
                bootstrap_servers=hosts, bootstrap_timeout_ms=500, kafka_client=network
            )
        return SimpleNamespace(
            error=raised.value, causes=causes, threads=set(threading.enumerate()) - before
        )

    yield attempt
    for one in networks:
        one.close()


def test_it_reports_a_refused_connection_as_a_time_out(failed_connection, closed_port):
    failure = failed_connection(closed_port)
    assert (
        isinstance(failure.error, KafkaTimeoutError) and "refused" not in str(failure.error).lower()
    )
    assert "refused" in str(failure.causes[0]).lower()
    assert not workarounds.is_hang_up(failure.causes[0])


def test_its_failed_constructor_leaves_a_thread(failed_connection, closed_port):
    assert failed_connection(closed_port).threads


def test_it_has_no_type_for_a_hang_up(failed_connection):
    def hang_up():
        with server.accept()[0] as connection:
            connection.recv(10_000)

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=hang_up, daemon=True).start()
        cause = failed_connection(f"127.0.0.1:{server.getsockname()[1]}").causes[0]
    assert type(cause) is KafkaConnectionError and workarounds.is_hang_up(cause)


def test_it_has_no_field_for_the_reason_of_a_refused_login():
    error = SaslAuthenticationFailedError("wrong password")
    fields = [getattr(error, name) for name in dir(error) if not name.startswith("_")]
    assert "wrong password" not in fields
    assert workarounds.login_refusal([error]) == "wrong password"


@pytest.fixture
def topic(servers):
    name = unique_prefix()
    with KafkaAdminClient(bootstrap_servers=servers.kafka) as admin:
        admin.create_topics({name: {"num_partitions": 2, "replication_factor": 1}})
        admin.wait_for_topics([name], 60_000)
    return name


@pytest.mark.parametrize("kind", [KafkaConsumer, KafkaProducer])
def test_it_ignores_the_option_not_to_make_topics(servers, kind):
    with closing(kind(bootstrap_servers=servers.kafka, allow_auto_create_topics=False)) as client:
        network = client._client if kind is KafkaConsumer else client._sender._client
        assert network.cluster.config["allow_auto_create_topics"]


def test_its_producer_goes_on_after_a_close_that_failed(servers, topic):
    producer = KafkaProducer(bootstrap_servers=servers.kafka)
    producer.send(topic, b"first").get(60)
    # With its I/O thread held up, the next record cannot be acknowledged.
    release = threading.Event()
    producer._sender._client._net.call_soon_threadsafe(lambda: release.wait(60))
    producer.send(topic, b"second")
    with suppress(KafkaTimeoutError):
        producer.close(timeout=0)
    was_told_to_stop = not producer._sender._running
    release.set()
    workarounds.abandon(producer)
    assert not was_told_to_stop


@pytest.mark.parametrize(("mended", "overtakers"), [(False, 3), (True, 0)])
def test_its_records_overtake_one_that_failed(servers, topic, mended, overtakers):
    producer = KafkaProducer(bootstrap_servers=servers.kafka, enable_idempotence=True, batch_size=1)
    home = producer.send(topic, b"first", b"key").get(60).topic_partition
    # As if a new leader lacked earlier records: the broker refuses the next batch.
    producer._transaction_manager.set_sequence_number(home, 100)
    held, release = threading.Event(), threading.Event()
    producer._sender._client._net.call_soon_threadsafe(lambda: held.set() or release.wait(60))
    assert held.wait(60)
    bare = nullcontext(lambda topic, key, value: producer.send(topic, value, key))
    with (
        pytest.raises(OutOfOrderSequenceNumberError),
        workarounds.stopping_at_a_failure(producer) if mended else bare as send,
    ):
        futures = [send(topic, b"key", b"news") for _ in range(4)]
        release.set()
        # Whichever is asked first, the cause is the one that stopped them all.
        for future in reversed(futures):
            future.get(60)
    workarounds.abandon(producer)
    with closing(KafkaConsumer(bootstrap_servers=servers.kafka)) as consumer:
        assert consumer.end_offsets([home]) == {home: 1 + overtakers}


def test_it_fetches_without_a_partition_that_has_records_waiting(servers, topic):
    busy, idle = partitions = [TopicPartition(topic, number) for number in (0, 1)]
    with closing(KafkaProducer(bootstrap_servers=servers.kafka)) as producer:
        producer.send(topic, b"news", partition=busy.partition).get(60)
    with closing(KafkaConsumer(bootstrap_servers=servers.kafka)) as consumer:
        consumer.assign(partitions)
        for partition in partitions:
            consumer.seek(partition, 0)
        consumer.partitions_for_topic(topic)
        fetcher = consumer._fetcher
        eventually(fetcher.send_fetches)
        eventually(lambda: fetcher._completed_fetches and not fetcher.in_flight_fetches())
        # As if the idle partition's empty share of the reply had been taken.
        waiting = [one for one in fetcher._completed_fetches if one.topic_partition == busy]
        fetcher._completed_fetches.clear()
        fetcher._completed_fetches.extend(waiting)
        assert fetcher._fetchable_partitions() == [idle]
        assert fetcher.send_fetches()


def test_it_drops_a_join_that_outlasts_its_poll(servers, topic):
    with closing(KafkaConsumer(topic, bootstrap_servers=servers.kafka, group_id=topic)) as consumer:
        coordinator, joined = consumer._coordinator, []
        join = coordinator._do_join_and_sync_async

        async def slow_join():
            assignment = await join()
            await coordinator._manager._net.sleep(0.3)
            joined.append(assignment)
            return assignment

        coordinator._do_join_and_sync_async = slow_join
        while not joined:
            consumer.poll(50)
            if task := coordinator._join_task:
                eventually(lambda task=task: task.is_done)
        consumer.poll(200)
        assert not consumer.assignment()
        eventually(lambda: workarounds.finish_joining(consumer) or consumer.assignment())
