"""Running several tasks in one process that stops as one."""

import logging
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from pnr_service.errors import PnrError

logger = logging.getLogger(__name__)

# Runs until the event is set.
Task = Callable[[threading.Event], None]


@contextmanager
def supervised(tasks: Mapping[str, Task], stop: threading.Event) -> Iterator[None]:
    """Run each task in a thread beside the block. If one fails, all stop, and this says why."""
    failures: list[str] = []

    def attend(name: str) -> None:
        try:
            tasks[name](stop)
        except BaseException as error:
            if not isinstance(error, PnrError):
                logger.exception("the %s raised", name)
            failures.append(f"the {name} stopped: {error}")
            stop.set()

    threads = [threading.Thread(target=attend, args=(name,), name=name) for name in tasks]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        for thread in threads:
            thread.join()
    if failures:
        raise PnrError(failures[0])
