"""What the reader knows, as it bears on one story."""

from collections.abc import Sequence
from itertools import groupby

from pnr_engine.facts import Relation, relate
from pnr_engine.memory.ledger import Ledger, Report
from pnr_engine.memory.shelf import DictShelf
from pnr_engine.memory.told import Memory
from pnr_engine.results import Told


class StoryMemory(Memory):
    """A story repeats nothing that the topic has told, but it revises only its own sentences.

    So one earthquake's toll is never given as a change in another's.
    """

    def __init__(self, topic: Memory, own: Sequence[Told], beside: "Beside") -> None:
        """`own` comes oldest first."""
        super().__init__(topic.shelf, topic.language)
        self._own, self._beside = set(own), beside
        self.ledger = Ledger(DictShelf(), topic.language)
        for batch, told in groupby(own, key=lambda one: one.batch):
            self.ledger.enter(batch, [Report(one.text, one.time) for one in told])

    def recall(self, sentences: Sequence[str]) -> list[list[Told]]:
        found = zip(
            sentences, self._beside.recall(sentences), super().recall(sentences), strict=True
        )
        return [
            [one for one in (*beside, *earlier) if one in self._own or self._repeats(text, one)]
            for text, beside, earlier in found
        ]

    def _repeats(self, text: str, told: Told) -> bool:
        return relate(text, told.text, self.language) is Relation.REPEATS


class Beside:
    """What the other stories of the same update say."""

    def __init__(self, batch: int, language: str) -> None:
        self._batch, self._stories = batch, 0
        self._memory = Memory(DictShelf(), language)

    def add(self, sentences: Sequence[str]) -> None:
        self._stories += 1
        self._memory.remember(self._stories, sentences)

    def recall(self, sentences: Sequence[str]) -> list[list[Told]]:
        recalled = self._memory.recall(sentences)
        return [[Told(self._batch, one.text) for one in own] for own in recalled]
