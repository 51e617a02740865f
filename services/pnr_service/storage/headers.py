"""Topic headers: reading, configuring and deleting them."""

import logging
import os
import time
from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from pnr_service.errors import NotFoundError, UnavailableError
from pnr_service.model import rules
from pnr_service.model.documents import check_topic_name
from pnr_service.ports import Backend, Key, Store
from pnr_service.storage.archiving import remove_expired
from pnr_service.storage.backlog import unread_now
from pnr_service.storage.feeds import unsubscribe_topic
from pnr_service.storage.keys import DELETED, TOPICS, TopicKeys
from pnr_service.storage.records import Hold, Topic
from pnr_service.storage.rejections import clear_rejections
from pnr_service.storage.transaction import Transaction, scan, transact, unpack
from pnr_service.storage.webhooks import WEBHOOKS

logger = logging.getLogger(__name__)


def find_topic(transaction: Transaction, name: str) -> Topic | None:
    """The header, on which the transaction now depends."""
    return transaction.get_guarded(TopicKeys(name).header, Topic)


def header_keys(names: Iterable[str]) -> list[Key]:
    """To read many topics ahead, in one round trip."""
    return [
        key for keys in map(TopicKeys, names) for key in (keys.header, keys.deleted, keys.backlog)
    ]


def require_topic(transaction: Transaction, name: str) -> Topic:
    topic = find_topic(transaction, check_topic_name(name))
    if topic is None:
        raise NotFoundError(f"there is no topic {name!r}")
    return topic


def load_topic(transaction: Transaction, name: str) -> Topic:
    """The header, or a new one on the defaults that goes on from a deleted topic's numbering."""
    if topic := find_topic(transaction, name):
        return topic
    last_batch = transaction.get_guarded(TopicKeys(name).deleted, int) or 0
    keys, hold = TopicKeys(name), None
    if any(transaction.read([keys.document(0), keys.term_counts])):
        # Its entries have outlived the header. Starting afresh would overwrite them.
        last_batch = max([last_batch, *map(keys.batch_number, _fields(transaction.store, keys))])
        hold = Hold(cause="", since=time.time(), retry_at=0.0).for_damage("its settings and state")
    life = os.urandom(8)
    return Topic(name=name, last_batch=last_batch, first_batch=last_batch + 1, life=life, hold=hold)


def clear_history(transaction: Transaction, topic: Topic) -> range:
    """Remove its entries, but for the held records. Returns those of them that are still there."""
    keys, queue = TopicKeys(topic.name), topic.hold.queue if topic.hold else range(0)
    fields = _fields(transaction.store, keys)
    while queue and keys.held(queue.start).field not in fields:
        queue = queue[1:]
    for field in fields - {keys.held(number).field for number in queue}:
        transaction.delete(Key(keys.space, field))
    transaction.drop(keys.memory_space)
    return queue


def _fields(store: Store, keys: TopicKeys) -> set[bytes]:
    return {field for page in store.pages(keys.space) for field in page}


def save_topic(transaction: Transaction, topic: Topic) -> None:
    transaction.put(TopicKeys(topic.name).header, replace(topic, version=os.urandom(12)))
    due_at = topic.hold.retry_at if topic.hold else rules.due_at(topic.progress, topic.settings)
    transaction.schedule(topic.name, due_at)


def read_topic(store: Store, name: str) -> Topic | None:
    return find_topic(Transaction(store), name)


def list_topics(store: Store) -> list[Topic]:
    return [unpack(header, Topic) for _, header in sorted(store.scan(TOPICS).items())]


def deleted_topics(store: Store) -> dict[str, int]:
    """The last batch of each topic that was ever deleted."""
    return scan(store, DELETED, int)


def configure(store: Store, name: str, changes: Mapping[str, object]) -> Topic:
    """Change some of a topic's settings, creating the topic if need be."""
    return transact(store, lambda transaction: change_settings(transaction, name, changes))


def change_settings(transaction: Transaction, name: str, changes: Mapping[str, object]) -> Topic:
    topic = load_topic(transaction, check_topic_name(name))
    old, new, progress = topic.settings, topic.settings.changed(changes), topic.progress
    if progress and old.window_grid != new.window_grid:
        progress = rules.rewindow(progress, new)
    if topic.hold and old.model != new.model:
        topic = replace(topic, hold=replace(topic.hold, failures=0, retry_at=0.0))
    if (old.query, old.language) != (new.query, new.language):
        topic = replace(topic, query_mentioned=None)
    topic = replace(topic, settings=new, progress=progress)
    if old.filter and old.filter != new.filter:
        topic = replace(topic, matched=0, filtered=0)
        for key in TopicKeys(topic.name).filtered():
            transaction.delete(key)
    save_topic(transaction, topic)
    return topic


def delete_topic(backend: Backend, name: str) -> None:
    """Remove all of a topic but its last batch number, and disown what waits in the log."""
    backlog = unread_now(backend, require_topic(Transaction(backend.store), name))

    def decide(transaction: Transaction) -> Topic:
        topic = require_topic(transaction, name)
        keys = TopicKeys(topic.name)
        transaction.drop(keys.space)
        transaction.drop(keys.memory_space)
        transaction.delete(keys.header)
        clear_rejections(backend, transaction, [topic.name], time.time())
        transaction.schedule(topic.name, None)
        transaction.put(keys.deleted, topic.last_batch)
        if backlog:
            transaction.put(keys.backlog, backlog)
        unsubscribe_topic(transaction, topic.name)
        WEBHOOKS.remove(transaction, topic.name)
        return topic

    topic = transact(backend.store, decide)
    backend.log.release_summaries(topic.name, topic.last_batch + 1)
    # Other machines' indexes drop it when they next catch up.
    for section, bookmark in backend.search_index.bookmarks(topic.name).items():
        while backend.search_index.clear(section, bookmark):
            bookmark = b""
    try:
        if backend.archive_link and (archive := backend.archive_link.archive()):
            remove_expired(archive, topic.name, topic.last_batch + 1)
    except UnavailableError as error:
        logger.warning("%s; a worker will remove the text of %r later", error, topic.name)
