"""A full-text index of one machine. It is derived from the store, and can be made again."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol

if TYPE_CHECKING:
    from pnr_service.model.matching.matcher import Phrase
    from pnr_service.model.matching.syntax import Tree
    from pnr_service.model.matching.words import Passage

Kind = Literal["update", "article"]


class Section(NamedTuple):
    topic: str
    kind: Kind


class Entry(NamedTuple):
    # Of a batch or a document.
    number: int
    time: float
    language: str
    passages: Sequence["Passage"]


class Candidate(NamedTuple):
    # Later entries have higher places.
    place: int
    topic: str
    number: int


class Index(Protocol):
    """Each section has a bookmark. A write does nothing unless that is still `expected`."""

    def bookmarks(self, topic: str | None = None) -> dict[Section, bytes]:
        """An empty bookmark is that of a section which is half cleared."""

    def add(
        self, section: Section, expected: bytes | None, bookmark: bytes, entries: Sequence[Entry]
    ) -> None: ...

    def trim(self, section: Section, expected: bytes, below: int) -> int:
        """Remove some of the entries with lower numbers, and say how many."""

    def clear(self, section: Section, expected: bytes) -> int:
        """Remove some entries and say how many; with none left, remove the section."""

    def find(
        self,
        trees: Mapping[str, "Tree[Phrase]"],
        kind: Kind,
        topic: str | None,
        before: int | None,
        limit: int,
    ) -> list[Candidate]:
        """Latest first: all that match their language's tree, and rarely one that does not."""

    def place_of(self, section: Section, number: int) -> int | None:
        """Of the first entry from this number on."""

    def close(self) -> None: ...
