"""What a worker reports as it goes. This base listens to nothing."""

import logging
from dataclasses import dataclass, field

from pnr_service.model.messages import Rejection
from pnr_service.ports import Partition
from pnr_service.storage.records import Topic
from pnr_service.topics.admission import Outcome
from pnr_service.topics.closing import Closed

logger = logging.getLogger(__name__)


@dataclass
class Work:
    """What one commit did."""

    outcomes: list[Outcome] = field(default_factory=list)
    closes: list[Closed] = field(default_factory=list)
    rejections: list[Rejection] = field(default_factory=list)
    # The topics whose model has just failed to load.
    held: list[Topic] = field(default_factory=list)
    # Those that were held already and have yet to be resumed in full, or that time ran out for.
    unfinished: list[str] = field(default_factory=list)
    # The partitions whose records took so long that some were left for another poll.
    slow: list[Partition] = field(default_factory=list)

    def add(self, other: "Work") -> None:
        for name, more in vars(other).items():
            getattr(self, name).extend(more)


class Observer:
    def committed(self, work: Work) -> None: ...

    def conflicted(self) -> None: ...

    def archive_failed(self) -> None: ...

    def lost_records(self, count: int) -> None: ...

    def measured_lag(self, records: int) -> None: ...

    def measured_outbox(self, age_seconds: float) -> None: ...

    def looped(self, *, ready: bool) -> None:
        """The poll loop came round, having reached its servers or not."""


class RejectionLogger(Observer):
    def committed(self, work: Work) -> None:
        for rejection in work.rejections:
            logger.warning("rejected %s: %s", rejection.origin, rejection.cause)
