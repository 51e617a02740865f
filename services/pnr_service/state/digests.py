"""Summaries made on request and never published: previews and catch-ups."""

from bisect import bisect_left
from contextlib import suppress
from typing import NamedTuple

import numpy as np

import pnr_engine
from pnr_engine import Bulletin, Sentence, Told
from pnr_service.errors import UnavailableError
from pnr_service.ports import Store
from pnr_service.state.articles import Archive
from pnr_service.state.history import read_batches, read_summaries
from pnr_service.state.ranking import Ranked, rank_open_batch
from pnr_service.state.records import Topic
from pnr_service.state.topics import find_topic, require_topic
from pnr_service.state.transaction import Transaction, consult
from pnr_service.stream.catching_up import combine, split_at
from pnr_service.stream.composing import Citation, Heading, compose_summary
from pnr_service.stream.messages import Summary, SummarySentence

# Collection A of a catch-up. Its candidates were checked against older ones when published.
_KNOWN_BATCHES = 50


class Preview(NamedTuple):
    summary: Summary
    iterations: int
    warm: bool


def preview(store: Store, name: str) -> Preview | None:
    """The summary of the open batch so far, if there is one."""

    def look(transaction: Transaction) -> tuple[Topic, Ranked | None]:
        topic = require_topic(transaction, name)
        return topic, _rank(transaction, topic)

    topic, ranked = consult(store, look)
    if ranked is None:
        return None
    _keep_ranks(store, topic, ranked)
    return Preview(ranked.summary, ranked.update.iterations, ranked.update.warm)


def catch_up(
    store: Store, name: str, *, since: float | None = None, after_batch: int = 0
) -> Summary:
    """One summary of what came since a document time, or after a batch, the open batch included."""

    def look(transaction: Transaction) -> tuple[Topic, list[tuple[float, Summary]]]:
        topic = require_topic(transaction, name)

        def is_missed(number: int) -> bool:
            [batch] = read_batches(transaction, topic.name, [number])
            return number > after_batch and (since is None or batch.time >= since)

        first_missed = bisect_left(topic.retained_batches, True, key=is_missed)
        numbers = topic.retained_batches[max(0, first_missed - _KNOWN_BATCHES) :]
        batches = read_batches(transaction, topic.name, numbers)
        summaries = read_summaries(transaction, topic.name, numbers)
        dated = [(batch.time, summary) for batch, summary in zip(batches, summaries, strict=True)]
        if topic.progress and (ranked := _rank(transaction, topic)):
            dated.append((topic.progress.time, ranked.summary))
        return topic, dated

    topic, dated = consult(store, look)
    known, missed = split_at(dated, since, after_batch)
    options = topic.settings.options
    update = pnr_engine.catch_up(_bulletins(known), _bulletins(missed), options)
    window, counts, keywords = combine(known, missed, since)
    heading = Heading(
        topic=topic.name,
        batch=missed[-1].batch if missed else topic.last_batch,
        closed_by=None,
        window=window,
        method="pnr",
        query=options.query,
        counts=counts,
    )
    citations = [
        Citation(sentence.document, sentence.url, sentence.source, sentence.published)
        for summary in missed
        for sentence in summary.sentences
    ]
    return compose_summary(heading, update, citations, keywords)


def _rank(transaction: Transaction, topic: Topic) -> Ranked | None:
    if not (topic.progress and topic.progress.open):
        return None
    archive = Archive(transaction, topic.name, topic.settings.language)
    return rank_open_batch(archive, topic, topic.progress, topic.progress.open, None)


def _keep_ranks(store: Store, topic: Topic, ranked: Ranked) -> None:
    """Leave a start for the next preview. No close reads it, and losing it costs only time."""
    transaction = Transaction(store)
    with suppress(UnavailableError):
        current = find_topic(transaction, topic.name)
        if current and current.last_batch == topic.last_batch:
            archive = Archive(transaction, topic.name, topic.settings.language)
            ranks = np.concatenate([ranked.update.old_ranks, ranked.update.ranks])
            archive.save_ranks(archive.keys.preview_ranks, ranks)
            transaction.commit()


def _bulletins(summaries: list[Summary]) -> list[Bulletin]:
    return [Bulletin(one.batch, [_sentence(s) for s in one.sentences]) for one in summaries]


def _sentence(published: SummarySentence) -> Sentence:
    revises = published.revises
    return Sentence(
        text=published.text,
        article=0,
        score=published.score,
        sources=published.sources,
        revises=Told(revises.batch, revises.text) if revises else None,
    )
