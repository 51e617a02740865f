"""Waiting out a server's outage."""

import logging
import math
import random
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from pnr_service.errors import DiskError, UnavailableError
from pnr_service.model.backoff import backoff_seconds

logger = logging.getLogger(__name__)

_REMINDER_SECONDS = 60.0


class Outage:
    def __init__(self, stop: threading.Event, patience_seconds: float = float("inf")) -> None:
        self._stop, self._patience_seconds = stop, patience_seconds
        self._failures, self._since, self._reported_at = 0, 0.0, 0.0
        # Why the last attempt failed, if it did.
        self.error: UnavailableError | None = None

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._since if self.error else 0.0

    @contextmanager
    def attempt(self, on_failure: Callable[[], None] = lambda: None) -> Iterator[None]:
        """If a server fails the block, pause and go on after it, until patience runs out."""
        try:
            yield
        except UnavailableError as error:
            now = time.monotonic()
            if not self.error:
                self._failures, self._since, self._reported_at = 0, now, float("-inf")
            self.error = error
            on_failure()
            is_hopeless = isinstance(error, DiskError) and self._patience_seconds < math.inf
            if is_hopeless or self.seconds >= self._patience_seconds:
                raise
            if now - self._reported_at >= _REMINDER_SECONDS:
                self._reported_at = now
                logger.warning("%s; waiting for it", error)
            self._stop.wait(backoff_seconds(self._failures, 0.2, 5.0) * random.uniform(0.7, 1.0))
            self._failures += 1
        else:
            if self.error:
                logger.info("working again after %.0f s", self.seconds)
            self.error = None
