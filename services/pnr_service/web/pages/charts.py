"""The geometry of the two charts, in percent of their box."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from pnr_service.model.composing import ExplainedCandidate, period
from pnr_service.model.messages import Period
from pnr_service.storage.records import Batch

_FEWEST_SLOTS = 12


class Column(NamedTuple):
    batch: int
    window: Period
    documents: int
    status: str
    x: float
    width: float
    height: float


class Bars(NamedTuple):
    """Loss reaches left of the axis; prior and then gain reach right."""

    axis: float
    loss: float
    prior: float
    gain: float
    rank_at: float


def activity(batches: Sequence[Batch]) -> list[Column]:
    """Documents in each batch, the newest at the right edge."""
    slots = max(len(batches), _FEWEST_SLOTS)
    most, step = max((batch.tally.documents for batch in batches), default=1), 100 / slots
    return [
        Column(
            batch=batch.number,
            window=period(batch.window),
            documents=batch.tally.documents,
            status=batch.status,
            x=round((slot + 0.3) * step, 2),
            width=round(0.7 * step, 2),
            height=math.ceil(max(8, 100 * batch.tally.documents / max(most, 1))),
        )
        for slot, batch in enumerate(batches, slots - len(batches))
    ]


def rank_bars(candidates: Sequence[ExplainedCandidate]) -> list[Bars]:
    """All on one scale. A part that is negative has no bar, but shows in the rank's mark."""
    left = max((max(one.loss, -one.rank, 0) for one in candidates), default=0)
    right = max((max(max(c.prior, 0) + max(c.gain, 0), c.rank) for c in candidates), default=0)
    # A margin on both sides keeps the rank's mark whole.
    scale = 98 / (left + right or 1)

    def length(value: float) -> float:
        return round(max(value, 0) * scale, 2)

    axis = 1 + length(left)
    return [
        Bars(axis, length(c.loss), length(c.prior), length(c.gain), round(axis + c.rank * scale, 2))
        for c in candidates
    ]
