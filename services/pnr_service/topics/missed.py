"""Finding the documents that a reader missed, and the published sentences that they knew."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from pnr_service.model.catching_up import Bookmark, Part, PlacedSentence, missed_since, placed
from pnr_service.model.dates import format_instant
from pnr_service.storage.contents import TopicContents
from pnr_service.storage.records import Batch, StoredDocument, Topic
from pnr_service.topics.history import read_batches, read_summaries

# What came earlier was checked against these when it was published.
_KNOWN_BATCHES = 50


class Missed(NamedTuple):
    parts: list[Part]
    # The first batch that the reader had not finished, which may be still to come.
    first_batch: int
    # If retention has taken some of what they missed, the time from which the rest is.
    retained_from: str | None

    @property
    def documents(self) -> int:
        return sum(len(part.missed) for part in self.parts)


def find_missed(contents: TopicContents, topic: Topic, bookmark: Bookmark) -> Missed:
    progress, since = topic.progress, bookmark.since
    if progress is None:
        return Missed([], topic.last_batch + 1, None)

    def is_unfinished(number: int) -> bool:
        batch = _batch(contents, topic, number)
        is_later = since is None or batch.time >= since
        is_unread = batch.tally.numbers.stop > bookmark.first_document
        return number > bookmark.after_batch and is_later and is_unread

    numbers = topic.retained_batches
    numbers = numbers[bisect_left(numbers, True, key=is_unfinished) :]
    parts = [
        Part(batch.number, batch.window, batch.tally, batch.tally.numbers)
        for batch in read_batches(contents.transaction, topic.name, numbers)
    ]
    is_open_missed = since is None or progress.time >= since
    if progress.open and is_open_missed and topic.last_batch >= bookmark.after_batch:
        tally = progress.open
        parts.append(Part(topic.last_batch + 1, progress.window, tally, tally.numbers, True))
    parts = [
        _narrowed(contents, part, bookmark, had_come=place > 0) for place, part in enumerate(parts)
    ]
    return Missed(
        [part for part in parts if part.missed],
        numbers[0] if numbers else topic.last_batch + 1,
        _retained_from(contents, topic, bookmark),
    )


def retained_documents(contents: TopicContents, topic: Topic) -> range:
    if topic.progress is None:
        return range(0)
    end = topic.progress.next_document
    if topic.retained_batches:
        return range(_batch(contents, topic, topic.first_batch).tally.first_document, end)
    return range(topic.progress.open.first_document if topic.progress.open else end, end)


def stored_documents(contents: TopicContents, numbers: Sequence[int]) -> list[StoredDocument]:
    return contents.transaction.load(map(contents.keys.document, numbers), StoredDocument)


def published_before(contents: TopicContents, topic: Topic, batch: int) -> list[PlacedSentence]:
    numbers = range(
        max(topic.first_batch, batch - _KNOWN_BATCHES), min(batch, topic.last_batch + 1)
    )
    summaries = read_summaries(contents.transaction, topic.name, numbers)
    return [placed(sentence, one.batch) for one in summaries for sentence in one.sentences]


def published_in(
    contents: TopicContents, topic: Topic, part: Part
) -> tuple[list[PlacedSentence], list[PlacedSentence]]:
    """A batch's published sentences: those of the documents that were read, and of the rest."""
    if part.is_open:
        return [], []
    [summary] = read_summaries(contents.transaction, topic.name, [part.batch])
    sentences = [placed(sentence, part.batch) for sentence in summary.sentences]
    if part.is_whole:
        return [], sentences
    read = {
        (one.citation.id, one.citation.published) for one in stored_documents(contents, part.read)
    }
    return (
        [one for one in sentences if (one.document, one.published) in read],
        [one for one in sentences if (one.document, one.published) not in read],
    )


def _batch(contents: TopicContents, topic: Topic, number: int) -> Batch:
    return read_batches(contents.transaction, topic.name, [number])[0]


def _narrowed(contents: TopicContents, part: Part, bookmark: Bookmark, *, had_come: bool) -> Part:
    numbers = part.tally.numbers
    missed: Sequence[int] = range(max(numbers.start, bookmark.first_document), numbers.stop)
    if bookmark.since is not None and part.window.start < bookmark.since:
        times = (document.time for document in stored_documents(contents, missed))
        dated = zip(missed, times, strict=True)
        missed = missed_since(bookmark.since, part.window, dated, had_come=had_come)
    return part._replace(missed=missed)


def _retained_from(contents: TopicContents, topic: Topic, bookmark: Bookmark) -> str | None:
    assert topic.progress
    if retained_documents(contents, topic).start <= bookmark.first_document:
        return None
    first = _batch(contents, topic, topic.first_batch) if topic.retained_batches else topic.progress
    is_earlier = bookmark.since is None or bookmark.since < first.window.start
    is_cut = is_earlier and bookmark.after_batch + 1 < topic.first_batch
    return format_instant(first.window.start) if is_cut else None
