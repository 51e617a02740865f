"""Looking up what a topic has published, and the documents behind it."""

import heapq
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import NamedTuple

import msgspec

from pnr_service.errors import NotFoundError
from pnr_service.model.composing import Citation, ExplainedCandidate, ExplainedStory
from pnr_service.model.messages import Summary
from pnr_service.ports import Store
from pnr_service.storage.archived import LOST
from pnr_service.storage.contents import TopicContents
from pnr_service.storage.headers import list_topics, require_topic
from pnr_service.storage.keys import TopicKeys
from pnr_service.storage.records import Batch, Topic, decompress
from pnr_service.storage.stories import TopicStories
from pnr_service.storage.transaction import Transaction, consult, unpack


class Page(msgspec.Struct, frozen=True):
    summaries: list[Summary]
    # Pass as `before` for the next page.
    next: int | None

    @classmethod
    def of(cls, found: list[Summary], limit: int) -> "Page":
        return cls(found[:limit], found[limit - 1].batch if len(found) > limit else None)


class Explanation(msgspec.Struct, frozen=True, omit_defaults=True):
    topic: str
    batch: int
    iterations: int
    start: str
    summary: Summary
    candidates: list[ExplainedCandidate]
    stories: list[ExplainedStory] = []


class SourceDocument(NamedTuple):
    citation: Citation
    batch: int
    title: str
    text: str


def read_summaries(transaction: Transaction, name: str, batches: Iterable[int]) -> list[Summary]:
    stored = transaction.require(map(TopicKeys(name).summary, batches))
    return [decompress(data, Summary) for data in stored]


def read_batches(transaction: Transaction, name: str, batches: Iterable[int]) -> list[Batch]:
    return transaction.load(map(TopicKeys(name).batch, batches), Batch)


def summary_page(
    store: Store,
    name: str,
    *,
    nothing_new: bool = True,
    before: int | None = None,
    limit: int = 20,
) -> Page:
    """A topic's summaries, newest first."""

    def look(transaction: Transaction) -> Page:
        topic = require_topic(transaction, name)
        newest = topic.last_batch if before is None else min(topic.last_batch, before - 1)
        batches = range(newest, topic.first_batch - 1, -1)
        summaries = _in_growing_steps(transaction, topic.name, batches, limit + 1)
        wanted = (one for one in summaries if nothing_new or one.status == "update")
        return Page.of(list(islice(wanted, limit + 1)), limit)

    return consult(store, look)


def latest_updates(store: Store, limit: int) -> list[tuple[Topic, Summary]]:
    """Of the topics that closed a batch last, by the end of their windows, newest first."""

    def look(transaction: Transaction) -> list[tuple[Topic, Summary]]:
        def updates(topic: Topic) -> Iterator[tuple[Topic, Summary]]:
            found = _in_growing_steps(transaction, topic.name, topic.retained_batches[::-1], 2)
            return ((topic, one) for one in found if one.status == "update")

        every = list_topics(store)
        recent = heapq.nlargest(limit, every, key=lambda one: one.latest.time if one.latest else 0)
        own = (updates(require_topic(transaction, one.name)) for one in recent)
        merged = heapq.merge(*own, key=lambda pair: pair[1].window.end, reverse=True)
        return list(islice(merged, limit))

    return consult(store, look)


def next_summary(
    store: Store, name: str, after_batch: int, *, nothing_new: bool
) -> tuple[Topic, Summary | None]:
    """The header, and the first retained summary after a batch."""

    def look(transaction: Transaction) -> tuple[Topic, Summary | None]:
        topic = require_topic(transaction, name)
        batches = range(max(after_batch + 1, topic.first_batch), topic.last_batch + 1)
        summaries = _in_growing_steps(transaction, topic.name, batches, 1)
        return topic, next((s for s in summaries if nothing_new or s.status == "update"), None)

    return consult(store, look)


def first_batch_from(store: Store, name: str, instant: float) -> int:
    """The first batch whose window starts at or after a time, which may be the one to come."""

    def look(transaction: Transaction) -> int:
        topic = require_topic(transaction, name)

        def start(number: int) -> int:
            return read_batches(transaction, topic.name, [number])[0].window.start

        return topic.first_batch + bisect_left(topic.retained_batches, instant, key=start)

    return consult(store, look)


def recent_batches(store: Store, topics: Sequence[Topic], count: int) -> list[list[Batch]]:
    """Each topic's latest batches, oldest first, less any that have just expired."""
    keys = [[TopicKeys(one.name).batch(n) for n in one.retained_batches[-count:]] for one in topics]
    transaction = Transaction(store)
    transaction.read(chain.from_iterable(keys))
    return [[unpack(data, Batch) for data in transaction.read(some) if data] for some in keys]


def summaries_at(store: Store, batches: Mapping[str, int]) -> dict[str, Summary]:
    """One summary of each of these topics, if it is retained."""
    stored = store.read([TopicKeys(name).summary(number) for name, number in batches.items()])
    return {
        name: decompress(data, Summary) for name, data in zip(batches, stored, strict=True) if data
    }


def _in_growing_steps(
    transaction: Transaction, name: str, batches: range, step: int
) -> Iterator[Summary]:
    while batches:
        yield from read_summaries(transaction, name, batches[:step])
        batches, step = batches[step:], min(2 * step, 1000)


def explain(store: Store, name: str, number: int) -> Explanation:
    def look(transaction: Transaction) -> Explanation:
        topic = require_topic(transaction, name)
        retained, keys = topic.retained_batches, TopicKeys(topic.name)
        if number not in retained:
            has = f"batches {retained[0]} to {retained[-1]}" if retained else "no closed batch"
            raise NotFoundError(f"there is no batch {number} of {name!r}; it has {has}")
        batch_data, summary, candidates = transaction.require(
            [keys.batch(number), keys.summary(number), keys.explanation(number)]
        )
        if candidates == LOST:
            raise NotFoundError(f"the archive has lost the explanation of batch {number}")
        batch = unpack(batch_data, Batch)
        return Explanation(
            topic=topic.name,
            batch=number,
            iterations=batch.iterations,
            start="warm" if batch.warm else "cold",
            summary=decompress(summary, Summary),
            candidates=decompress(candidates, list[ExplainedCandidate]),
            stories=TopicStories(transaction, topic.name).of_batches([number])[0].explained,
        )

    return consult(store, look)


def source_document(
    store: Store, name: str, document_id: str, batch: int | None = None, holding: str = ""
) -> SourceDocument:
    """A document's latest version up to `batch`, by preference one that is `holding` a sentence."""

    def retained(transaction: Transaction) -> Iterator[SourceDocument]:
        topic = require_topic(transaction, name)
        contents = TopicContents(transaction, topic.name, topic.settings.language)
        versions = contents.versions(document_id).all()
        wanted, step = [one for one in versions[::-1] if batch is None or one.batch <= batch], 1
        while wanted:
            some, wanted, step = wanted[:step], wanted[step:], min(2 * step, 100)
            for version, document, body in contents.texts(some):
                if body and body.is_excerpt and version is versions[-1]:
                    body = contents.whole_text(document_id) or body
                if body:
                    yield SourceDocument(document.citation, version.batch, body.title, body.text)

    def holds(one: SourceDocument) -> bool:
        return holding in " ".join(f"{one.title} {one.text}".split())

    def look(transaction: Transaction) -> SourceDocument:
        for found in chain(filter(holds, retained(transaction)), retained(transaction)):
            return found
        raise NotFoundError(f"{name!r} retains no document {document_id!r}")

    return consult(store, look)
