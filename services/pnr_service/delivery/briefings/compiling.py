"""One edition from many topics."""

import logging
from collections.abc import Callable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from pnr_service.delivery.briefings.layout import Gathered, lay_out
from pnr_service.delivery.briefings.notices import find_notices
from pnr_service.errors import ModelUnavailableError, UnavailableError
from pnr_service.model import wording
from pnr_service.model.briefings import phrases
from pnr_service.model.briefings.draft import Draft, Mark, Readers
from pnr_service.model.briefings.edition import Edition
from pnr_service.model.catching_up import Bookmark, PlacedSentence
from pnr_service.model.dates import format_instant
from pnr_service.model.messages import Period
from pnr_service.model.settings import DAY_SECONDS, check_timezone
from pnr_service.model.since import parse_since
from pnr_service.ports import Backend, Store
from pnr_service.storage.briefings import Briefing
from pnr_service.storage.contents import TopicContents
from pnr_service.storage.headers import find_topic, list_topics, require_topic
from pnr_service.storage.records import Topic
from pnr_service.storage.transaction import Transaction, consult
from pnr_service.topics.missed import find_missed, published_before, published_in
from pnr_service.topics.offering import Asked, bookmark_after, bookmark_at, offer

logger = logging.getLogger(__name__)

FIRST_EDITION_SECONDS = DAY_SECONDS
# A topic offers more than its even share, since some of it is told elsewhere, or matters more.
_SHARES_OFFERED = 1.6
_LEAST_WORDS_OFFERED = 80

Locate = Callable[[TopicContents, Topic], Bookmark]


class Order(NamedTuple):
    """What is wanted. `frame` is the edition but for its content."""

    frame: Edition
    names: Sequence[str]
    words: int
    readers: Readers
    locate: Locate
    now: float


def compile_next(
    backend: Backend, briefing: Briefing, readers: Readers, waiting: Draft | None, now: float
) -> Draft:
    """What has arrived since the briefing's last edition, less what a `waiting` draft dropped."""
    plan, dropped = briefing.plan, waiting.dropped if waiting else []
    first_start = (
        wording.seconds_of(waiting.frame.window.start) if waiting else now - FIRST_EDITION_SECONDS
    )
    start = first_start if readers.until is None else readers.until

    def locate(contents: TopicContents, topic: Topic) -> Bookmark:
        if mark := readers.marks.get(topic.name):
            return bookmark_after(contents, topic, mark)
        # New to the briefing. Its documents may have been in the log at the last edition.
        return bookmark_at(contents, topic, start - FIRST_EDITION_SECONDS * bool(readers.until))

    frame = replace(
        _frame(phrases.title(briefing.name), plan.timezone, start, now),
        briefing=briefing.name,
        number=briefing.last_edition + 1,
    )
    readers = replace(readers, remembered=[*readers.remembered, *dropped])
    draft = _compile(backend, Order(frame, plan.topics, plan.words, readers, locate, now))
    return replace(draft, dropped_before=dropped)


def compile_since(
    backend: Backend, names: Sequence[str], since: str, now: float, words: int, timezone: str | None
) -> Edition:
    """What is dated since a time, for a reader who knew what was published before."""
    transaction = Transaction(backend.store)
    topics = [require_topic(transaction, name) for name in names] or list_topics(backend.store)
    zones = {topic.settings.timezone for topic in topics}
    zone = check_timezone(timezone or (zones.pop() if len(zones) == 1 else "UTC"))
    latest = max((topic.progress.time for topic in topics if topic.progress), default=None)
    start = parse_since(since, now, zone, latest)
    frame = _frame("Briefing", zone, min(start, now), now)
    names = list(dict.fromkeys(topic.name for topic in topics))
    order = Order(frame, names, words, Readers(), lambda *_: Bookmark(start), now)
    return _compile(backend, order).edition


def _frame(title: str, timezone: str, start: float, end: float) -> Edition:
    window = Period(format_instant(start), format_instant(end))
    return Edition(title=title, timezone=timezone, window=window, sections=[])


def _compile(backend: Backend, order: Order) -> Draft:
    topics = {topic.name: topic for topic in list_topics(backend.store)}
    names, zone = order.names or list(topics), order.frame.timezone
    present = (topics[name] for name in names if name in topics)
    busy = sum(max(1, one.settings.stories) for one in present if _may_have_news(one, order))
    words = round(_SHARES_OFFERED * order.words / max(1, busy))
    words = min(order.words, max(_LEAST_WORDS_OFFERED, words))
    notices = find_notices(backend, set(names), order.now, zone)
    gathered, marks = [], {n: one for n, one in order.readers.marks.items() if n in names}
    for name in names:
        try:
            found = _gather(backend.store, name, order, words)
        except UnavailableError:
            raise
        except Exception as error:
            # Its mark stays, so that nothing is lost, and it holds up no other topic.
            is_expected = isinstance(error, ModelUnavailableError)
            logger.warning(
                "%r is left out of an edition: %s", name, error, exc_info=not is_expected
            )
            notices.append(
                f"{phrases.heading(name)} could not be summarised. Its news will follow."
            )
            continue
        if found is None:
            notices.append(f"There is no topic “{name}” yet.")
            continue
        gathered.append(found)
        marks[name] = found.mark
        if found.retained_from:
            cut = wording.retention_cut(found.retained_from, found.topic.settings.retain, zone)
            notices.append(f"{found.heading}: {cut}")
    parts, frame = lay_out(gathered, order.frame, order.words, order.readers.remembered)
    frame = replace(frame, notices=notices)
    return Draft(frame=frame, parts=parts, words=order.words, until=order.now, marks=marks)


def _may_have_news(topic: Topic, order: Order) -> bool:
    progress, mark = topic.progress, order.readers.marks.get(topic.name)
    if progress is None or mark:
        return bool(progress and mark and progress.last_arrival > mark.arrival)
    latest = progress.last_arrival if order.frame.briefing else progress.time
    return latest >= wording.seconds_of(order.frame.window.start)


def _gather(store: Store, name: str, order: Order, words: int) -> Gathered | None:
    start = wording.seconds_of(order.frame.window.start)
    told = [one.sentence for one in order.readers.remembered if one.topic == name]

    def look(transaction: Transaction) -> Gathered | None:
        if (topic := find_topic(transaction, name)) is None:
            return None
        if (progress := topic.progress) is None:
            return Gathered(topic, phrases.heading(name), [], Mark(0, 0.0, 0), None)
        contents = TopicContents(transaction, name, topic.settings.language)
        bookmark, mark = order.locate(contents, topic), order.readers.marks.get(name)
        missed = find_missed(contents, topic, bookmark)
        # What the last edition had no room for gets another chance, if it is reported again.
        known = published_before(contents, topic, mark.known_before if mark else missed.first_batch)
        if not mark:
            cut = (part for part in missed.parts if not part.is_whole)
            known += [one for part in cut for one in published_in(contents, topic, part)[0]]
        known = list({one.text: one for one in (*known, *told)}.values())
        current_from = bookmark.since or progress.time - (order.now - start)
        offerings = offer(contents, topic, missed.parts, Asked(known, words, current_from))
        offered: list[PlacedSentence] = [s for one in offerings for s in one.sentences + one.spares]
        return Gathered(
            topic,
            phrases.heading(name, (one.text for one in (*offered, *known))),
            offerings,
            Mark(progress.next_document, progress.last_arrival, missed.first_batch),
            missed.retained_from,
        )

    return consult(store, look)
