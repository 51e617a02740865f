"""Redis, keeping its data the way the service asks: an append-only file and no eviction."""

import socket

from . import programs
from .layout import HOST
from .server import Server

SETTINGS = """\
bind {host}
port {port}
dir data
appendonly yes
save ""
maxmemory-policy noeviction
# The command line is how the stack recognises its own process.
set-proc-title no
"""
SECURE_SETTINGS = """\
requirepass {password}
tls-port {port}
tls-cert-file ../../certificates/server.pem
tls-key-file ../../certificates/server.key
tls-auth-clients no
"""


class Redis(Server):
    name = "redis"
    port_name = "redis"

    def settings(self) -> str:
        text = SETTINGS.format(host=HOST, port=self.port)
        if self.layout.secure:
            tls_port = self.layout.ports["redis_tls"]
            text += SECURE_SETTINGS.format(password=self.layout.password, port=tls_port)
        return text

    def prepare(self) -> list[str]:
        return [str(programs.ensure("redis-server")), str(self.config)]

    def greet(self, connection: socket.socket) -> bool:
        login = f"AUTH {self.layout.password}\r\n" if self.layout.secure else ""
        connection.sendall(f"{login}PING\r\nQUIT\r\n".encode())
        with connection.makefile("rb") as replies:
            return b"+PONG\r\n" in replies
