"""A Kafka consumer that reads from where it is told to, never from the group's offsets."""

import logging
import threading
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from kafka import ConsumerRebalanceListener, KafkaConsumer, OffsetAndMetadata, TopicPartition
from kafka.errors import (
    KafkaError,
    LogTruncationError,
    NoOffsetForPartitionError,
    OffsetOutOfRangeError,
)

from pnr_service.adapters.config import KafkaConfig
from pnr_service.adapters.kafka import workarounds
from pnr_service.adapters.kafka.admin import KafkaAdmin
from pnr_service.adapters.kafka.client import connect, explained
from pnr_service.errors import UnavailableError
from pnr_service.ports import POLL_BYTES, POLL_RECORDS, Fetch, Locate, Partition, Record

logger = logging.getLogger(__name__)

_DISCOVERY_SECONDS = 5.0
# Long enough for a fetch that is under way to end, and for another.
_OTHERS_SECONDS = 0.7
# Records are taken a few at a time, since their size is only known once they are unpacked.
_RECORDS_PER_TAKE = 10


class _RebalanceFlag(ConsumerRebalanceListener):  # type: ignore[misc]
    """Runs on the client's I/O thread, so it only takes note."""

    def __init__(self) -> None:
        self.raised = threading.Event()

    def on_partitions_revoked(self, revoked: object) -> None:
        self.raised.set()

    def on_partitions_assigned(self, assigned: object) -> None:
        self.raised.set()


class KafkaReader:
    def __init__(
        self,
        config: KafkaConfig,
        group: str,
        admin: KafkaAdmin,
        discover: Callable[[], list[Partition]],
        locate: Locate,
        *,
        shared: bool,
    ) -> None:
        self._config, self._group, self._shared = config, group, shared
        self._admin, self._discover, self._locate = admin, discover, locate
        self._consumer: Any = None
        self._rebalance = _RebalanceFlag()
        self._known: list[Partition] = []
        self._discovered_at = float("-inf")
        self._cursors: dict[Partition, int] = {}
        self._acknowledged: dict[Partition, int] = {}
        # Each partition that is set aside, and until when.
        self._aside: dict[Partition, float] = {}

    def poll(self, timeout_seconds: float) -> list[Fetch]:
        deadline = time.monotonic() + timeout_seconds
        self._prepare()
        while True:
            with self._discarding_on_error():
                workarounds.finish_joining(self._consumer)
            self._seek_new_partitions()
            with self._discarding_on_error():
                fetches = self._fetch_the_others() if self._aside else []
                fetches = fetches or self._fetch(max(0.0, deadline - time.monotonic()))
            if fetches or time.monotonic() >= deadline:
                return fetches

    def cursors(self) -> Mapping[Partition, int]:
        return dict(self._cursors)

    def relocate(self) -> None:
        self._cursors.clear()
        self._acknowledged.clear()

    def set_aside(self, partitions: Collection[Partition], seconds: float) -> None:
        self._aside |= dict.fromkeys(partitions, time.monotonic() + seconds)

    def acknowledge(self, positions: Mapping[Partition, int]) -> None:
        if self._consumer is None or not positions or positions == self._acknowledged:
            return
        offsets = {TopicPartition(*p): OffsetAndMetadata(offset) for p, offset in positions.items()}
        try:
            if self._shared:
                self._consumer.commit(offsets, timeout_ms=self._config.connect_timeout_ms)
            else:
                self._admin.ask(lambda admin: admin.alter_group_offsets(self._group, offsets))
            self._acknowledged = dict(positions)
        except (KafkaError, UnavailableError) as error:
            # Expected in a rebalance, and for a reader outside a group that has members.
            logger.debug("offsets were not committed: %s", error)

    def close(self) -> None:
        consumer, self._consumer = self._consumer, None
        self._known, self._discovered_at = [], float("-inf")
        self.relocate()
        if consumer is not None:
            with suppress(KafkaError):
                consumer.close(autocommit=False, timeout_ms=self._config.connect_timeout_ms)

    def _prepare(self) -> None:
        """Connect, and take in topics and partitions that have appeared."""
        if self._consumer is None:
            self._consumer = self._new_consumer()
        if time.monotonic() - self._discovered_at < _DISCOVERY_SECONDS:
            return
        with self._discarding_on_error():
            partitions = sorted(self._discover())
        self._discovered_at = time.monotonic()
        if partitions != self._known:
            self._known = partitions
            self.relocate()
            if self._shared:
                streams = sorted({partition.stream for partition in partitions})
                self._consumer.subscribe(streams, listener=self._rebalance)
            else:
                self._consumer.assign([TopicPartition(*partition) for partition in partitions])

    def _new_consumer(self) -> Any:
        session_ms = round(self._config.session_timeout_seconds * 1000)
        consumer = connect(
            KafkaConsumer,
            self._config,
            group_id=self._group if self._shared else None,
            enable_auto_commit=False,
            # Jumping silently would hide that the log no longer reaches back.
            auto_offset_reset="none",
            isolation_level="read_committed",
            fetch_max_bytes=2 * POLL_BYTES,
            max_partition_fetch_bytes=POLL_BYTES,
            # The client drops a connection on a larger reply, though a broker always sends a whole
            # batch, whatever its size.
            receive_message_max_bytes=2**31 - 1,
            session_timeout_ms=session_ms,
            heartbeat_interval_ms=min(1000, session_ms // 4),
            max_poll_interval_ms=round(self._config.poll_interval_seconds * 1000),
            metrics_enabled=False,
        )
        workarounds.unpack_safely(consumer)
        workarounds.fetch_only_when_drained(consumer)
        return consumer

    @contextmanager
    def _discarding_on_error(self) -> Iterator[None]:
        try:
            with explained(self._config):
                yield
        except UnavailableError:
            self.close()
            raise

    def _seek_new_partitions(self) -> None:
        if self._rebalance.raised.is_set():
            self._rebalance.raised.clear()
            self.relocate()
        assigned = {Partition(*one) for one in self._consumer.assignment()}
        if unplaced := assigned - self._cursors.keys():
            offsets = self._locate(unplaced)
            for partition in unplaced:
                # A rebalance may have taken the partition away meanwhile.
                with suppress(ValueError, KeyError):
                    self._consumer.seek(TopicPartition(*partition), offsets[partition])
                    self._cursors[partition] = offsets[partition]

    def _fetch_the_others(self) -> list[Fetch]:
        consumer, now = self._consumer, time.monotonic()
        self._aside = {one: until for one, until in self._aside.items() if until > now}
        paused = [one for one in consumer.assignment() if Partition(*one) in self._aside]
        # A rebalance may take a partition away meanwhile.
        with suppress(KeyError):
            consumer.pause(*paused)
        fetches = self._fetch(_OTHERS_SECONDS) if paused else []
        with suppress(KeyError):
            consumer.resume(*consumer.paused())
        self._aside = self._aside if fetches else {}
        return fetches

    def _fetch(self, timeout_seconds: float) -> list[Fetch]:
        try:
            taken = self._take(timeout_seconds)
            ends = {p: self._consumer.position(TopicPartition(*p), 0) for p in self._cursors}
        except (NoOffsetForPartitionError, OffsetOutOfRangeError, LogTruncationError):
            self.relocate()
            return []
        except (KafkaError, KeyError):
            if not self._rebalance.raised.is_set():
                raise
        if self._rebalance.raised.is_set():
            # The consumer may have read from the group's offsets, which can be ahead of the store.
            self.relocate()
            return []
        fetches = []
        for partition, start in self._cursors.items():
            records = taken.get(partition, [])
            # The position also moves over transaction markers, which are no records.
            end = max(ends[partition] or 0, records[-1].offset + 1 if records else 0)
            if end > start:
                fetches.append(Fetch(partition, start, end, records))
                self._cursors[partition] = end
        return fetches

    def _take(self, timeout_seconds: float) -> dict[Partition, list[Record]]:
        taken: dict[Partition, list[Record]] = {}
        count = size = 0
        # With no partition placed yet, come back soon to place the ones that a join brings.
        wait_ms = 1000 * (timeout_seconds if self._cursors else min(timeout_seconds, 0.1))
        while count < POLL_RECORDS and size < POLL_BYTES:
            polled = self._consumer.poll(0 if count else wait_ms, max_records=_RECORDS_PER_TAKE)
            for partition, consumed in polled.items():
                records = list(map(workarounds.as_record, consumed))
                taken.setdefault(Partition(*partition), []).extend(records)
                count += len(records)
                size += sum(len(record.value or b"") for record in records)
            if sum(map(len, polled.values())) < _RECORDS_PER_TAKE:
                break  # The client has no more in hand, and asking it again is not free.
        return taken
