"""Making room in a full store, where the close that would apply a shorter `retain` is refused."""

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

from pnr_service.errors import StoreFullError
from pnr_service.model import rules
from pnr_service.ports import Store
from pnr_service.storage.contents import TopicContents
from pnr_service.storage.headers import find_topic, list_topics, save_topic
from pnr_service.storage.records import Topic
from pnr_service.storage.transaction import MissingValueError, Transaction, transact
from pnr_service.topics.retention import expire

logger = logging.getLogger(__name__)
T = TypeVar("T")


def with_room(store: Store, action: Callable[[], T]) -> T:
    """If the store is too full for it, remove now what the next closes would, and try again."""
    try:
        return action()
    except StoreFullError:
        if not [name for name in _overdue(store) if _expire_early(store, name)]:
            raise
    return action()


def _overdue(store: Store) -> list[str]:
    return [topic.name for topic in list_topics(store) if _cutoff(topic) is not None]


def _cutoff(topic: Topic) -> float | None:
    """Only if some batch has passed it."""
    if topic.progress is None or topic.first_window_end is None:
        return None
    cutoff = rules.retention_cutoff(topic.progress, topic.settings)
    return cutoff if topic.first_window_end <= cutoff else None


def _expire_early(store: Store, name: str) -> int:
    with suppress(MissingValueError, StoreFullError):
        if removed := transact(store, partial(_expire, name=name)):
            logger.warning("the store is full, so %d old batches of %r went now", removed, name)
        return removed
    return 0


def _expire(transaction: Transaction, name: str) -> int:
    topic = find_topic(transaction, name)
    if topic is None or (cutoff := _cutoff(topic)) is None:
        return 0
    after = expire(TopicContents(transaction, name, topic.settings.language), topic, cutoff)
    save_topic(transaction, after)
    return after.first_batch - topic.first_batch
