"""Every use of kafka-python's private parts. Each mends a fault of the pinned version.

tests/service/adapters/test_kafka_workarounds.py shows each fault in the bare library.
"""

import gzip
import io
import logging
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, NamedTuple

import lz4.frame  # type: ignore[import-untyped]
import zstandard
from kafka.codec import snappy_decode
from kafka.consumer.fetcher import Fetcher
from kafka.errors import KafkaError, KafkaTimeoutError, SaslAuthenticationFailedError
from kafka.net.compat import KafkaNetClient
from kafka.record.default_records import DefaultRecord, DefaultRecordBatch
from kafka.record.util import decode_varint

from pnr_service.ports import Record

_JOIN_WAIT_MS = 3000
# Twice the largest document, so that a near miss is rejected with its exact size and its topic.
_RECORD_BYTES = 2_000_000
_SKIP_BYTES = 1_000_000
_DAMAGE = (ValueError, IndexError, EOFError, OSError, RuntimeError, zlib.error, zstandard.ZstdError)


def construct(kind: Callable[..., Any], **settings: Any) -> Any:
    """A client that makes no topics, and leaves no I/O thread or socket behind if it fails."""

    def network(**options: Any) -> Any:
        made = KafkaNetClient(**options)
        on_failure.callback(made.close)
        # The clients take this option but never pass it on. A topic that the broker made by itself
        # would have one partition, the producers' times and a week's retention.
        made.cluster.config["allow_auto_create_topics"] = False
        return made

    with ExitStack() as on_failure:
        client = kind(kafka_client=network, **settings)
        on_failure.pop_all()
    return client


@contextmanager
def logged_causes() -> Iterator[list[BaseException]]:
    """The client reports every failure to connect as a time-out, and only logs the cause."""
    causes: list[BaseException] = []

    def note(record: logging.LogRecord) -> bool:
        for argument in record.args or ():
            if isinstance(argument, BaseException) and not isinstance(argument, KafkaTimeoutError):
                causes.append(argument)
        return True

    client_logger = logging.getLogger("kafka.net.manager")
    client_logger.addFilter(note)
    try:
        yield causes
    finally:
        client_logger.removeFilter(note)


def is_hang_up(cause: BaseException) -> bool:
    """Only its words tell this from any other failure of a connection."""
    return "socket disconnected" in str(cause)


def login_refusal(causes: list[BaseException]) -> str | None:
    """The broker's reason, which the client keeps only behind the names of errors."""
    refusals = (one for one in causes if isinstance(one, SaslAuthenticationFailedError))
    return next((str(one).rpartition("Error: ")[2] for one in refusals), None)


def abandon(producer: Any) -> None:
    """With anything unsent, close() raises before it stops the thread that keeps resending."""
    producer._sender.force_close()
    with suppress(KafkaError):
        producer.close(timeout=0)


@contextmanager
def stopping_at_a_failure(producer: Any) -> Iterator[Callable[[str, bytes, bytes], Any]]:
    """A way to send, by which no record overtakes one that failed.

    The client goes on to a partition's next batch when one has timed out or is out of sequence.
    An idempotent producer has one batch in flight for each partition, and tells of its failure on
    the thread that would send the next, so it can be stopped in time.
    """
    causes: list[BaseException] = []

    def stop(cause: BaseException) -> None:
        causes.append(cause)
        producer._sender.force_close()

    try:
        yield lambda topic, key, value: producer.send(topic, value, key).add_errback(stop)
    except Exception:
        # The records that were stopped say only that the producer is closed.
        if causes:
            raise causes[0] from None
        raise


def finish_joining(consumer: Any) -> None:
    """The client drops a join that completes after the poll that began it has timed out.

    It then either rejoins, upsetting the whole group, or stays without partitions for good.
    So an unfinished join is kept wanted, and waited for here.
    """
    coordinator = consumer._coordinator
    if coordinator.rejoining:
        coordinator.request_rejoin()
    coordinator.poll(timeout_ms=_JOIN_WAIT_MS)


def fetch_only_when_drained(consumer: Any) -> None:
    """A fetch leaves out each partition that has records waiting to be taken.

    When a reply lands just before one is sent, the busiest partition is thus left unread until the
    broker gives up waiting on the others, half a second later.
    """
    fetcher = consumer._fetcher
    send_fetches = fetcher._send_fetches_async

    async def send_if_drained() -> Any:
        waiting = fetcher._completed_fetches or fetcher._next_partition_records
        return [] if waiting else await send_fetches()

    fetcher._send_fetches_async = send_if_drained


def unpack_safely(consumer: Any) -> None:
    """From now on the consumer drops keys and headers, and `as_record` reads what it yields.

    The client unpacks a batch whole, and a megabyte of zstd can hold many gigabytes. It also raises
    at every attempt to read past a damaged batch, or past a header name that is not UTF-8.
    """
    consumer._fetcher.PartitionRecords = lambda offset, partition, batches, **options: (
        Fetcher.PartitionRecords(offset, partition, _Batches(batches), **options)
    )


def as_record(consumed: Any) -> Record:
    arrival = float(consumed.timestamp) / 1000
    # On someone else's topic the producer sets the time. A missing or future one is no arrival.
    if consumed.timestamp_type != DefaultRecordBatch.LOG_APPEND_TIME:
        arrival = arrival if 0 < arrival <= time.time() else time.time()
    content = consumed.value if isinstance(consumed.value, _Unreadable) else [consumed.value]
    return Record(consumed.offset, arrival, *content)


class _Unreadable(NamedTuple):
    """Passes through the consumer in the place of a record's value."""

    start: bytes | None
    cause: str


class _Batches:
    def __init__(self, batches: Any) -> None:
        self._batches = batches

    def next_batch(self) -> Any:
        batch = self._batches.next_batch()
        if not isinstance(batch, DefaultRecordBatch) or batch.is_control_batch:
            return batch
        return _Batch(batch)


class _Batch:
    def __init__(self, batch: Any) -> None:
        self._batch = batch

    def __getattr__(self, name: str) -> Any:
        return getattr(self._batch, name)

    def validate_crc(self) -> bool:
        """A mismatch is reported in the place of the batch's records."""
        return True

    def __iter__(self) -> Iterator[Any]:
        batch, offset = self._batch, self._batch.base_offset
        try:
            if not batch.validate_crc():
                raise ValueError("its checksum is wrong")
            with _unpacking(batch) as stream:
                for _ in range(batch.records_count):
                    record = self._read(stream)
                    offset = record.offset + 1
                    yield record
        except _DAMAGE as error:
            last = batch.last_offset
            cause = f"offsets {offset} to {last} are in a damaged batch: {error}"
            yield self._record(last, 0, _Unreadable(None, cause))

    def _read(self, stream: io.BufferedIOBase) -> Any:
        size = _read_varint(stream)
        body = bytearray(stream.read(min(size, _RECORD_BYTES)))
        for done in range(len(body), size, _SKIP_BYTES):
            if not stream.read(min(_SKIP_BYTES, size - done)):
                raise EOFError("a record is cut short")
        time_delta, at = decode_varint(body, 1)
        offset_delta, at = decode_varint(body, at)
        offset = self._batch.base_offset + offset_delta
        key_size, at = decode_varint(body, at)
        at += max(0, key_size)
        # A key that fills all that was kept leaves nothing of the value.
        value_size, at = decode_varint(body, at) if at < _RECORD_BYTES - 10 else (-1, at)
        value = None if value_size < 0 else bytes(body[at : at + value_size])
        if size > _RECORD_BYTES:
            cause = f"the record is {size:,} bytes, over the limit of 900 kB"
            return self._record(offset, time_delta, _Unreadable(value, cause))
        return self._record(offset, time_delta, value)

    def _record(self, offset: int, time_delta: int, value: bytes | _Unreadable | None) -> Any:
        batch = self._batch
        by_broker = batch.timestamp_type == batch.LOG_APPEND_TIME
        time_ms = batch.max_timestamp if by_broker else batch.first_timestamp + time_delta
        return DefaultRecord(0, offset, time_ms, batch.timestamp_type, None, value, [])


def _unpacking(batch: Any) -> Any:
    packed = bytes(batch._buffer[batch.HEADER_STRUCT.size :])
    match batch.compression_type:
        case batch.CODEC_NONE:
            return io.BytesIO(packed)
        case batch.CODEC_GZIP:
            return gzip.open(io.BytesIO(packed))
        case batch.CODEC_LZ4:
            return lz4.frame.open(io.BytesIO(packed))
        case batch.CODEC_ZSTD:
            reader: Any = zstandard.ZstdDecompressor().stream_reader(
                packed, read_across_frames=True
            )
            return io.BufferedReader(reader)
        case batch.CODEC_SNAPPY:
            # Snappy cannot shrink anything to less than a twentieth.
            return io.BytesIO(snappy_decode(packed))
    raise ValueError("its compression is unknown")


def _read_varint(stream: io.BufferedIOBase) -> int:
    encoded = bytearray(stream.read(1))
    while encoded[-1] & 0x80 and (byte := stream.read(1)):
        encoded += byte
    return int(decode_varint(encoded)[0])
