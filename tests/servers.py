"""Real Kafka and Redis servers for tests and benchmarks.

Most tests take the `servers` fixture and keep apart by a unique prefix. One that kills, restarts
or secures a server makes a `Stack` of its own. With TEST_SERVERS=none, a test is skipped as soon
as it asks for a server or a browser.
"""

import os
import subprocess
import sys
import tempfile
import uuid
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest

from deploy.local_stack import programs
from deploy.local_stack.cli import servers_named
from deploy.local_stack.layout import USERNAME, Layout

ROOT = Path(__file__).parent.parent
STACK = ROOT / "deploy" / "stack"


@dataclass(frozen=True)
class Servers:
    kafka: str
    redis: str


def unique_prefix():
    return f"test-{uuid.uuid4().hex[:12]}"


def skip_without_servers():
    if os.environ.get("TEST_SERVERS") == "none":
        pytest.skip("TEST_SERVERS=none")


def skip_if_quick():
    """For what takes seconds, as starting `pnr` in a process of its own does."""
    if os.environ.get("TEST_QUICK"):
        pytest.skip("too slow for make test-quick")


def require(program):
    """The path of kcat or chromium. If missing, CI fails and other runs skip."""
    skip_without_servers()
    if found := programs.find(program):
        return str(found)
    stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
    return stop(programs.advice(program))


@contextmanager
def folder_for_the_run():
    """Names, for all the processes of a run, the stack that the first to need it starts."""
    with tempfile.TemporaryDirectory(prefix="pnr-stack-") as folder:
        os.environ["TEST_RUN_STACK"] = folder
        try:
            yield
        finally:
            if Layout.load(Path(folder)):
                Stack(folder).kill()


@contextmanager
def shared_servers():
    """The stack in TEST_STACK, else containers where a Docker engine answers, else the run's."""
    skip_without_servers()
    kept = os.environ.get("TEST_STACK")
    if not kept and os.environ.get("TEST_SERVERS") != "stack":
        from tests import containers  # Slow to import, and benchmarks never need it.

        if containers.engine_answers():
            with containers.kafka() as kafka, containers.redis() as redis:
                yield Servers(kafka, redis)
            return
    stack = Stack(kept or os.environ["TEST_RUN_STACK"])
    stack.start()
    yield Servers(stack.kafka, stack.redis)


class Stack:
    """Servers of one's own, run by deploy/stack. A restart keeps their ports and data.

        with Stack(only="redis") as stack:  # Redis starts at once; Kafka takes seconds.
            stack.kill("redis")
            shutil.rmtree(stack.data_folder("redis"))
            stack.start("redis")

    A `server` is "kafka" or "redis"; without one, a method acts on all of this stack's servers.
    With the `shape` "cluster" or "sentinel" it may be one node, such as "redis-2": see redis_nodes.
    Without a `folder`, a temporary one is used and removed on leaving the `with` block.
    """

    username = USERNAME

    def __init__(self, folder=None, *, only=None, secure=False, shape=None, valkey=False):
        skip_without_servers()
        self._temporary = None if folder else tempfile.TemporaryDirectory(prefix="pnr-stack-")
        self.folder = Path(folder or self._temporary.name).resolve()
        self._only = only
        self._options = ["--secure"] * secure + ["--valkey"] * valkey
        self._options += ["--shape", shape] if shape else []

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self._run(None, "down", "--kill")
        if self._temporary:
            self._temporary.cleanup()

    def start(self, server=None):
        """Return once the server answers."""
        self._run(server or self._only, "up", *self._options)

    def stop(self, server=None):
        self._run(server or self._only, "down")

    def kill(self, server=None):
        self._run(server or self._only, "down", "--kill")

    def pid(self, server):
        """The process id, or None while the server is down."""
        return self._server(server).pid()

    def data_folder(self, server):
        return self._server(server).data

    def log(self, server):
        return self._server(server).log.read_text()

    @property
    def kafka(self):
        """The hosts of the listener that needs neither TLS nor a login."""
        return self.layout.kafka_hosts

    @property
    def redis(self):
        """The URL without TLS. A secure stack's holds the password."""
        return self.layout.redis_url

    def address(self, listener):
        """`host:port` of ssl, mutual_ssl, sasl_plaintext, sasl_ssl, redis or redis_tls."""
        return self.layout.address(listener)

    @property
    def password(self):
        """Redis's password, and that of Kafka's `username` for PLAIN and both SCRAM mechanisms."""
        return self.layout.password

    def certificate(self, name):
        """The path of ca.pem, client.pem or client.key."""
        return str(self.layout.certificates / name)

    @property
    def layout(self):
        return Layout.load(self.folder)

    def _server(self, name):
        [server] = servers_named(self.layout, name)
        return server

    def _run(self, server, *arguments):
        only = ["--only", server] if server else []
        command = [sys.executable, STACK, *arguments, "--dir", self.folder, *only]
        result = subprocess.run(command, capture_output=True, text=True)
        if result.returncode:
            raise RuntimeError(result.stderr)
