"""A topic's running figures, each value with the sentence and the source that gave it."""

import msgspec

from pnr_engine import Reading, Series
from pnr_service.model.dates import format_instant
from pnr_service.model.messages import Summary
from pnr_service.ports import Store
from pnr_service.storage.contents import TopicContents
from pnr_service.storage.headers import require_topic
from pnr_service.storage.transaction import Transaction, consult
from pnr_service.topics.history import read_summaries
from pnr_service.topics.remembering import refresh_memory


class FigureReading(msgspec.Struct, frozen=True, kw_only=True):
    value: int | float
    time: str
    source: str | None
    url: str | None
    document: str
    batch: int
    sentence: str


class FigureSeries(msgspec.Struct, frozen=True, kw_only=True):
    """One quantity over time, oldest first. `scope` and `unit` may be empty."""

    topic: str
    quantity: str
    scope: str
    unit: str
    readings: list[FigureReading]


def running_figures(store: Store, name: str) -> list[FigureSeries]:
    """Those of the retained summaries. The series with the latest news comes first."""

    def look(transaction: Transaction) -> list[FigureSeries]:
        topic = require_topic(transaction, name)
        contents = TopicContents(transaction, topic.name, topic.settings.language)
        refresh_memory(contents, topic)
        found = contents.memory().figures()
        numbers = sorted({reading.batch for series in found for reading in series.readings})
        summaries = {one.batch: one for one in read_summaries(transaction, topic.name, numbers)}
        found.sort(key=lambda series: -max(reading.batch for reading in series.readings))
        return [_series(topic.name, series, summaries) for series in found]

    return consult(store, look)


def _series(topic: str, series: Series, summaries: dict[int, Summary]) -> FigureSeries:
    return FigureSeries(
        topic=topic,
        quantity=series.quantity,
        scope=series.scope,
        unit=series.unit,
        readings=[_reading(reading, summaries[reading.batch]) for reading in series.readings],
    )


def _reading(reading: Reading, summary: Summary) -> FigureReading:
    [told, *_] = (sentence for sentence in summary.sentences if sentence.text == reading.sentence)
    value = float(reading.value)
    return FigureReading(
        value=int(value) if value.is_integer() and abs(value) < 2**53 else value,
        time=format_instant(reading.time),
        source=told.source or reading.source or None,
        url=told.url,
        document=told.document,
        batch=reading.batch,
        sentence=reading.sentence,
    )
