"""Summarising some of a topic's documents afresh, for a reader who knows certain sentences.

The topic's own memory is of no use here, since it holds what was published from these documents.
"""

import dataclasses
import time
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import pnr_engine
from pnr_engine import Article, Bulletin, DictShelf, Memory, Sentence, Told, Update
from pnr_service.model.catching_up import Part, PlacedSentence, placed
from pnr_service.model.composing import Citation, cite
from pnr_service.model.wording import seconds_of
from pnr_service.storage.contents import TopicContents
from pnr_service.storage.records import Topic
from pnr_service.topics.encoders import topic_encoder


class Reread(NamedTuple):
    update: Update
    articles: list[Article]
    # By the `article` of the update's sentences and candidates: a citation and its batch.
    origins: dict[int, tuple[Citation, int]]
    # Of what the reader knows.
    memory: Memory

    def time_of(self, sentence: Sentence) -> float:
        return self.articles[sentence.article - min(self.origins)].time

    @property
    def sentences(self) -> list[PlacedSentence]:
        return [self.cited(sentence) for sentence in self.update.sentences]

    def cited(self, sentence: Sentence) -> PlacedSentence:
        citation, batch = self.origins[sentence.article]
        return placed(cite(sentence, citation), batch)


def reread(
    contents: TopicContents,
    topic: Topic,
    parts: Sequence[Part],
    known: Sequence[PlacedSentence],
    earlier: Sequence[int],
    *,
    words: int,
    has_read_earlier: bool = False,
    current_from: float | None = None,
) -> Reread:
    """The documents numbered `earlier` are collection A."""
    contents.read_ahead([*earlier, *(number for part in parts for number in part.missed)])
    old = contents.collection(earlier, keep_vectors=False).articles
    new: list[Article] = []
    origins: list[tuple[Citation, int]] = []
    for part in parts:
        collection = contents.collection(part.missed, keep_vectors=False)
        new += collection.articles
        origins += [(citation, part.batch) for citation in collection.citations]
    memory = Memory(DictShelf(), contents.language)
    for bulletin in as_bulletins(sorted(known, key=lambda sentence: sentence.batch)):
        memory.remember(bulletin.batch, [one.text for one in bulletin.sentences], bulletin.times)
    update = pnr_engine.compose_update(
        new,
        old,
        dataclasses.replace(topic.settings.options, words=words, method="pnr"),
        memory,
        told_in=[parts[0].batch] * len(old) if has_read_earlier and old else None,
        encoder=topic_encoder(topic.settings),
        current_from=current_from,
    )
    return Reread(update, new, dict(enumerate(origins, len(old))), memory)


def as_bulletins(sentences: Sequence[PlacedSentence]) -> list[Bulletin]:
    bulletins, now, latest = [], time.time(), 0.0
    for batch, group in groupby(sentences, lambda sentence: sentence.batch):
        own = list(group)
        dates = [seconds_of(sentence.published) for sentence in own]
        latest = max([latest, *(date for date in dates if date <= now)])
        # A date in the future is a mistake, and must not make later reports look old.
        times = [min(date, latest) for date in dates]
        bulletins.append(Bulletin(batch, list(map(_as_sentence, own)), times))
    return bulletins


def _as_sentence(published: PlacedSentence) -> Sentence:
    revises = published.revises
    return Sentence(
        text=published.text,
        article=0,
        score=published.score,
        sources=published.sources,
        revises=Told(revises.batch, revises.text) if revises else None,
    )
