"""Stories as they would stand if the open batch closed now."""

import threading
import time
from functools import lru_cache
from typing import NamedTuple

from msgspec.structs import replace

from pnr_service.errors import ModelUnavailableError
from pnr_service.ports import Key
from pnr_service.storage.keys import TopicKeys
from pnr_service.storage.records import Batch, Topic, compress
from pnr_service.storage.stories import TopicStories
from pnr_service.storage.transaction import Transaction
from pnr_service.topics.preview import rank_so_far

_REMEMBERED_TOPICS = 128
# A larger batch that keeps growing is sorted again only after this many times what it took.
_SMALL_BATCH_DOCUMENTS = 300
_REST_RATIO = 10


class _Trial(NamedTuple):
    """What a close would write, and all that it rests on but the batch's latest documents."""

    basis: object
    version: bytes
    rests_until: float
    writes: dict[Key, bytes | None]


class _Slot:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.trial: _Trial | None = None


def with_open_batch(transaction: Transaction, topic: Topic) -> Topic:
    """The header to read by. The transaction now holds the batch, and must not be committed."""
    progress = topic.progress
    if not (topic.settings.stories and progress and progress.open):
        return topic
    marks = TopicStories(transaction, topic.name).marks()
    basis = topic.first_batch, topic.latest, topic.settings, marks
    slot = _slot(topic.name, topic.life)
    trial = slot.trial
    # While one request sorts a large batch again, the others make do with the last result.
    if not (trial and trial.basis == basis and trial.rests_until and slot.lock.locked()):
        with slot.lock:
            if not ((trial := slot.trial) and trial.basis == basis and _is_fresh(trial, topic)):
                try:
                    trial = slot.trial = _close_on_trial(transaction, topic, basis)
                except ModelUnavailableError:
                    return topic
    for key, data in trial.writes.items():
        transaction.write(key, data)
    return replace(topic, last_batch=topic.last_batch + 1)


@lru_cache(maxsize=_REMEMBERED_TOPICS)
def _slot(name: str, life: bytes) -> _Slot:
    return _Slot()


def _is_fresh(trial: _Trial, topic: Topic) -> bool:
    return trial.version == topic.version or time.monotonic() < trial.rests_until


def _close_on_trial(transaction: Transaction, topic: Topic, basis: object) -> _Trial:
    started, progress = time.thread_time(), topic.progress
    ranked, keys = rank_so_far(transaction, topic), TopicKeys(topic.name)
    assert ranked and progress and progress.open, "the batch is open"
    batch = Batch(
        number=topic.last_batch + 1,
        window=progress.window,
        time=progress.time,
        tally=progress.open,
        closed_by="flush",
        status=ranked.summary.status,
        iterations=0,
        warm=False,
        previous=topic.last_with_sentences,
    )
    transaction.put(keys.batch(batch.number), batch)
    transaction.write(keys.summary(batch.number), compress(ranked.summary))
    # Nothing that only reads needs the profiles, which are most of the bytes.
    transaction.delete(keys.live_stories)
    rests_until = 0.0
    if progress.open.documents > _SMALL_BATCH_DOCUMENTS:
        rests_until = time.monotonic() + _REST_RATIO * (time.thread_time() - started)
    return _Trial(basis, topic.version, rests_until, dict(transaction.writes))
