"""Ranking a topic's open batch against the batches before it, for a close or a preview."""

import dataclasses
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from pnr_engine import Article, Encoder, Update, compose_update
from pnr_engine.paragraphs import TermCounts, batch_keywords
from pnr_engine.text import Analysis, is_content
from pnr_service.errors import PnrError
from pnr_service.model.composing import (
    ExplainedCandidate,
    Heading,
    compose_summary,
    explain_candidates,
)
from pnr_service.model.messages import ClosedBy, Counts, Summary
from pnr_service.model.rules import Progress, Tally
from pnr_service.storage.contents import Collection, TopicContents
from pnr_service.storage.records import Batch, Topic
from pnr_service.storage.stories import TopicStories
from pnr_service.storage.transaction import MissingValueError, Transaction
from pnr_service.topics.effort import affordable, fits_in_one_batch, time_limit
from pnr_service.topics.remembering import refresh_memory
from pnr_service.topics.stories.filing import as_reported, continued, file_stories
from pnr_service.topics.stories.sorting import sort_batch
from pnr_service.topics.stories.telling import as_one, tell_stories

logger = logging.getLogger(__name__)


class Ranked(NamedTuple):
    summary: Summary
    candidates: list[ExplainedCandidate]
    update: Update
    # The batches that formed collection A.
    context: list[Batch]
    # The topic's term counts with this batch added.
    term_counts: TermCounts
    # When each of the summary's sentences was reported.
    times: list[float]
    query_mentioned: bool | None


@contextmanager
def surviving(step: str, topic: Topic) -> Iterator[None]:
    """Log a fault of the engine and go on: one odd batch must not stop its partition."""
    try:
        yield
    except PnrError:
        raise
    except Exception:
        logger.exception("%s failed for batch %d of %r", step, topic.last_batch + 1, topic.name)


@contextmanager
def _unless_overtaken(transaction: Transaction) -> Iterator[None]:
    """A close rewrites its stories, so they may not fit a header that was read before it."""
    try:
        yield
    except Exception as error:
        if not isinstance(error, PnrError) and transaction.is_stale():
            raise MissingValueError("another process closed the batch meanwhile") from None
        raise


def rank_open_batch(
    contents: TopicContents,
    topic: Topic,
    progress: Progress,
    tally: Tally,
    closed_by: ClosedBy | None,
    encoder: Encoder | None,
) -> Ranked:
    """With no `closed_by` this is a preview, which starts from the last preview's ranks."""
    keys, transaction = contents.keys, contents.transaction
    with surviving("rebuilding the memory", topic):
        refresh_memory(contents, topic)
    if topic.settings.stories:
        with surviving("finding stories", topic), _unless_overtaken(transaction):
            return _rank_stories(contents, topic, progress, tally, closed_by, encoder)
    # After a failure to find stories, a second long try would double the wait.
    context = [] if topic.settings.stories else _context(contents, topic)
    numbers = [n for batch in context for n in batch.tally.numbers] + list(tally.numbers)
    rank_keys = [keys.ranks(batch.number) for batch in context]
    ahead = [keys.term_counts, keys.cleanings, *rank_keys, *contents.collection_keys(numbers)]
    transaction.read(ahead)
    earlier = [contents.collection(batch.tally.numbers) for batch in context]
    old = Collection(
        [article for part in earlier for article in part.articles],
        [citation for part in earlier for citation in part.citations],
    )
    new = contents.collection(tally.numbers)

    old_ranks, new_ranks = _stored_ranks(contents, context), None
    if not closed_by and (previewed := contents.ranks(keys.preview_ranks)) is not None:
        old_ranks, new_ranks = np.split(previewed, [old.sentence_count])
    cleanings = contents.cleanings()
    sentences = new.sentence_count + old.sentence_count
    options, update = affordable(topic.settings.options, sentences), None
    if not topic.settings.stories:
        with surviving("ranking", topic), time_limit(0):
            update = compose_update(
                new.articles,
                old.articles,
                options,
                contents.memory(),
                old_ranks=old_ranks,
                new_ranks=new_ranks,
                encoder=encoder,
                current_from=progress.window.start,
                old_cleaning=[cleanings[one.number] for one in context if one.number in cleanings],
            )
    if update is None:
        options = affordable(dataclasses.replace(options, method="lead"), sentences)
        update = compose_update(new.articles, old.articles, options, contents.memory())

    keywords, term_counts = _keywords(contents, topic, new.articles)
    counts = new.sentence_count, old.sentence_count
    heading = _heading(topic, progress, tally, closed_by, options.method, counts)
    citations = old.citations + new.citations
    summary = compose_summary(heading, update, citations, keywords)
    articles = old.articles + new.articles
    times = [articles[sentence.article].time for sentence in update.sentences]
    candidates = explain_candidates(update, citations)
    mentioned = _query_mentioned(topic, articles, term_counts)
    return Ranked(summary, candidates, update, context, term_counts, times, mentioned)


def _rank_stories(
    contents: TopicContents,
    topic: Topic,
    progress: Progress,
    tally: Tally,
    closed_by: ClosedBy | None,
    encoder: Encoder | None,
) -> Ranked:
    """Also writes the stories into the transaction."""
    settings = topic.settings
    with time_limit(tally.documents if encoder else 0):
        batch = sort_batch(contents, topic, progress, tally, encoder)
        lineup = tell_stories(contents, topic, batch, progress.window.start, encoder)
    records = continued(batch, lineup, topic.last_batch + 1, progress.time, settings.language)
    accounts = [(records[batch.records[row].id], one) for row, one in lineup.accounts.items()]
    update = as_one([(one.update, len(one.articles)) for _, one in accounts])
    articles = [article for _, one in accounts for article in one.articles]
    citations = [citation for _, one in accounts for citation in one.citations]

    told = [one for _, one in accounts if one.update.sentences]
    new = [article for one in told for article in one.articles[one.old :]]
    keywords, term_counts = _keywords(contents, topic, new or batch.new.articles)
    old = sum(len(a.analysis.sentences) for _, one in accounts for a in one.articles[: one.old])
    counts = batch.new.sentence_count, old
    heading = _heading(topic, progress, tally, closed_by, settings.method, counts)
    stories = [
        as_reported(record, record.chapters[-1:], not record.was_reported)
        for record, one in accounts
        for _ in one.update.sentences
    ]
    summary = compose_summary(heading, update, citations, keywords, stories)
    candidates = [
        replace(candidate, story=record.id)
        for record, one in accounts
        for candidate in explain_candidates(one.update, one.citations)
    ]
    times = [articles[sentence.article].time for sentence in update.sentences]
    mentioned = _query_mentioned(topic, batch.new.articles, term_counts)
    stored = TopicStories(contents.transaction, topic.name)
    file_stories(stored, batch, lineup, records, summary, times)
    return Ranked(summary, candidates, update, [], term_counts, times, mentioned)


def _keywords(
    contents: TopicContents, topic: Topic, articles: list[Article]
) -> tuple[list[str], TermCounts]:
    [packed_counts] = contents.transaction.read([contents.keys.term_counts])
    term_counts = TermCounts.unpack(packed_counts) if packed_counts else TermCounts()
    keywords: list[str] = []
    with surviving("finding keywords", topic):
        analyses = [article.analysis for article in articles]
        keywords = batch_keywords(analyses, term_counts, contents.language)
        term_counts = term_counts.add(analyses)
    return keywords, term_counts


def _heading(
    topic: Topic,
    progress: Progress,
    tally: Tally,
    closed_by: ClosedBy | None,
    method: str,
    sentences: tuple[int, int],
) -> Heading:
    return Heading(
        topic=topic.name,
        batch=topic.last_batch + 1,
        closed_by=closed_by,
        window=progress.window,
        method=method,
        query=topic.settings.query,
        counts=Counts(tally.documents, tally.copies, tally.late, *sentences),
    )


def _query_mentioned(topic: Topic, articles: list[Article], earlier: TermCounts) -> bool | None:
    query, language = topic.settings.query, topic.settings.language
    if not (query and articles) or topic.query_mentioned:
        return topic.query_mentioned
    terms = Analysis.of_sentences([query], language).terms
    terms = terms[is_content(terms)]
    titles = Analysis.of_sentences([article.analysis.title for article in articles], language)
    used = [earlier.terms, titles.terms, *(article.analysis.terms for article in articles)]
    return bool(np.isin(terms, np.concatenate(used)).any())


def _context(contents: TopicContents, topic: Topic) -> list[Batch]:
    """The latest batches that had sentences, oldest first.

    They are as many as `history` asks for, but together no larger than one batch may be.
    """
    keys, transaction = contents.keys, contents.transaction
    transaction.read(map(keys.batch, topic.context))
    batches: list[Batch] = []
    number = topic.last_with_sentences
    while len(batches) < topic.settings.history and number >= topic.first_batch:
        [batch] = transaction.load([keys.batch(number)], Batch)
        if batches and not fits_in_one_batch([one.tally for one in (*batches, batch)]):
            break
        batches.append(batch)
        number = batches[-1].previous
    return batches[::-1]


def _stored_ranks(contents: TopicContents, context: list[Batch]) -> NDArray[np.float64] | None:
    parts = [contents.ranks(contents.keys.ranks(batch.number)) for batch in context]
    known = [ranks for ranks in parts if ranks is not None]
    return np.concatenate(known) if known and len(known) == len(parts) else None
