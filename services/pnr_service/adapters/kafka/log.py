"""The log in Kafka."""

import threading
import time
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from kafka import KafkaProducer
from kafka.errors import KafkaTimeoutError
from kafka.partitioner import murmur2

from pnr_service.adapters.config import KafkaConfig
from pnr_service.adapters.kafka import partitions, topics
from pnr_service.adapters.kafka.admin import KafkaAdmin
from pnr_service.adapters.kafka.client import connect, explained, taking_turn
from pnr_service.adapters.kafka.reader import KafkaReader
from pnr_service.adapters.kafka.workarounds import abandon, stopping_at_a_failure
from pnr_service.errors import UnavailableError
from pnr_service.ports import Locate, Message, Partition, Span, StreamFilter, Streams, Survey

# A send that takes longer than this makes us ask whether its partition still has a leader.
_SLOW_SEND_SECONDS = 1.0
_POLICY_SECONDS = 60.0


class KafkaLog:
    def __init__(self, config: KafkaConfig, prefix: str) -> None:
        self.streams = Streams.of(prefix)
        self._config, self._group = config, prefix
        self._send_seconds = 2 * config.timeout_seconds
        self._producer: Any = None
        self._producer_lock = threading.Lock()
        self._admin = KafkaAdmin(config)
        # The streams that may have a partition with no leader, by the last look.
        self._impaired = set(self.streams)
        self._compaction: str | None = None
        self._policy_read_at = float("-inf")
        try:
            self._admin.ask(partial(topics.create_missing, streams=self.streams, config=config))
        except BaseException:
            self._admin.close()
            raise

    def append(self, messages: Sequence[Message]) -> None:
        if any(message.stream == self.streams.documents for message in messages):
            self._refuse_compaction()
        self._refuse_leaderless(messages)
        with taking_turn(self._producer_lock, self._config, self._send_seconds):
            try:
                self._producer = self._producer or self._new_producer()
                self._send(messages)
            except BaseException:
                # After a failure, an idempotent producer's sequence numbers cannot be trusted.
                self._discard_producer()
                raise

    def spans(self, stream_filter: StreamFilter) -> dict[Partition, Span]:
        return self.survey(stream_filter).spans

    def survey(self, stream_filter: StreamFilter) -> Survey:
        return self._admin.ask(
            lambda admin: partitions.survey(admin, self._partitions(stream_filter, admin))
        )

    def refused_keys(self, stream: str, keys: Collection[str]) -> dict[str, str]:
        if stream not in self._impaired:
            return {}
        found = self._admin.ask(partial(self._partitions, StreamFilter(stream)))
        count, causes = len(found.allowed), found.out_of_reach
        homes = {key: Partition(stream, self.partition_number(key, count)) for key in keys}
        return {key: causes[home] for key, home in homes.items() if home in causes}

    def partition_number(self, key: str, count: int) -> int:
        return int(murmur2(key.encode()) & 0x7FFFFFFF) % count

    def reader(
        self, stream_filter: StreamFilter, locate: Locate, *, shared: bool = False
    ) -> KafkaReader:
        if stream_filter.stream == self.streams.documents:
            self._refuse_compaction()
        return KafkaReader(
            self._config,
            self._group,
            self._admin,
            lambda: self._admin.ask(partial(self._partitions, stream_filter)).allowed,
            locate,
            shared=shared,
        )

    def acknowledged(self) -> dict[Partition, int]:
        offsets = self._admin.ask(lambda admin: admin.list_group_offsets(self._group))[self._group]
        return {Partition(*one): held.offset for one, held in offsets.items() if held.offset >= 0}

    def retention_seconds(self) -> float | None:
        milliseconds = int(self._documents_settings().get("retention.ms", -1))
        return None if milliseconds < 0 else milliseconds / 1000

    def concerns(self) -> list[str]:
        return self._admin.ask(partial(topics.concerns, streams=self.streams))

    def release_documents(self, positions: Mapping[Partition, int]) -> None:
        """Kafka keeps records by time, so that a lost store can be rebuilt."""

    def release_summaries(self, topic: str, before_batch: int) -> None:
        """Sent summaries stay in Kafka for its own retention time."""

    def close(self) -> None:
        self._discard_producer()
        self._admin.close()

    def _partitions(self, stream_filter: StreamFilter, admin: Any) -> partitions.Partitions:
        found = partitions.find(admin, stream_filter, self.streams, self._config.hosts)
        if any(one.stream == stream_filter.stream for one in found.out_of_reach):
            self._impaired.add(stream_filter.stream)
        else:
            self._impaired.discard(stream_filter.stream)
        return found

    def _documents_settings(self) -> dict[str, str]:
        return self._admin.ask(partial(topics.settings, name=self.streams.documents))

    def _refuse_compaction(self) -> None:
        if self._compaction or time.monotonic() - self._policy_read_at > _POLICY_SECONDS:
            self._policy_read_at = time.monotonic()
            # In an outage, what follows fails in its own time.
            with suppress(UnavailableError):
                settings = self._documents_settings()
                self._compaction = topics.compaction(self.streams.documents, settings)
        if self._compaction:
            raise UnavailableError(self._compaction)

    def _refuse_leaderless(self, messages: Sequence[Message]) -> None:
        for stream in self._impaired & {message.stream for message in messages}:
            keys = {message.key for message in messages if message.stream == stream}
            for cause in self.refused_keys(stream, keys).values():
                raise UnavailableError(cause)

    def _new_producer(self) -> Any:
        return connect(
            KafkaProducer,
            self._config,
            acks="all",
            enable_idempotence=True,
            compression_type="lz4",
            batch_size=256_000,
            delivery_timeout_ms=round(1000 * self._send_seconds),
            max_block_ms=self._config.request_timeout_ms,
            metrics_enabled=False,
        )

    def _send(self, messages: Sequence[Message]) -> None:
        try:
            with explained(self._config), stopping_at_a_failure(self._producer) as send:
                futures = [send(one.stream, one.key.encode(), one.value) for one in messages]
                # flush() does not raise, so each acknowledgement is checked.
                deadline = time.monotonic() + self._send_seconds
                for future, message in zip(futures, messages, strict=True):
                    self._await(future, message, deadline)
        except UnavailableError as error:
            streams = " and ".join(sorted({message.stream for message in messages}))
            raise UnavailableError(f"{error} (sending to {streams})") from error

    def _await(self, future: Any, message: Message, deadline: float) -> None:
        """To wait out a partition with no leader would hold up every other."""
        while time.monotonic() < deadline:
            with suppress(KafkaTimeoutError):
                future.get(timeout=_SLOW_SEND_SECONDS)
            if future.is_done:
                break
            if deadline - time.monotonic() > self._config.timeout_seconds:
                with suppress(UnavailableError):
                    self._admin.ask(partial(self._partitions, StreamFilter(message.stream)))
                self._refuse_leaderless([message])
        future.get(timeout=_SLOW_SEND_SECONDS)

    def _discard_producer(self) -> None:
        producer, self._producer = self._producer, None
        if producer is not None:
            abandon(producer)
