"""A topic's stories of the last 24 hours, as a front page ranks them."""

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from pnr_service.model.messages import SummarySentence
from pnr_service.model.settings import DAY_SECONDS
from pnr_service.model.stories import Chapter, Mark, StoryRecord, distinct_outlets
from pnr_service.model.wording import date, is_title
from pnr_service.ports import Store
from pnr_service.storage.headers import require_topic
from pnr_service.storage.records import Batch, Topic
from pnr_service.storage.stories import TopicStories
from pnr_service.storage.transaction import Transaction, consult
from pnr_service.topics.history import read_batches
from pnr_service.topics.stories.listing import Story, describe, turns
from pnr_service.topics.stories.so_far import with_open_batch

_MOST_BATCHES = 100
_HALF_LIFE_SECONDS = 12 * 3600
_OTHER_STORIES = 12


class Mention(NamedTuple):
    story: Story
    # The number of its first document, if no closed batch has it: its id may yet change.
    document: int | None


class Card(NamedTuple):
    mention: Mention
    # Whether it had not been reported before the day of its news.
    is_new: bool
    time: float
    outlets: list[str]
    news: list[SummarySentence]
    chapters: list[Chapter]


class Today(NamedTuple):
    topic: Topic
    # The topic's document time, if it has any.
    time: float | None
    documents: int
    cards: list[Card]
    # What found no place on a card, or had no news.
    others: list[Mention]
    # The followed stories that have no card, and the muted ones.
    marked: list[Mention]


def stories_of_today(store: Store, name: str, most_cards: int | None = None) -> Today:
    """The day ends at the topic's latest document, and takes in the open batch."""

    def look(transaction: Transaction) -> Today:
        stored = require_topic(transaction, name)
        topic = with_open_batch(transaction, stored)
        stories, batches = TopicStories(transaction, topic.name), _last_day(transaction, topic)
        numbers = [batch.number for batch in batches]
        leading = (one.id for batch in stories.of_batches(numbers) for one in batch.explained)
        records = {one.id: one for one in stories.records(leading).values()}
        recent = {
            key: [one for one in record.chapters if one.batch >= numbers[-1]]
            for key, record in records.items()
        }
        marks = stories.marks()
        ranked = sorted(records, key=lambda key: -_standing(recent[key], batches[0].time))
        told = [key for key in ranked if any(one.told for one in recent[key])]
        chosen = _placed(told, marks, topic.settings.stories)[:most_cards]

        def mention(record: StoryRecord) -> Mention:
            first = record.chapters[0]
            document = first.documents[0] if first.batch > stored.last_batch else None
            return Mention(describe(topic, record, marks.get(record.id)), document)

        others = [key for key in ranked if key not in chosen and key not in marks]
        marked = {one.id: one for one in stories.records(marks).values() if one.id not in chosen}
        return Today(
            stored,
            batches[0].time if batches else None,
            sum(batch.tally.documents for batch in batches),
            [_card(transaction, topic, records[k], recent[k], mention(records[k])) for k in chosen],
            [mention(records[key]) for key in others[:_OTHER_STORIES]],
            list(map(mention, marked.values())),
        )

    return consult(store, look)


def _last_day(transaction: Transaction, topic: Topic) -> list[Batch]:
    """The latest first."""
    batches = read_batches(transaction, topic.name, topic.retained_batches[::-1][:_MOST_BATCHES])
    return list(takewhile(lambda one: one.time > batches[0].time - DAY_SECONDS, batches))


def _standing(chapters: Sequence[Chapter], now: float) -> float:
    return sum(one.importance * 0.5 ** ((now - one.time) / _HALF_LIFE_SECONDS) for one in chapters)


def _placed(ranked: list[str], marks: dict[str, Mark], places: int) -> list[str]:
    followed = [key for key in ranked if marks.get(key) == "followed"]
    return followed + [key for key in ranked if key not in marks][: max(0, places - len(followed))]


def _card(
    transaction: Transaction,
    topic: Topic,
    record: StoryRecord,
    recent: list[Chapter],
    mention: Mention,
) -> Card:
    zone, told = topic.settings.timezone, [one for one in record.chapters if one.told]
    day = date(told[-1].time, zone)
    of_the_day = list(takewhile(lambda one: date(one.time, zone) == day, reversed(told)))
    updates = [turn.sentences for turn in turns(transaction, topic, of_the_day[:10])]
    news = _latest_news(updates, topic.settings.words)
    return Card(
        mention,
        is_new=len(of_the_day) == len(told),
        time=told[-1].time,
        outlets=distinct_outlets(name for chapter in recent for name in chapter.outlets),
        news=sorted(news, key=lambda one: not is_title(one.text, record.headline.text)),
        chapters=record.chapters,
    )


def _latest_news(updates: list[list[SummarySentence]], words: int) -> list[SummarySentence]:
    """The first update whole, and as much of the earlier ones as fits and still holds."""
    news, *earlier = map(list, updates)
    outdated = {one.revises.text for update in updates for one in update if one.revises}
    for sentence in (one for update in earlier for one in update if one.text not in outdated):
        if sum(len(one.text.split()) for one in (*news, sentence)) > words:
            break
        news.append(sentence)
    return news
