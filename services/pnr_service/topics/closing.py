"""Closing a batch: everything that changes, written into one transaction."""

import time
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from pnr_engine import Encoder
from pnr_service.model import rules
from pnr_service.model.messages import ClosedBy, Summary
from pnr_service.storage import outbox
from pnr_service.storage.contents import TopicContents
from pnr_service.storage.records import Batch, Topic, compress
from pnr_service.storage.transaction import Transaction
from pnr_service.topics.ranking import rank_open_batch, surviving
from pnr_service.topics.remembering import remember
from pnr_service.topics.retention import expire


class Closed(NamedTuple):
    # The header after the close. The caller saves it.
    topic: Topic
    summary: Summary
    iterations: int
    seconds: float


def close_batch(
    transaction: Transaction, topic: Topic, closed_by: ClosedBy, encoder: Encoder | None
) -> Closed:
    started = time.perf_counter()
    progress, settings = topic.progress, topic.settings
    assert progress and progress.open, "only an open batch can close"
    tally, number = progress.open, topic.last_batch + 1
    contents = TopicContents(transaction, topic.name, settings.language)
    keys = contents.keys

    topic = expire(contents, topic, rules.retention_cutoff(progress, settings))
    summary, candidates, update, context, term_counts, times, mentioned = rank_open_batch(
        contents, topic, progress, tally, closed_by, encoder
    )
    with surviving("remembering the summary", topic):
        remember(contents, summary, times)
    batch = Batch(
        number=number,
        window=progress.window,
        time=progress.time,
        tally=tally,
        closed_by=closed_by,
        status=summary.status,
        iterations=update.iterations,
        warm=update.warm,
        previous=topic.last_with_sentences,
    )
    message = msgspec.json.encode(summary)
    transaction.put(keys.batch(number), batch)
    transaction.write(keys.summary(number), compress(summary))
    transaction.write(keys.explanation(number), compress(candidates))
    transaction.write(keys.term_counts, term_counts.pack())
    transaction.delete(keys.preview_ranks)
    contents.save_ranks(keys.ranks(number), update.ranks)
    outbox.enqueue(
        transaction,
        outbox.UnsentMessage(
            id=summary.id,
            stream="summaries",
            topic=topic.name,
            sequence=number,
            mark=number,
            value=message,
            queued_at=time.time(),
        ),
    )

    had_sentences = summary.counts.sentences > 0
    ranked = [earlier.number for earlier in context] + ([number] if had_sentences else [])
    # A story's collection A may be of any age, so it is read again from the text.
    history = 0 if settings.stories else settings.history
    kept = tuple(ranked[max(0, len(ranked) - history) :])
    _drop_vectors(contents, {*topic.context, *ranked, number} - set(kept))
    cleanings = contents.cleanings() | ({number: update.cleaning} if update.cleaning else {})
    contents.save_cleanings({batch: cleanings[batch] for batch in kept if batch in cleanings})
    topic = replace(
        topic,
        progress=rules.after_close(progress, settings, closed_by),
        last_batch=number,
        latest=batch,
        first_window_end=batch.window.end
        if topic.first_batch == number
        else topic.first_window_end,
        last_with_sentences=number if had_sentences else topic.last_with_sentences,
        context=kept,
        analyser=contents.analyser,
        query_mentioned=mentioned,
    )
    return Closed(topic, summary, update.iterations, time.perf_counter() - started)


def _drop_vectors(contents: TopicContents, batches: set[int]) -> None:
    keys, transaction = contents.keys, contents.transaction
    for batch in transaction.load(map(keys.batch, batches), Batch):
        transaction.delete(keys.ranks(batch.number))
        for number in batch.tally.numbers:
            transaction.delete(keys.vectors(number))
