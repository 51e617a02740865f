"""Failovers and resharding, for a `Stack(shape="cluster")` or a `Stack(shape="sentinel")`.

A node's name also serves `stack.kill`, `stack.start`, `stack.pid` and `stack.data_folder`.
"""

import redis

from deploy.local_stack.layout import HOST
from tests.waiting import eventually


def ask(stack, node, *command):
    port = stack.layout.ports[node]
    with redis.Redis(HOST, port, protocol=2, socket_timeout=10, decode_responses=True) as client:
        return client.execute_command(*command)


def roles(stack):
    """What INFO says of the replication of each running node that holds data."""
    names = [name for name in stack.layout.redis_nodes if name.startswith("redis")]
    return {name: ask(stack, name, "INFO", "replication") for name in names if stack.pid(name)}


def primaries(stack):
    return [name for name, info in roles(stack).items() if info["role"] == "master"]


def replica_of(stack, primary):
    """Waits until it has one that is in step."""

    def linked():
        wanted = (stack.layout.ports[primary], "up")
        return [
            name
            for name, info in roles(stack).items()
            if (info.get("master_port"), info.get("master_link_status")) == wanted
        ]

    eventually(linked)
    return linked()[0]


def cut_replication(stack, primary):
    """From now on its replica gets nothing, so a failover loses writes. A restart mends it."""
    replica = replica_of(stack, primary)
    ask(stack, primary, "ACL", "SETUSER", "default", "-psync", "-sync")
    ask(stack, primary, "CLIENT", "KILL", "TYPE", "replica")
    return replica


def fail_over(stack, primary, replica=None):
    """Kill a primary, and wait until its replica has taken over. `stack.start` brings it back."""
    replica = replica or replica_of(stack, primary)
    stack.kill(primary)
    eventually(lambda: replica in primaries(stack))
    return replica


def slots_of(stack, node, pattern="*:topics"):
    """The slots in which the node has such keys: by default, those that hold topics."""
    keys = ask(stack, node, "KEYS", pattern)
    return sorted({ask(stack, node, "CLUSTER", "KEYSLOT", key) for key in keys})


def move_slot(stack, slot, source, target, after_each_key=lambda: None):
    """The steps of `redis-cli --cluster reshard`, which is slow over the many empty slots."""
    source_id, target_id = (ask(stack, node, "CLUSTER", "MYID") for node in (source, target))
    ask(stack, target, "CLUSTER", "SETSLOT", slot, "IMPORTING", source_id)
    ask(stack, source, "CLUSTER", "SETSLOT", slot, "MIGRATING", target_id)
    while keys := ask(stack, source, "CLUSTER", "GETKEYSINSLOT", slot, 1):
        ask(stack, source, "MIGRATE", HOST, stack.layout.ports[target], keys[0], 0, 10_000)
        after_each_key()
    for node in dict.fromkeys([target, source, *primaries(stack)]):
        ask(stack, node, "CLUSTER", "SETSLOT", slot, "NODE", target_id)
