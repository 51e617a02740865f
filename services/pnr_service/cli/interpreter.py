"""Setting the interpreter up for a process that is all ours. A library may do none of this."""

import atexit
import gc
import os


def tune_interpreter() -> None:
    # All the linear algebra is sparse. Idle BLAS threads would only spin and take memory.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A poll makes many small objects and few cycles.
    gc.set_threshold(50_000)
    # Or the interpreter would search all the libraries and caches for cycles, several times over,
    # just before their memory goes back anyway. Nothing relies on a finaliser.
    atexit.register(gc.freeze)


def keep_pauses_short() -> None:
    """For a process that someone waits on. Kafka's client leaves cycles at every request, and
    collecting 50,000 objects at once takes as long as several closes."""
    gc.set_threshold(2_000, 4, 100)
