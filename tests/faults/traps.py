"""A log and a store that fail on request between the steps of the commit order.

A trap is a file named after its step, which holds an action. The first worker to reach the step
takes the file, and leaves its process id in `sprung`.
"""

import os
import signal
import time
from dataclasses import replace

from pnr_service.errors import UnavailableError
from pnr_service.ports import Change
from pnr_service.storage.keys import OUTBOX, POSITIONS

STEPS = (
    "after the read",
    "before the commit",
    "after the commit",
    "before the send",
    "during the send",
    "after the send",
    "after clearing the outbox",
)
# Wrong commit orders, which the harness must catch.
SABOTAGES = ("position first", "outbox cleared first", "newest sent first")


class Traps:
    def __init__(self, folder):
        self._folder = folder
        self._sprung = folder / "sprung"

    def set(self, step, action):
        """The action is "crash", "error", "freeze", or "stall", which lasts until `release`."""
        self.release()
        self._publish(self._folder / step, action)

    def victim(self):
        return int(self._sprung.read_text()) if self._sprung.exists() else None

    def release(self):
        self._sprung.unlink(missing_ok=True)

    def reach(self, step):
        try:
            action = (self._folder / step).rename(self._folder / "taken").read_text()
        except FileNotFoundError:
            return
        self._publish(self._sprung, str(os.getpid()))
        if action == "error":
            raise UnavailableError(f"a failure {step}")
        if action == "stall":
            while self._sprung.exists():
                time.sleep(0.02)
        else:
            os.kill(os.getpid(), signal.SIGKILL if action == "crash" else signal.SIGSTOP)

    def _publish(self, path, text):
        draft = self._folder / f"draft-{os.getpid()}"
        draft.write_text(text)
        draft.rename(path)


def trapped(backend, traps, sabotage=None):
    store = _Store(backend.store, traps, sabotage)
    return backend._replace(log=_Log(backend.log, traps, sabotage, backend.store), store=store)


class _Wrapper:
    def __init__(self, inner, traps, sabotage=None):
        self._inner, self._traps, self._sabotage = inner, traps, sabotage

    def __getattr__(self, name):
        return getattr(self._inner, name)


class _Store(_Wrapper):
    def commit(self, change):
        letters = [value for key, value in change.writes.items() if key.space == OUTBOX]
        if not letters:
            return self._inner.commit(change)
        if not any(letters):
            applied = self._inner.commit(change)
            self._traps.reach("after clearing the outbox")
            return applied
        if self._sabotage == "position first":
            positions = {key: v for key, v in change.writes.items() if key.space == POSITIONS}
            if not self._inner.commit(Change(expected=change.expected, writes=positions)):
                return False
            change = replace(change, expected={})
        self._traps.reach("before the commit")
        if applied := self._inner.commit(change):
            # An error here is a commit whose reply was lost.
            self._traps.reach("after the commit")
        return applied


class _Log(_Wrapper):
    def __init__(self, inner, traps, sabotage, store):
        super().__init__(inner, traps, sabotage)
        self._store = store

    def append(self, messages):
        if self._sabotage == "outbox cleared first":
            self._store.commit(Change(dropped_spaces={OUTBOX}))
        if self._sabotage == "newest sent first":
            messages = messages[::-1]
        self._traps.reach("before the send")
        self._inner.append(messages[:1])
        self._traps.reach("during the send")
        self._inner.append(messages[1:])
        self._traps.reach("after the send")

    def reader(self, *arguments, **options):
        return _Reader(self._inner.reader(*arguments, **options), self._traps)


class _Reader(_Wrapper):
    def poll(self, timeout_seconds):
        if fetches := self._inner.poll(timeout_seconds):
            try:
                self._traps.reach("after the read")
            except UnavailableError:
                # A reader that fails has returned nothing, so it must not have moved on.
                self._inner.relocate()
                raise
        return fetches
