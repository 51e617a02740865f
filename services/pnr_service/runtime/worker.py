"""The worker's steps, and the order in which they commit."""

import logging
import math
import re
import time
from collections.abc import Callable, Collection, Sequence
from functools import partial

from pnr_service.errors import ModelUnavailableError
from pnr_service.model import rules
from pnr_service.model.messages import ClosedBy
from pnr_service.ports import Backend, Partition, StreamFilter
from pnr_service.runtime import locating, polls
from pnr_service.runtime.observer import Observer, Work
from pnr_service.runtime.room import with_room
from pnr_service.storage import outbox
from pnr_service.storage.buckets import by_bucket
from pnr_service.storage.headers import find_topic, header_keys, save_topic
from pnr_service.storage.positions import require_attached, stored_positions
from pnr_service.storage.records import Topic
from pnr_service.storage.transaction import Transaction, consult, transact
from pnr_service.topics import holding
from pnr_service.topics.closing import close_batch
from pnr_service.topics.damage import DamagedTopicError, blaming, hold_damaged
from pnr_service.topics.encoders import topic_encoder
from pnr_service.topics.status import hold_warning

logger = logging.getLogger(__name__)

CLOSES_PER_COMMIT = 25
# After this long a commit takes on no further close, so that other topics and SIGTERM get a turn.
TURN_SECONDS = 5.0
# A worker whose poll is this small is keeping up, and can afford a commit for each close.
_FEW_RECORDS = 30
# Expired summaries stay in the embedded log this far back, or a backfill that spans more than
# the retention would remove them before any subscriber could read them.
UNREAD_MARGIN_BATCHES = 1000
# A live worker sends what it queued within this time. Anything older was left behind.
_ABANDONED_SECONDS = 2.0
# A running worker leaves a longer download to go on beside it.
_MODEL_PATIENCE_SECONDS = 5.0


class Worker:
    """Any number may run on one back end, even on the same partitions: one commit wins."""

    def __init__(
        self,
        backend: Backend,
        patterns: Sequence[re.Pattern[str]] = (),
        observer: Observer | None = None,
        *,
        shared: bool = False,
    ) -> None:
        self.backend, self._is_live = backend, shared
        self.observer = observer or Observer()
        patience = _MODEL_PATIENCE_SECONDS if shared else None
        self._encoder_of = partial(topic_encoder, patience_seconds=patience)
        self.stream_filter = StreamFilter(backend.log.streams.documents, tuple(patterns))
        self.reader = backend.log.reader(self.stream_filter, self._locate, shared=shared)

    def poll(self, timeout_seconds: float) -> bool:
        """Work through one poll. Returns whether there was anything in it."""
        fetches = self.reader.poll(timeout_seconds)
        if not fetches:
            return False
        try:
            store, polled = self.backend.store, polls.decode(fetches, self.stream_filter.stream)
            busy = by_bucket(store, polled, lambda one: one.topic)
            decide = partial(polls.decide, fetches=fetches, encoder_of=self._encoder_of)
            decisions = [partial(decide, polled=some, bucket=one) for one, some in busy.items()]
            deadline = _end_of_turn()
            if self._is_live and len(polled) <= _FEW_RECORDS:
                slow = self._close_by_close(decisions, deadline)
            else:
                whole = (partial(one, deadline=deadline) for one in decisions)
                slow = self._commit_and_send(*whole).slow
            if idle := [bucket for bucket in range(store.bucket_count) if bucket not in busy]:
                transact(store, partial(polls.pass_over, fetches=fetches, buckets=idle))
            if slow:
                self.reader.relocate()
                self.reader.set_aside(slow, TURN_SECONDS)
        except polls.StoreBehindError as error:
            self._seek_back(str(error))
        except BaseException:
            # The reader is past records that the store may not have.
            self.reader.relocate()
            raise
        return True

    def close_batches(
        self,
        names: Sequence[str],
        closed_by: ClosedBy,
        due_by: float = float("inf"),
        check: Callable[[Topic], None] = lambda topic: None,
    ) -> Work:
        """Close those of the topics' open batches that are due by a time. `check` may refuse."""
        deadline = _end_of_turn()

        def decide(bucket: int, some: list[str], transaction: Transaction) -> Work:
            require_attached(transaction, ahead=header_keys(some), buckets=[bucket])
            work = Work()
            for name in some:
                if (topic := find_topic(transaction, name)) is None:
                    continue
                check(topic)
                due_at = rules.due_at(topic.progress, topic.settings)
                if topic.hold or (work.closes and time.monotonic() > deadline):
                    work.unfinished.append(name)
                elif due_at is not None and due_at <= due_by:
                    save_topic(transaction, self._close(transaction, topic, closed_by, work))
            return work

        groups = by_bucket(self.backend.store, names, str).items()
        work = self._commit_and_send(*(partial(decide, *group) for group in groups))
        work.closes.sort(key=lambda closed: names.index(closed.topic.name))
        return work

    def resume(self, name: str) -> Work:
        """Try a held topic's model again, and take in a poll's worth of what waits for it."""
        return self._commit_and_send(
            partial(polls.resume, name=name, encoder_of=self._encoder_of, deadline=_end_of_turn())
        )

    def tidy(self, *, send_all: bool = False) -> None:
        """Notice a rollback, send what dead workers left, and tell the log how far we are."""
        store, cursors = self.backend.store, self.reader.cursors()
        consult(store, require_attached)
        positions = stored_positions(store, cursors)
        for partition, cursor in cursors.items():
            if positions.get(partition, -1) < cursor:
                self._seek_back(str(partition))
                break

        now, backlog = time.time(), outbox.waiting(store)
        self.observer.measured_outbox(max((now - one.queued_at for one in backlog), default=0.0))
        left = {one.topic for one in backlog if abs(now - one.queued_at) > _ABANDONED_SECONDS}
        if left or (send_all and backlog):
            outbox.deliver(self.backend, None if send_all else left)
        if send_all or not backlog:
            self.backend.log.release_documents(positions)
        self.reader.acknowledge(positions)

    def close(self) -> None:
        self.reader.close()

    def _close(
        self, transaction: Transaction, topic: Topic, closed_by: ClosedBy, work: Work
    ) -> Topic:
        try:
            encoder = self._encoder_of(topic.settings)
        except ModelUnavailableError as error:
            work.held.append(holding.after_failure(topic, error, time.time()))
            return work.held[-1]
        with blaming(topic):
            work.closes.append(close_batch(transaction, topic, closed_by, encoder))
        return work.closes[-1].topic

    def _close_by_close(
        self, decisions: Sequence[Callable[..., Work]], deadline: float
    ) -> list[Partition]:
        """Send each summary before the next close begins. Returns the partitions that were slow.

        With no time, a decision stops at its first close. Made again, it goes on from there.
        """
        left = []
        for decide in decisions:
            while slow := self._commit_and_send(partial(decide, deadline=-math.inf)).slow:
                if time.monotonic() > deadline:
                    left += slow
                    break
        return left

    def _commit_and_send(self, *decisions: Callable[[Transaction], Work]) -> Work:
        """Each decision is about one bucket."""
        work = Work()
        for decide in decisions:
            # Vectors, headers, positions, summaries and the outbox change together or not at all.
            done = self._commit(decide)
            self.observer.committed(done)
            work.add(done)
        # A crash from here on leaves the outbox to be swept, and the same bytes are sent again.
        headers = {closed.topic.name: closed.topic for closed in work.closes}
        if topics := {*headers, *(rejection.topic or "" for rejection in work.rejections)}:
            outbox.deliver(self.backend, topics)
        for topic in headers.values():
            if (before := min(topic.first_batch, topic.last_batch - UNREAD_MARGIN_BATCHES)) > 1:
                self.backend.log.release_summaries(topic.name, before)
        return work

    def _commit(self, decide: Callable[[Transaction], Work]) -> Work:
        store = self.backend.store
        while True:
            try:
                return with_room(store, partial(transact, store, decide, self.observer.conflicted))
            except DamagedTopicError as error:
                if held := transact(store, partial(hold_damaged, seen=error.topic)):
                    logger.error("%r: %s", held.name, hold_warning(held))

    def _locate(self, partitions: Collection[Partition]) -> dict[Partition, int]:
        def decide(transaction: Transaction) -> locating.Located:
            # Before the spans, so that no position is newer than they are.
            require_attached(transaction, partitions)
            log, streams = self.backend.log, self.stream_filter
            spans = locating.trusted_spans(transaction, partitions, log, streams)
            return locating.locate(transaction, partitions, spans)

        offsets, losses, lost_records = transact(self.backend.store, decide)
        for loss in losses:
            logger.error("%s: %s", loss.origin, loss.cause)
        self.observer.lost_records(lost_records)
        return offsets

    def _seek_back(self, partition: str) -> None:
        logger.warning(
            "the store was rolled back on %s; reading again from its position", partition
        )
        self.reader.relocate()


def _end_of_turn() -> float:
    return time.monotonic() + TURN_SECONDS
