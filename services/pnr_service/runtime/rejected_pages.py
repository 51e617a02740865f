"""The latest open rejections, read backwards from the end of the log."""

import heapq
from itertools import groupby
from typing import NamedTuple

from pnr_service.model.messages import Rejection
from pnr_service.ports import Backend, StreamFilter
from pnr_service.runtime.follower import Cursor, Follower
from pnr_service.storage.publishing import rejection_counts
from pnr_service.storage.rejections import Logged, clearings, still_open

# One page reads about this much at most, however long the log is.
MOST_RECORDS = 10_000
_LARGEST_STEP = 2000


class RejectionPage(NamedTuple):
    found: list[Logged]
    # Open in all, on any page.
    total: int
    # Pass as `before` for the next page.
    next: Cursor | None


def rejection_page(
    backend: Backend, topic: str | None, before: Cursor | None, limit: int
) -> RejectionPage:
    store, log = backend.store, backend.log
    counts = {name: n for name, n in rejection_counts(store).items() if topic in (None, name)}
    if not (total := sum(counts.values())):
        return RejectionPage([], 0, None)
    cleared, floors, ends = clearings(store), {}, {}
    for partition, span in log.spans(StreamFilter(log.streams.rejected)).items():
        number = partition.number
        done = min(cleared[name].ends.get(number, 0) if name in cleared else 0 for name in counts)
        floors[number], ends[number] = max(span.start, done if done <= span.end else 0), span.end
    tops = {n: max(floors[n], min(end, (before or {}).get(n, end))) for n, end in ends.items()}
    found: dict[str, Logged] = {}
    step, read = limit, 0
    with Follower(log, log.streams.rejected, Rejection, ends) as follower:
        while tops != floors and len(found) < min(limit, total) and read < MOST_RECORDS:
            starts = {n: max(floors[n], top - step) for n, top in tops.items()}
            logged = map(Logged._make, follower.between(starts, tops))
            wanted = [one for one in logged if (one.rejection.topic or "") in counts]
            found |= {one.rejection.id: one for one in still_open(store, wanted, cleared)}
            read += sum(tops.values()) - sum(starts.values())
            tops, step = starts, min(2 * step, _LARGEST_STEP)
    ordered = _latest_first(list(found.values()))
    for one in ordered[limit:]:
        tops[one.partition] = max(tops[one.partition], one.offset + 1)
    has_more = tops != floors and min(len(ordered), limit) < total
    return RejectionPage(ordered[:limit], total, tops if has_more else None)


def open_rejection(backend: Backend, partition: int, offset: int, id: str) -> Rejection | None:
    """The one that a page listed at this place, unless it has been dealt with since."""
    with Follower(backend.log, backend.log.streams.rejected, Rejection) as follower:
        if offset >= follower.cursor.get(partition, 0):
            return None
        logged = list(
            map(Logged._make, follower.between({partition: offset}, {partition: offset + 1}))
        )
    found = still_open(backend.store, logged, clearings(backend.store))
    return next((one.rejection for one in found if one.rejection.id == id), None)


def _latest_first(found: list[Logged]) -> list[Logged]:
    """Each partition keeps its order, so that a cursor can say where a page ends."""
    found = sorted(found, key=lambda one: one[:2], reverse=True)
    runs = [list(run) for _, run in groupby(found, lambda one: one.partition)]
    return list(heapq.merge(*runs, key=lambda one: one.rejection.time, reverse=True))
