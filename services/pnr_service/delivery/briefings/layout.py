"""What topics offer, made into an edition's sections within one word budget."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from pnr_engine.edition import Column, Offer, allot, is_retold, is_told
from pnr_service.model import wording
from pnr_service.model.briefings.draft import DraftSection, Mark, Remembered
from pnr_service.model.briefings.edition import Edition, EditionSentence, Section
from pnr_service.storage.records import Topic
from pnr_service.topics.offering import Offering

_KEPT_SPARES = 12
_FOLLOWED_BOOST = 3


class Gathered(NamedTuple):
    topic: Topic
    heading: str
    offerings: list[Offering]
    mark: Mark
    retained_from: str | None


class _Past(NamedTuple):
    """Earlier editions' sentences, those that editors dropped, and those since revised."""

    told: list[str]
    unwanted: list[str]
    revised: set[str]

    def unmarked(self, sentences: Iterable[EditionSentence]) -> list[EditionSentence]:
        """A figure changes only from a value that the readers had, and still go by."""
        return [
            replace(one, revises=None, change=None)
            if one.revises
            and (one.revises.text in self.revised or one.revises.text in self.unwanted)
            else one
            for one in sentences
        ]


def lay_out(
    gathered: list[Gathered], frame: Edition, words: int, remembered: Sequence[Remembered]
) -> tuple[list[DraftSection], Edition]:
    """The sections, and the `frame` with the names of the topics that have none."""
    told = [one.sentence for one in remembered if not one.was_dropped]
    past = _Past(
        told=[one.text for one in told],
        unwanted=[one.sentence.text for one in remembered if one.was_dropped],
        revised={one.revises.text for one in told if one.revises},
    )
    offerings = [
        (one, offering._replace(sentences=past.unmarked(offering.sentences)))
        for one in gathered
        for offering in one.offerings
    ]
    offerings.sort(key=lambda pair: -_importance(pair[1]))
    ranked = [_by_importance(offering.sentences) for _, offering in offerings]
    columns = [
        Column(_importance(offering), [_as_offer(one, origin) for one in sentences])
        for (origin, offering), sentences in zip(offerings, ranked, strict=True)
    ]
    printed, needless = allot(columns, words, past.told, past.unwanted)
    texts = [
        own[index].text for own, chosen in zip(ranked, printed, strict=True) for index in chosen
    ]

    parts, left_out, repeated = [], set(), set()
    for (origin, offering), own, chosen, known in zip(
        offerings, ranked, printed, needless, strict=True
    ):
        rest = [one for index, one in enumerate(own) if index not in (*chosen, *known)]
        if chosen:
            kept = [one for one in offering.sentences if own.index(one) in chosen]
            parts.append(_part(origin, offering, kept, rest, past))
        elif rest:
            left_out.add(origin.topic.name)
        elif any(is_retold(_as_offer(one, origin), texts) for one in own):
            repeated.add(origin.topic.name)
    present = {part.section.topic for part in parts}
    absent = {one.topic.name: one.heading for one in gathered if one.topic.name not in present}
    return parts, replace(
        frame,
        crowded_out=[heading for name, heading in absent.items() if name in left_out],
        covered=[heading for name, heading in absent.items() if name in repeated - left_out],
        quiet=[heading for name, heading in absent.items() if name not in repeated | left_out],
    )


def _importance(offering: Offering) -> float:
    """Many outlets say more than many reports, and a changed figure is worth an outlet."""
    has_changed = any(sentence.change for sentence in offering.sentences)
    reach = math.sqrt(offering.sources + has_changed) * math.pow(offering.documents, 0.25)
    return reach * (_FOLLOWED_BOOST if offering.is_followed else 1)


def _by_importance(sentences: list[EditionSentence]) -> list[EditionSentence]:
    """The main event stays first."""
    others = sorted(sentences[1:], key=lambda one: (not one.revises, -one.score * one.sources))
    return sentences[:1] + others


def _as_offer(sentence: EditionSentence, origin: Gathered) -> Offer:
    language, time = origin.topic.settings.language, wording.seconds_of(sentence.published)
    return Offer(sentence.text, language, time, sentence.revises.text if sentence.revises else "")


def _part(
    origin: Gathered,
    offering: Offering,
    sentences: list[EditionSentence],
    rest: list[EditionSentence],
    past: _Past,
) -> DraftSection:
    subject = offering.subject or origin.heading
    is_dropped = any(wording.is_title(text, offering.title) for text in past.unwanted)
    heading = offering.title if offering.title and not is_dropped else subject
    section = Section(
        topic=origin.topic.name,
        heading=heading,
        story=offering.story,
        under=origin.heading if offering.story else None,
        language=origin.topic.settings.language,
        documents=offering.documents,
        sources=offering.sources,
        sentences=sorted(sentences, key=lambda one: not wording.is_title(one.text, heading)),
    )
    offers = ((one, _as_offer(one, origin)) for one in [*rest, *offering.spares][:_KEPT_SPARES])
    spares = (
        one
        for one, offer in offers
        if not is_told(offer, past.told) and not is_retold(offer, past.unwanted)
    )
    return DraftSection(section, subject, past.unmarked(spares)).headed()
