"""What a reader has missed of a topic: where they stopped, and the summary of the rest."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import msgspec

from pnr_service.model.messages import Summary, SummarySentence
from pnr_service.model.rules import Tally
from pnr_service.model.windows import Window

KEYWORDS = 8


class Bookmark(NamedTuple):
    """The reader missed what is past all three: a time, a batch and a document's number."""

    since: float | None = None
    after_batch: int = 0
    first_document: int = 0


class Part(NamedTuple):
    """The documents that a reader missed of one batch, by number."""

    batch: int
    window: Window
    tally: Tally
    missed: Sequence[int]
    is_open: bool = False

    @property
    def is_whole(self) -> bool:
        return len(self.missed) == self.tally.documents

    @property
    def read(self) -> list[int]:
        return sorted(set(self.tally.numbers).difference(self.missed))


class PlacedSentence(SummarySentence, frozen=True, kw_only=True):
    """Away from its summary, a sentence has to name the batch of its document."""

    batch: int


class CatchUp(Summary, frozen=True, kw_only=True):
    """`retained_from` is given if some of what was asked for is older, and no longer kept."""

    sentences: list[PlacedSentence]  # type: ignore[assignment]
    retained_from: str | msgspec.UnsetType = msgspec.UNSET


def placed(sentence: SummarySentence, batch: int) -> PlacedSentence:
    return PlacedSentence(**msgspec.structs.asdict(sentence), batch=batch)


def missed_since(
    since: float, window: Window, times: Iterable[tuple[int, float]], *, had_come: bool
) -> list[int]:
    """A late document is news, however old its date, if it arrived after that time `had_come`."""
    missed = []
    for number, time in times:
        had_come = had_come or time >= since
        if time >= since or (had_come and time < window.start):
            missed.append(number)
    return missed


def leading_keywords(lists: Sequence[Sequence[str]]) -> list[str]:
    """Those of most batches, and of equals the latest."""
    spellings = {keyword.casefold(): keyword for own in lists for keyword in own}
    keywords = Counter(keyword.casefold() for own in reversed(lists) for keyword in own)
    return [spellings[word] for word, _ in keywords.most_common(KEYWORDS)]
