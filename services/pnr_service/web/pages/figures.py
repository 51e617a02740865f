"""Charts of a topic's running figures, in percent of their box."""

from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from msgspec.structs import replace

from pnr_service.model.wording import seconds_of
from pnr_service.storage.records import Topic
from pnr_service.topics.figures import FigureReading, FigureSeries, running_figures
from pnr_service.web.dependencies import Service

_MOST_POINTS = 60
_SCALES = ((1e12, "trillion"), (1e9, "billion"), (1e6, "million"))


class Point(NamedTuple):
    reading: FigureReading
    label: str
    x: float
    y: float


class Chart(NamedTuple):
    """Of the latest readings. The scale starts at zero, so that a small change looks small."""

    title: str
    points: list[Point]
    readings: int


def figure_charts(
    service: Service, topic: Topic, only: Collection[tuple[int, str]] | None = None
) -> list[Chart]:
    """Those that have changed come first. `only` has the batch and text of a story's sentences."""
    found = _figures(
        service, topic.name, topic.life, topic.retained_batches, topic.settings.language
    )
    if only is not None:
        found = [
            replace(one, readings=[r for r in one.readings if (r.batch, r.sentence) in only])
            for one in found
        ]
    return sorted((_chart(one) for one in found if one.readings), key=lambda one: one.readings < 2)


def amount(value: float, unit: str) -> str:
    size, scale = next((one for one in _SCALES if abs(value) >= one[0]), (1, ""))
    number = f"{abs(value) / size:,.3f}".rstrip("0").rstrip(".") + (f" {scale}" if scale else "")
    sign, (symbol, _, rest) = "−" if value < 0 else "", unit.partition(" ")
    if symbol in ("$", "£", "€", "¥"):
        return f"{sign}{symbol}{number} {rest}".strip()
    return f"{sign}{number}{'' if symbol == '%' else ' '}{unit}".strip()


@lru_cache(maxsize=64)
def _figures(service: Service, name: str, *_version: object) -> list[FigureSeries]:
    """Open pages ask every few seconds, and only a close changes the answer."""
    return running_figures(service.store, name)


def _chart(series: FigureSeries) -> Chart:
    readings = series.readings[-_MOST_POINTS:]
    times, values = [seconds_of(one.time) for one in readings], [one.value for one in readings]
    if min(times) == max(times):
        times = list(range(len(times)))
    start, length = min(times), max(times) - min(times)
    low, high = min(0, *values), max(0, *values)
    points = [
        Point(
            reading,
            amount(reading.value, series.unit),
            x=round(100 * (time - start) / length, 2) if length else 100,
            y=round(100 * (high - reading.value) / (high - low or 1), 2),
        )
        for reading, time in zip(readings, times, strict=True)
    ]
    title = " · ".join(filter(None, dict.fromkeys([series.quantity, series.scope])))
    return Chart(title or series.unit, points, len(series.readings))
