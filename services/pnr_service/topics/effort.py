"""What one close may cost. All but the last resort is counted, so that every run agrees."""

import ctypes
import dataclasses
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from pnr_engine import Options
from pnr_service.model.rules import MAX_BATCH_BYTES, MAX_BATCH_SENTENCES, Tally

# The reference methods compare each sentence that they choose with the whole batch.
_MOST_WORDS_TIMES_SENTENCES = 200_000_000
# Of processor time, so that a paused machine or a slow store changes no summary.
RANKING_SECONDS = 45.0
_ENCODING_SECONDS_A_DOCUMENT = 0.01
_PATROL_SECONDS = 0.1


class OverdueError(BaseException):
    """Not an `Exception`, which the interrupted code might catch."""


def fits_in_one_batch(tallies: Sequence[Tally]) -> bool:
    return (
        sum(one.sentences for one in tallies) <= MAX_BATCH_SENTENCES
        and sum(one.size for one in tallies) <= MAX_BATCH_BYTES
    )


def affordable(options: Options, sentences: int) -> Options:
    if options.method == "pnr":
        return options
    words = min(options.words, _MOST_WORDS_TIMES_SENTENCES // max(1, sentences))
    return dataclasses.replace(options, words=words)


class _Watchman:
    """One thread watches every block, since starting one for each would slow small closes."""

    def __init__(self) -> None:
        self._deadlines: dict[int, float] = {}
        self._lock, self._is_on_duty = threading.Lock(), False

    def watch(self, thread: int, deadline: float) -> None:
        with self._lock:
            self._deadlines[thread] = deadline
            if not self._is_on_duty:
                threading.Thread(target=self._patrol, name="time limit", daemon=True).start()
                self._is_on_duty = True

    def release(self, thread: int) -> None:
        with self._lock:
            self._deadlines.pop(thread, None)

    def _patrol(self) -> None:
        while True:
            time.sleep(_PATROL_SECONDS)
            with self._lock:
                now = time.process_time()
                for thread in [one for one, at in self._deadlines.items() if at <= now]:
                    del self._deadlines[thread]
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(
                        ctypes.c_ulong(thread), ctypes.py_object(OverdueError)
                    )
                if not self._deadlines:
                    self._is_on_duty = False
                    return


_WATCHMAN = _Watchman()


@contextmanager
def time_limit(encoded_documents: int) -> Iterator[None]:
    """Interrupts the block, as Ctrl-C would, so it must leave nothing half written.

    A signal would reach only the main thread, and the worker of `pnr serve` has another.
    """
    seconds = RANKING_SECONDS + encoded_documents * _ENCODING_SECONDS_A_DOCUMENT
    thread = threading.get_ident()
    try:
        try:
            _WATCHMAN.watch(thread, time.process_time() + seconds)
            yield
        finally:
            _WATCHMAN.release(thread)
    except OverdueError:
        raise TimeoutError(f"it took over {seconds:.0f} s of processor time") from None
