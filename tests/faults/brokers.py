"""Three Kafka nodes that replicate, check rights, and can each be reached through a proxy."""

import secrets
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import islice

from kafka import KafkaAdminClient, KafkaProducer
from kafka.errors import KafkaError

from deploy.local_stack import kafka
from deploy.local_stack.layout import HOST, Layout, free_ports
from tests.servers import skip_without_servers, unique_prefix
from tests.waiting import eventually

NODES = (1, 2, 3)
USERS = ("publisher", "worker", "subscriber", "server")
# Clients of `proxied` are told to come back through the port `proxy`.
_LISTENERS = {
    "controller": "PLAINTEXT",
    "plaintext": "PLAINTEXT",
    "proxied": "PLAINTEXT",
    "sasl": "SASL_PLAINTEXT",
}
_SETTINGS = {
    "offsets.topic.replication.factor": "3",
    "transaction.state.log.replication.factor": "3",
    "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
    "super.users": "User:ANONYMOUS",
    "sasl.enabled.mechanisms": "PLAIN",
    "replica.lag.time.max.ms": "5000",
    "leader.imbalance.check.interval.seconds": "10",
}


class _Node(kafka.Kafka):
    def __init__(self, layout, number, brokers):
        super().__init__(layout)
        self._number, self._brokers = number, brokers

    def settings(self):
        address, brokers = self.layout.address, self._brokers
        users = " ".join(f'user_{user}="{brokers.password}"' for user in USERS)
        settings = kafka.SETTINGS | _SETTINGS
        settings |= {
            "node.id": self._number,
            "controller.quorum.voters": ",".join(
                f"{number}@{brokers.address(number, 'controller')}" for number in NODES
            ),
            "listeners": ",".join(f"{name.upper()}://{address(name)}" for name in _LISTENERS),
            "advertised.listeners": ",".join(
                f"{name.upper()}://{address('proxy' if name == 'proxied' else name)}"
                for name in _LISTENERS
            ),
            "listener.security.protocol.map": ",".join(
                f"{name.upper()}:{protocol}" for name, protocol in _LISTENERS.items()
            ),
            "listener.name.sasl.plain.sasl.jaas.config": (
                f"org.apache.kafka.common.security.plain.PlainLoginModule required {users};"
            ),
        }
        return "".join(f"{key}={value}\n" for key, value in settings.items())

    def _format_arguments(self):
        arguments = [f"--cluster-id={self._brokers.cluster_id}", f"--config={self.config}"]
        return ["kafka.tools.StorageTool", "format", *arguments]


class Brokers:
    """Any one may be down. On the listener `sasl`, `USERS` have only the rights granted them."""

    def __init__(self, folder):
        skip_without_servers()
        self.password, self.cluster_id = secrets.token_hex(16), "A" + secrets.token_hex(10) + "A"
        self._folder, names, ports = folder, (*_LISTENERS, "proxy"), free_ports()
        self._nodes = {
            number: _Node(
                Layout(folder / str(number), dict(zip(names, islice(ports, 5), strict=True)), None),
                number,
                self,
            )
            for number in NODES
        }

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for number in NODES:
            self.kill(number)
        shutil.rmtree(self._folder)

    def start(self):
        """Start those that are down, and return once every replica has caught up."""
        with ThreadPoolExecutor() as pool:
            list(pool.map(_Node.start, self._nodes.values()))
        for node in self._nodes.values():
            node.wait_until_ready()
        eventually(self._are_in_step, "the replicas to catch up")

    def launch(self, number):
        """Start one, and do not wait for it."""
        self._nodes[number].start()

    def stop(self, number):
        self._nodes[number].stop(kill=False)

    def kill(self, number):
        self._nodes[number].stop(kill=True)

    def pid(self, number):
        return self._nodes[number].pid()

    def port(self, number, listener):
        return self._nodes[number].layout.ports[listener]

    def address(self, number, listener):
        return f"{HOST}:{self.port(number, listener)}"

    def hosts(self, listener="plaintext"):
        return ",".join(self.address(number, listener) for number in NODES)

    def admin(self):
        return closing(KafkaAdminClient(bootstrap_servers=self.hosts().split(",")))

    def wait_for_metadata(self):
        """Return once every broker knows of all that was changed before."""
        marker = unique_prefix()
        with self.admin() as admin:
            admin.create_topics({marker: {"num_partitions": len(NODES), "replication_factor": 1}})
            admin.wait_for_topics([marker], 60_000)
        # Each leads one of its partitions, and answers for that only when it has heard of it.
        with closing(KafkaProducer(bootstrap_servers=self.hosts().split(","))) as producer:
            for sent in [producer.send(marker, b"", partition=n) for n in range(len(NODES))]:
                sent.get(60)

    def _are_in_step(self):
        try:
            with self.admin() as admin:
                brokers, topics = admin.describe_cluster()["brokers"], admin.describe_topics()
        except KafkaError:
            return False
        working = [one for one in brokers if not one["is_fenced"]]
        partitions = [one for topic in topics for one in topic["partitions"]]
        return len(working) == len(NODES) and all(
            one["leader_id"] >= 0 and len(one["isr_nodes"]) == len(one["replica_nodes"])
            for one in partitions
        )
