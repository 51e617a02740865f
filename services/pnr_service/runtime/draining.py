"""Working through what has been published so far, and flushing after it."""

import logging
import re
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing

from pnr_service.errors import (
    FULL_STORE_CURES,
    ModelUnavailableError,
    StoreFullError,
    UnavailableError,
)
from pnr_service.model.messages import Summary
from pnr_service.ports import Backend
from pnr_service.runtime.archivist import Archivist, archiving_beside
from pnr_service.runtime.goal import Goal
from pnr_service.runtime.observer import Observer, RejectionLogger
from pnr_service.runtime.outage import Outage
from pnr_service.runtime.worker import CLOSES_PER_COMMIT, Worker
from pnr_service.storage import outbox, positions, presence
from pnr_service.storage.headers import list_topics, load_topic, require_topic
from pnr_service.storage.records import Topic
from pnr_service.storage.transaction import Transaction
from pnr_service.topics.status import hold_warning, in_brief, watched_streams

logger = logging.getLogger(__name__)

# Records done, and records in all.
OnProgress = Callable[[int, int], None]

_PATIENCE_SECONDS = 60.0
_STALL_SECONDS = 2.0
# How long another producer is given to end its transaction.
_TRANSACTION_SECONDS = 3.0


class TopicsHeldError(ModelUnavailableError):
    """Some topics wait for their models. `summaries` are those of the batches that did close."""

    def __init__(self, held: Sequence[Topic], summaries: Sequence[Summary] = ()) -> None:
        first, *others = held
        also = f" (and so do {', '.join(repr(one.name) for one in others)})" if others else ""
        cause = first.hold.cause if first.hold else ""
        if first.is_damaged:
            super().__init__(f"{first.name!r} waits{also}: {hold_warning(first)}")
        else:
            super().__init__(f"{first.name!r} waits, with nothing lost{also}: {cause}")
        self.held, self.summaries = held, summaries


class HinderedError(UnavailableError):
    """Part of the log is out of reach. `summaries` are those of the batches that did close."""

    def __init__(self, causes: Iterable[str], summaries: Sequence[Summary] = ()) -> None:
        super().__init__(f"some work has to wait, with nothing lost: {in_brief(causes)}")
        self.summaries = summaries


def drain(
    backend: Backend,
    *,
    patterns: Sequence[re.Pattern[str]] = (),
    observer: Observer | None = None,
    recovery: positions.Recovery | None = None,
    stop: threading.Event | None = None,
    on_progress: OnProgress = lambda done, total: None,
) -> Goal:
    """Finish everything published before now, but for the obstacles. Nothing closes by the clock.

    It reads every partition without joining the group, so it waits for no dead member.
    """
    stop = stop or threading.Event()
    positions.attach(backend, recovery)
    outage = Outage(stop, _PATIENCE_SECONDS)
    with (
        closing(Worker(backend, patterns, observer)) as worker,
        archiving_beside(backend, worker.observer),
    ):
        goal = Goal(backend, worker.stream_filter)
        total, started = goal.left(), time.monotonic()
        reviewed_at = started

        def on_failure() -> None:
            worker.observer.looped(ready=False)
            is_full = isinstance(outage.error, StoreFullError)
            if is_full and not Archivist(backend).tend(stop, final=True):
                raise StoreFullError(f"{outage.error}; {FULL_STORE_CURES}")

        while True:
            with outage.attempt(on_failure):
                # Even with nothing to read, this finds out whether the log has lost records.
                worked = worker.poll(0.0 if not worker.reader.cursors() else 0.5)
                if not worked or time.monotonic() - reviewed_at > _TRANSACTION_SECONDS:
                    reviewed_at = time.monotonic()
                    is_late = reviewed_at - started > _TRANSACTION_SECONDS
                    goal.review(give_up_on_transactions=is_late)
                left = goal.left()
                on_progress(total - left, total)
                worker.tidy(send_all=True)
                worker.observer.looped(ready=True)
            if outage.error and stop.is_set():
                raise outage.error
            if not outage.error and (not left or stop.is_set()):
                return goal


def settle(backend: Backend, on_progress: OnProgress = lambda done, total: None) -> None:
    """Return once all that was published before is in: by running workers, or else by us."""
    try:
        causes = list(_settled(backend, on_progress).obstacles.values())
    except StoreFullError as error:
        causes = [str(error)]
    if causes:
        logger.warning("some documents may be missing: %s", in_brief(causes))


def _settled(backend: Backend, on_progress: OnProgress) -> Goal:
    workers = presence.live_workers(backend.store, time.time())
    stream_filter = watched_streams(backend, workers)
    goal = Goal(backend, stream_filter)
    total = left = goal.left()
    advanced_at = time.monotonic()
    while left and workers and time.monotonic() - advanced_at < _STALL_SECONDS:
        time.sleep(0.05)
        if (now_left := goal.left()) < left:
            left, advanced_at = now_left, time.monotonic()
            on_progress(total - left, total)
    if not left:
        return goal
    patterns = stream_filter.patterns
    return drain(backend, patterns=patterns, observer=RejectionLogger(), on_progress=on_progress)


def settle_if_unattended(backend: Backend, on_progress: OnProgress = lambda *_: None) -> None:
    """With no worker running, a preview would otherwise lack what was just published."""
    if not presence.live_workers(backend.store, time.time()):
        settle(backend, on_progress)


def flush(
    backend: Backend,
    names: Sequence[str] = (),
    on_progress: OnProgress = lambda done, total: None,
    observer: Observer | None = None,
    check: Callable[[Topic], None] = lambda topic: None,
) -> list[Summary]:
    """Close the open batches of these topics, or of all, after what was published before."""
    return close_unhindered(backend, _settled(backend, on_progress), names, observer, check)


def close_unhindered(
    backend: Backend,
    goal: Goal,
    names: Sequence[str] = (),
    observer: Observer | None = None,
    check: Callable[[Topic], None] = lambda topic: None,
) -> list[Summary]:
    """Raises `HinderedError`, once the others are closed, if some topics' partitions are stuck."""
    causes = [] if names else list(goal.obstacles.values())
    free = list(names)
    if goal.obstacles:
        transaction, wanted = Transaction(backend.store), names or backend.store.due(float("inf"))
        obstacles = {name: goal.obstacle_of(load_topic(transaction, name)) for name in wanted}
        causes += filter(None, obstacles.values())
        free = [name for name, obstacle in obstacles.items() if not obstacle]
    summaries = close_open_batches(backend, free, observer, check) if free or not causes else []
    if causes := causes + outbox.deliver(backend, names or None):
        raise HinderedError(causes, summaries)
    return summaries


def finish(
    backend: Backend, goal: Goal, observer: Observer, *, then_flush: bool
) -> TopicsHeldError | HinderedError | None:
    """What follows a drain. Returns why some work is left, if any is."""
    held = resume_held(backend, observer)
    try:
        if then_flush:
            close_unhindered(backend, goal, observer=observer)
        elif causes := [*goal.obstacles.values(), *outbox.deliver(backend)]:
            return HinderedError(causes)
    except (TopicsHeldError, HinderedError) as error:
        return error
    return TopicsHeldError(held) if held else None


def close_open_batches(
    backend: Backend,
    names: Sequence[str] = (),
    observer: Observer | None = None,
    check: Callable[[Topic], None] = lambda topic: None,
) -> list[Summary]:
    """Raises `TopicsHeldError`, once the others are closed, if some topics lack their model.

    `check` sees each topic exactly as it would be closed, and may raise to prevent that.
    """
    positions.attach(backend)
    transaction = Transaction(backend.store)
    chosen = [require_topic(transaction, name).name for name in names]
    chosen = sorted(set(chosen or backend.store.due(float("inf"))))
    summaries: list[Summary] = []
    held: list[Topic] = []
    with closing(Worker(backend, observer=observer)) as worker:
        while chosen:
            work = worker.close_batches(chosen[:CLOSES_PER_COMMIT], "flush", check=check)
            chosen = chosen[CLOSES_PER_COMMIT:]
            resumed = {name: worker.resume(name) for name in work.unfinished}
            chosen += [name for name, one in resumed.items() if not one.held]
            for one in (work, *resumed.values()):
                summaries += [closed.summary for closed in one.closes]
                held += one.held
        worker.tidy(send_all=True)
    if held:
        raise TopicsHeldError(held, summaries)
    return summaries


def resume_held(backend: Backend, observer: Observer | None = None) -> list[Topic]:
    """Take in all that waits for a model which loads now. Returns the topics that still wait."""
    names = [topic.name for topic in list_topics(backend.store) if topic.hold]
    held: list[Topic] = []
    if names:
        with closing(Worker(backend, observer=observer)) as worker:
            while names:
                work = worker.resume(names.pop())
                names += work.unfinished
                held += work.held
    return held
