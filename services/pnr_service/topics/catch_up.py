"""One summary of all that a reader has missed, made on request and never published."""

from bisect import bisect_left

import pnr_engine
from pnr_engine import Bulletin, Sentence, Told
from pnr_service.model.catching_up import combine, split_at
from pnr_service.model.composing import Citation, Heading, compose_summary
from pnr_service.model.messages import Summary, SummarySentence
from pnr_service.ports import Store
from pnr_service.storage.headers import require_topic
from pnr_service.storage.records import Topic
from pnr_service.storage.stories import TopicStories
from pnr_service.storage.transaction import Transaction, consult
from pnr_service.topics.encoders import topic_encoder
from pnr_service.topics.history import read_batches, read_summaries
from pnr_service.topics.preview import rank_so_far
from pnr_service.topics.stories.missed import Strand, strands
from pnr_service.topics.stories.telling import as_one

# Collection A of a catch-up. Its candidates were checked against older ones when published.
_KNOWN_BATCHES = 50


def summarise_missed(
    store: Store, name: str, *, since: float | None = None, after_batch: int = 0
) -> Summary:
    """One summary of what came since a document time, or after a batch, the open batch included."""

    def look(transaction: Transaction) -> tuple[Topic, list[Summary], list[Summary], list[Strand]]:
        topic = require_topic(transaction, name)

        def is_missed(number: int) -> bool:
            [batch] = read_batches(transaction, topic.name, [number])
            return number > after_batch and (since is None or batch.time >= since)

        first_missed = bisect_left(topic.retained_batches, True, key=is_missed)
        numbers = topic.retained_batches[max(0, first_missed - _KNOWN_BATCHES) :]
        batches = read_batches(transaction, topic.name, numbers)
        summaries = read_summaries(transaction, topic.name, numbers)
        dated = [(batch.time, summary) for batch, summary in zip(batches, summaries, strict=True)]
        if topic.progress and (ranked := rank_so_far(transaction, topic)):
            dated.append((topic.progress.time, ranked.summary))
        known, missed = split_at(dated, since, after_batch)
        if places := topic.settings.stories:
            stories = TopicStories(transaction, topic.name)
            return topic, known, missed, strands(stories, places, known, missed)
        return topic, known, missed, [Strand(None, known, missed)]

    topic, known, missed, parts = consult(store, look)
    options = topic.settings.options
    encoder = topic_encoder(topic.settings)
    updates = [
        pnr_engine.catch_up(_bulletins(one.known), _bulletins(one.missed), options, encoder=encoder)
        for one in parts
    ]
    sizes = [sum(len(summary.sentences) for summary in one.missed) for one in parts]
    told = [one.story for one, own in zip(parts, updates, strict=True) for _ in own.sentences]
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
        for one in parts
        for summary in one.missed
        for sentence in summary.sentences
    ]
    update = as_one(list(zip(updates, sizes, strict=True)))
    stories = told if topic.settings.stories else None
    return compose_summary(heading, update, citations, keywords, stories)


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
