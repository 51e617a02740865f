"""Our three Kafka topics: making them, and what in their settings can lose records."""

from typing import Any

from kafka.admin import ConfigResource, ConfigResourceType
from kafka.errors import (
    TopicAlreadyExistsError,
    TopicAuthorizationFailedError,
    UnknownTopicOrPartitionError,
)

from pnr_service.adapters.config import KafkaConfig
from pnr_service.errors import UnavailableError
from pnr_service.ports import Streams

_REPLICAS = 3
# Someone else has just made it, or must: a subscriber needs no right to create anything.
_NOT_OURS_TO_MAKE = (TopicAlreadyExistsError.errno, TopicAuthorizationFailedError.errno)


def create_missing(admin: Any, streams: Streams, config: KafkaConfig) -> None:
    described = admin.describe_topics(list(streams))
    unknown = UnknownTopicOrPartitionError.errno
    missing = sorted(topic["name"] for topic in described if topic["error_code"] == unknown)
    if not missing:
        return
    layout = _layout(admin, missing[0], config)
    created = admin.create_topics(dict.fromkeys(missing, layout), raise_errors=False)["topics"]
    for topic in created:
        if topic["error_code"] not in (0, *_NOT_OURS_TO_MAKE):
            raise UnavailableError(
                f"Kafka at {config.hosts} cannot create the topic {topic['name']}: "
                f"{topic['error_message']}"
            )
    refused = TopicAuthorizationFailedError.errno
    coming = [topic["name"] for topic in created if topic["error_code"] != refused]
    admin.wait_for_topics(coming, config.request_timeout_ms)


def settings(admin: Any, name: str) -> dict[str, str]:
    """Empty without the right DescribeConfigs."""
    topic = ConfigResource(ConfigResourceType.TOPIC, name)
    found = admin.describe_configs([topic], config_filter="all")["topic"][name]
    return {key: setting["value"] for key, setting in found.items()}


def compaction(name: str, settings: dict[str, str]) -> str | None:
    if "compact" not in settings.get("cleanup.policy", ""):
        return None
    return (
        f"the Kafka topic {name} is compacted, so it keeps only the last record of each of our "
        "topics; set its cleanup.policy to delete"
    )


def concerns(admin: Any, streams: Streams) -> list[str]:
    documents = settings(admin, streams.documents)
    described = {topic["name"]: topic for topic in admin.describe_topics(list(streams))}
    rights = described[streams.documents].get("authorized_operations")
    found = [compaction(name, settings(admin, name)) for name in streams]
    if rights and "DESCRIBE_CONFIGS" not in rights:
        found.append(
            f"cannot check that {streams.documents} is not compacted, which would lose "
            "documents: this login lacks the right DescribeConfigs"
        )
    if (most := int(documents.get("retention.bytes", -1))) >= 0:
        found.append(
            f"{streams.documents} keeps only {most:,} bytes in each partition (retention.bytes), "
            "so documents may be dropped unread, and a rebuild may not bring them all back"
        )
    single = [
        name
        for name, topic in described.items()
        if any(len(partition["replica_nodes"]) == 1 for partition in topic["partitions"])
    ]
    if single and (brokers := _broker_count(admin)) > 1:
        found.append(
            f"Kafka has {brokers} brokers but only one replica of {', '.join(sorted(single))}, so "
            "losing a broker loses records; add replicas with kafka-reassign-partitions"
        )
    return list(filter(None, found))


def _layout(admin: Any, name: str, config: KafkaConfig) -> dict[str, Any]:
    """The brokers' defaults, raised to what survives the loss of one of them."""
    configs = {
        "message.timestamp.type": "LogAppendTime",
        "retention.ms": str(round(config.retention_seconds * 1000)),
        "retention.bytes": "-1",
        "cleanup.policy": "delete",
    }
    replicas = config.replication
    layout = {"num_partitions": config.partitions, "configs": configs}
    trial = {name: layout | {"replication_factor": replicas}}
    [default] = admin.create_topics(trial, validate_only=True, raise_errors=False)["topics"]
    if replicas < 0 and default.get("replication_factor", -1) < _REPLICAS:
        replicas = min(_REPLICAS, _broker_count(admin))
    in_step = default.get("configs") or {}
    if max(replicas, default.get("replication_factor", -1)) >= _REPLICAS:
        least = int(in_step.get("min.insync.replicas", {}).get("value", 1))
        configs["min.insync.replicas"] = str(max(2, least))
    return layout | {"replication_factor": replicas}


def _broker_count(admin: Any) -> int:
    return len(admin.describe_cluster()["brokers"])
