"""What Kafka's admin client, producer and consumer share: settings, and plain errors."""

import ssl
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from kafka.errors import AuthorizationError, BrokerResponseError, KafkaError, RequestTimedOutError

from pnr_service.adapters.config import KafkaConfig
from pnr_service.adapters.kafka import workarounds
from pnr_service.errors import PnrError, UnavailableError


def _settings(config: KafkaConfig) -> dict[str, Any]:
    security = config.security.upper()
    settings: dict[str, Any] = {
        "bootstrap_servers": [host.strip() for host in config.hosts.split(",") if host.strip()],
        "client_id": "pnr",
        "security_protocol": security,
        "bootstrap_timeout_ms": config.connect_timeout_ms,
        "request_timeout_ms": config.request_timeout_ms,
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


@contextmanager
def taking_turn(lock: threading.Lock, config: KafkaConfig, seconds: float) -> Iterator[None]:
    """In an outage, threads must not queue up for one time-out each."""
    if not lock.acquire(timeout=seconds):
        raise UnavailableError(f"cannot reach Kafka at {config.hosts}: it does not answer")
    try:
        yield
    finally:
        lock.release()


def connect(kind: Callable[..., Any], config: KafkaConfig, **options: Any) -> Any:
    """A new admin client, producer or consumer."""
    with workarounds.logged_causes() as causes:
        try:
            return workarounds.construct(kind, **_settings(config), **options)
        except (KafkaError, OSError, ValueError) as error:
            raise _not_connected(config, causes or [error]) from error


def _not_connected(config: KafkaConfig, causes: list[BaseException]) -> UnavailableError:
    if reason := workarounds.login_refusal(causes):
        return UnavailableError(f"cannot log in to Kafka at {config.hosts}: {reason}")
    if workarounds.is_hang_up(causes[0]):
        # The client drops a refusal that arrives together with the end of the connection.
        login = ", the user name and the password" if config.username else ""
        return UnavailableError(
            f"Kafka at {config.hosts} hung up; check PNR_KAFKA_SECURITY ({config.security}){login}"
        )
    return _unavailable(config, causes[0])


def _unavailable(config: KafkaConfig, error: BaseException) -> UnavailableError:
    detail = " ".join(str(error).split())[:300]
    if isinstance(error, AuthorizationError):
        return UnavailableError(f"this login lacks a right on Kafka at {config.hosts}: {detail}")
    if isinstance(error, BrokerResponseError) and not isinstance(error, RequestTimedOutError):
        return UnavailableError(f"Kafka at {config.hosts} refused a request: {detail}")
    return UnavailableError(f"cannot reach Kafka at {config.hosts}: {detail}")
