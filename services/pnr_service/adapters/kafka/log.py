"""The log in Kafka."""

import threading
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from kafka import IsolationLevel, KafkaProducer, OffsetSpec, TopicPartition
from kafka.admin import ConfigResource, ConfigResourceType
from kafka.errors import TopicAlreadyExistsError
from kafka.partitioner import murmur2

from pnr_service.adapters.config import KafkaConfig
from pnr_service.adapters.kafka.admin import KafkaAdmin
from pnr_service.adapters.kafka.client import connect, explained, taking_turn
from pnr_service.adapters.kafka.reader import KafkaReader
from pnr_service.adapters.kafka.workarounds import abandon
from pnr_service.errors import UnavailableError
from pnr_service.ports import Locate, Message, Partition, Span, StreamFilter, Streams


class KafkaLog:
    def __init__(self, config: KafkaConfig, prefix: str) -> None:
        self.streams = Streams.of(prefix)
        self._config, self._group = config, prefix
        self._send_seconds = 2 * config.timeout_seconds
        self._producer: Any = None
        self._producer_lock = threading.Lock()
        self._admin = KafkaAdmin(config)
        try:
            self._admin.ask(self._create_missing_topics)
        except BaseException:
            self._admin.close()
            raise

    def append(self, messages: Sequence[Message], *, in_turn: bool = False) -> None:
        with taking_turn(self._producer_lock, self._config, self._send_seconds):
            try:
                self._producer = self._producer or self._new_producer()
                for wave in _waves(messages) if in_turn else [messages]:
                    self._send(wave)
            except BaseException:
                # After a failure, an idempotent producer's sequence numbers cannot be trusted.
                self._discard_producer()
                raise

    def spans(self, stream_filter: StreamFilter) -> dict[Partition, Span]:
        def ask(admin: Any) -> dict[Partition, Span]:
            partitions = [TopicPartition(*one) for one in self._partitions(stream_filter, admin)]
            starts, ends = (
                admin.list_partition_offsets(
                    dict.fromkeys(partitions, which), IsolationLevel.READ_COMMITTED
                )
                for which in (OffsetSpec.EARLIEST, OffsetSpec.LATEST)
            )
            return {Partition(*p): Span(starts[p].offset, ends[p].offset) for p in partitions}

        return self._admin.ask(ask)

    def partition_number(self, key: str, count: int) -> int:
        return int(murmur2(key.encode()) & 0x7FFFFFFF) % count

    def reader(
        self, stream_filter: StreamFilter, locate: Locate, *, shared: bool = False
    ) -> KafkaReader:
        return KafkaReader(
            self._config,
            self._group,
            self._admin,
            lambda: self._admin.ask(partial(self._partitions, stream_filter)),
            locate,
            shared=shared,
        )

    def acknowledged(self) -> dict[Partition, int]:
        offsets = self._admin.ask(lambda admin: admin.list_group_offsets(self._group))[self._group]
        return {Partition(*one): held.offset for one, held in offsets.items() if held.offset >= 0}

    def retention_seconds(self) -> float | None:
        name = self.streams.documents
        topic = ConfigResource(ConfigResourceType.TOPIC, name)
        configs = self._admin.ask(
            lambda admin: admin.describe_configs([topic], config_filter="all")
        )
        retention = configs["topic"][name].get("retention.ms")
        milliseconds = int(retention["value"]) if retention else -1
        return None if milliseconds < 0 else milliseconds / 1000

    def release_documents(self, positions: Mapping[Partition, int]) -> None:
        """Kafka keeps records by time, so that a lost store can be rebuilt."""

    def release_summaries(self, topic: str, before_batch: int) -> None:
        """Sent summaries stay in Kafka for its own retention time."""

    def close(self) -> None:
        self._discard_producer()
        self._admin.close()

    def _partitions(self, stream_filter: StreamFilter, admin: Any) -> list[Partition]:
        topics = admin.describe_topics(None if stream_filter.patterns else [stream_filter.stream])
        partitions = [
            Partition(topic["name"], partition["partition_index"])
            for topic in topics
            if self._is_selected(topic["name"], stream_filter)
            for partition in topic["partitions"]
        ]
        if not any(partition.stream == stream_filter.stream for partition in partitions):
            raise UnavailableError(
                f"Kafka at {self._config.hosts} has no topic {stream_filter.stream} "
                "that we may read"
            )
        return partitions

    def _is_selected(self, name: str, stream_filter: StreamFilter) -> bool:
        if name in self.streams or name.startswith("__"):
            return name == stream_filter.stream
        return name == stream_filter.stream or any(
            p.fullmatch(name) for p in stream_filter.patterns
        )

    def _create_missing_topics(self, admin: Any) -> None:
        missing = set(self.streams) - set(admin.list_topics())
        layout = {
            "num_partitions": self._config.partitions,
            "replication_factor": self._config.replication,
            "configs": {
                "message.timestamp.type": "LogAppendTime",
                "retention.ms": str(round(self._config.retention_seconds * 1000)),
            },
        }
        if not missing:
            return
        created = admin.create_topics(dict.fromkeys(sorted(missing), layout), raise_errors=False)
        for topic in created["topics"]:
            if topic["error_code"] not in (0, TopicAlreadyExistsError.errno):
                raise UnavailableError(
                    f"Kafka at {self._config.hosts} cannot create the topic {topic['name']}: "
                    f"{topic['error_message']}"
                )
        admin.wait_for_topics(missing, self._config.request_timeout_ms)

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
            with explained(self._config):
                futures = [
                    self._producer.send(one.stream, key=one.key.encode(), value=one.value)
                    for one in messages
                ]
                # flush() does not raise, so each acknowledgement is checked.
                for future in futures:
                    future.get(timeout=self._send_seconds)
        except UnavailableError as error:
            streams = " and ".join(sorted({message.stream for message in messages}))
            raise UnavailableError(f"{error} (sending to {streams})") from error

    def _discard_producer(self) -> None:
        producer, self._producer = self._producer, None
        if producer is not None:
            abandon(producer)


def _waves(messages: Sequence[Message]) -> list[list[Message]]:
    """The first message of every key, then the second, and so on."""
    waves: dict[int, list[Message]] = {}
    earlier: Counter[str] = Counter()
    for message in messages:
        waves.setdefault(earlier[message.key], []).append(message)
        earlier[message.key] += 1
    return list(waves.values())
