"""The chart of a story's coverage, in percent of its box."""

import math
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from msgspec.structs import replace

from pnr_service.model.composing import period
from pnr_service.model.messages import Period
from pnr_service.model.settings import DAY_SECONDS, Settings
from pnr_service.model.windows import Window, window_at

_FEWEST_SLOTS, _MOST_SLOTS = 7, 30


class Bar(NamedTuple):
    window: Period
    documents: int
    x: float
    width: float
    height: int


def coverage(counts: Iterable[tuple[float, int]], now: float, settings: Settings) -> list[Bar]:
    """Documents by window up to now, or by hour or day if that is too many."""
    counted = list(counts)
    first, seconds = min(time for time, _ in counted), settings.window_seconds
    if seconds < DAY_SECONDS and now - first > _MOST_SLOTS * seconds:
        settings = replace(settings, window="1h" if now - first < DAY_SECONDS else "1d")
    windows: list[Window] = [window_at(now, settings)]
    while len(windows) < (_MOST_SLOTS if windows[-1].start > first else _FEWEST_SLOTS):
        windows.append(window_at(windows[-1].start - 1, settings))
    documents: Counter[Window] = Counter()
    for time, count in counted:
        documents[window_at(time, settings)] += count
    most, step = max(documents[window] for window in windows) or 1, 100 / len(windows)
    return [
        Bar(
            period(window),
            documents[window],
            x=round((slot + 0.12) * step, 2),
            width=round(0.76 * step, 2),
            height=math.ceil(max(12, 100 * documents[window] / most)) if documents[window] else 4,
        )
        for slot, window in enumerate(reversed(windows))
    ]
