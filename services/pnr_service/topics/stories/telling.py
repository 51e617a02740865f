"""Summarising each leading story of a batch against its own past."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pnr_engine import Article, Encoder, Told, Update, analyse, compose_update
from pnr_engine.stories.echoes import without_echoes
from pnr_engine.stories.grouping import Group
from pnr_engine.stories.lineup import Verdict, line_up
from pnr_engine.stories.memory import Beside, StoryMemory
from pnr_service.model.composing import Citation
from pnr_service.model.rules import MAX_BATCH_BYTES
from pnr_service.model.settings import Settings
from pnr_service.model.stories import StoryRecord
from pnr_service.storage.contents import Collection, TopicContents
from pnr_service.storage.records import Topic
from pnr_service.topics.effort import affordable
from pnr_service.topics.history import read_summaries
from pnr_service.topics.stories.sorting import Sorted

_EARLIER_DOCUMENTS = 100
# Together, the stories' earlier documents are no larger than a batch.
_LEAST_SHARES = 8
_RECALLED_UPDATES = 20
_NOT_NEWS = {"told", "seen", "superseded", "off_query"}


class Account(NamedTuple):
    """One story's update. It counts through `articles`, whose first `old` are collection A."""

    update: Update
    articles: list[Article]
    citations: list[Citation]
    old: int


class Lineup(NamedTuple):
    """Both go by the grouping's row. Accounts are in order of importance, and may be empty."""

    verdicts: dict[int, Verdict]
    accounts: dict[int, Account]


def tell_stories(
    contents: TopicContents, topic: Topic, batch: Sorted, start: float, encoder: Encoder | None
) -> Lineup:
    settings = topic.settings
    beside = Beside(topic.last_batch + 1, settings.language)
    accounts: dict[int, Account] = {}
    options = affordable(settings.options, batch.new.sentence_count)

    def tell(group: Group) -> bool:
        record, own = batch.records[group.row], sorted(group.articles)
        old = _earlier_documents(contents, record, settings)
        new = [batch.new.articles[index] for index in own]
        told = _told(contents, topic, record)
        memory = StoryMemory(contents.memory(), told, beside)

        def compose(articles: list[Article]) -> Update:
            return compose_update(
                articles, old.articles, options, memory, encoder=encoder, current_from=start
            )

        update = compose(new)
        if _was_all_unfit(update) and any(_has_unused_title(one) for one in new):
            headlines = [_as_headline(one, settings.language) for one in new]
            if (second := compose(headlines)).sentences:
                update, new = second, headlines
        articles, texts = old.articles + new, [one.text for one in told]
        update = without_echoes(update, articles, len(old.articles), texts, settings.language)
        citations = old.citations + [batch.new.citations[index] for index in own]
        accounts[group.row] = Account(update, articles, citations, len(old.articles))
        beside.add([sentence.text for sentence in update.sentences])
        return bool(update.sentences)

    def marked(mark: str) -> set[int]:
        return {row for row, one in batch.records.items() if batch.marks.get(one.id) == mark}

    verdicts = line_up(
        batch.grouping, settings.stories, tell, followed=marked("followed"), muted=marked("muted")
    )
    rows = (group.row for group in batch.grouping.groups)
    return Lineup(verdicts, {row: accounts[row] for row in rows if row in accounts})


def as_one(updates: list[tuple[Update, int]]) -> Update:
    """Several updates, each with its number of articles, as one over all their articles."""
    sentences, candidates, offset = [], [], 0
    for update, articles in updates:
        sentences += [replace(one, article=one.article + offset) for one in update.sentences]
        candidates += [replace(one, article=one.article + offset) for one in update.candidates]
        offset += articles
    iterations = sum(update.iterations for update, _ in updates)
    return Update(sentences, np.zeros(0), iterations, False, candidates)


def _was_all_unfit(update: Update) -> bool:
    """Then the story is not old news, and a headline may still tell it."""
    return not (update.sentences or any(one.verdict in _NOT_NEWS for one in update.candidates))


def _has_unused_title(article: Article) -> bool:
    analysis = article.analysis
    return bool(analysis.title) and not (analysis.title_only or analysis.excerpt)


def _as_headline(article: Article, language: str) -> Article:
    if not _has_unused_title(article):
        return article
    return replace(article, analysis=analyse("", title=article.analysis.title, language=language))


def _earlier_documents(
    contents: TopicContents, record: StoryRecord, settings: Settings
) -> Collection:
    chapters = record.chapters[max(0, len(record.chapters) - settings.history) :]
    numbers = [number for chapter in chapters for number in chapter.documents]
    share = MAX_BATCH_BYTES // max(_LEAST_SHARES, settings.stories)
    latest = contents.latest_within(numbers[-_EARLIER_DOCUMENTS:], share)
    return contents.collection(latest, keep_vectors=False)


def _told(contents: TopicContents, topic: Topic, record: StoryRecord) -> list[Told]:
    chapters = [chapter for chapter in record.chapters if chapter.told][-_RECALLED_UPDATES:]
    summaries = read_summaries(contents.transaction, topic.name, [one.batch for one in chapters])
    return [
        Told(chapter.batch, summary.sentences[place].text, time)
        for chapter, summary in zip(chapters, summaries, strict=True)
        for place, time in chapter.told
    ]
