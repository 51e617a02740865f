"""Closing a batch: everything that changes, written into one transaction."""

import time
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from pnr_service.state import outbox
from pnr_service.state.articles import Archive
from pnr_service.state.ranking import rank_open_batch, surviving
from pnr_service.state.records import Batch, Topic, compress
from pnr_service.state.retention import expire
from pnr_service.state.transaction import Transaction, unpack
from pnr_service.stream import rules
from pnr_service.stream.messages import ClosedBy, Summary


class Closed(NamedTuple):
    # The header after the close. The caller saves it.
    topic: Topic
    summary: Summary
    iterations: int
    seconds: float


def close_batch(transaction: Transaction, topic: Topic, closed_by: ClosedBy) -> Closed:
    started = time.perf_counter()
    progress, settings = topic.progress, topic.settings
    assert progress and progress.open, "only an open batch can close"
    tally, number = progress.open, topic.last_batch + 1
    archive = Archive(transaction, topic.name, settings.language)
    keys = archive.keys

    topic = expire(archive, topic, rules.retention_cutoff(progress, settings))
    summary, contenders, update, context, term_counts, times = rank_open_batch(
        archive, topic, progress, tally, closed_by
    )
    with surviving("remembering the summary", topic):
        archive.memory().remember(number, [sentence.text for sentence in summary.sentences], times)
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
    transaction.write(keys.explanation(number), compress(contenders))
    transaction.write(keys.term_counts, term_counts.pack())
    transaction.delete(keys.preview_ranks)
    archive.save_ranks(keys.ranks(number), update.ranks)
    outbox.enqueue(
        transaction,
        outbox.Letter(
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
    kept = tuple(ranked[max(0, len(ranked) - settings.history) :])
    _drop_vectors(archive, {*topic.context, *ranked, number} - set(kept))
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
        analyser=archive.analyser,
    )
    return Closed(topic, summary, update.iterations, time.perf_counter() - started)


def _drop_vectors(archive: Archive, batches: set[int]) -> None:
    keys, transaction = archive.keys, archive.transaction
    for data in transaction.require(map(keys.batch, batches)):
        batch = unpack(data, Batch)
        transaction.delete(keys.ranks(batch.number))
        for number in batch.tally.numbers:
            transaction.delete(keys.vectors(number))
