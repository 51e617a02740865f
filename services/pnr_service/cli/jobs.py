"""Sharing tasks between this process and children that cannot outlive it.

The children are new interpreters. A fork is unsafe on macOS and beside a model's threads, and would
save little, since they load their libraries while this process loads its own. multiprocessing's
pools leave their children running when the parent is killed.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import chain
from queue import SimpleQueue
from typing import IO, Any, Generic, TypeVar

from pnr_service.cli.interpreter import tune_interpreter
from pnr_service.cli.terminal import configure_logging
from pnr_service.errors import PnrError

T = TypeVar("T")

# It is given a way to say how much it has done. It and its result must pickle.
Task = Callable[[Callable[[int], None]], T]
_Child = subprocess.Popen[bytes]


def run_tasks(tasks: Sequence[Task[T]], jobs: int, on_progress: Callable[[int], None]) -> list[T]:
    """The tasks' results. Whichever process is free takes the next, and this one the first."""
    board = _Board(tasks, on_progress)
    own = board.untaken()
    first = next(own)
    with ExitStack() as children:
        for _ in range(jobs - 1):
            children.enter_context(_child_at(board))
        for number in chain([first], own):
            board.run_here(number)
        for _ in range(jobs - 1):
            board.await_child()
    return [board.results[number] for number in range(len(tasks))]


class _Board(Generic[T]):
    """What the main thread shares with the threads that attend to the children."""

    def __init__(self, tasks: Sequence[Task[T]], on_progress: Callable[[int], None]) -> None:
        self._tasks, self._on_progress = tasks, on_progress
        self._waiting = deque(range(len(tasks)))
        self._done, self._lock = [0] * len(tasks), threading.Lock()
        self._failure: Exception | None = None
        self._ended = threading.Semaphore(0)
        self.results: dict[int, T] = {}

    def untaken(self) -> Iterator[int]:
        with suppress(IndexError):
            while True:
                yield self._waiting.popleft()

    def run_here(self, number: int) -> None:
        def report(done: int) -> None:
            self._raise_failure()
            self._report(number, done)

        self.results[number] = self._tasks[number](report)

    def attend(self, child: _Child) -> None:
        try:
            for number in self.untaken():
                self.results[number] = _ask(
                    child, self._tasks[number], partial(self._report, number)
                )
        except Exception as error:
            self._failure = self._failure or error
        finally:
            child.kill()
            self._ended.release()

    def await_child(self) -> None:
        self._ended.acquire()
        self._raise_failure()

    def _report(self, number: int, done: int) -> None:
        with self._lock:
            self._done[number] = done
            self._on_progress(sum(self._done))

    def _raise_failure(self) -> None:
        if self._failure:
            raise self._failure


@contextmanager
def _child_at(board: _Board[Any]) -> Iterator[None]:
    child = _start_child()
    attendant = threading.Thread(target=board.attend, args=[child], name="job", daemon=True)
    attendant.start()
    try:
        yield
    finally:
        child.kill()
        attendant.join()
        with suppress(OSError), child:  # closes its pipes, and reaps it
            pass


def _start_child() -> _Child:
    """Deaf to Ctrl-C from its first instruction, so that only its parent answers that."""
    command, pipe = [sys.executable, "-P", "-m", __name__], subprocess.PIPE
    try:
        if sys.platform == "win32":
            apart = subprocess.CREATE_NEW_PROCESS_GROUP
            return subprocess.Popen(command, stdin=pipe, stdout=pipe, creationflags=apart)
        before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            return subprocess.Popen(command, stdin=pipe, stdout=pipe)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)
    except OSError as error:
        raise PnrError(f"cannot start a job: {error.strerror}; --jobs 1 needs none") from None


def _ask(child: _Child, task: Task[T], report: Callable[[int], None]) -> Any:
    assert child.stdin and child.stdout
    try:
        _send(child.stdin, task)
        while (reply := pickle.load(child.stdout))[0] == "progress":
            report(reply[1])
    except (OSError, EOFError, pickle.UnpicklingError):
        with suppress(OSError):
            child.stdin.close()
        raise PnrError(f"a job (process {child.pid}) {_fate(child.wait())}") from None
    kind, value = reply
    if kind == "error":
        raise PnrError(value)
    return value


def _fate(status: int) -> str:
    if status >= 0:
        return f"ended with status {status} before its work was done"
    return f"was killed by signal {-status}; if memory ran out, try fewer --jobs"


def _send(pipe: IO[bytes], message: object) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


def _serve() -> None:
    tune_interpreter()
    configure_logging()
    tasks: SimpleQueue[Task[object]] = SimpleQueue()
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a library may print

    def listen() -> None:
        """The pipe closes when the parent dies, however it does."""
        try:
            while True:
                tasks.put(pickle.load(requests))
        finally:
            os._exit(1)

    def reply(kind: str, value: object) -> None:
        try:
            _send(replies, (kind, value))
        except OSError:
            os._exit(1)

    threading.Thread(target=listen, daemon=True).start()
    while True:
        try:
            reply("result", tasks.get()(partial(reply, "progress")))
        except PnrError as error:
            reply("error", str(error))


if __name__ == "__main__":
    _serve()
