"""What the front page shows: a page of topics, and what needs attention."""

import math
from typing import NamedTuple

from pnr_service.monitor.dashboard import charts
from pnr_service.monitor.wording import seconds_of
from pnr_service.ports import Backend, Store
from pnr_service.state import history
from pnr_service.state.feeds import FeedStatus, list_feeds
from pnr_service.state.layout import TopicKeys
from pnr_service.state.status import ServiceStatus, TopicStatus, service_status
from pnr_service.state.topics import find_topic
from pnr_service.state.transaction import Transaction
from pnr_service.state.webhooks import list_webhooks
from pnr_service.stream.messages import Summary

TOPICS_PER_PAGE = 24
_CHART_BATCHES = 30


class Trouble(NamedTuple):
    """By topic, since when a feed or a webhook has been failing."""

    feeds: dict[str, float]
    webhooks: dict[str, float]

    def concerns(self, topic: TopicStatus) -> bool:
        return bool(topic.rejections) or topic.topic in self.feeds or topic.topic in self.webhooks


class Card(NamedTuple):
    status: TopicStatus
    # The latest of the charted batches that had news.
    update: Summary | None
    activity: list[charts.Column]


class Overview(NamedTuple):
    service: ServiceStatus
    feeds: list[FeedStatus]
    trouble: Trouble
    troubled: int
    matches: int
    page: int
    pages: int
    cards: list[Card]


def overview(backend: Backend, now: float, words: str, troubled_only: bool, page: int) -> Overview:
    service, feeds = service_status(backend, now), list_feeds(backend.store)
    failing = sorted(((f.failing_since, f.topics) for f in feeds if f.failing_since), reverse=True)
    trouble = Trouble(
        {name: since for since, names in failing for name in names},
        {one.topic: one.failing_since for one in list_webhooks(backend.store) if one.failing_since},
    )
    troubled = list(filter(trouble.concerns, service.topics))
    wanted = words.casefold().split()
    matches = [
        one
        for one in (troubled if troubled_only else service.topics)
        if all(word in f"{one.topic} {one.settings.query or ''}".casefold() for word in wanted)
    ]
    matches.sort(key=_staleness)
    pages = max(1, math.ceil(len(matches) / TOPICS_PER_PAGE))
    page = min(page, pages)
    cards = _cards(backend.store, matches[(page - 1) * TOPICS_PER_PAGE :][:TOPICS_PER_PAGE])
    return Overview(service, feeds, trouble, len(troubled), len(matches), page, pages, cards)


def _staleness(topic: TopicStatus) -> float:
    """By the last summary, not the last document, so that cards do not keep changing places."""
    return -seconds_of(topic.last_summary.window.end) if topic.last_summary else math.inf


def _cards(store: Store, shown: list[TopicStatus]) -> list[Card]:
    transaction = Transaction(store)
    transaction.read(TopicKeys(one.topic).header for one in shown)
    headers = [header for one in shown if (header := find_topic(transaction, one.topic))]
    recent = history.recent_batches(store, headers, _CHART_BATCHES)
    batches = {header.name: some for header, some in zip(headers, recent, strict=True)}
    latest = {
        name: batch.number
        for name, some in batches.items()
        for batch in some
        if batch.status == "update"
    }
    updates = history.summaries_at(store, latest)
    return [
        Card(one, updates.get(one.topic), charts.activity(batches[one.topic]))
        for one in shown
        if one.topic in batches
    ]
