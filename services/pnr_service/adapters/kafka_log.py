"""The log in Kafka."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from kafka import IsolationLevel, KafkaAdminClient, KafkaProducer, OffsetSpec, TopicPartition
from kafka.admin import ConfigResource, ConfigResourceType
from kafka.errors import BrokerResponseError, KafkaError, RetriableError, TopicAlreadyExistsError
from kafka.partitioner import murmur2

from pnr_service.adapters.config import KafkaConfig
from pnr_service.adapters.kafka_client import (
    REQUEST_TIMEOUT_MS,
    client_settings,
    connecting,
    explained,
)
from pnr_service.adapters.kafka_reader import KafkaReader
from pnr_service.ports import Locate, Message, Partition, Selection, Span, Streams

_DELIVERY_TIMEOUT_MS = 2 * REQUEST_TIMEOUT_MS


class KafkaLog:
    def __init__(self, config: KafkaConfig, prefix: str) -> None:
        self.streams = Streams.of(prefix)
        self._config, self._group = config, prefix
        self._producer: Any = None
        self._producer_lock = threading.Lock()
        with connecting(config):
            self._admin = KafkaAdminClient(**client_settings(config))
        with explained(config):
            self._create_missing_topics()

    def append(self, messages: Sequence[Message], *, in_turn: bool = False) -> None:
        with self._producer_lock:
            self._producer = self._producer or self._new_producer()
            try:
                with explained(self._config):
                    for wave in _waves(messages) if in_turn else [messages]:
                        self._send(wave)
            except BaseException:
                # After a failure, an idempotent producer's sequence numbers cannot be trusted.
                self._discard_producer()
                raise

    def spans(self, selection: Selection) -> dict[Partition, Span]:
        partitions = [TopicPartition(*partition) for partition in self.partitions(selection)]

        def offsets(which: OffsetSpec) -> Any:
            wanted = dict.fromkeys(partitions, which)
            return self._admin.list_partition_offsets(wanted, IsolationLevel.READ_COMMITTED)

        starts = self._patiently(lambda: offsets(OffsetSpec.EARLIEST))
        ends = self._patiently(lambda: offsets(OffsetSpec.LATEST))
        return {Partition(*one): Span(starts[one].offset, ends[one].offset) for one in partitions}

    def partitions(self, selection: Selection) -> list[Partition]:
        with explained(self._config):
            topics = self._admin.describe_topics(None if selection.patterns else [selection.stream])
            chosen = [topic for topic in topics if self._is_selected(topic["name"], selection)]
            if not any(
                topic["name"] == selection.stream and topic["partitions"] for topic in chosen
            ):
                raise KafkaError(f"the topic {selection.stream} is missing or may not be read")
        return [
            Partition(topic["name"], partition["partition_index"])
            for topic in chosen
            for partition in topic["partitions"]
        ]

    def partition_number(self, key: str, count: int) -> int:
        return int(murmur2(key.encode()) & 0x7FFFFFFF) % count

    def reader(self, selection: Selection, locate: Locate, *, shared: bool = False) -> KafkaReader:
        return KafkaReader(
            self._config,
            self._group,
            self._admin,
            lambda: self.partitions(selection),
            locate,
            shared=shared,
        )

    def acknowledged(self) -> dict[Partition, int]:
        offsets = self._patiently(lambda: self._admin.list_group_offsets(self._group))[self._group]
        return {Partition(*one): held.offset for one, held in offsets.items() if held.offset >= 0}

    def retention_seconds(self) -> float | None:
        name = self.streams.documents
        with explained(self._config):
            configs = self._admin.describe_configs(
                [ConfigResource(ConfigResourceType.TOPIC, name)], config_filter="all"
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

    def _patiently(self, ask: Callable[[], Any]) -> Any:
        """A new broker or topic answers "not yet" at first, and the admin client gives up."""
        deadline = time.monotonic() + REQUEST_TIMEOUT_MS / 1000
        with explained(self._config):
            while True:
                try:
                    return ask()
                except BrokerResponseError as error:
                    if not isinstance(error, RetriableError) or time.monotonic() > deadline:
                        raise
                    time.sleep(0.1)

    def _is_selected(self, name: str, selection: Selection) -> bool:
        if name in self.streams or name.startswith("__"):
            return name == selection.stream
        return name == selection.stream or any(p.fullmatch(name) for p in selection.patterns)

    def _create_missing_topics(self) -> None:
        missing = set(self.streams) - set(self._admin.list_topics())
        layout = {
            "num_partitions": self._config.partitions,
            "replication_factor": self._config.replication,
            "configs": {
                "message.timestamp.type": "LogAppendTime",
                "retention.ms": str(round(self._config.retention_seconds * 1000)),
            },
        }
        for name in sorted(missing):
            with suppress(TopicAlreadyExistsError):
                self._admin.create_topics({name: layout})
        self._admin.wait_for_topics(missing, REQUEST_TIMEOUT_MS)

    def _new_producer(self) -> Any:
        with connecting(self._config):
            return KafkaProducer(
                **client_settings(self._config),
                acks="all",
                enable_idempotence=True,
                compression_type="lz4",
                batch_size=256_000,
                delivery_timeout_ms=_DELIVERY_TIMEOUT_MS,
                max_block_ms=REQUEST_TIMEOUT_MS,
                allow_auto_create_topics=False,
                metrics_enabled=False,
            )

    def _send(self, messages: Sequence[Message]) -> None:
        futures = [
            self._producer.send(message.stream, key=message.key.encode(), value=message.value)
            for message in messages
        ]
        # flush() does not raise, so each acknowledgement is checked.
        for future in futures:
            future.get(timeout=_DELIVERY_TIMEOUT_MS / 1000)

    def _discard_producer(self) -> None:
        producer, self._producer = self._producer, None
        if producer is not None:
            with suppress(KafkaError):
                producer.close(timeout=0)


def _waves(messages: Sequence[Message]) -> list[list[Message]]:
    """The first message of every key, then the second, and so on."""
    waves: dict[int, list[Message]] = {}
    earlier: Counter[str] = Counter()
    for message in messages:
        waves.setdefault(earlier[message.key], []).append(message)
        earlier[message.key] += 1
    return list(waves.values())
