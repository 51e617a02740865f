"""Removing the batches that have passed out of a topic's retention."""

from typing import NamedTuple

from msgspec.structs import replace

from pnr_service.model.settings import Settings
from pnr_service.model.wording import count
from pnr_service.storage.contents import TopicContents
from pnr_service.storage.records import Batch, StoredDocument, Topic
from pnr_service.storage.stories import TopicStories
from pnr_service.storage.transaction import Transaction
from pnr_service.topics.history import read_batches, read_summaries
from pnr_service.topics.stories.expiry import expire_stories


class Loss(NamedTuple):
    batches: int
    updates: int
    documents: int
    # Otherwise this much goes only if the next document is dated now.
    is_certain: bool

    def __str__(self) -> str:
        amounts = f"{count(self.updates, 'update')} and {count(self.documents, 'document')}"
        return amounts if self.is_certain else f"up to {amounts}"


def loss_by_shortening(
    transaction: Transaction, topic: Topic, wanted: Settings, now: float
) -> Loss | None:
    """What the next close would remove under these settings, and not under the topic's own."""
    progress, old = topic.progress, topic.settings
    if progress is None or wanted.retain_seconds >= old.retain_seconds:
        return None
    # With no batch open, the next document may go on from the last, or be dated now.
    starts = [progress.window.start] + ([] if progress.open else [now])
    doomed, _ = _split(transaction, topic, max(starts) - wanted.retain_seconds)

    def lost_from(start: float) -> list[Batch]:
        earliest, latest = start - old.retain_seconds, start - wanted.retain_seconds
        return [batch for batch in doomed if earliest < batch.window.end <= latest]

    if not (lost := max(map(lost_from, starts), key=len)):
        return None
    updates = sum(batch.status == "update" for batch in lost)
    documents = sum(batch.tally.documents for batch in lost)
    return Loss(len(lost), updates, documents, lost == lost_from(progress.window.start))


def expire(contents: TopicContents, topic: Topic, cutoff: float) -> Topic:
    """Remove every batch whose window ended by `cutoff`, with all that belongs to it."""
    if topic.first_window_end is None or topic.first_window_end > cutoff:
        return topic
    keys, transaction = contents.keys, contents.transaction
    expired, survivor = _split(transaction, topic, cutoff)
    numbers = range(topic.first_batch, topic.first_batch + len(expired))
    # Under another analyser the memory is about to be rebuilt without these batches.
    if topic.analyser == contents.analyser:
        memory = contents.memory()
        for summary in read_summaries(transaction, topic.name, numbers):
            memory.forget(summary.batch, [sentence.text for sentence in summary.sentences])
    expire_stories(TopicStories(transaction, topic.name), numbers)
    for number in numbers:
        for key in (keys.batch, keys.summary, keys.explanation, keys.ranks):
            transaction.delete(key(number))
    _remove_documents(contents, [number for batch in expired for number in batch.tally.numbers])
    return replace(
        topic,
        first_batch=numbers.stop,
        first_window_end=survivor.window.end if survivor else None,
        context=tuple(number for number in topic.context if number >= numbers.stop),
    )


def _split(
    transaction: Transaction, topic: Topic, cutoff: float
) -> tuple[list[Batch], Batch | None]:
    """The expired batches and the first one after them, read in ever larger steps."""
    expired: list[Batch] = []
    while numbers := topic.retained_batches[len(expired) : 2 * len(expired) + 2]:
        for batch in read_batches(transaction, topic.name, numbers):
            if batch.window.end > cutoff:
                return expired, batch
            expired.append(batch)
    return expired, None


def _remove_documents(contents: TopicContents, numbers: list[int]) -> None:
    keys, transaction = contents.keys, contents.transaction
    documents = transaction.load(map(keys.document, numbers), StoredDocument)
    ids = dict.fromkeys(document.citation.id for document in documents)
    content_keys = [keys.content(document.content) for document in documents]
    transaction.read([*map(keys.versions, ids), *content_keys])
    for document_id in ids:
        contents.versions(document_id).expire(numbers[-1])
    for number, content_key in zip(numbers, content_keys, strict=True):
        if transaction.get(content_key, int) == number:
            transaction.delete(content_key)
        for key_of in (keys.document, keys.body, keys.vectors):
            transaction.delete(key_of(number))
