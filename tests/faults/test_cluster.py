"""Redis Cluster and Sentinel under working workers, while slots move and primaries die."""

import os
import threading
from contextlib import closing, contextmanager

import pytest

from pnr_service.adapters.config import RedisConfig
from pnr_service.adapters.redis.store import RedisStore
from pnr_service.errors import PnrError
from pnr_service.storage.buckets import Buckets
from pnr_service.storage.headers import list_topics
from tests import redis_nodes
from tests.faults import verdict
from tests.servers import Stack

VALKEY = bool(os.environ.get("TEST_VALKEY"))


@contextmanager
def under_load(rig):
    stop = threading.Event()

    def feed():
        while not stop.wait(0.25):
            rig.feed(2)

    feeder = threading.Thread(target=feed)
    feeder.start()
    try:
        yield
    finally:
        stop.set()
        feeder.join()


def lose_a_primary_and_its_last_writes(rig, primary):
    stack = rig.redis_stack
    rig.catch_up()
    # The settings must survive: they are in no log.
    wanted = redis_nodes.roles(stack)[primary]["master_repl_offset"]
    replica = redis_nodes.replica_of(stack, primary)
    rig.until(lambda: redis_nodes.roles(stack)[replica]["slave_repl_offset"] >= wanted, "a replica")
    redis_nodes.cut_replication(stack, primary)
    rig.feed(40)
    rig.catch_up()
    with under_load(rig):
        redis_nodes.fail_over(stack, primary, replica)


def assert_all_is_delivered_and_some_twice(rig):
    output = rig.finish()
    assert verdict.breaches(rig.workload, output) == []
    assert len(output.summaries) > len(set(output.summaries)), "no write was lost"


def topics_on(stack, node):
    names = redis_nodes.ask(stack, node, "KEYS", "*:topics")
    return sum(redis_nodes.ask(stack, node, "HLEN", name) for name in names)


def test_a_cluster_is_resharded_and_fails_over_under_load(make_rig, servers):
    with Stack(only="redis", shape="cluster", valkey=VALKEY) as stack:
        rig = make_rig(servers, redis_stack=stack, topics=18)
        rig.start_worker()
        rig.feed(30)
        first, second, third = redis_nodes.primaries(stack)
        before = [topics_on(stack, node) for node in (first, second, third)]
        assert min(before) > 0 and sum(before) == 18

        def read_and_feed():
            assert len(list_topics(rig.backend.store)) == 18
            rig.feed(1)

        for slot in redis_nodes.slots_of(stack, first)[:3]:
            redis_nodes.move_slot(stack, slot, first, second, after_each_key=read_and_feed)
        assert topics_on(stack, second) > before[1]
        lose_a_primary_and_its_last_writes(rig, second)
        assert_all_is_delivered_and_some_twice(rig)


def test_workers_follow_the_sentinels_to_the_new_primary(make_rig, servers):
    with Stack(only="redis", shape="sentinel", valkey=VALKEY) as stack:
        rig = make_rig(servers, redis_stack=stack)
        # One sentinel's plain address is enough, even once that one is gone.
        rig.start_worker(PNR_REDIS=f"redis://{stack.address('sentinel-1')}")
        rig.feed(30)
        rig.catch_up()
        stack.kill("sentinel-1")
        lose_a_primary_and_its_last_writes(rig, "redis-1")
        assert_all_is_delivered_and_some_twice(rig)

        with pytest.raises(PnrError, match="no primary 'other'; it watches pnr"):
            RedisStore(RedisConfig(url=stack.redis.replace("/pnr", "/other")), "pnr", Buckets)
        redis_nodes.ask(stack, "redis-2", "CONFIG", "SET", "requirepass", "word")
        for url in (f"redis://{stack.address('sentinel-2')}/3", stack.redis):
            with closing(
                RedisStore(RedisConfig(url=url, password="word"), "pnr", Buckets)
            ) as store:
                assert store.spaces() == []
