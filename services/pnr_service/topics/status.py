"""How the service and each of its topics are doing."""

import re
import shlex
from collections.abc import Iterable, Mapping, Sequence

import msgspec

from pnr_service.errors import UnavailableError
from pnr_service.model import rules, wording
from pnr_service.model.composing import period
from pnr_service.model.dates import format_instant
from pnr_service.model.messages import ClosedBy, Period, Status
from pnr_service.model.settings import DAY_SECONDS, Settings
from pnr_service.ports import Backend, Log, Partition, StreamFilter
from pnr_service.storage import positions, presence
from pnr_service.storage.feeds import FeedStatus, Subscription, list_feeds
from pnr_service.storage.headers import list_topics
from pnr_service.storage.publishing import rejection_counts
from pnr_service.storage.records import Batch, Topic


class OpenBatch(msgspec.Struct, frozen=True):
    batch: int
    window: Period
    documents: int
    sentences: int
    # The earliest time at which the clock may close it.
    closes: str


class LastSummary(msgspec.Struct, frozen=True):
    batch: int
    status: Status
    closed_by: ClosedBy
    window: Period
    documents: int
    iterations: int
    start: str


class TopicStatus(msgspec.Struct, frozen=True):
    topic: str
    settings: Settings
    open_batch: OpenBatch | None
    last_document: str | None
    last_summary: LastSummary | None
    # Records waiting in the partition that its latest document came through.
    lag: int
    rejections: int
    waits_for_model: bool
    damaged: bool
    # The documents that wait with it, in no batch yet.
    held: int
    warnings: list[str]
    # The documents that its filter let in and kept out, since the filter last changed.
    matched: int
    filtered: int
    # The same of entries, over those of its feeds that have a match of their own.
    entries_matched: int
    entries_filtered: int

    @property
    def filter_counts(self) -> list[str]:
        counts = (
            (self.entries_matched, self.entries_filtered, "feed entries"),
            (self.matched, self.filtered, ""),
        )
        return [wording.matched(*one) for one in counts if any(one[:2])]


class ServiceStatus(msgspec.Struct, frozen=True):
    workers: int
    lag: int
    rejections: int
    topics: list[TopicStatus]
    # Why some of the log cannot be read just now.
    obstacles: list[str] = []


def service_status(backend: Backend, now: float) -> ServiceStatus:
    store = backend.store
    workers = presence.live_workers(store, now)
    survey = backend.log.survey(watched_streams(backend, workers))
    lag = positions.lag(store, survey.written)
    partitions = [*lag, *survey.out_of_reach]
    rejections = rejection_counts(store)
    subscribed = subscriptions_by_topic(list_feeds(store))
    topics = [
        topic_status(placed(backend.log, topic, partitions), lag, rejections, subscribed)
        for topic in list_topics(store)
    ]
    obstacles = [*survey.out_of_reach.values(), *survey.open_transactions.values()]
    return ServiceStatus(
        len(workers), sum(lag.values()), sum(rejections.values()), topics, sorted(set(obstacles))
    )


def in_brief(causes: Iterable[str]) -> str:
    first, *others = sorted(set(causes))
    return f"{first} (and {len(others)} more, which `pnr status` lists)" if others else first


def placed(log: Log, topic: Topic, partitions: Iterable[Partition]) -> Topic:
    """A topic that has had no document yet waits where `publish` would put one."""
    stream = log.streams.documents
    if topic.partition or not (count := sum(one.stream == stream for one in partitions)):
        return topic
    return msgspec.structs.replace(
        topic, partition=Partition(stream, log.partition_number(topic.name, count))
    )


def subscriptions_by_topic(feeds: Iterable[FeedStatus]) -> dict[str, list[Subscription]]:
    by_topic: dict[str, list[Subscription]] = {}
    for feed in feeds:
        for subscription in feed.subscriptions:
            by_topic.setdefault(subscription.topic, []).append(subscription)
    return by_topic


def topic_status(
    topic: Topic,
    lag: Mapping[Partition, int],
    rejections: Mapping[str, int],
    subscribed: Mapping[str, Sequence[Subscription]],
) -> TopicStatus:
    subscriptions = subscribed.get(topic.name, ())
    return TopicStatus(
        topic=topic.name,
        settings=topic.settings,
        open_batch=_open_batch(topic),
        last_document=format_instant(topic.progress.last_arrival) if topic.progress else None,
        last_summary=_last_summary(topic.latest) if topic.latest else None,
        lag=lag.get(topic.partition, 0) if topic.partition else 0,
        rejections=rejections.get(topic.name, 0),
        waits_for_model=topic.hold is not None and not topic.is_damaged,
        damaged=topic.is_damaged,
        held=len(topic.hold.queue) if topic.hold else 0,
        warnings=list(filter(None, [hold_warning(topic), query_warning(topic)])),
        matched=topic.matched,
        filtered=topic.filtered,
        entries_matched=sum(one.matched for one in subscriptions),
        entries_filtered=sum(one.filtered for one in subscriptions),
    )


def hold_warning(topic: Topic) -> str | None:
    if topic.hold is None:
        return None
    since = format_instant(topic.hold.since)
    if topic.is_damaged:
        return (
            f"{topic.hold.cause}; new documents have been kept for it since {since}. Restore a "
            f"backup, or go on without its history: `pnr topic reset {shlex.quote(topic.name)}`"
        )
    return f"{topic.hold.cause}; the topic has waited since {since}, with nothing lost"


def query_warning(topic: Topic) -> str | None:
    if topic.query_mentioned is not False:
        return None
    return (
        f"no document so far mentions the query {topic.settings.query!r}; "
        f"check its spelling, and that the language is {topic.settings.language}"
    )


def watched_streams(backend: Backend, workers: list[presence.Heartbeat]) -> StreamFilter:
    """The documents stream, and whatever else these workers read."""
    patterns = sorted({worker.pattern for worker in workers if worker.pattern})
    return StreamFilter(backend.log.streams.documents, tuple(map(re.compile, patterns)))


def warnings(backend: Backend, status: ServiceStatus) -> list[str]:
    found = status.obstacles + backend.store.concerns()
    try:
        found += backend.log.concerns()
        kept_seconds = backend.log.retention_seconds()
    except UnavailableError as error:
        return [*found, f"cannot tell how long the log is kept: {error}"]
    if kept_seconds is not None:
        found += [
            f"the log is kept for {kept_seconds / DAY_SECONDS:.3g} days, less than the retain of "
            f"{topic.topic!r} ({topic.settings.retain}); a rebuild could not bring it all back"
            for topic in status.topics
            if topic.settings.retain_seconds > kept_seconds
        ]
    return found


def _open_batch(topic: Topic) -> OpenBatch | None:
    progress, due_at = topic.progress, rules.due_at(topic.progress, topic.settings)
    if progress is None or progress.open is None or due_at is None:
        return None
    return OpenBatch(
        batch=topic.last_batch + 1,
        window=period(progress.window),
        documents=progress.open.documents,
        sentences=progress.open.sentences,
        closes=format_instant(due_at),
    )


def _last_summary(batch: Batch) -> LastSummary:
    return LastSummary(
        batch=batch.number,
        status=batch.status,
        closed_by=batch.closed_by,
        window=period(batch.window),
        documents=batch.tally.documents,
        iterations=batch.iterations,
        start="warm" if batch.warm else "cold",
    )
