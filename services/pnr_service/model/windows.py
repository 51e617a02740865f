"""Where windows begin and end."""

from datetime import date, datetime, time, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from pnr_service.model.dates import to_datetime
from pnr_service.model.settings import DAY_SECONDS, Settings

_FIRST_MONDAY = date(1970, 1, 5)


class Window(NamedTuple):
    """From `start` up to but not including `end`, in epoch seconds."""

    start: int
    end: int


def window_at(instant: float, settings: Settings) -> Window:
    """The window that holds an instant. Boundaries follow the wall clock of the topic's zone."""
    zone, seconds = ZoneInfo(settings.timezone), settings.window_seconds
    length, second = timedelta(seconds=seconds), int(instant // 1)
    wall = to_datetime(second).astimezone(zone).replace(tzinfo=None)
    elapsed = (
        wall - datetime.combine(_FIRST_MONDAY, time.fromisoformat(settings.starts_at))
    ) % length
    start = second - int(elapsed.total_seconds())
    if 3600 % seconds == 0:
        # A change of the clocks by an hour leaves these boundaries where they are.
        return Window(start, start + seconds)

    boundaries = set()
    for step in range(-1, 3):
        boundary = (wall - elapsed + step * length).replace(tzinfo=zone)
        first, repeated = int(boundary.timestamp()), int(boundary.replace(fold=1).timestamp())
        boundaries.add(first)
        if repeated > first and seconds < DAY_SECONDS:
            boundaries.add(repeated)
    return Window(
        max((boundary for boundary in boundaries if boundary <= second), default=start),
        min((boundary for boundary in boundaries if boundary > second), default=start + seconds),
    )
