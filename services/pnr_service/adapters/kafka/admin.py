"""Kafka's admin client, made to outlast restarts."""

import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar

from kafka import KafkaAdminClient
from kafka.errors import BrokerResponseError, KafkaError, RetriableError

from pnr_service.adapters.config import KafkaConfig
from pnr_service.adapters.kafka.client import connect, explained, taking_turn

T = TypeVar("T")


class KafkaAdmin:
    """The client never retries, and keeps its first brokers and group coordinator for good.

    So it is replaced after any failure, which also brings out why a broker cannot be reached.
    """

    def __init__(self, config: KafkaConfig) -> None:
        self._config = config
        self._client: Any = None
        self._lock = threading.Lock()

    def ask(self, question: Callable[[Any], T]) -> T:
        config = self._config
        deadline = time.monotonic() + config.timeout_seconds
        with taking_turn(self._lock, config, config.timeout_seconds), explained(config):
            return self._ask_until(question, deadline)

    def close(self) -> None:
        with self._lock:
            self._discard()

    def _ask_until(self, question: Callable[[Any], T], deadline: float) -> T:
        while True:
            was_connected = self._client is not None
            self._client = self._client or connect(KafkaAdminClient, self._config)
            try:
                return question(self._client)
            except KafkaError as error:
                self._discard()
                # A new broker or topic answers "not yet" at first.
                not_yet = isinstance(error, BrokerResponseError) and isinstance(
                    error, RetriableError
                )
                if not (was_connected or not_yet) or time.monotonic() > deadline:
                    raise
                time.sleep(0.1)

    def _discard(self) -> None:
        client, self._client = self._client, None
        if client is not None:
            client.close()
