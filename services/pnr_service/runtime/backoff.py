"""Waiting out a server's outage."""

import logging
import random
import threading
import time

from pnr_service.errors import UnavailableError

logger = logging.getLogger(__name__)

_FIRST_SECONDS = 0.2
_LONGEST_SECONDS = 5.0
_REMINDER_SECONDS = 60.0


class Backoff:
    def __init__(self, stop: threading.Event, patience_seconds: float = float("inf")) -> None:
        self._stop, self._patience_seconds = stop, patience_seconds
        self._failing_since: float | None = None
        self._reported_at = float("-inf")
        self._delay_seconds = _FIRST_SECONDS

    @property
    def failing_seconds(self) -> float:
        return 0.0 if self._failing_since is None else time.monotonic() - self._failing_since

    def wait(self, error: UnavailableError) -> None:
        """Pause before another try, or raise the error once patience has run out."""
        now = time.monotonic()
        if self._failing_since is None:
            self._failing_since = now
        if now - self._failing_since >= self._patience_seconds:
            raise error
        if now - self._reported_at >= _REMINDER_SECONDS:
            self._reported_at = now
            logger.warning("%s; waiting for it", error)
        self._stop.wait(self._delay_seconds * random.uniform(0.7, 1.0))
        self._delay_seconds = min(2 * self._delay_seconds, _LONGEST_SECONDS)

    def succeeded(self) -> None:
        if self._failing_since is not None:
            logger.info("working again after %.0f s", self.failing_seconds)
        self._failing_since, self._reported_at = None, float("-inf")
        self._delay_seconds = _FIRST_SECONDS
