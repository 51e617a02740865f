"""Copying all of a store into an empty one, whose buckets and whose log may be others."""

import os
import time
from collections.abc import Callable, Iterator, Mapping

from msgspec.structs import replace

from pnr_service.errors import PnrError
from pnr_service.ports import Backend, Change, Key, Partition, Store, StreamFilter, keys_in
from pnr_service.storage import keys, outbox, presence
from pnr_service.storage.headers import list_topics, save_topic
from pnr_service.storage.migrations import UNFINISHED_COPY
from pnr_service.storage.positions import all_positions
from pnr_service.storage.transaction import Transaction

# These are written afresh, since their keys name a bucket or their values have timers.
_REWRITTEN = {*keys.IN_EVERY_BUCKET, keys.TOPICS, keys.WORKERS}
# These count or point into the log of rejections.
_OF_THE_LOG = {keys.REJECTIONS, keys.RETRIED, keys.CLEARED}
# Every change that matters shows in one of these.
_WATCHED = (keys.POSITIONS, keys.TOPICS, keys.FEEDS, keys.WEBHOOKS, keys.BRIEFINGS, keys.OUTBOX)
_UNUSED = {keys.FORMAT.space, keys.POSITIONS, keys.WORKERS}


def require_copyable(source: Store, target: Store) -> None:
    if not set(source.spaces()) - _UNUSED:
        raise PnrError("there is nothing to copy; check --prefix, and --redis or --data")
    if set(target.spaces()) - _UNUSED and target.read([keys.BOOKMARK]) != [UNFINISHED_COPY]:
        raise PnrError("the target holds data under this prefix already, and was left as it is")
    for side, store in (("source", source), ("target", target)):
        if presence.live_workers(store, time.time()):
            raise PnrError(
                f"workers are running on the {side}; stop them and `pnr serve` first "
                f"(one that was killed counts for {presence.SILENCE_SECONDS:.0f} s)"
            )


def is_level(store: Store) -> bool:
    """Whether all buckets have come equally far, as they have after any whole poll."""
    found = all_positions(store)
    return all(one == found[0] for one in found)


def copy_store(
    source: Store, target: Backend, *, same_log: bool, on_progress: Callable[[int, int], None]
) -> int:
    """Returns how many entries were copied. Until it does, the target refuses to be opened.

    With `same_log` the source must be level. Without, it must have worked through its own log.
    """
    store, before = target.store, [source.scan(space) for space in _WATCHED]
    store.commit(Change(writes={keys.BOOKMARK: UNFINISHED_COPY}))
    for space in set(store.spaces()) - {keys.BOOKMARK.space}:
        store.commit(Change(dropped_spaces={space}))
    store.commit(Change(timers=dict.fromkeys(store.due(float("inf")))))

    count = 0
    for page in _pages(source, same_log):
        store.commit(Change(writes=page))
        on_progress(count := count + len(page), 0)
    transaction = Transaction(store)
    transaction.allow_division()
    _copy_headers(source, transaction, None if same_log else target)
    for unsent in outbox.waiting(source):
        outbox.enqueue(transaction, unsent)
    meta = [keys.FORMAT, keys.ARCHIVE]
    for key, value in zip(meta, source.read(meta), strict=True):
        transaction.write(key, value)
    is_attached = not same_log or source.read([keys.ATTACHED]) != [None]
    _attach(transaction, all_positions(source)[0] if same_log else _starts(target), is_attached)
    transaction.commit()

    if before != [source.scan(space) for space in _WATCHED]:
        raise PnrError(
            "the source changed while it was copied, so the copy cannot be used; stop every "
            "`pnr` that uses the source, and copy again"
        )
    store.commit(Change(writes={keys.BOOKMARK: None}))
    return count


def _pages(source: Store, same_log: bool) -> Iterator[dict[Key, bytes | None]]:
    for space in set(source.spaces()) - _REWRITTEN - (set() if same_log else _OF_THE_LOG):
        for page in source.pages(space):
            if not same_log and space.startswith(keys.TOPIC_SPACES):
                page.pop(keys.BACKLOG_FIELD, None)  # Its offsets are the old log's.
            yield dict(zip(keys_in(space, page), page.values(), strict=True))


def _copy_headers(source: Store, transaction: Transaction, with_new_log: Backend | None) -> None:
    topics = list_topics(source)
    if with_new_log:
        log = with_new_log.log
        stream = log.streams.documents
        count = len(log.spans(StreamFilter(stream)))
        homes = (Partition(stream, log.partition_number(topic.name, count)) for topic in topics)
        topics = [replace(one, partition=home) for one, home in zip(topics, homes, strict=True)]
    for topic in topics:
        save_topic(transaction, topic)


def _starts(target: Backend) -> dict[Partition, int]:
    """What waits in the new log is read, unless earlier workers have been through it."""
    spans = target.log.spans(StreamFilter(target.log.streams.documents))
    return {one: span.start for one, span in spans.items()} | target.log.acknowledged()


def _attach(transaction: Transaction, starts: Mapping[Partition, int], is_attached: bool) -> None:
    for bucket in range(transaction.store.bucket_count):
        for partition, offset in starts.items():
            transaction.put(keys.position_key(partition, bucket), offset)
        if is_attached:
            transaction.put(keys.in_bucket(keys.ATTACHED, bucket), os.urandom(12))
