"""Keeping a topic's memory in step with its published summaries."""

from collections import defaultdict
from collections.abc import Sequence

from pnr_service.model.dates import parse_instant
from pnr_service.model.documents import outlet
from pnr_service.model.messages import Summary, SummarySentence
from pnr_service.storage.contents import TopicContents
from pnr_service.storage.records import StoredDocument, Topic
from pnr_service.topics.history import read_summaries


def remember(contents: TopicContents, summary: Summary, times: Sequence[float]) -> None:
    texts = [sentence.text for sentence in summary.sentences]
    outlets = [outlet(sentence.source, sentence.url) for sentence in summary.sentences]
    contents.memory().remember(summary.batch, texts, times, sources=outlets)


def refresh_memory(contents: TopicContents, topic: Topic) -> None:
    """Under another analyser, what was told is indexed afresh, with the times of its reports."""
    if topic.analyser == contents.analyser:
        return
    keys, transaction = contents.keys, contents.transaction
    transaction.drop(keys.memory_space)
    transaction.delete(keys.term_counts)
    summaries = read_summaries(transaction, topic.name, topic.retained_batches)
    told = [(one.batch, sentence) for one in summaries for sentence in one.sentences]
    numbers = _versions(contents, {sentence.document for _, sentence in told})
    transaction.read(keys.document(n) for batch, one in told for n in numbers[one.document, batch])
    for summary in summaries:
        times = [
            _report_time(contents, summary, sentence, numbers[sentence.document, summary.batch])
            for sentence in summary.sentences
        ]
        remember(contents, summary, times)


def _versions(contents: TopicContents, ids: set[str]) -> dict[tuple[str, int], list[int]]:
    """By id and batch, the numbers of the documents, latest first."""
    contents.transaction.read(map(contents.keys.versions, ids))
    numbers = defaultdict(list)
    for document_id in ids:
        for version in reversed(contents.versions(document_id).all()):
            numbers[document_id, version.batch].append(version.document)
    return numbers


def _report_time(
    contents: TopicContents, summary: Summary, sentence: SummarySentence, numbers: list[int]
) -> float:
    """The date that a sentence cites is no guide if it lay in the future, or was a revision's."""
    for number in numbers:
        document = contents.transaction.get(contents.keys.document(number), StoredDocument)
        if document and document.citation.published == sentence.published:
            return document.time
    return min(parse_instant(sentence.published), parse_instant(summary.window.end))
