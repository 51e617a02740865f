"""Reading a time in the past, as a person would name it."""

import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from pnr_service.errors import BadInputError
from pnr_service.model.dates import LONGEST_DATE, parse_instant, parse_time_of_day, to_datetime
from pnr_service.model.settings import DAY_SECONDS, duration_seconds, refuse_ambiguous_unit

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")

_DAYS_BACK = {"": 0, "today": 0, "yesterday": 1, "last week": 7, "last month": 30}
_LENGTH = re.compile(r"(?:the )?(?:last |past )?(.*?)(?: ago)?$")
_NAMED_DAY = re.compile(r"([a-z ]*?),? ?(?:\bat )?(\d\d?(?:[:.]\d\d ?(?:[ap]m)?| ?[ap]m))?")
_MONTH = re.compile(r"jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec")
_YEAR_SECONDS = 366 * DAY_SECONDS
_LEAP_YEARS_APART = 8


def parse_since(text: str, now: float, timezone: str = "UTC", latest: float | None = None) -> float:
    """A date, a day by its name, a time of day, or a length of time before now.

    A date with no year is the latest one so far. In an archive, whose `latest` document is over a
    year old, it is the latest one of the archive.
    """
    zone, words = ZoneInfo(timezone), " ".join(text.lower().split())
    if len(words) > LONGEST_DATE:
        return parse_instant(text)
    if (seconds := _length(words)) is not None:
        refuse_ambiguous_unit(text)
        return max(0.0, now - seconds)
    if words and (named := _named_day(words, to_datetime(now).astimezone(zone))):
        return named.timestamp()
    try:
        return parse_instant(text, zone)
    except BadInputError:
        is_archive = latest is not None and now - latest > _YEAR_SECONDS
        found = _in_latest_year(words, latest if latest and is_archive else now, zone)
        if found is None:
            raise
        return found


def weekday_number(word: str) -> int | None:
    """From 0 for Monday. Its first three letters are enough."""
    names = (number for number, name in enumerate(WEEKDAYS) if name.startswith(word))
    return next(names, None) if len(word) >= 3 else None


def _length(words: str) -> float | None:
    with suppress(BadInputError):
        return duration_seconds(re.sub(r"^an? ", "1 ", _LENGTH.sub(r"\1", words, count=1)))
    return None


def _named_day(words: str, now: datetime) -> datetime | None:
    if not (match := _NAMED_DAY.fullmatch(words)):
        return None
    name, clock = match[1].strip(), parse_time_of_day(match[2]) if match[2] else time()
    if (day := _day_called(name, now.date())) is None:
        return None
    moment = datetime.combine(day, clock, now.tzinfo)
    return moment - timedelta(days=1) if not name and moment > now else moment


def _day_called(name: str, today: date) -> date | None:
    if name in _DAYS_BACK:
        return today - timedelta(days=_DAYS_BACK[name])
    if (weekday := weekday_number(name.removeprefix("last "))) is None:
        return None
    return today - timedelta(days=(today.weekday() - weekday) % 7 or 7)


def _in_latest_year(words: str, limit: float, zone: ZoneInfo) -> float | None:
    if not _MONTH.search(words) or re.search(r"\d{4}", words):
        return None
    year = to_datetime(limit).astimezone(zone).year
    for candidate in range(year, year - _LEAP_YEARS_APART - 1, -1):
        with suppress(BadInputError):
            if (instant := parse_instant(f"{candidate} {words}", zone)) <= limit + DAY_SECONDS:
                return instant
    return None
