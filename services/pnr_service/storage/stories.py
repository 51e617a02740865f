"""A topic's stories in the store."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import msgspec
import zstandard

from pnr_service.model.composing import ExplainedStory
from pnr_service.model.stories import Mark, StoryRecord
from pnr_service.storage.keys import TopicKeys
from pnr_service.storage.transaction import Transaction, pack, unpack


class LiveStories(msgspec.Struct, frozen=True, array_like=True):
    """The stories that may still gain articles. The lists follow the rows of `profiles`."""

    ids: list[str]
    # The topic's document time when each last gained one.
    heard: list[float]
    profiles: bytes
    # The identity of the model that the profiles' embeddings are from.
    encoder: str


class BatchStories(NamedTuple):
    """The stories that a batch touched, most important first, and why the leading ones lead."""

    ids: list[str]
    explained: list[ExplainedStory]


class TopicStories:
    def __init__(self, transaction: Transaction, name: str) -> None:
        self.transaction, self.keys = transaction, TopicKeys(name)

    def records(self, ids: Iterable[str]) -> dict[str, StoryRecord]:
        """The story that each id now stands for, where one is retained."""
        found = self._stored(ids)
        successors = self._stored(one.merged_into for one in found.values() if one.merged_into)
        return {
            name: successors.get(one.merged_into, one)
            for name, one in found.items()
            if not one.merged_into or one.merged_into in successors
        }

    def save(self, record: StoryRecord) -> None:
        self.transaction.put(self.keys.story(record.id), record)

    def redirect_aliases(self, record: StoryRecord) -> None:
        for alias in record.aliases:
            self.save(StoryRecord(alias, merged_into=record.id))

    def remove(self, record: StoryRecord) -> None:
        for name in (record.id, *record.aliases):
            self.transaction.delete(self.keys.story(name))

    def live(self) -> LiveStories | None:
        [data] = self.transaction.read([self.keys.live_stories])
        return unpack(zstandard.decompress(data), LiveStories) if data else None

    def save_live(self, live: LiveStories) -> None:
        data = zstandard.compress(pack(live), 1) if live.ids else None
        self.transaction.write(self.keys.live_stories, data)

    def marks(self) -> dict[str, Mark]:
        return self.transaction.get(self.keys.story_marks, dict[str, Mark]) or {}

    def save_marks(self, marks: dict[str, Mark]) -> None:
        self.transaction.write(self.keys.story_marks, pack(marks) if marks else None)

    def of_batches(self, batches: Sequence[int]) -> list[BatchStories]:
        stored = self.transaction.read(map(self.keys.batch_stories, batches))
        return [unpack(data, BatchStories) if data else BatchStories([], []) for data in stored]

    def save_batch(self, batch: int, stories: BatchStories) -> None:
        self.transaction.put(self.keys.batch_stories(batch), stories)

    def of_documents(self, numbers: Sequence[int]) -> dict[int, StoryRecord]:
        stored = self.transaction.read(map(self.keys.document_story, numbers))
        ids = {number: data.decode() for number, data in zip(numbers, stored, strict=True) if data}
        records = self.records(ids.values())
        return {number: records[name] for number, name in ids.items() if name in records}

    def assign(self, numbers: Iterable[int], story: str | None) -> None:
        for number in numbers:
            self.transaction.write(
                self.keys.document_story(number), story.encode() if story else None
            )

    def _stored(self, ids: Iterable[str]) -> dict[str, StoryRecord]:
        names = list(dict.fromkeys(ids))
        stored = zip(names, self.transaction.read(map(self.keys.story, names)), strict=True)
        return {name: unpack(data, StoryRecord) for name, data in stored if data}
