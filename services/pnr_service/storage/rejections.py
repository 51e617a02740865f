"""Which rejections are still open: those that were neither sent again nor dismissed."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from pnr_service.model.messages import Rejection
from pnr_service.model.wording import seconds_of
from pnr_service.ports import Backend, Key, Store, StreamFilter
from pnr_service.storage import outbox
from pnr_service.storage.keys import CLEARED, RETRIED, TopicKeys
from pnr_service.storage.transaction import Transaction, scan

_CLOCK_SKEW_SECONDS = 3600.0


class Cleared(NamedTuple):
    """Where the rejected log ended when a topic's rejections were all dismissed."""

    ends: dict[int, int]
    # Offsets start again in a log that is made anew.
    time: float

    def covers(self, found: "Logged") -> bool:
        was_made = seconds_of(found.rejection.time) <= self.time + _CLOCK_SKEW_SECONDS
        return was_made and found.offset < self.ends.get(found.partition, 0)


class Logged(NamedTuple):
    partition: int
    offset: int
    rejection: Rejection


def clear_rejections(
    backend: Backend, transaction: Transaction, topics: Collection[str], now: float
) -> int:
    """Dismiss all of these topics' rejections without reading them. Returns how many there were."""
    keys = {topic: TopicKeys(topic).rejections for topic in topics}
    transaction.read(keys.values())
    counts = {topic: n for topic, key in keys.items() if (n := transaction.get_guarded(key, int))}
    if not counts:
        return 0
    # All that was counted must be in the log before its end is noted.
    outbox.deliver(backend, counts, ["rejected"])
    spans = backend.log.survey(StreamFilter(backend.log.streams.rejected)).whole()
    cleared = Cleared({partition.number: span.end for partition, span in spans.items()}, now)
    for topic in counts:
        transaction.delete(keys[topic])
        transaction.put(Key(CLEARED, topic.encode()), cleared)
    return sum(counts.values())


def clearings(store: Store) -> dict[str, Cleared]:
    return scan(store, CLEARED, Cleared)


def still_open(
    store: Store, found: Sequence[Logged], cleared: Mapping[str, Cleared]
) -> list[Logged]:
    def is_cleared(one: Logged) -> bool:
        clearing = cleared.get(one.rejection.topic or "")
        return clearing is not None and clearing.covers(one)

    kept = [one for one in found if not is_cleared(one)]
    settled = store.read([Key(RETRIED, one.rejection.id.encode()) for one in kept])
    return [one for one, mark in zip(kept, settled, strict=True) if mark is None]
