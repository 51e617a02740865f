"""Playing the demo's two topics into a running service."""

import threading
from contextlib import suppress

from pnr_service.errors import NotFoundError
from pnr_service.ingest.demo import DEMO_SETTINGS, MIXED_SETTINGS, demo_documents, mixed_documents
from pnr_service.ports import Backend
from pnr_service.runtime.draining import flush
from pnr_service.storage.headers import configure
from pnr_service.storage.publishing import publish


class DemoPlayer:
    def __init__(self, backend: Backend, seconds: float) -> None:
        story, mixed = demo_documents(), mixed_documents()
        self._backend = backend
        self._documents = sorted(story + mixed, key=lambda one: one.published or 0)
        self._pause_seconds = seconds / len(self._documents)
        self.topic, self._mixed_topic = story[0].topic, mixed[0].topic
        # The story's days are long past, so only the idle time keeps the clock from closing them.
        idle = f"{max(30, round(seconds))}s"
        configure(backend.store, self.topic, DEMO_SETTINGS | {"idle": idle})
        configure(backend.store, self._mixed_topic, MIXED_SETTINGS | {"idle": idle})

    def play(self, stop: threading.Event) -> None:
        for document in self._documents:
            publish(self._backend, [document])
            if stop.wait(self._pause_seconds):
                return
        for topic in (self.topic, self._mixed_topic):
            # The viewer may have deleted it.
            with suppress(NotFoundError):
                flush(self._backend, [topic])
