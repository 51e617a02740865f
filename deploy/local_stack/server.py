"""The life of one background server, known by its pid file."""

import os
import signal
import socket
import subprocess
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from .console import StackError
from .layout import HOST, Layout, is_free, write_private

START_SECONDS = 120
STOP_SECONDS = 30


class Server(ABC):
    name: str
    port_name: str

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.port = layout.ports[self.port_name]
        self.folder = layout.folder / self.name
        self.data = self.folder / "data"
        self.config = self.folder / "server.conf"
        self.log = self.folder / "server.log"
        self._pid_file = self.folder / "server.pid"
        self._child: subprocess.Popen[bytes] | None = None

    @abstractmethod
    def settings(self) -> str:
        """The text of the configuration file. Its paths are relative to `folder`."""

    @abstractmethod
    def prepare(self) -> list[str]:
        """Make the data folder ready, and return the start command, which must name `config`."""

    @abstractmethod
    def greet(self, connection: socket.socket) -> bool:
        """Whether the server answers a request in its own protocol."""

    def pid(self) -> int | None:
        """The running server's id. A stale pid file may name a stranger, so it is checked."""
        if not self._pid_file.exists():
            return None
        pid = int(self._pid_file.read_text())
        return pid if os.fsencode(self.config) in _command_line(pid) else None

    def start(self) -> None:
        if self.pid():
            return
        if not is_free(self.port):
            raise StackError(f"cannot start {self.name}: another program uses port {self.port}")
        self.data.mkdir(parents=True, exist_ok=True)
        write_private(self.config, self.settings())
        command = self.prepare()
        with self.log.open("ab") as log:
            self._child = subprocess.Popen(
                command,
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self._pid_file.write_text(str(self._child.pid))

    def wait_until_ready(self) -> None:
        wait_for(lambda: self._exited() or self._answers(), START_SECONDS)
        if self._exited() or not self._answers():
            last_lines = "\n".join(self.log.read_text(errors="replace").splitlines()[-15:])
            raise StackError(f"{self.name} did not start. {self.log} ends:\n{last_lines}")

    def stop(self, *, kill: bool) -> None:
        if not kill:
            self._end_with(signal.SIGTERM)
        self._end_with(signal.SIGKILL)
        self._pid_file.unlink(missing_ok=True)

    def _end_with(self, ending: signal.Signals) -> None:
        if pid := self.pid():
            with suppress(ProcessLookupError):
                os.kill(pid, ending)
                os.kill(pid, signal.SIGCONT)  # A frozen server would never see SIGTERM.
            wait_for(lambda: not self.pid() and is_free(self.port), STOP_SECONDS)

    def _exited(self) -> bool:
        return self._child.poll() is not None if self._child else not self.pid()

    def _answers(self) -> bool:
        try:
            with socket.create_connection((HOST, self.port), timeout=10) as connection:
                return self.greet(connection)
        except OSError:
            return False


def wait_for(condition: Callable[[], bool], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)


def _command_line(pid: int) -> bytes:
    if not Path("/proc/self").exists():
        return subprocess.run(["ps", "-ww", "-o", "args=", str(pid)], capture_output=True).stdout
    try:
        return Path(f"/proc/{pid}/cmdline").read_bytes()
    except OSError:
        return b""
