"""What a stack's folder remembers from one `up` to the next: its ports and its credentials."""

import json
import random
import secrets
import socket
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

HOST = "127.0.0.1"
USERNAME = "pnr"
PLAIN_PORTS = ("plaintext", "controller")
SECURE_PORTS = ("ssl", "mutual_ssl", "sasl_plaintext", "sasl_ssl", "redis_tls")
# The Redis processes of each shape. In a cluster, three are primaries and three are replicas.
SHAPES = {
    "single": ["redis"],
    "cluster": [f"redis-{number}" for number in range(1, 7)],
    "sentinel": ["redis-1", "redis-2", "sentinel-1", "sentinel-2", "sentinel-3"],
}
SERVICE = "pnr"
# Below the range that systems lend to outgoing connections, which could otherwise take the port
# of a server while it is stopped.
PORT_RANGE = range(12_000, 32_000)


@dataclass(frozen=True)
class Layout:
    folder: Path
    ports: dict[str, int]
    password: str | None
    shape: str = "single"
    valkey: bool = False

    @classmethod
    def load(cls, folder: Path) -> Self | None:
        file = folder / "stack.json"
        return cls(folder, **json.loads(file.read_text())) if file.exists() else None

    @classmethod
    def create(
        cls, folder: Path, *, secure: bool, shape: str = "single", valkey: bool = False
    ) -> Self:
        names = [*PLAIN_PORTS, *(SECURE_PORTS if secure else ()), *SHAPES[shape]]
        names += [f"{node}-bus" for node in SHAPES[shape] if shape == "cluster"]
        ports = dict(zip(names, free_ports(), strict=False))
        password = secrets.token_hex(16) if secure else None
        saved = {"ports": ports, "password": password, "shape": shape, "valkey": valkey}
        write_private(folder / "stack.json", json.dumps(saved))
        return cls(folder, ports, password, shape, valkey)

    @property
    def secure(self) -> bool:
        return self.password is not None

    @property
    def certificates(self) -> Path:
        return self.folder / "certificates"

    @property
    def kafka_hosts(self) -> str:
        return self.address("plaintext")

    @property
    def redis_nodes(self) -> list[str]:
        return SHAPES[self.shape]

    @property
    def redis_url(self) -> str:
        if self.shape == "sentinel":
            sentinels = ",".join(map(self.address, self.redis_nodes[2:]))
            return f"redis+sentinel://{sentinels}/{SERVICE}"
        if self.shape == "cluster":
            return f"redis://{','.join(map(self.address, self.redis_nodes[:3]))}"
        login = f":{self.password}@" if self.secure else ""
        return f"redis://{login}{self.address('redis')}/0"

    def address(self, port_name: str) -> str:
        return f"{HOST}:{self.ports[port_name]}"


def free_ports() -> Iterator[int]:
    return filter(is_free, random.SystemRandom().sample(PORT_RANGE, 1000))


def is_free(port: int) -> bool:
    try:
        socket.create_server((HOST, port)).close()
    except OSError:
        return False
    return True


def write_private(file: Path, text: str) -> None:
    """Write a file that may hold a password."""
    file.touch(mode=0o600)
    file.write_text(text)
