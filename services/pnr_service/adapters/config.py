"""How to reach the servers. Secrets are left out of every repr."""

from dataclasses import dataclass, field


@dataclass(frozen=True, kw_only=True)
class KafkaConfig:
    hosts: str
    security: str = "plaintext"
    mechanism: str = "PLAIN"
    username: str | None = None
    password: str | None = field(default=None, repr=False)
    ca_file: str | None = None
    certificate_file: str | None = None
    key_file: str | None = None
    # For the topics that are missing. A replication of -1 is chosen by the number of brokers.
    partitions: int = 12
    replication: int = -1
    retention_seconds: float = 90 * 86_400
    # How long a silent worker keeps its partitions, and how long a busy one does.
    session_timeout_seconds: float = 10
    poll_interval_seconds: float = 300
    # For one request. The other time-outs follow from it.
    timeout_seconds: float = 15

    @property
    def request_timeout_ms(self) -> int:
        return round(1000 * self.timeout_seconds)

    @property
    def connect_timeout_ms(self) -> int:
        return self.request_timeout_ms // 3


@dataclass(frozen=True, kw_only=True)
class RedisConfig:
    url: str = field(repr=False)
    sentinel_password: str | None = field(default=None, repr=False)
    password: str | None = field(default=None, repr=False)
    ca_file: str | None = None
