"""When a worker moves batches to the archive, and when it sweeps there."""

import logging
import threading
import time
from collections.abc import Callable, Collection
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial

from pnr_service.errors import PnrError, UnavailableError
from pnr_service.ports import Archive, ArchiveLink, Backend, Store
from pnr_service.runtime.observer import Observer
from pnr_service.runtime.outage import Outage
from pnr_service.runtime.supervisor import supervised
from pnr_service.storage import archiving, presence
from pnr_service.storage.headers import deleted_topics, list_topics
from pnr_service.storage.records import Topic

logger = logging.getLogger(__name__)

_PAUSE_SECONDS, _ERROR_PAUSE_SECONDS = 5.0, 60.0
# With many topics, rounds are spaced out to take this share of the time at most.
_BUSY_SHARE = 0.01
# Each object costs a request, so a topic's small batches gather for this long.
GATHER_SECONDS = 300.0
# A failover may take back the close that expired a batch, and its text may be needed again.
GRACE_SECONDS = 30.0
_SWEEP_SECONDS = 86_400.0
_NEVER = float("-inf")


@dataclass
class _Notes:
    """What this process has done for a topic. A new process merely does it again."""

    moved_at: float = _NEVER
    moved_before: int = 0
    swept_at: float = _NEVER
    # Whether the last sweep saw a pack that it could not judge before the next move.
    has_doubts: bool = False
    removed_before: int = 1
    # A first batch, and since when it is known.
    expiry: tuple[int, float] | None = None


class Archivist:
    """Any number may work on one store. `is_mine` only spares them from doing it twice."""

    def __init__(
        self,
        backend: Backend,
        is_mine: Callable[[Topic], bool] = lambda topic: True,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._link: ArchiveLink | None = backend.archive_link
        self._is_mine, self._clock = is_mine, clock
        self._notes: dict[str, _Notes] = {}
        self._purged: dict[str, int] = {}

    def run(self, stop: threading.Event, observer: Observer) -> None:
        outage, pause = Outage(stop), _PAUSE_SECONDS
        while not stop.wait(pause):
            if not self._has_archive():
                continue
            started, moved = time.thread_time(), 0
            try:
                with outage.attempt(observer.archive_failed):
                    moved = self.tend(stop)
            except Exception as error:
                is_odd = not isinstance(error, PnrError)
                logger.error("nothing is moved to the archive: %s", error, exc_info=is_odd)
                observer.archive_failed()
                stop.wait(_ERROR_PAUSE_SECONDS)
            rest = 0.0 if moved else (time.thread_time() - started) / _BUSY_SHARE
            pause = max(_PAUSE_SECONDS, rest)

    def tend(self, stop: threading.Event | None = None, *, final: bool = False) -> int:
        """One round, which returns how many batches it moved. The final one puts nothing off."""
        if not (self._link and (archive := self._link.archive())):
            return 0
        store, stop, moved = self._link.plain_store, stop or threading.Event(), 0
        topics = [one for one in list_topics(store) if one.last_batch and self._is_mine(one)]
        self._notes = {one.name: self._notes.get(one.name) or _Notes() for one in topics}
        for backlog in archiving.waiting(store, topics):
            if stop.is_set():
                return moved
            notes = self._notes[backlog.topic.name]
            if backlog.batches.start < notes.moved_before:  # The store was rolled back.
                notes = self._notes[backlog.topic.name] = _Notes()
            if backlog.batches and (final or self._is_due(store, backlog, notes)):
                moved += self._move(store, archive, backlog.topic, notes, stop)
            self._sweep(store, archive, backlog.topic, notes, 0.0 if final else GRACE_SECONDS)
        for name, last_batch in deleted_topics(store).items():
            if self._purged.get(name) != last_batch and not stop.is_set():
                archiving.remove_expired(archive, name, last_batch + 1)
                self._purged[name] = last_batch
        return moved

    def _has_archive(self) -> bool:
        try:
            return bool(self._link and self._link.url())
        except PnrError:
            return False  # The store is away, which the worker says.

    def _is_due(self, store: Store, backlog: archiving.Waiting, notes: _Notes) -> bool:
        if self._clock() - notes.moved_at >= GATHER_SECONDS:
            return True
        return archiving.waiting_documents(store, backlog) >= archiving.PACK_DOCUMENTS

    def _move(
        self, store: Store, archive: Archive, topic: Topic, notes: _Notes, stop: threading.Event
    ) -> int:
        moved = 0
        swept_at, notes.swept_at = notes.swept_at, _NEVER  # A failure may leave a stray.
        while not stop.is_set() and (batches := archiving.move_pack(store, archive, topic.name)):
            moved += len(batches)
            notes.moved_at, notes.moved_before = self._clock(), batches.stop
            if topic.last_batch < batches.stop:
                break
        if not notes.has_doubts:
            notes.swept_at = swept_at
        return moved

    def _sweep(
        self, store: Store, archive: Archive, topic: Topic, notes: _Notes, grace: float
    ) -> None:
        now = self._clock()
        if now - notes.swept_at >= _SWEEP_SECONDS:
            notes.has_doubts = not archiving.remove_strays(store, archive, topic)
            notes.swept_at, notes.removed_before = now, 1
        if topic.first_batch <= notes.removed_before:
            return
        if notes.expiry is None or not grace:
            notes.expiry = topic.first_batch, now
        if now - notes.expiry[1] >= grace:
            first_batch = min(notes.expiry[0], topic.first_batch)
            archiving.remove_expired(archive, topic.name, first_batch)
            notes.removed_before, notes.expiry = first_batch, None


def archiving_beside(
    backend: Backend, observer: Observer, is_mine: Callable[[Topic], bool] = lambda topic: True
) -> AbstractContextManager[None]:
    """In a thread, so that an archive that is slow or away holds up no close."""
    task = partial(Archivist(backend, is_mine).run, observer=observer)
    return supervised({"archivist": task} if backend.archive_link else {}, threading.Event())


def finish_archiving(
    backend: Backend, names: Collection[str] = (), stop: threading.Event | None = None
) -> None:
    """Before a process ends. Beside running workers, `names` keeps it to those topics."""
    if not (backend.archive_link and backend.archive_link.archive()):
        return
    takes_all = not (names and presence.live_workers(backend.store, time.time()))
    try:
        Archivist(backend, lambda one: takes_all or one.name in names).tend(stop, final=True)
    except UnavailableError as error:
        raise UnavailableError(f"{error}; the closed batches wait in the store") from error
