"""An edition before it goes, what an editor may do to it, and what its readers know after it."""

from typing import Literal, Self

import msgspec
from msgspec.structs import replace

from pnr_engine.edition import Offer, are_headlines, is_retold
from pnr_engine.text import count_words
from pnr_service.errors import BadInputError
from pnr_service.model.briefings.edition import Edition, EditionSentence, Section
from pnr_service.model.wording import is_title

Action = Literal["drop", "swap", "restore", "up", "down", "section-up", "section-down"]

MAX_NOTE_CHARACTERS = 2000
_REMEMBERED_SENTENCES = 600


class Mark(msgspec.Struct, frozen=True):
    """How far editions have read in a topic."""

    next_document: int
    # The latest arrival by then, which tells the topic from one that has replaced it.
    arrival: float
    # What the topic published before this batch is old news, whether or not an edition had it.
    known_before: int


class Remembered(msgspec.Struct, frozen=True):
    topic: str
    sentence: EditionSentence
    was_dropped: bool = False


class Readers(msgspec.Struct, frozen=True):
    """What a briefing's readers have had, up to the time `until`."""

    until: float | None = None
    marks: dict[str, Mark] = {}
    remembered: list[Remembered] = []


class DraftSection(msgspec.Struct, frozen=True):
    section: Section
    # Stands in for a heading that is dropped with its sentence.
    subject: str
    # The next best first.
    spares: list[EditionSentence] = []
    dropped: list[EditionSentence] = []

    def headed(self) -> Self:
        """A story that has only headlines goes under its first."""
        section, texts = self.section, [one.text for one in self.section.sentences]
        if section.story and are_headlines(texts):
            return replace(self, section=replace(section, heading=texts[0]))
        if any(is_title(one.text, section.heading) for one in self.dropped):
            return replace(self, section=replace(section, heading=self.subject))
        return self


class Draft(msgspec.Struct, frozen=True, kw_only=True):
    # The edition but for its sections.
    frame: Edition
    parts: list[DraftSection]
    words: int
    until: float
    marks: dict[str, Mark] = {}
    # What was dropped from a draft that this one replaces.
    dropped_before: list[Remembered] = []
    revision: int = 0

    @property
    def version(self) -> str:
        """Changes with every edit, so that no one acts on what they have not seen."""
        return f"{self.until}/{self.revision}"

    @property
    def edition(self) -> Edition:
        sections = [part.section for part in self.parts if part.section.sentences]
        return replace(self.frame, sections=sections).sealed()

    @property
    def texts(self) -> list[str]:
        return [sentence.text for part in self.parts for sentence in part.section.sentences]

    @property
    def length(self) -> int:
        return sum(map(count_words, self.texts))

    @property
    def dropped(self) -> list[Remembered]:
        own = ((part.section.topic, one) for part in self.parts for one in part.dropped)
        return [*self.dropped_before, *(Remembered(*one, was_dropped=True) for one in own)]

    def is_of_same_news(self, other: Self) -> bool:
        ours, theirs = (
            {name: mark.next_document for name, mark in one.marks.items()} for one in (self, other)
        )
        return (ours, self.words) == (theirs, other.words)

    def read_by(self, readers: Readers) -> Readers:
        sections = (part.section for part in self.parts)
        told = [Remembered(one.topic, sentence) for one in sections for sentence in one.sentences]
        remembered = [*readers.remembered, *told, *self.dropped]
        return Readers(self.until, self.marks, remembered[-_REMEMBERED_SENTENCES:])

    def noted(self, note: str) -> Self:
        note = "\n".join(line.rstrip() for line in note.strip().splitlines())
        if len(note) > MAX_NOTE_CHARACTERS:
            raise BadInputError(f"the note is over the limit of {MAX_NOTE_CHARACTERS:,} characters")
        return replace(self, frame=replace(self.frame, note=note))

    def edited(self, action: Action, place: int, line: int) -> Self:
        """`place` counts the sections. `line` counts one's sentences, or those it has dropped."""
        parts = list(self.parts)
        if not 0 <= place < len(parts):
            raise BadInputError("the draft has no such section")
        if action in ("section-up", "section-down"):
            parts.insert(max(0, place + (1 if action == "section-down" else -1)), parts.pop(place))
        else:
            parts[place] = self._edited_part(parts[place], action, line)
        return replace(self, parts=parts)

    def next_best(self, part: DraftSection, line: int) -> EditionSentence | None:
        """The best spare with a point of its own: if possible, one that keeps to the budget."""
        others = [*self.texts, *(one.sentence.text for one in self.dropped)]
        room = self.words - self.length + count_words(part.section.sentences[line].text)
        spares = sorted(part.spares, key=lambda spare: count_words(spare.text) > room)
        language = part.section.language
        fresh = (one for one in spares if not is_retold(Offer(one.text, language, 0.0), others))
        return next(fresh, None)

    def _edited_part(self, part: DraftSection, action: Action, line: int) -> DraftSection:
        sentences, dropped, spares = list(part.section.sentences), list(part.dropped), part.spares
        if not 0 <= line < len(dropped if action == "restore" else sentences):
            raise BadInputError("the draft has no such sentence")
        if action == "restore":
            sentences.append(dropped.pop(line))
        elif action in ("up", "down"):
            sentences.insert(max(0, line + (1 if action == "down" else -1)), sentences.pop(line))
        else:
            dropped.append(sentences.pop(line))
        if action == "swap":
            if (spare := self.next_best(part, line)) is None:
                raise BadInputError("nothing else here is fit to send; drop the sentence instead")
            sentences.insert(line, spare)
            spares = [one for one in spares if one != spare]
        section = replace(part.section, sentences=sentences)
        return DraftSection(section, part.subject, spares, dropped).headed()
