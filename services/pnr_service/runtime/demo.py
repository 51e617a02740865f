"""Playing the demo story into a running service."""

import threading
from contextlib import suppress

from pnr_service.errors import NotFoundError
from pnr_service.ingest.demo import DEMO_SETTINGS, demo_documents
from pnr_service.ports import Backend
from pnr_service.runtime.draining import flush
from pnr_service.storage.headers import configure
from pnr_service.storage.publishing import publish


class DemoPlayer:
    def __init__(self, backend: Backend, seconds: float) -> None:
        self._backend, self._documents = backend, demo_documents()
        self._pause_seconds = seconds / len(self._documents)
        self.topic = self._documents[0].topic
        # The story's days are long past, so only the idle time keeps the clock from closing them.
        idle = f"{max(30, round(2 * self._pause_seconds))}s"
        configure(backend.store, self.topic, DEMO_SETTINGS | {"idle": idle})

    def play(self, stop: threading.Event) -> None:
        for document in self._documents:
            publish(self._backend, [document])
            if stop.wait(self._pause_seconds):
                return
        # The viewer may have deleted the topic.
        with suppress(NotFoundError):
            flush(self._backend, [self.topic])
