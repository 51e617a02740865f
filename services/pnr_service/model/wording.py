"""Times, counts and credits as a reader sees them."""

from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from pnr_service.model.dates import to_datetime
from pnr_service.model.documents import outlet
from pnr_service.model.messages import Period, SummarySentence, SummaryStory


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def matched(taken: int, filtered: int, what: str = "") -> str:
    return f"{taken:,} of {taken + filtered:,} {what}{' ' if what else ''}matched"


def seconds_of(instant: str | float) -> float:
    return datetime.fromisoformat(instant).timestamp() if isinstance(instant, str) else instant


def date(instant: str | float, timezone: str = "UTC") -> str:
    return _day(_local(instant, timezone))


def moment(instant: str | float, timezone: str = "UTC") -> str:
    local = _local(instant, timezone)
    return f"{_day(local)}, {local:%H:%M %Z}"


def wall_clock(instant: str | float, timezone: str) -> str:
    """As a browser's date picker takes it."""
    return f"{_local(instant, timezone):%Y-%m-%dT%H:%M}"


def span(window: Period, timezone: str = "UTC") -> str:
    """A window in its topic's zone, with no more detail than it needs."""
    start, end = _local(window.start, timezone), _local(window.end, timezone)
    last = max(start, end - timedelta(seconds=1))
    if start.time() == end.time() == time():
        is_one_day = start.date() == last.date()
        return f"{start:%a} {_day(start)}" if is_one_day else f"{_day(start)} to {_day(last)}"
    clock = "%H:%M:%S" if start.second or end.second else "%H:%M"
    if start.date() == last.date():
        return f"{_day(start)}, {start:{clock}}–{end:{clock} %Z}"
    return f"{_day(start)}, {start:{clock}} to {_day(end)}, {end:{clock} %Z}"


def retention_cut(retained_from: str, retain: str, timezone: str) -> str:
    return (
        f"What came before {moment(retained_from, timezone)} is left out, "
        f"since the topic keeps only {retain}."
    )


def source_name(source: str | None, url: str | None) -> str:
    return source or outlet(None, url) or "Unnamed source"


def credit(sentence: SummarySentence) -> str:
    name, others = source_name(sentence.source, sentence.url), sentence.sources - 1
    return f"{name} and {count(others, 'other source')}" if others > 0 else name


def standing(story: SummaryStory) -> str:
    return f"{story.status} · {count(story.sources, 'outlet')}"


def is_title(sentence: str, title: str) -> bool:
    return sentence.rstrip(".。") == title.rstrip(".。")


def _local(instant: str | float, timezone: str) -> datetime:
    return to_datetime(seconds_of(instant)).astimezone(ZoneInfo(timezone))


def _day(local: datetime) -> str:
    return f"{local.day} {local:%b %Y}"
