"""Following the summaries or the rejections as a subscriber."""

import logging
from collections import OrderedDict
from collections.abc import Collection, Iterator, Mapping
from typing import Generic, Self, TypeVar

import msgspec

from pnr_service.model.messages import Rejection, Summary
from pnr_service.ports import Log, Partition, StreamFilter

logger = logging.getLogger(__name__)
M = TypeVar("M", Summary, Rejection)

# A repeat follows its original closely unless a store is rebuilt. This many ids take 150 MB.
_REMEMBERED_IDS = 1_000_000


class Follower(Generic[M]):
    """Yields each message once. It starts at `positions`: None is the end, `{}` the start."""

    def __init__(
        self, log: Log, stream: str, kind: type[M], positions: Mapping[int, int] | None = None
    ) -> None:
        self._log, self._stream_filter = log, StreamFilter(stream)
        self._decoder: msgspec.json.Decoder[M] = msgspec.json.Decoder(kind)
        self._seen: OrderedDict[str, None] = OrderedDict()
        # By partition number, the offset after the last message yielded.
        self.positions = dict(self._ends() if positions is None else positions)
        self._reader = log.reader(self._stream_filter, self._locate)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._reader.close()

    def poll(self, timeout_seconds: float) -> Iterator[M]:
        """Consume this to its end before polling again."""
        for fetch in self._reader.poll(timeout_seconds):
            for record in fetch.records:
                self.positions[fetch.partition.number] = record.offset + 1
                try:
                    message = self._decoder.decode(record.value or b"")
                except (ValueError, RecursionError) as error:
                    logger.warning(
                        "skipped %s offset %d: %s", fetch.partition, record.offset, error
                    )
                    continue
                if self._is_first_delivery(message.id):
                    yield message
            self.positions[fetch.partition.number] = fetch.end

    def to_end(self) -> Iterator[M]:
        """Everything up to the end of the log as it is now."""
        ends = self._ends()
        while any(self.positions.get(number, 0) < end for number, end in ends.items()):
            before = dict(self.positions)
            yield from self.poll(1.0)
            if self.positions == before:
                # A consumer waits for a lost broker in silence. This says so instead.
                self._ends()

    def _ends(self) -> dict[int, int]:
        return {p.number: span.end for p, span in self._log.spans(self._stream_filter).items()}

    def _locate(self, partitions: Collection[Partition]) -> dict[Partition, int]:
        spans = self._log.spans(self._stream_filter)
        for partition in partitions:
            start, end = spans[partition]
            position = self.positions.get(partition.number, start)
            if 0 < position < start:
                logger.warning(
                    "%s no longer holds offsets %d to %d", partition, position, start - 1
                )
            self.positions[partition.number] = position if start <= position <= end else start
        return {partition: self.positions[partition.number] for partition in partitions}

    def _is_first_delivery(self, message_id: str) -> bool:
        if message_id in self._seen:
            return False
        self._seen[message_id] = None
        if len(self._seen) > _REMEMBERED_IDS:
            self._seen.popitem(last=False)
        return True
