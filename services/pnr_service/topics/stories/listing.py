"""Looking up a topic's stories, and following or muting one."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Literal

import msgspec

from pnr_engine.paragraphs import TermCounts, batch_keywords
from pnr_service.errors import NotFoundError
from pnr_service.model.dates import format_instant
from pnr_service.model.messages import Period, SummarySentence
from pnr_service.model.stories import (
    Chapter,
    Mark,
    StoryRecord,
    distinct_outlets,
    outlet_name,
    quiet_seconds,
)
from pnr_service.ports import Store
from pnr_service.storage.contents import TopicContents
from pnr_service.storage.headers import require_topic, save_topic
from pnr_service.storage.records import Body, StoredDocument, Topic, decompress
from pnr_service.storage.stories import TopicStories
from pnr_service.storage.transaction import MissingValueError, Transaction, consult, transact
from pnr_service.topics.history import read_batches, read_summaries
from pnr_service.topics.stories.so_far import with_open_batch

MAX_LISTED_ARTICLES = 1000
_KEYWORD_DOCUMENTS = 40
_BATCHES_AT_ONCE = 24


class Story(msgspec.Struct, frozen=True, kw_only=True):
    """The counts are of all that is retained. A story is `new` until its second batch."""

    topic: str
    id: str
    title: str
    status: Literal["new", "continuing", "ended"]
    since: str
    updated: str
    documents: int
    sources: int
    mark: Mark | None


class Turn(msgspec.Struct, frozen=True, kw_only=True):
    """One batch of a story. It has no sentences if the story was not reported then."""

    batch: int
    # The batch has not closed, so this is a preview.
    is_open: bool
    window: Period
    documents: int
    sources: int
    sentences: list[SummarySentence]


class StoryArticle(msgspec.Struct, frozen=True, kw_only=True):
    id: str
    title: str
    source: str | None
    url: str | None
    published: str
    batch: int
    is_copy: bool


class StoryDetails(Story, frozen=True, kw_only=True):
    """`timeline` comes oldest first, and `articles` has the latest thousand, newest first."""

    aliases: list[str]
    keywords: list[str]
    outlets: list[str]
    timeline: list[Turn]
    articles: list[StoryArticle]


def list_stories(
    store: Store, name: str, *, since: float | None = None, limit: int | None = None
) -> list[Story]:
    """The latest batch's stories first, be it open or closed, and each batch's by importance.

    With `since`, only those that have gained a document from that document time on.
    """

    def look(transaction: Transaction) -> list[Story]:
        topic = with_open_batch(transaction, require_topic(transaction, name))
        stories = TopicStories(transaction, topic.name)
        marks = stories.marks()
        found = islice(recent_records(stories, topic, since), limit)
        return [describe(topic, record, marks.get(record.id)) for record in found]

    return consult(store, look)


def story_documents(store: Store, name: str) -> list[tuple[Story, list[str]]]:
    """Every story with the ids of its documents, the largest first. An id is listed once."""

    def look(transaction: Transaction) -> list[tuple[Story, list[str]]]:
        topic = require_topic(transaction, name)
        stories = TopicStories(transaction, topic.name)
        records = {one.id: one for one in recent_records(stories, topic, None)}
        homes = {n: one.id for one in records.values() for c in one.chapters for n in c.documents}
        numbers = sorted(homes)
        documents = transaction.load(map(stories.keys.document, numbers), StoredDocument)
        first_homes: dict[str, str] = {}
        for number, document in zip(numbers, documents, strict=True):
            first_homes.setdefault(document.citation.id, homes[number])
        members: dict[str, list[str]] = {}
        for document_id, story in first_homes.items():
            members.setdefault(story, []).append(document_id)
        largest = sorted(members.items(), key=lambda one: -len(one[1]))
        return [(describe(topic, records[story], None), ids) for story, ids in largest]

    return consult(store, look)


def show_story(store: Store, name: str, story_id: str, document: int | None = None) -> StoryDetails:
    """By its id or one that it absorbed, or failing that by the number of a document of it."""

    def look(transaction: Transaction) -> StoryDetails:
        topic = with_open_batch(transaction, require_topic(transaction, name))
        stories = TopicStories(transaction, topic.name)
        record = _require(stories, topic, story_id, document)
        return StoryDetails(
            **msgspec.structs.asdict(describe(topic, record, stories.marks().get(record.id))),
            aliases=record.aliases,
            keywords=_keywords(transaction, topic, record),
            outlets=list(filter(None, outlets_of(record))),
            timeline=turns(transaction, topic, record.chapters),
            articles=_articles(stories, record),
        )

    return consult(store, look)


def mark_story(
    store: Store, name: str, story_id: str, mark: Mark | None, document: int | None = None
) -> Story:
    """Follow a story, mute it, or with None do neither. It may be one of the open batch."""

    def find(transaction: Transaction) -> tuple[Topic, StoryRecord]:
        topic = require_topic(transaction, name)
        stories = TopicStories(transaction, topic.name)
        if not stories.records([_tidy(story_id)]):
            topic = with_open_batch(transaction, topic)
        return topic, _require(stories, topic, story_id, document)

    topic, record = consult(store, find)

    def decide(transaction: Transaction) -> None:
        # Rewriting the header makes a close that read the old marks decide again.
        save_topic(transaction, require_topic(transaction, name))
        stories = TopicStories(transaction, topic.name)
        current = stories.records([record.id]).get(record.id, record).id
        marks = {key: one for key, one in stories.marks().items() if key != current}
        stories.save_marks(marks | {current: mark} if mark else marks)

    transact(store, decide)
    return describe(topic, record, mark)


def recent_records(
    stories: TopicStories, topic: Topic, since: float | None
) -> Iterator[StoryRecord]:
    seen: set[str] = set()
    remaining = topic.retained_batches[::-1]
    while some := remaining[:_BATCHES_AT_ONCE]:
        remaining = remaining[_BATCHES_AT_ONCE:]
        batches = read_batches(stories.transaction, topic.name, some)
        wanted = [one.number for one in batches if since is None or one.time >= since]
        for batch in stories.of_batches(wanted):
            for record in stories.records(batch.ids).values():
                if record.id not in seen:
                    seen.add(record.id)
                    yield record
        if len(wanted) < len(some):
            return


def describe(topic: Topic, record: StoryRecord, mark: Mark | None) -> Story:
    last = record.chapters[-1].time
    quiet = (topic.progress.window.start if topic.progress else last) - last
    has_ended = not mark and quiet > quiet_seconds(topic.settings, record.document_count)
    return Story(
        topic=topic.name,
        id=record.id,
        title=record.headline.text,
        status="ended" if has_ended else "continuing" if record.chapters[1:] else "new",
        since=format_instant(record.since),
        updated=format_instant(last),
        documents=record.document_count,
        sources=len(outlets_of(record)),
        mark=mark,
    )


def outlets_of(record: StoryRecord) -> list[str]:
    return distinct_outlets(name for chapter in record.chapters for name in chapter.outlets)


def _tidy(story_id: str) -> str:
    return story_id.strip().lower().encode(errors="replace").decode()


def _require(
    stories: TopicStories, topic: Topic, story_id: str, document: int | None
) -> StoryRecord:
    for record in stories.records([_tidy(story_id)]).values():
        return record
    # An id from an open batch goes if later documents regroup it.
    for record in stories.of_documents([] if document is None else [document]).values():
        return record
    hint = "" if topic.settings.stories else "; it finds stories only with the setting `stories`"
    raise NotFoundError(f"{topic.name!r} retains no story {story_id!r}{hint}")


def turns(transaction: Transaction, topic: Topic, chapters: Sequence[Chapter]) -> list[Turn]:
    summaries = read_summaries(transaction, topic.name, [one.batch for one in chapters])
    pairs = list(zip(chapters, summaries, strict=True))
    if any(place >= len(told.sentences) for one, told in pairs for place, _ in one.told):
        raise MissingValueError("the open batch closed while its stories were read")
    return [
        Turn(
            batch=chapter.batch,
            is_open=summary.closed_by is None,
            window=summary.window,
            documents=len(chapter.documents),
            sources=len(chapter.outlets),
            sentences=[summary.sentences[place] for place, _ in chapter.told],
        )
        for chapter, summary in pairs
    ]


def _keywords(transaction: Transaction, topic: Topic, record: StoryRecord) -> list[str]:
    contents = TopicContents(transaction, topic.name, topic.settings.language)
    numbers = [number for chapter in record.chapters for number in chapter.documents]
    sample: Sequence[int] = numbers[:: 1 + len(numbers) // _KEYWORD_DOCUMENTS]
    analyses = [article.analysis for article in contents.collection(sample).articles]
    return batch_keywords(analyses, TermCounts(), contents.language) if analyses else []


def _articles(stories: TopicStories, record: StoryRecord) -> list[StoryArticle]:
    transaction, keys = stories.transaction, stories.keys
    places = [(n, one.batch) for one in record.chapters for n in one.documents]
    places = places[-MAX_LISTED_ARTICLES:]
    documents = transaction.load((keys.document(n) for n, _ in places), StoredDocument)
    pairs = list(zip(places, documents, strict=True))
    bodies = transaction.read(
        keys.body(n if d.original is None else d.original) for (n, _), d in pairs
    )
    latest = {}
    for ((_, batch), document), data in zip(pairs, bodies, strict=True):
        body, citation = decompress(data, Body) if data else Body("", ""), document.citation
        latest[citation.id] = StoryArticle(
            id=citation.id,
            title=body.title or _opening(body.text),
            source=outlet_name(citation.source, citation.url) or None,
            url=citation.url,
            published=citation.published,
            batch=batch,
            is_copy=document.original is not None,
        )
    return sorted(latest.values(), key=lambda one: one.published)[::-1]


def _opening(text: str) -> str:
    words = text[:200].strip().partition("\n")[0].split()
    return " ".join(words[:16]) + "…" * (len(words) > 16)
