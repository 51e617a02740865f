"""Unpacking Kafka's record batches one record at a time.

kafka-python unpacks a batch whole, and a megabyte of zstd can hold many gigabytes. It also raises
at every attempt to read past a damaged batch, or past a header name that is not UTF-8.
"""

import gzip
import io
import time
import zlib
from collections.abc import Iterator
from typing import Any, NamedTuple

import lz4.frame  # type: ignore[import-untyped]
import zstandard
from kafka.codec import snappy_decode
from kafka.consumer.fetcher import Fetcher
from kafka.record.default_records import DefaultRecord, DefaultRecordBatch
from kafka.record.util import decode_varint

from pnr_service.ports import Record

# Twice the largest document, so that a near miss is rejected with its exact size and its topic.
_RECORD_BYTES = 2_000_000
_SKIP_BYTES = 1_000_000
_DAMAGE = (ValueError, IndexError, EOFError, OSError, RuntimeError, zlib.error, zstandard.ZstdError)


def unpack_safely(consumer: Any) -> None:
    """From now on the consumer drops keys and headers, and `as_record` reads what it yields."""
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
