import os
import subprocess
import sys
from contextlib import ExitStack, closing

import pytest

from deploy.local_stack import programs
from pnr_service.adapters.backends import open_embedded, open_servers
from pnr_service.adapters.config import KafkaConfig, RedisConfig
from tests.servers import Stack, skip_if_quick, unique_prefix
from tests.service.mail_server import MailServer, make_certificate
from tests.service.serving import running
from tests.service.website import Website


class Installation:
    """One empty back end, which a test may open in process or drive through `pnr`."""

    def __init__(self, folder, servers=None):
        self.folder, self.servers, self.prefix = folder, servers, unique_prefix()
        self.environment = {
            name: value for name, value in os.environ.items() if not name.startswith("PNR_")
        }
        self.environment["PNR_PREFIX"] = self.prefix
        if servers:
            self.environment |= {"PNR_KAFKA": servers.kafka, "PNR_REDIS": servers.redis}
            self.environment["PNR_PARTITIONS"] = "3"
        self.environment["PNR_DATA"] = str(folder / "data")
        self.program, self._processes = ["-m", "pnr_service"], []

    def open(self, archive=None):
        if not self.servers:
            return open_embedded(self.folder / "data", self.prefix, archive)
        kafka = KafkaConfig(hosts=self.servers.kafka, partitions=3)
        return open_servers(
            kafka, RedisConfig(url=self.servers.redis), self.prefix, archive=archive
        )

    def run(self, *arguments, status=0, stdin=""):
        """Run `pnr` to its end, and check its exit status."""
        done = subprocess.run(
            self._command(arguments),
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            env=self.environment,
            cwd=self.folder,
            timeout=120,
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == status, done.stderr
        return done

    def start(self, *arguments, **options):
        """Start `pnr` in the background. It is killed when the test ends."""
        process = subprocess.Popen(
            self._command(arguments),
            env=self.environment,
            cwd=self.folder,
            encoding="utf-8",
            **options,
        )
        self._processes.append(process)
        return process

    def close(self):
        for process in self._processes:
            with process:
                process.kill()

    def _command(self, arguments):
        skip_if_quick()
        return [sys.executable, *self.program, *map(str, arguments)]


@pytest.fixture
def embedded(tmp_path):
    with closing(Installation(tmp_path)) as installation:
        yield installation


@pytest.fixture
def clustered(tmp_path, servers):
    with closing(Installation(tmp_path, servers)) as installation:
        yield installation


@pytest.fixture(params=["embedded", "clustered"])
def installation(request):
    """Each back end in turn: SQLite, then a real Kafka with a real Redis."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def backend(installation):
    with closing(installation.open()) as opened:
        yield opened


@pytest.fixture(scope="session")
def redis_cluster():
    """Valkey where it is installed, since `tests/faults` has Redis's own. Do not break it."""
    with Stack(only="redis", shape="cluster", valkey=bool(programs.find("valkey-server"))) as stack:
        yield stack


@pytest.fixture
def scratch():
    """An embedded back end, for rules that no adapter has a say in."""
    with closing(open_embedded(None)) as opened:
        yield opened


@pytest.fixture
def serve(scratch):
    """Starts a real server in this process, by default with no worker, and gives its client."""
    with ExitStack() as stack:

        def start(backend=scratch, access=None, **options):
            return stack.enter_context(running(backend, access, **options))

        yield start


@pytest.fixture
def api(backend, serve):
    """A client of each back end in turn."""
    return serve(backend)


@pytest.fixture
def site():
    with Website() as running:
        yield running


@pytest.fixture(scope="session")
def mail_certificate(tmp_path_factory):
    return make_certificate(tmp_path_factory.mktemp("mail"))


@pytest.fixture
def smtp(mail_certificate):
    with closing(MailServer(mail_certificate)) as running:
        yield running
