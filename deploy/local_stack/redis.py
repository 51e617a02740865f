"""Redis, keeping its data the way the service asks: an append-only file and no eviction."""

import socket
from pathlib import Path

from . import programs
from .console import StackError
from .layout import HOST, SERVICE, Layout
from .server import START_SECONDS, Server, wait_for

SETTINGS = """\
bind {host}
port {port}
# The command line is how the stack recognises its own process.
set-proc-title no
"""
DATA_SETTINGS = """\
dir data
appendonly yes
save ""
maxmemory-policy noeviction
repl-diskless-sync-delay 0
"""
SECURE_SETTINGS = """\
requirepass {password}
tls-port {port}
tls-cert-file ../../certificates/server.pem
tls-key-file ../../certificates/server.key
tls-auth-clients no
"""
# Time-outs are short, so that a failover takes seconds.
CLUSTER_SETTINGS = """\
cluster-enabled yes
cluster-port {port}
cluster-node-timeout 1500
cluster-replica-validity-factor 0
cluster-allow-replica-migration no
repl-ping-replica-period 1
"""
SENTINEL_SETTINGS = """\
sentinel monitor {service} {host} {port} 2
sentinel down-after-milliseconds {service} 1000
sentinel failover-timeout {service} 3000
"""


class Redis(Server):
    name = "redis"
    port_name = "redis"

    def __init__(self, layout: Layout, name: str = "redis") -> None:
        self.name = self.port_name = name
        super().__init__(layout)
        self.is_sentinel = name.startswith("sentinel")

    def settings(self) -> str:
        layout, primary = self.layout, self.layout.ports[self.layout.redis_nodes[0]]
        if layout.shape == "sentinel" and self.config.exists():
            return self.config.read_text()  # A failover is recorded there.
        text = SETTINGS.format(host=HOST, port=self.port)
        if self.is_sentinel:
            return text + SENTINEL_SETTINGS.format(service=SERVICE, host=HOST, port=primary)
        text += DATA_SETTINGS
        if layout.secure:
            text += SECURE_SETTINGS.format(password=layout.password, port=layout.ports["redis_tls"])
        if layout.shape == "cluster":
            text += CLUSTER_SETTINGS.format(port=layout.ports[f"{self.name}-bus"])
        elif self.port != primary:
            text += f"replicaof {HOST} {primary}\n"
        return text

    def prepare(self) -> list[str]:
        mode = ["--sentinel"] if self.is_sentinel else []
        return [str(_server_program(self.layout)), str(self.config), *mode]

    def greet(self, connection: socket.socket) -> bool:
        return "+PONG\r\n" in self._exchange(connection, "PING")

    def ask(self, command: str) -> str:
        """The reply as it is sent."""
        with socket.create_connection((HOST, self.port), timeout=10) as connection:
            return self._exchange(connection, command)

    def _exchange(self, connection: socket.socket, command: str) -> str:
        login = f"AUTH {self.layout.password}\r\n" if self.layout.secure else ""
        connection.sendall(f"{login}{command}\r\nQUIT\r\n".encode())
        if self.is_sentinel:
            connection.shutdown(socket.SHUT_WR)  # It does not know QUIT.
        with connection.makefile("rb") as replies:
            return replies.read().decode()


def nodes(layout: Layout) -> list[Redis]:
    return [Redis(layout, name) for name in layout.redis_nodes]


def join(layout: Layout) -> None:
    """Make a cluster of new nodes. Return once the nodes could survive the loss of a primary."""
    every = nodes(layout)
    if layout.shape == "cluster" and "cluster_known_nodes:1\r" in every[0].ask("CLUSTER INFO"):
        addresses = [layout.address(node.name) for node in every]
        server = _server_program(layout)
        create = [
            str(server.with_name(server.name.replace("server", "cli"))),
            "--cluster",
            "create",
        ]
        options = ["--cluster-replicas", "1", "--cluster-yes"]
        programs.run("form the cluster", [*create, *addresses, *options], layout.folder)

    def are_ready() -> bool:
        return all(map(_is_ready, every))

    if len(every) > 1:
        wait_for(are_ready, START_SECONDS)
        if not are_ready():
            raise StackError(f"the Redis nodes did not find each other: see {layout.folder}")


def _server_program(layout: Layout) -> Path:
    return programs.ensure("valkey-server" if layout.valkey else "redis-server")


def _is_ready(node: Redis) -> bool:
    if node.is_sentinel:
        return "slaves=1,sentinels=3" in node.ask("INFO sentinel")
    if node.layout.shape == "cluster":
        is_whole = "cluster_state:ok" in node.ask("CLUSTER INFO")
        if not is_whole or node.ask("CLUSTER NODES").count("slave ") < 3:
            return False
    replication = node.ask("INFO replication")
    return "state=online" in replication or "master_link_status:up" in replication
