"""An edition: the message that a briefing sends."""

from typing import Self

import msgspec
from msgspec.structs import replace

from pnr_service.model.catching_up import PlacedSentence
from pnr_service.model.messages import SCHEMA, Period, digest


class ChangedFigure(msgspec.Struct, frozen=True):
    """Both values, as their sentences spell them."""

    was: str
    now: str


class EditionSentence(PlacedSentence, frozen=True, kw_only=True):
    change: ChangedFigure | None = None


class Section(msgspec.Struct, frozen=True, kw_only=True):
    """A topic's news, or that of one of its stories. The counts are of the edition's span."""

    topic: str
    heading: str
    story: str | None = None
    # For a story, the heading of its topic.
    under: str | None = None
    language: str
    documents: int
    sources: int
    sentences: list[EditionSentence]


class Edition(msgspec.Struct, frozen=True, kw_only=True):
    """One made by `pnr brief` has no `briefing` and no `number`."""

    schema: int = SCHEMA
    id: str = ""
    briefing: str | None = None
    number: int | None = None
    title: str
    timezone: str
    window: Period
    note: str = ""
    text: str = ""
    sections: list[Section]
    # The headings of topics with no news, with none but what another has, and with no room.
    quiet: list[str] = []
    covered: list[str] = []
    crowded_out: list[str] = []
    # Why some news may be missing.
    notices: list[str] = []

    def sealed(self) -> Self:
        """With its `text`, and its `id`, a hash of all the rest."""
        text = " ".join(one.text for section in self.sections for one in section.sentences)
        whole = replace(self, id="", text=text)
        return replace(whole, id=digest(whole))
