"""What Kafka's admin client, producer and consumer share: settings, and plain errors."""

import logging
import ssl
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from kafka.errors import (
    BrokerResponseError,
    KafkaError,
    KafkaTimeoutError,
    RequestTimedOutError,
    SaslAuthenticationFailedError,
)
from kafka.net.compat import KafkaNetClient

from pnr_service.adapters.config import KafkaConfig
from pnr_service.errors import PnrError, UnavailableError

CONNECT_TIMEOUT_MS = 5000
REQUEST_TIMEOUT_MS = 15_000


def _settings(config: KafkaConfig) -> dict[str, Any]:
    security = config.security.upper()
    settings: dict[str, Any] = {
        "bootstrap_servers": [host.strip() for host in config.hosts.split(",") if host.strip()],
        "client_id": "pnr",
        "security_protocol": security,
        "bootstrap_timeout_ms": CONNECT_TIMEOUT_MS,
        "request_timeout_ms": REQUEST_TIMEOUT_MS,
        "reconnect_backoff_max_ms": 2000,
        "metadata_max_age_ms": 30_000,
    }
    if security.endswith("SSL"):
        try:
            context = ssl.create_default_context(cafile=config.ca_file)
            if config.certificate_file:
                context.load_cert_chain(config.certificate_file, config.key_file)
        except OSError as error:
            raise PnrError(f"cannot load the certificates for Kafka: {error}") from None
        settings["ssl_context"] = context
    if security.startswith("SASL"):
        if not (config.username and config.password):
            raise PnrError("SASL needs PNR_KAFKA_USERNAME and PNR_KAFKA_PASSWORD")
        settings |= {
            "sasl_mechanism": config.mechanism.upper(),
            "sasl_plain_username": config.username,
            "sasl_plain_password": config.password,
        }
    return settings


@contextmanager
def explained(config: KafkaConfig) -> Iterator[None]:
    try:
        yield
    except (KafkaError, OSError) as error:
        raise _unavailable(config, error) from error


def connect(kind: Callable[..., Any], config: KafkaConfig, **options: Any) -> Any:
    """A new admin client, producer or consumer."""
    networks: list[Any] = []

    def network(**settings: Any) -> Any:
        networks.append(KafkaNetClient(**settings))
        # The clients take this option but never pass it on. A topic that the broker made by itself
        # would have one partition, the producers' times and a week's retention.
        networks[-1].cluster.config["allow_auto_create_topics"] = False
        return networks[-1]

    with _logged_causes() as causes:
        try:
            return kind(**_settings(config), kafka_client=network, **options)
        except (KafkaError, OSError, ValueError) as error:
            failure = _not_connected(config, causes or [error])
            # A constructor that fails leaves its I/O thread and sockets behind.
            for abandoned in networks:
                abandoned.close()
            raise failure from error


@contextmanager
def _logged_causes() -> Iterator[list[BaseException]]:
    """The client reports every failure to connect as a time-out, and only logs the cause."""
    causes: list[BaseException] = []

    def note(record: logging.LogRecord) -> bool:
        arguments = record.args if isinstance(record.args, tuple) else ()
        causes.extend(
            argument
            for argument in arguments
            if isinstance(argument, BaseException) and not isinstance(argument, KafkaTimeoutError)
        )
        return True

    client_logger = logging.getLogger("kafka.net.manager")
    client_logger.addFilter(note)
    try:
        yield causes
    finally:
        client_logger.removeFilter(note)


def _not_connected(config: KafkaConfig, causes: list[BaseException]) -> UnavailableError:
    for cause in causes:
        if isinstance(cause, SaslAuthenticationFailedError):
            reason = str(cause).rpartition("Error: ")[2]
            return UnavailableError(f"cannot log in to Kafka at {config.hosts}: {reason}")
    if "socket disconnected" in str(causes[0]):
        # The client drops a refusal that arrives together with the end of the connection.
        login = ", the user name and the password" if config.username else ""
        return UnavailableError(
            f"Kafka at {config.hosts} hung up; check PNR_KAFKA_SECURITY ({config.security}){login}"
        )
    return _unavailable(config, causes[0])


def _unavailable(config: KafkaConfig, error: BaseException) -> UnavailableError:
    detail = " ".join(str(error).split())[:300]
    if isinstance(error, BrokerResponseError) and not isinstance(error, RequestTimedOutError):
        return UnavailableError(f"Kafka at {config.hosts} refused a request: {detail}")
    return UnavailableError(f"cannot reach Kafka at {config.hosts}: {detail}")
