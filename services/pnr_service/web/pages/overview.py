"""What the front page shows: a page of topics, and what needs attention."""

import math
from typing import NamedTuple

from pnr_service.model.messages import Summary
from pnr_service.ports import Backend, Partition, Store
from pnr_service.storage import positions
from pnr_service.storage.feeds import FeedStatus, list_feeds
from pnr_service.storage.headers import list_topics
from pnr_service.storage.presence import live_workers
from pnr_service.storage.publishing import rejection_counts
from pnr_service.storage.records import Topic
from pnr_service.storage.webhooks import WEBHOOKS
from pnr_service.topics import history
from pnr_service.topics.status import (
    TopicStatus,
    placed,
    subscriptions_by_topic,
    topic_status,
    watched_streams,
)
from pnr_service.web.pages import charts

TOPICS_PER_PAGE = 24
_CHART_BATCHES = 30


class Trouble(NamedTuple):
    """By topic: since when a feed or a webhook has been failing, and how much was rejected."""

    feeds: dict[str, float]
    webhooks: dict[str, float]
    rejections: dict[str, int]

    def concerns(self, topic: Topic) -> bool:
        if topic.hold or topic.query_mentioned is False:
            return True
        name = topic.name
        return bool(self.rejections.get(name)) or name in self.feeds or name in self.webhooks


class Totals(NamedTuple):
    topics: int
    workers: int
    feeds: int
    failing_feeds: int
    # Unknown while the log does not answer.
    lag: int | None
    rejections: int
    troubled: int


class Card(NamedTuple):
    status: TopicStatus
    # The latest of the charted batches that had news.
    update: Summary | None
    activity: list[charts.Column]


class Overview(NamedTuple):
    totals: Totals
    trouble: Trouble
    matches: int
    page: int
    pages: int
    cards: list[Card]


def overview(
    backend: Backend, now: float, words: str, troubled_only: bool, page: int, log_answers: bool
) -> Overview:
    """Sorts and searches the bare headers. Only the topics that are shown get a full status."""
    store = backend.store
    topics, feeds, workers = list_topics(store), list_feeds(store), live_workers(store, now)
    spans = backend.log.survey(watched_streams(backend, workers)).written if log_answers else {}
    lag = positions.lag(store, spans)
    trouble = _trouble(store, feeds)
    troubled = list(filter(trouble.concerns, topics))
    totals = Totals(
        topics=len(topics),
        workers=len(workers),
        feeds=len(feeds),
        failing_feeds=sum(feed.failing_since is not None for feed in feeds),
        lag=sum(lag.values()) if log_answers else None,
        rejections=sum(trouble.rejections.values()),
        troubled=len(troubled),
    )
    matches = sorted(_matching(troubled if troubled_only else topics, words), key=_staleness)
    pages = max(1, math.ceil(len(matches) / TOPICS_PER_PAGE))
    page = min(page, pages)
    shown = matches[(page - 1) * TOPICS_PER_PAGE :][:TOPICS_PER_PAGE]
    cards = _cards(backend, shown, lag, trouble.rejections, feeds)
    return Overview(totals, trouble, len(matches), page, pages, cards)


def _trouble(store: Store, feeds: list[FeedStatus]) -> Trouble:
    failing = sorted(((f.failing_since, f.topics) for f in feeds if f.failing_since), reverse=True)
    return Trouble(
        {name: since for since, names in failing for name in names},
        {one.topic: one.failing_since for one in WEBHOOKS.all(store) if one.failing_since},
        rejection_counts(store),
    )


def _matching(topics: list[Topic], words: str) -> list[Topic]:
    for word in words.casefold().split():
        topics = [t for t in topics if word in f"{t.name} {t.settings.query or ''}".casefold()]
    return topics


def _staleness(topic: Topic) -> float:
    """By the last summary, not the last document, so that cards do not keep changing places."""
    return -topic.latest.window.end if topic.latest else math.inf


def _cards(
    backend: Backend,
    shown: list[Topic],
    lag: dict[Partition, int],
    rejections: dict[str, int],
    feeds: list[FeedStatus],
) -> list[Card]:
    subscribed = subscriptions_by_topic(feeds)
    recent = list(
        zip(shown, history.recent_batches(backend.store, shown, _CHART_BATCHES), strict=True)
    )
    latest = {
        topic.name: batch.number
        for topic, batches in recent
        for batch in batches
        if batch.status == "update"
    }
    updates = history.summaries_at(backend.store, latest)
    return [
        Card(
            topic_status(placed(backend.log, topic, lag), lag, rejections, subscribed),
            updates.get(topic.name),
            charts.activity(batches),
        )
        for topic, batches in recent
    ]
