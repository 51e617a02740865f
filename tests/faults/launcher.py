"""`pnr` in a process of its own, forked from one that has its libraries loaded."""

import multiprocessing
import os
import signal
import sys
from contextlib import suppress

from pnr_service import cli
from pnr_service.cli import connection
from tests.faults.traps import Traps, trapped

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(
    [
        "pytest",
        "pnr_service.cli",
        "pnr_service.adapters.kafka.log",
        "pnr_service.adapters.redis.store",
        "pnr_service.runtime.running",
        "pnr_service.runtime.probes",
        "nltk",
        "tests.faults.warming",
    ]
)


class Program:
    def __init__(self, name, arguments, environment, folder, sabotage=None):
        self._output, self._errors = folder / f"{name}.out", folder / f"{name}.log"
        self._output.touch()
        self._errors.touch()
        details = (name, list(map(str, arguments)), environment, folder, sabotage)
        self._process = _CONTEXT.Process(target=_run, args=details, daemon=True)
        self._process.start()
        self.pid = self._process.pid

    @property
    def status(self):
        """None while it runs, and minus the signal's number if one ended it."""
        return self._process.exitcode

    @property
    def output(self):
        return self._output.read_text()

    @property
    def log(self):
        return self._errors.read_text()

    def signal(self, number):
        if self.status is None:
            # The fork server reaps one that has ended before its status is known here.
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def wait(self, seconds=120):
        self._process.join(seconds)
        assert self.status is not None, f"it is still running:\n{self.log[-2000:]}"
        return self.status

    def kill(self):
        self.signal(signal.SIGKILL)
        self.wait()


def _run(name, arguments, environment, folder, sabotage):
    os.chdir(folder)
    for stream, suffix in ((sys.stdout, "out"), (sys.stderr, "log")):
        os.dup2(os.open(f"{name}.{suffix}", os.O_WRONLY | os.O_APPEND), stream.fileno())
    for variable in [variable for variable in os.environ if variable.startswith("PNR_")]:
        del os.environ[variable]
    os.environ.update(environment)

    def with_traps(opener):
        return lambda *given: trapped(opener(*given), Traps(folder), sabotage)

    if arguments[0] in ("worker", "publish"):
        connection.open_servers = with_traps(connection.open_servers)
        connection.open_embedded = with_traps(connection.open_embedded)
    sys.argv = ["pnr", *arguments]
    cli.main()
