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


@contextmanager
def time_limit(encoded_documents: int) -> Iterator[None]:
    """Interrupts the block, as Ctrl-C would, so it must leave nothing half written.

    A signal would reach only the main thread, and the worker of `pnr serve` has another.
    """
    seconds = RANKING_SECONDS + encoded_documents * _ENCODING_SECONDS_A_DOCUMENT
    deadline, thread = time.process_time() + seconds, ctypes.c_ulong(threading.get_ident())
    ended, lock = threading.Event(), threading.Lock()

    def watch() -> None:
        while (left := deadline - time.process_time()) > 0:
            if ended.wait(max(left, 0.01)):
                return
        with lock:
            if not ended.is_set():
                ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(OverdueError))

    threading.Thread(target=watch, name="time limit", daemon=True).start()
    try:
        try:
            yield
        finally:
            with lock:
                ended.set()
    except OverdueError:
        raise TimeoutError(f"it took over {seconds:.0f} s of processor time") from None
