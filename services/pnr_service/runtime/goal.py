"""The end of the log as it was at one time, and what keeps workers from getting there."""

from pnr_service.ports import Backend, Partition, Span, StreamFilter
from pnr_service.storage.positions import lag
from pnr_service.storage.records import Topic


class Goal:
    def __init__(self, backend: Backend, stream_filter: StreamFilter) -> None:
        self._backend, self._stream_filter = backend, stream_filter
        survey = backend.log.survey(stream_filter)
        self._spans = survey.written
        self.partitions = {*self._spans, *survey.out_of_reach}
        # The partitions that have been given up, with why.
        self.obstacles = dict(survey.out_of_reach)

    def left(self) -> int:
        """How many records there are to work through, on the partitions not given up."""
        spans = {one: span for one, span in self._spans.items() if one not in self.obstacles}
        return sum(lag(self._backend.store, spans).values())

    def review(self, *, give_up_on_transactions: bool) -> None:
        """Expect nothing that has since been deleted, or cannot be read now."""
        survey = self._backend.log.survey(self._stream_filter)
        noted, written = self._spans, survey.written
        self._spans = {
            one: Span(span.start, min(span.end, noted.get(one, span).end))
            for one, span in written.items()
            if one in self.partitions
        }
        unreached = {one: noted[one] for one in survey.out_of_reach if one in noted}
        self._spans |= unreached
        left = lag(self._backend.store, self._spans)
        self.obstacles = {
            one: cause
            for one, cause in survey.out_of_reach.items()
            if one in self.partitions and left.get(one, 1)
        }
        if give_up_on_transactions:
            readable = lag(self._backend.store, survey.spans)
            self.obstacles |= {
                one: cause
                for one, cause in survey.open_transactions.items()
                if left.get(one) and not readable[one]
            }

    def obstacle_of(self, topic: Topic) -> str | None:
        """Why its documents may be waiting unread, where they last came or would be published."""
        log = self._backend.log
        stream = log.streams.documents
        count = sum(one.stream == stream for one in self.partitions)
        homes = (topic.partition, Partition(stream, log.partition_number(topic.name, count)))
        return next((self.obstacles[one] for one in homes if one in self.obstacles), None)
