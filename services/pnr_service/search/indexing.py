"""Keeping this machine's index level with the store.

Workers know nothing of it. Updates and documents are numbered, join at one end and expire at the
other, so a topic's header is enough to tell what the index lacks and what it must drop.
"""

import logging
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple, get_args

from pnr_service.errors import PnrError
from pnr_service.model.matching.words import WORDS_VERSION, Passage, article_passages, passages
from pnr_service.model.messages import Summary
from pnr_service.ports import Backend
from pnr_service.ports.index import Entry, Kind, Section
from pnr_service.storage import searchable
from pnr_service.storage.headers import find_topic, list_topics, read_topic
from pnr_service.storage.records import Topic
from pnr_service.storage.transaction import MissingValueError, Transaction, consult, pack, unpack

logger = logging.getLogger(__name__)

KINDS: tuple[Kind, ...] = get_args(Kind)
_ENTRIES_PER_STEP = 200
_PAUSE_SECONDS = 5.0


class Bookmark(NamedTuple):
    """A section holds the numbers from `start` up to `stop`."""

    # The topic's life, its language and the way that words are read.
    identity: tuple[bytes, str, str]
    start: int
    stop: int
    # Of the last record, which differs if the store was rolled back and took another course.
    fingerprint: bytes = b""
    # That of the header with which it is level, if any.
    version: bytes | None = None


def update_passages(summary: Summary, language: str) -> list[Passage]:
    sentences = summary.sentences
    sources = dict.fromkeys(sentence.source or "" for sentence in sentences)
    return passages([*(one.text for one in sentences), *summary.keywords, *sources], language)


def catch_up(
    backend: Backend, name: str | None = None, kinds: Sequence[Kind] = KINDS
) -> Iterator[int]:
    """Work in short steps, and yield the records that each dealt with. The caller may stop."""
    bookmarks = backend.search_index.bookmarks(name)
    found = list_topics(backend.store) if name is None else [read_topic(backend.store, name)]
    topics = {topic.name: topic for topic in found if topic}
    for kind in kinds:
        for one in sorted({*topics, *(section.topic for section in bookmarks)}):
            section, topic = Section(one, kind), topics.get(one)
            data = bookmarks.get(section)
            if topic and data and unpack(data, Bookmark).version == topic.version:
                continue
            # A busy topic must not keep this from ending.
            goal = searchable.next_number(topic, kind) if topic else 0
            with suppress(MissingValueError):  # A damaged topic holds up no other.
                while (done := _step(backend, section, goal)) is not None:
                    yield done


def keep_up(backend: Backend, stop: threading.Event) -> None:
    """Spares a search the work, and drops what has expired though no one searches."""
    last_cause = None
    while not stop.wait(_PAUSE_SECONDS):
        try:
            for _ in catch_up(backend):
                if stop.is_set():
                    return
            last_cause = None
        except PnrError as error:
            if str(error) != last_cause:
                logger.warning("the search index waits: %s", last_cause := str(error))


def _step(backend: Backend, section: Section, goal: int) -> int | None:
    # The bookmark comes first: a header older than it would look like a store rolled back.
    data = backend.search_index.bookmarks(section.topic).get(section)
    return consult(backend.store, partial(_advance, backend, section, data, goal))


def _advance(
    backend: Backend, section: Section, data: bytes | None, goal: int, transaction: Transaction
) -> int | None:
    index, topic = backend.search_index, find_topic(transaction, section.topic)
    if topic is None or data == b"":
        return None if data is None else index.clear(section, data)
    identity = (topic.life, topic.settings.language, WORDS_VERSION)
    start = searchable.first_number(transaction, topic, section.kind)
    stop = searchable.next_number(topic, section.kind)
    fingerprint = partial(searchable.fingerprint, transaction, *section)
    at = unpack(data, Bookmark) if data else Bookmark(identity, start, start)
    if data:
        is_ahead = at.start > start or at.stop > stop
        has_diverged = at.stop > start and at.fingerprint != fingerprint(at.stop - 1)
        if at.identity != identity or is_ahead or has_diverged:
            return index.clear(section, data)
        if at.start < start and (removed := index.trim(section, data, start)):
            return removed
    numbers = range(max(at.stop, start), stop)[:_ENTRIES_PER_STEP]
    version = topic.version if numbers.stop == stop else None
    after = Bookmark(identity, start, numbers.stop, fingerprint(numbers.stop - 1), version)
    if after != at:
        index.add(section, data, pack(after), _entries(transaction, topic, section.kind, numbers))
    return len(numbers) if numbers.start < min(goal, stop) else None


def _entries(transaction: Transaction, topic: Topic, kind: Kind, numbers: range) -> list[Entry]:
    language = topic.settings.language
    if kind == "update":
        updates = searchable.read_updates(transaction, topic.name, numbers)
        return [
            Entry(number, time, language, update_passages(summary, language))
            for number, (time, summary) in updates.items()
        ]
    articles = searchable.read_articles(transaction, topic.name, numbers)
    return [
        Entry(number, document.time, language, article_passages(body.title, body.text, language))
        for number, (document, body) in articles.items()
    ]
