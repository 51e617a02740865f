"""Which partitions there are, how far each reaches, and which cannot be read just now."""

import time
from typing import Any, NamedTuple

from kafka import IsolationLevel, OffsetSpec, TopicPartition

from pnr_service.errors import UnavailableError
from pnr_service.ports import Partition, Span, StreamFilter, Streams, Survey

_NEW_TOPIC_SECONDS = 1.0


class Partitions(NamedTuple):
    """Those that may be read, with or without a leader, and each that cannot be, with why."""

    allowed: list[Partition]
    out_of_reach: dict[Partition, str]


def find(admin: Any, stream_filter: StreamFilter, ours: Streams, hosts: str) -> Partitions:
    found, stream = Partitions([], {}), stream_filter.stream
    for topic in _describe(admin, stream_filter):
        name, rights = topic["name"], topic.get("authorized_operations")
        if not _is_selected(name, stream_filter, ours):
            continue
        for described in topic["partitions"]:
            partition = Partition(name, described["partition_index"])
            if name != stream and rights and "READ" not in rights:
                found.out_of_reach[partition] = f"this login may not read the Kafka topic {name}"
                continue
            found.allowed.append(partition)
            if described["leader_id"] < 0:
                found.out_of_reach[partition] = _leaderless(partition, described["replica_nodes"])
    if not any(partition.stream == stream for partition in found.allowed):
        raise UnavailableError(f"Kafka at {hosts} has no topic {stream} that this login may use")
    return found


def survey(admin: Any, partitions: Partitions) -> Survey:
    led = [TopicPartition(*one) for one in partitions.allowed if one not in partitions.out_of_reach]

    def offsets(which: OffsetSpec, level: IsolationLevel) -> dict[Partition, int]:
        found = admin.list_partition_offsets(dict.fromkeys(led, which), level)
        return {Partition(*one): found[one].offset for one in led}

    # In this order, a record that comes meanwhile is not taken for part of an open transaction.
    starts = offsets(OffsetSpec.EARLIEST, IsolationLevel.READ_UNCOMMITTED)
    written = offsets(OffsetSpec.LATEST, IsolationLevel.READ_UNCOMMITTED)
    ends = offsets(OffsetSpec.LATEST, IsolationLevel.READ_COMMITTED)
    return Survey(
        {one: Span(starts[one], end) for one, end in ends.items()},
        {one: written[one] - end for one, end in ends.items() if written[one] > end},
        partitions.out_of_reach,
    )


def _describe(admin: Any, stream_filter: StreamFilter) -> Any:
    """Brokers hear of a new topic one after another."""
    stream, deadline = stream_filter.stream, time.monotonic() + _NEW_TOPIC_SECONDS
    while True:
        topics = admin.describe_topics(None if stream_filter.patterns else [stream])
        is_known = any(topic["name"] == stream and topic["partitions"] for topic in topics)
        if is_known or time.monotonic() > deadline:
            return topics
        time.sleep(0.1)


def _is_selected(name: str, stream_filter: StreamFilter, ours: Streams) -> bool:
    is_foreign = name not in ours and not name.startswith("__")
    return name == stream_filter.stream or (
        is_foreign and any(pattern.fullmatch(name) for pattern in stream_filter.patterns)
    )


def _leaderless(partition: Partition, replicas: list[int]) -> str:
    brokers = " or ".join(map(str, sorted(replicas)))
    return f"{partition} has no leader, and waits for Kafka's broker {brokers}"
