"""One summary of all that a reader has missed, made on request and never published."""

import dataclasses
from collections.abc import Sequence
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

import pnr_engine
from pnr_engine import Encoder, Options
from pnr_engine.paragraphs import TermCounts, batch_keywords
from pnr_service.model.catching_up import (
    Bookmark,
    CatchUp,
    Part,
    PlacedSentence,
    leading_keywords,
    placed,
)
from pnr_service.model.composing import period
from pnr_service.model.messages import Counts, Revised
from pnr_service.model.windows import Window
from pnr_service.ports import Store
from pnr_service.storage.contents import TopicContents
from pnr_service.storage.headers import require_topic
from pnr_service.storage.records import Topic
from pnr_service.storage.transaction import Transaction, consult
from pnr_service.topics.encoders import topic_encoder
from pnr_service.topics.history import read_summaries
from pnr_service.topics.missed import (
    find_missed,
    published_before,
    published_in,
    stored_documents,
)
from pnr_service.topics.preview import rank_so_far
from pnr_service.topics.rereading import as_bulletins, reread
from pnr_service.topics.stories.missed import by_story, find_strands, leading, reported


class Passage(NamedTuple):
    """What stands for the missed part of one batch."""

    sentences: list[PlacedSentence]
    keywords: list[str]
    copies: int
    late: int


def summarise_missed(
    store: Store, name: str, *, since: float | None = None, after_batch: int = 0
) -> CatchUp:
    """One summary of what came since a document time, or after a batch, the open batch included."""

    def look(transaction: Transaction) -> CatchUp:
        topic = require_topic(transaction, name)
        contents = TopicContents(transaction, topic.name, topic.settings.language)
        return _catch_up(contents, topic, Bookmark(since, after_batch))

    return consult(store, look)


def _catch_up(contents: TopicContents, topic: Topic, bookmark: Bookmark) -> CatchUp:
    settings, missed = topic.settings, find_missed(contents, topic, bookmark)
    options, encoder, since = settings.options, topic_encoder(settings), bookmark.since
    known = published_before(contents, topic, missed.first_batch)
    known, passages = read_passages(contents, topic, missed.parts, known)
    offered = [sentence for passage in passages for sentence in passage.sentences]
    known_of, offered_of = by_story(contents, topic, known), by_story(contents, topic, offered)
    strands = [one for one in find_strands(contents, topic, missed.parts) if one.id in offered_of]
    sentences, stories = [], []
    for strand in leading(strands, settings.stories):
        if own := condense(known_of[strand.id], offered_of[strand.id], options, encoder):
            sentences += own
            stories.append(reported(contents, strand, was_known=bool(known_of[strand.id])))
    return CatchUp(
        topic=topic.name,
        batch=missed.parts[-1].batch if missed.parts else topic.last_batch,
        status="update" if sentences else "nothing_new",
        closed_by=None,
        window=period(_window(topic, missed.parts, since)),
        method="pnr",
        query=options.query,
        text=" ".join(sentence.text for sentence in sentences),
        sentences=sentences,
        keywords=leading_keywords([passage.keywords for passage in passages]),
        counts=Counts(
            documents=missed.documents,
            copies=sum(passage.copies for passage in passages),
            late=sum(passage.late for passage in passages),
            sentences=len(offered),
            previous_sentences=len(known),
        ),
        stories=list(filter(None, stories)) if settings.stories else msgspec.UNSET,
        retained_from=missed.retained_from or msgspec.UNSET,
    ).sealed()


def read_passages(
    contents: TopicContents, topic: Topic, parts: Sequence[Part], known: list[PlacedSentence]
) -> tuple[list[PlacedSentence], list[Passage]]:
    """All that the reader knew, and a passage for each part. A batch that is cut is read again."""
    closed = [part.batch for part in parts if not part.is_open]
    summaries = {one.batch: one for one in read_summaries(contents.transaction, topic.name, closed)}
    passages = []
    for part in parts:
        # Ranking is also what sorts an open batch into stories.
        needs_ranking = part.is_open and (part.is_whole or topic.settings.stories)
        ranked = rank_so_far(contents.transaction, topic) if needs_ranking else None
        if not part.is_whole:
            read, unread = published_in(contents, topic, part)
            known = known + read
            # Later batches leave out what this one published, so that must stay on offer.
            passages.append(_reread(contents, topic, part, known, unread if parts[1:] else []))
            continue
        summary = ranked.summary if ranked else summaries[part.batch]
        sentences = [placed(sentence, part.batch) for sentence in summary.sentences]
        passages.append(Passage(sentences, summary.keywords, part.tally.copies, part.tally.late))
    return known, passages


def condense(
    known: Sequence[PlacedSentence],
    offered: Sequence[PlacedSentence],
    options: Options,
    encoder: Encoder | None,
) -> list[PlacedSentence]:
    """The best of what is offered, in its order, with no figure that has changed again."""
    options = dataclasses.replace(options, method="pnr")
    update = pnr_engine.catch_up(
        as_bulletins(known), as_bulletins(offered), options, encoder=encoder
    )
    return [
        replace(
            offered[one.article],
            score=one.score,
            revises=Revised(one.revises.batch, one.revises.text) if one.revises else None,
        )
        for one in update.sentences
    ]


def _reread(
    contents: TopicContents,
    topic: Topic,
    part: Part,
    known: list[PlacedSentence],
    published: list[PlacedSentence],
) -> Passage:
    known_of, sentences = by_story(contents, topic, known), {one.text: one for one in published}
    analyses = []
    for strand in leading(find_strands(contents, topic, [part]), 2 * topic.settings.stories):
        read = [n for n in strand.earlier if n in part.tally.numbers] if strand.id else part.read
        found = reread(
            contents,
            topic,
            strand.parts,
            known_of[strand.id],
            read,
            words=topic.settings.words,
            has_read_earlier=True,
            current_from=part.window.start,
        )
        sentences |= {one.text: replace(one, story=strand.id) for one in found.sentences}
        analyses += [article.analysis for article in found.articles]
    [packed] = contents.transaction.read([contents.keys.term_counts])
    counts = TermCounts.unpack(packed) if packed else TermCounts()
    documents = stored_documents(contents, part.missed)
    return Passage(
        list(sentences.values()),
        batch_keywords(analyses, counts, contents.language),
        copies=sum(one.original is not None for one in documents),
        late=sum(one.time < part.window.start for one in documents),
    )


def _window(topic: Topic, parts: Sequence[Part], since: float | None) -> Window:
    if parts:
        start = parts[0].window.start if since is None else int(since)
        return Window(start, max(start, parts[-1].window.end))
    end = int(since) if since is not None else topic.latest.window.end if topic.latest else 0
    return Window(end, end)
