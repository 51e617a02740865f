"""Workers that share the log, stall and leave."""

import random
import signal
from contextlib import closing

from kafka import KafkaProducer

from pnr_service.storage import outbox
from tests.faults import verdict
from tests.faults.rig import PARTITIONS


def members(admin, rig):
    """How many partitions each member of the workers' group has."""
    group = admin.describe_groups([rig.prefix])[rig.prefix]
    if group["group_state"] != "Stable":
        return None if group["members"] else []
    shares = [member["member_assignment"]["assigned_partitions"] for member in group["members"]]
    return sorted(sum(len(topic["partitions"]) for topic in share) for share in shares)


def test_documents_of_one_topic_on_every_partition_count_once(make_rig, rig, admin):
    rig = make_rig(rig.stack, topics=2)
    for _ in range(3):
        rig.start_worker()
    rig.until(lambda: members(admin, rig) == [1, 1, 2], "three workers to share the log")
    # Out of order, a revision that overtakes its original would leave that one nothing to add.
    records, chance = rig.workload.more(400, without="revision"), random.Random(1)
    with closing(KafkaProducer(bootstrap_servers=rig.stack.kafka)) as producer:
        for _, value in records:
            producer.send(rig.documents, value, partition=chance.randrange(PARTITIONS)).get(60)
    assert verdict.broken_rules(rig.workload, rig.finish()) == []


def test_a_close_may_outlast_the_poll_interval(rig, admin):
    rig.start_worker(PNR_POLL_INTERVAL="2s")
    rig.spring("before the commit", "stall")
    rig.until(lambda: members(admin, rig) == [], "the group to drop the worker")
    rig.traps.release()
    rig.feed()
    rig.catch_up()

    # This time another worker takes over, so that the slow one's commit comes too late.
    slow = rig.spring("before the commit", "stall")
    quick = rig.start_worker()
    rig.catch_up()
    rig.traps.release()
    rig.stop_worker(quick)
    rig.feed()
    assert rig.workers == [slow]
    assert rig.breaches() == []


def test_sigterm_finishes_the_poll_and_leaves_the_group(rig, admin):
    worker = rig.start_worker(PNR_SESSION_TIMEOUT="5m")
    rig.spring("before the commit", "stall")
    lag = rig.lag()
    worker.signal(signal.SIGTERM)
    rig.traps.release()

    assert worker.wait() == 0
    assert rig.lag() < lag
    assert outbox.waiting(rig.backend.store) == []
    assert any(verdict.delivered(rig.backend.log))
    assert members(admin, rig) == []
    ends = sum(span.end for span in rig.spans().values())
    assert sum(rig.backend.log.acknowledged().values()) == ends - rig.lag()
