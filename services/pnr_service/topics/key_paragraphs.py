"""A source document with its keywords and key paragraphs. The service's topics are the domains."""

import heapq

import msgspec

from pnr_engine.paragraphs import Paragraph, TermCounts, key_paragraphs
from pnr_service.ports import Store
from pnr_service.storage.headers import list_topics, require_topic
from pnr_service.storage.keys import TopicKeys
from pnr_service.storage.records import Topic
from pnr_service.storage.transaction import Transaction
from pnr_service.topics import history

OTHER_TOPICS = 20


class SourceArticle(msgspec.Struct, frozen=True, kw_only=True):
    """`keywords` and `paragraphs` come best first; `all_paragraphs` is the whole text."""

    topic: str
    id: str
    batch: int
    published: str
    title: str
    url: str | None
    source: str | None
    text: str
    keywords: list[str]
    paragraphs: list[Paragraph]
    all_paragraphs: list[Paragraph]
    notes: list[str]


def source_article(
    store: Store,
    name: str,
    document_id: str,
    batch: int | None = None,
    ratio: float = 0.3,
    *,
    holding: str = "",
) -> SourceArticle:
    citation, batch, title, text = history.source_document(store, name, document_id, batch, holding)
    topic = require_topic(Transaction(store), name)
    own, *others = (
        TermCounts.unpack(data) if data else TermCounts()
        for data in store.read(
            [TopicKeys(one.name).term_counts for one in [topic, *_contrasts(store, topic)]]
        )
    )
    found = key_paragraphs(
        text,
        title=title,
        ratio=ratio,
        language=topic.settings.language,
        topic=own,
        other_topics=others,
    )
    return SourceArticle(
        topic=topic.name,
        id=citation.id,
        batch=batch,
        published=citation.published,
        title=title,
        url=citation.url,
        source=citation.source,
        text=text,
        keywords=found.keywords,
        paragraphs=found.paragraphs,
        all_paragraphs=found.all_paragraphs,
        notes=found.notes,
    )


def _contrasts(store: Store, topic: Topic) -> list[Topic]:
    """The largest other topics whose terms are stemmed in the same way."""
    alike = (
        other
        for other in list_topics(store)
        if other.name != topic.name and other.latest and other.analyser == topic.analyser
    )
    return heapq.nlargest(
        OTHER_TOPICS, alike, key=lambda other: other.progress.next_document if other.progress else 0
    )
