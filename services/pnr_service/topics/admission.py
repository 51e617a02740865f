"""Adding one document to its topic, without reading the rest of its batch."""

from typing import Literal, NamedTuple

from msgspec.structs import replace

from pnr_engine.text import Analysis, analyse
from pnr_service.errors import BadDocumentError
from pnr_service.model import rules
from pnr_service.model.composing import Citation
from pnr_service.model.dates import format_instant
from pnr_service.model.documents import Document, content_hash
from pnr_service.model.filters import is_wanted
from pnr_service.model.identity import (
    SUPERSEDED_SECONDS,
    WHOLE_VERSIONS,
    Version,
    marks_of,
    seconds_behind,
)
from pnr_service.ports import Key, Partition
from pnr_service.storage.contents import TopicContents
from pnr_service.storage.keys import TopicKeys
from pnr_service.storage.records import Body, StoredDocument, Topic
from pnr_service.storage.transaction import Transaction
from pnr_service.topics.closing import Closed, close_batch
from pnr_service.topics.encoders import EncoderOf
from pnr_service.topics.filtering import count_filtered
from pnr_service.topics.versions import bring_up_to_date

Outcome = Literal["new", "copy", "revision", "ignored", "filtered"]


class Arrival:
    """A decoded record. It keeps its analysis, so that deciding again does not repeat that work."""

    def __init__(self, document: Document, time: float, partition: Partition) -> None:
        self.document, self.time, self.partition = document, time, partition
        self.content = content_hash(document.title, document.text)
        keys = TopicKeys(document.topic)
        self.versions_key: Key = keys.versions(document.id)
        self.content_key: Key = keys.content(self.content)
        self._analyses: dict[str, Analysis] = {}

    @property
    def credible_date(self) -> float | None:
        published = self.document.published
        if published is None or published > self.time + rules.FUTURE_TOLERANCE_SECONDS:
            return None
        return min(published, self.time)

    def analysis(self, language: str) -> Analysis:
        if language not in self._analyses:
            document = self.document
            try:
                analysis = analyse(document.text, title=document.title, language=language)
            except Exception as error:
                raise BadDocumentError(f"the text could not be analysed: {error!r}") from error
            self._analyses[language] = analysis
        return self._analyses[language]


class Admitted(NamedTuple):
    topic: Topic
    outcome: Outcome
    closes: list[Closed]


def admit(
    transaction: Transaction, topic: Topic, arrival: Arrival, encoder_of: EncoderOf
) -> Admitted:
    """Raises `BadDocumentError` or `ModelUnavailableError` before anything of it is written."""
    document, settings = arrival.document, topic.settings
    contents = TopicContents(transaction, topic.name, settings.language)
    versions = contents.versions(document.id)
    if versions.has_content(arrival.content):
        return Admitted(topic, "ignored", [])
    if not is_wanted(document, settings):
        counted = count_filtered(transaction, topic, arrival.versions_key.field + arrival.content)
        return Admitted(counted, "ignored" if counted is topic else "filtered", [])
    placement = rules.place(topic.progress, settings, document.published, arrival.time)
    analysis = arrival.analysis(settings.language)
    is_revision, marks, behind = bool(versions), marks_of(analysis.sentences), 0.0
    if is_revision:
        bring_up_to_date(contents, versions)
        had = versions.known(marks)
        unseen = [index for index, mark in enumerate(marks) if mark not in had]
        behind = seconds_behind(versions.latest_date, document.published)
        if not unseen or behind >= SUPERSEDED_SECONDS:
            return Admitted(topic, "ignored", [])
        analysis, marks = analysis.select(unseen), [marks[index] for index in unseen]

    sentences, size = len(analysis.sentences), len("".join(analysis.sentences).encode())
    may_close = rules.may_close(topic.progress, settings, placement, sentences, size)
    encoder = encoder_of(settings) if may_close else None
    closes = []
    if placement.fit == "next" and topic.progress and topic.progress.open:
        closes.append(close_batch(transaction, topic, "window", encoder))
        topic = closes[-1].topic

    # Read only now, since that close may have expired them.
    earlier = contents.versions(document.id) if closes else versions
    first_with_content = transaction.get(arrival.content_key, int)
    original = None if is_revision else first_with_content
    progress = rules.admit(
        topic.progress,
        settings,
        placement,
        arrival=arrival.time,
        sentences=sentences if original is None else 0,
        size=size if original is None else 0,
        is_copy=original is not None,
    )
    number = progress.next_document - 1
    version = Version(
        number,
        topic.last_batch + 1,
        arrival.content,
        b"".join(marks),
        contents.analyser,
        arrival.credible_date,
    )
    is_whole = len(earlier.recent) < WHOLE_VERSIONS
    earlier.extend([version])
    if first_with_content is None:
        transaction.put(arrival.content_key, number)
    # A revised article often keeps its first date.
    reported = progress.time if is_revision and not behind else placement.time
    stored = StoredDocument(_citation(arrival), arrival.content, original, reported, arrival.time)
    transaction.put(contents.keys.document(number), stored)
    if original is None:
        body = Body(document.title, document.text, analysis.sentences if is_revision else None)
        contents.save_body(number, document.id, body, is_whole=is_whole)
        contents.save_vectors(number, analysis)

    matched = topic.matched + bool(settings.filter)
    topic = replace(topic, progress=progress, partition=arrival.partition, matched=matched)
    if progress.open and rules.is_full(progress.open, settings):
        closes.append(close_batch(transaction, topic, "count", encoder))
        topic = closes[-1].topic
    outcome: Outcome = "revision" if is_revision else "new" if original is None else "copy"
    return Admitted(topic, outcome, closes)


def _citation(arrival: Arrival) -> Citation:
    document = arrival.document
    published = arrival.time if document.published is None else document.published
    return Citation(document.id, document.url, document.source, format_instant(published))
