"""Parsing in child processes, where it can be stopped.

A parser that is stuck in C holds the interpreter's lock, and with it every thread of a server.
"""

import atexit
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar, cast

from pnr_service.errors import BadInputError, PnrError

T = TypeVar("T")

# Of processor time, so that a busy machine refuses nothing.
BASE_SECONDS = 10.0
SECONDS_PER_MIB = 3.0
_MOST_CHILDREN = 4
# Waiting this long for a busy child is cheaper than starting another.
_PATIENCE_SECONDS = 2.0

_Child = subprocess.Popen[bytes]


class _Children:
    def __init__(self) -> None:
        self._all: set[_Child] = set()
        self._idle: list[_Child] = []
        self._changed = threading.Condition()

    def take(self) -> _Child:
        with self._changed:
            self._changed.wait_for(lambda: self._idle or not self._all, _PATIENCE_SECONDS)
            self._changed.wait_for(lambda: self._idle or len(self._all) < _MOST_CHILDREN)
            while self._idle:
                if (child := self._idle.pop()).poll() is None:
                    return child
                self.end(child)
            # In a session of its own, Ctrl-C does not reach it. It ends when its input does.
            child = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                start_new_session=True,
            )
            self._all.add(child)
            return child

    def give_back(self, child: _Child) -> None:
        with self._changed:
            self._idle.append(child)
            self._changed.notify_all()
            # Each holds some 100 MB, and between bursts one is enough.
            spare = self._idle.pop(0) if len(self._idle) > 1 else None
        if spare:
            self.end(spare)

    def end(self, child: _Child) -> None:
        with suppress(OSError), child:
            child.kill()
        with self._changed:
            self._all.discard(child)
            self._changed.notify_all()

    def kill_all(self) -> None:
        for child in list(self._all):
            child.kill()
            child.wait()


_CHILDREN = _Children()
atexit.register(_CHILDREN.kill_all)


def run_apart(function: Callable[..., T], data: bytes, *arguments: object) -> T:
    """`function(data, *arguments)`. Raises `BadInputError` if it fails or takes too long."""
    seconds = BASE_SECONDS + SECONDS_PER_MIB * len(data) / 2**20
    child = _CHILDREN.take()
    assert child.stdin and child.stdout
    try:
        pickle.dump((function, data, arguments, seconds), child.stdin)
        child.stdin.flush()
        result = pickle.load(child.stdout)
    except BaseException as error:
        _CHILDREN.end(child)
        if not isinstance(error, OSError | EOFError | pickle.UnpicklingError):
            raise
        if sys.platform != "win32" and child.returncode == -signal.SIGPROF:
            cause = f"reading it takes over the limit of {seconds:.0f} s of processor time"
            raise BadInputError(cause) from None
        raise BadInputError("the process that was reading it has ended") from None
    _CHILDREN.give_back(child)
    if isinstance(result, Exception):
        raise result
    return cast(T, result)


def _die_after(seconds: float) -> None:
    """The kernel does it, whatever this process is doing, and even if its parent is gone."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_PROF, seconds)


def _serve() -> None:
    results = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a library may print
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError), results:
        while True:
            function, data, arguments, seconds = pickle.load(sys.stdin.buffer)
            _die_after(seconds)
            try:
                result = function(data, *arguments)
            except Exception as error:
                cause = f"it is too malformed to read ({type(error).__name__})"
                result = BadInputError(str(error) if isinstance(error, PnrError) else cause)
            _die_after(0)
            pickle.dump(result, results)
            results.flush()
            del data, result


if __name__ == "__main__":
    _serve()
