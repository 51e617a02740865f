"""The one follower of the summaries or the rejections, for commands and for event streams."""

import logging
import time
from collections import OrderedDict
from collections.abc import Collection, Iterable, Iterator
from typing import Generic, NamedTuple, Self, TypeVar

import msgspec

from pnr_service.errors import UnavailableError
from pnr_service.model.messages import Rejection, Summary
from pnr_service.ports import Log, Partition, StreamFilter

logger = logging.getLogger(__name__)
M = TypeVar("M", Summary, Rejection)

# By partition number, the next offset to read.
Cursor = dict[int, int]

# A repeat follows its original closely unless a store is rebuilt. This many ids take 150 MB.
_REMEMBERED_IDS = 1_000_000


class Reading(NamedTuple, Generic[M]):
    """Every message between two cursors, with its partition and offset."""

    start: Cursor
    messages: list[tuple[int, int, M]]
    end: Cursor


class SeenIds:
    def __init__(self, most: int) -> None:
        self._most, self._ids = most, OrderedDict[str, None]()

    def is_first(self, message_id: str) -> bool:
        if message_id in self._ids:
            return False
        self._ids[message_id] = None
        if len(self._ids) > self._most:
            self._ids.popitem(last=False)
        return True


class Follower(Generic[M]):
    """It starts at `cursor`: None is the end of the log, `{}` its start."""

    def __init__(self, log: Log, stream: str, kind: type[M], cursor: Cursor | None = None) -> None:
        self._log, self._stream_filter = log, StreamFilter(stream)
        self._decoder: msgspec.json.Decoder[M] = msgspec.json.Decoder(kind)
        self._seen = SeenIds(_REMEMBERED_IDS)
        self.cursor = dict(cursor or {})
        # A partition with no leader has no known end, so what came before now is passed over.
        self._not_before: dict[int, float] = {}
        if cursor is None:
            now, survey = time.time(), log.survey(self._stream_filter)
            self.cursor = {one.number: span.end for one, span in survey.spans.items()}
            self._not_before = {one.number: now for one in survey.out_of_reach}
        self._reader = log.reader(self._stream_filter, self._locate)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._reader.close()

    def seek(self, cursor: Cursor) -> None:
        self.cursor = dict(cursor)
        self._reader.relocate()

    def read(self, timeout_seconds: float) -> Reading[M]:
        """Repeats included. It starts elsewhere than at the cursor if the log has lost that."""
        fetches = self._reader.poll(timeout_seconds)
        start, messages = dict(self.cursor), []
        for partition, _, end, records in fetches:
            for offset, arrival, value, _ in records:
                if arrival < self._not_before.get(partition.number, 0.0):
                    continue
                try:
                    messages.append((partition.number, offset, self._decoder.decode(value or b"")))
                except (ValueError, RecursionError) as error:
                    logger.warning("skipped %s offset %d: %s", partition, offset, error)
            self.cursor[partition.number] = end
        return Reading(start, messages, dict(self.cursor))

    def poll(self, timeout_seconds: float) -> list[M]:
        """Each message once."""
        return [message for _, _, message in self._poll(timeout_seconds)]

    def to_end(self) -> Iterator[M]:
        """Everything up to the end of the log as it is now."""
        return (message for poll in self.polls_to_end() for _, _, message in poll)

    def polls_to_end(self) -> Iterator[list[tuple[int, int, M]]]:
        survey = self._log.survey(self._stream_filter)
        ends, causes = {one: span.end for one, span in survey.spans.items()}, survey.out_of_reach
        while any(self.cursor.get(p.number, 0) < ends[p] for p in ends.keys() - causes.keys()):
            before = dict(self.cursor)
            yield self._poll(1.0)
            if self.cursor == before:
                causes = causes | self._log.survey(self._stream_filter).out_of_reach
        _require_none(causes.values())

    def between(self, starts: Cursor, stops: Cursor) -> list[tuple[int, int, M]]:
        """Repeats included. The stops must lie within the log; other partitions are not read."""
        wanted = {number: start for number, start in starts.items() if start < stops[number]}
        self.seek(self.ends() | wanted)
        found = []
        while any(self.cursor[number] < stops[number] for number in wanted):
            reading = self.read(1.0)
            found += [
                (number, offset, message)
                for number, offset, message in reading.messages
                if number in wanted and wanted[number] <= offset < stops[number]
            ]
            if reading.start == reading.end:
                spans, _, out_of_reach = self._log.survey(self._stream_filter)
                _require_none(cause for one, cause in out_of_reach.items() if one.number in wanted)
                stops = {p.number: min(stops.get(p.number, 0), one.end) for p, one in spans.items()}
        return found

    def ends(self) -> Cursor:
        """This raises for a lost broker, which a poll waits for in silence."""
        return {p.number: span.end for p, span in self._log.spans(self._stream_filter).items()}

    def fitted(self, cursor: Cursor) -> Cursor:
        """The cursor, with what the log does not hold replaced by the log's start."""
        survey = self._log.survey(self._stream_filter)
        fitted = {one.number: cursor.get(one.number, 0) for one in survey.out_of_reach}
        for partition, (start, end) in survey.spans.items():
            offset = cursor.get(partition.number, start)
            if 0 < offset < start:
                logger.warning("%s no longer holds offsets %d to %d", partition, offset, start - 1)
            fitted[partition.number] = offset if start <= offset <= end else start
        return fitted

    def _poll(self, timeout_seconds: float) -> list[tuple[int, int, M]]:
        return [
            one for one in self.read(timeout_seconds).messages if self._seen.is_first(one[2].id)
        ]

    def _locate(self, partitions: Collection[Partition]) -> dict[Partition, int]:
        fitted = self.fitted(self.cursor)
        self.cursor |= {partition.number: fitted[partition.number] for partition in partitions}
        return {partition: fitted[partition.number] for partition in partitions}


def _require_none(causes: Iterable[str]) -> None:
    for cause in causes:
        raise UnavailableError(f"some messages cannot be read: {cause}")
