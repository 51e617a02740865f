"""The faults that take several servers, or a network between them and the workers."""

import time
from contextlib import contextmanager

from tests import redis_nodes
from tests.faults.brokers import NODES
from tests.faults.harness import WORKER_FAULTS, Harness
from tests.faults.proxy import DIRECTIONS
from tests.faults.rig import frozen

NETWORK_FAULTS = {"cut_network": 5, "lose_one_way": 2, "delay_network": 4, "lose_reply": 7}
ESTATE_FAULTS = {
    "restart_broker": 0.3,
    "crash_broker": 0.4,
    "freeze_broker": 0.4,
    "fail_redis_over": 1,
    "fail_over_losing_writes": 1.5,
    "freeze_redis": 0.7,
    "move_slot": 2,
    "fill_redis": 1.5,
    "empty_redis": 0.1,
    "crash_archive": 1.5,
}
# Longer than a broker's session, so that another takes over from it.
_BROKER_FREEZE_SECONDS = 6


def _is_produce_request(data):
    return data[4:6] == b"\0\0" and data[12:17] == b"\0\3pnr"


def _is_commit_with_messages(data):
    return b"EVALSHA" in data and b"outbox" in data and b"positions" in data


class EstateHarness(Harness):
    @property
    def weights(self):
        return WORKER_FAULTS | NETWORK_FAULTS | ESTATE_FAULTS

    def cut_network(self):
        with self._broken(lambda proxy: proxy.cut()):
            time.sleep(self._random.uniform(0.1, 1))

    def lose_one_way(self):
        direction = self._random.choice(DIRECTIONS)
        with self._broken(lambda proxy: proxy.lose(direction)):
            time.sleep(self._random.choice([0.5, 3, 6]))

    def delay_network(self):
        seconds = self._random.uniform(0.02, 0.5)
        with self._broken(lambda proxy: proxy.delay(seconds)):
            time.sleep(1)

    def lose_reply(self):
        """A summary is written to Kafka, or a poll to Redis, and the worker is never told."""
        server, is_doomed = self._random.choice(
            [("kafka", _is_produce_request), ("redis", _is_commit_with_messages)]
        )
        proxies = self.rig.stack.proxies[server]
        before = sum(proxy.replies_lost for proxy in proxies)
        for proxy in proxies:
            proxy.lose_reply_to(is_doomed)
        self.rig.feed()
        self.rig.until(lambda: sum(proxy.replies_lost for proxy in proxies) > before, "a reply")
        for proxy in proxies:
            proxy.mend()

    def restart_broker(self):
        """It comes back while the next faults strike."""
        number = self._spare_broker()
        self._feed_briefly()
        self.rig.stack.brokers.stop(number)
        self.rig.stack.brokers.launch(number)

    def crash_broker(self):
        number = self._spare_broker()
        with self._stalled("before the send"):
            self.rig.stack.brokers.kill(number)
        self.rig.stack.brokers.launch(number)

    def freeze_broker(self):
        """It wakes believing that it still leads, and answers what was asked meanwhile."""
        number = self._spare_broker()
        self.rig.spring("before the send", "stall")
        with frozen(self.rig.stack.brokers.pid(number)):
            self.rig.traps.release()
            time.sleep(_BROKER_FREEZE_SECONDS)

    def fail_redis_over(self):
        primary = self._spare_primary()
        self._feed_briefly()
        redis_nodes.fail_over(self._cluster, primary)
        self._cluster.start(primary)

    def fail_over_losing_writes(self):
        primary = self._spare_primary()
        replica = redis_nodes.cut_replication(self._cluster, primary)
        self.rig.feed(20)
        self.rig.catch_up()
        self._feed_briefly()
        redis_nodes.fail_over(self._cluster, primary, replica)
        self._cluster.start(primary)

    def freeze_redis(self):
        """Its replica takes over. Then it wakes, and takes writes that no one will keep."""
        primary = self._spare_primary()
        replica = redis_nodes.replica_of(self._cluster, primary)
        self.rig.spring("before the commit", "stall")
        with frozen(self._cluster.pid(primary)):
            self.rig.traps.release()
            self.rig.until(lambda: self._ask(replica, "ROLE")[0] == "master", "the failover")

    def move_slot(self):
        self._spare_primary()
        primaries = redis_nodes.primaries(self._cluster)
        slots = {node: redis_nodes.slots_of(self._cluster, node) for node in primaries}
        source = max(primaries, key=lambda node: len(slots[node]))
        target = self._random.choice([node for node in primaries if node != source])
        self._feed_briefly()
        redis_nodes.move_slot(self._cluster, self._random.choice(slots[source]), source, target)

    def fill_redis(self):
        def refusals():
            errors = (self._ask(node, "INFO", "errorstats") for node in primaries)
            return sum(one.get("errorstat_OOM", {}).get("count", 0) for one in errors)

        self._spare_primary()
        primaries = redis_nodes.primaries(self._cluster)
        before = refusals()
        with self._stalled("before the commit"):
            for node in primaries:
                self._ask(node, "CONFIG", "SET", "maxmemory", 1)
        self.rig.until(lambda: refusals() > before, "Redis to refuse a write")
        for node in primaries:
            self._ask(node, "CONFIG", "SET", "maxmemory", 0)

    def crash_archive(self):
        self._feed_briefly()
        self.rig.stack.s3.kill()
        self.rig.feed(20)
        time.sleep(self._random.uniform(0.2, 2))
        self.rig.stack.s3.start()

    def _empty_store(self):
        self._spare_primary()
        for node in redis_nodes.primaries(self._cluster):
            self._ask(node, "FLUSHALL")

    @property
    def _cluster(self):
        return self.rig.stack.cluster

    def _ask(self, node, *command):
        return redis_nodes.ask(self._cluster, node, *command)

    def _spare_broker(self):
        """One that the others can do without."""
        self.rig.stack.brokers.start()
        return self._random.choice(NODES)

    def _spare_primary(self):
        """One whose replica is in step, once the cluster has got over its last failover."""
        self._cluster.start()
        return self._random.choice(redis_nodes.primaries(self._cluster))

    @contextmanager
    def _stalled(self, step):
        self.rig.spring(step, "stall")
        yield
        self.rig.traps.release()

    @contextmanager
    def _broken(self, damage):
        """The way to one node or to all of a kind, just as a worker is about to use it."""
        server, step = self._random.choice(
            [("kafka", "before the send"), ("redis", "before the commit")] * 3
            + [("s3", "after the read")]
        )
        proxies = self.rig.stack.proxies[server]
        proxies = self._random.choice([proxies, [self._random.choice(proxies)]])
        with self._stalled(step):
            for proxy in proxies:
                damage(proxy)
        self.rig.feed()
        yield
        for proxy in proxies:
            proxy.mend()
