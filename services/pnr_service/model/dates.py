"""Reading and writing instants. Inside the service they are seconds since the epoch."""

import math
import re
from datetime import UTC, datetime, time, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from pnr_service.errors import AmbiguousDateError, BadInputError

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_ZONELESS_EPOCH = EPOCH.replace(tzinfo=None)
# Leaves room for a window on either side, in any zone.
YEARS = range(1000, 9999)
LONGEST_DATE = 100
# Smaller numbers are years or spreadsheet serials far more often than instants of 1970 to 1973.
EPOCH_SECONDS_FROM = 1e8
EPOCH_MILLISECONDS_FROM = 1e11

ZONE_HOURS = {
    "Z": 0, "UT": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2,
    "EET": 2, "EEST": 3, "MSK": 3, "HKT": 8, "SGT": 8, "AWST": 8, "JST": 9, "KST": 9, "AEST": 10,
    "AEDT": 11, "NZST": 12, "NZDT": 13, "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7,
    "MDT": -6, "PST": -8, "PDT": -7, "AKST": -9, "AKDT": -8, "HST": -10,
}  # fmt: skip
# These name a region and no season, so their offset depends on the date.
ZONE_REGIONS = {
    "ET": "America/New_York", "CT": "America/Chicago", "MT": "America/Denver",
    "PT": "America/Los_Angeles", "AKT": "America/Anchorage", "HT": "Pacific/Honolulu",
    "AT": "America/Halifax", "NT": "America/St_Johns", "AET": "Australia/Sydney",
    "AWT": "Australia/Perth", "NZT": "Pacific/Auckland",
}  # fmt: skip

_NUMBER = re.compile(r"\d+(\.\d+)?", re.ASCII)
# 20260302, 202603020815 or 20260302081500. As epoch times these would lie in 1970, 1976 or 2612.
_COMPACT = re.compile(r"((?:19|2\d)\d{6})(\d{4}|\d{6})?")
_YEAR_FIRST = re.compile(r"\d{4}[/.-](\d\d?)[/.-]\d")
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
# The usual form in feeds, which dateutil takes fifty times as long to read.
_RFC_2822 = re.compile(
    rf"(?:[A-Z][a-z]{{2}}, )?(\d\d?) ({'|'.join(_MONTHS)}) (\d{{4}}) "
    r"(\d\d:\d\d:\d\d) (?:GMT|([+-]\d{4}))"
)
_NUMERIC_DAY = re.compile(r"(?<![\d:])(\d{1,2})(\. |[/. -])(\d{1,2})\2(\d{4}|\d\d)(?![\d:])")
# dateutil reads "GMT+2" as POSIX does, two hours west. People mean east.
_NAME_BEFORE_OFFSET = re.compile(r"(GMT|UTC) ?(?=[+-]\d)")
_COMMENT_AFTER_OFFSET = re.compile(r"(?<=\d{4}) (?:\(.*\)|UTC)$")
_SPELT_ZONE = re.compile(
    r"\b(?=EASTERN|CENTRAL|MOUNTAIN|PACIFIC)(\w)\w+(?: (?=STANDARD|DAYLIGHT)(\w)\w+)?(?: TIME)?"
)
# As in "P.M." and "E.T.". dateutil takes the M of the first for a zone.
_DOTTED = re.compile(r"(?<![A-Z])([ACEMP])\.([MT])\b\.?")
# Before a time of day, "AT" is only a word.
_REGION = re.compile(
    rf"\(?(?<![A-Z])(?!AT,? ?\d\d?(?:[:.H]| ?[AP]\.?M|$)|AT \d{{4}})({'|'.join(ZONE_REGIONS)})\b\)?"
)
_HAN_DAY = re.compile(r"(\d{4})年 ?(\d\d?)月 ?(\d\d?)日")
_TIME_OF_DAY = re.compile(r"(\d\d?)(?:[:.h]?(\d\d)(?::00)?)? ?(?:([ap])\.?m\.?)?", re.ASCII)


def parse_instant(value: object, zone: tzinfo = UTC) -> float:
    """Read a date in any documented spelling, or say why not. `zone` is for one that names none."""
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise BadInputError("a date must be text or a number")
    text = " ".join(str(value).split())
    if len(text) > LONGEST_DATE:
        raise BadInputError(f"a date is at most {LONGEST_DATE} characters long")
    if isinstance(value, float) and not math.isfinite(value):
        raise BadInputError("a date cannot be NaN or infinite")
    try:
        moment = _read(text, zone)
    except (ValueError, OverflowError):
        raise BadInputError(
            f"cannot read the date {text!r}; write it as 2026-03-02T08:15Z"
        ) from None
    if moment.year not in YEARS:
        raise BadInputError(f"the year of {text!r} is not between 1000 and 9998")
    return moment.timestamp()


def parse_time_of_day(text: str) -> time:
    if match := _TIME_OF_DAY.fullmatch(text.strip().lower()):
        hour, minute, half = int(match[1]), int(match[2] or 0), match[3]
        if minute < 60 and (1 <= hour <= 12 if half else hour < 24):
            return time(hour % 12 + 12 * (half == "p") if half else hour, minute)
    raise BadInputError(f"cannot read the time of day {text[:20]!r}; write it like 07:00 or 18:30")


def format_instant(seconds: float, *, exact: bool = False) -> str:
    """ISO 8601 in UTC, to the second unless `exact`."""
    moment = _ZONELESS_EPOCH + timedelta(0, seconds if exact else math.floor(seconds))
    return f"{moment.isoformat()}Z"


def to_datetime(seconds: float) -> datetime:
    # fromtimestamp refuses negative values on Windows.
    return EPOCH + timedelta(seconds=seconds)


def _read(text: str, zone: tzinfo) -> datetime:
    if compact := _COMPACT.fullmatch(text):
        text = f"{compact[1]}T{compact[2] or '00'}"
    elif _NUMBER.fullmatch(text):
        return _from_epoch(text)
    elif mail := _RFC_2822.fullmatch(text):
        day, month, year, clock, offset = mail.groups()
        text = f"{year}-{_MONTHS.index(month) + 1:02}-{day:0>2}T{clock}{offset or 'Z'}"
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        moment = _from_words(text, zone)
    return moment if moment.utcoffset() is not None else moment.replace(tzinfo=zone)


def _from_epoch(text: str) -> datetime:
    number = float(text)
    if number < EPOCH_SECONDS_FROM:
        raise BadInputError(f"the date {text} is too small for epoch seconds; write 2026-03-02")
    return to_datetime(number / 1000 if number >= EPOCH_MILLISECONDS_FROM else number)


def _from_words(text: str, default_zone: tzinfo) -> datetime:
    from dateutil import parser

    spelled = _HAN_DAY.sub(r"\1-\2-\3 ", text.upper())
    spelled = _COMMENT_AFTER_OFFSET.sub("", _NAME_BEFORE_OFFSET.sub("", spelled))
    spelled = _DOTTED.sub(r"\1\2", _SPELT_ZONE.sub(r"\1\2T", spelled))
    region = _REGION.search(spelled)
    if region:
        spelled = f"{spelled[: region.start()]} {spelled[region.end() :]}".strip()
    year_first = _YEAR_FIRST.match(spelled)
    if year_first and int(year_first[1]) > 12:
        raise ValueError  # dateutil would swap the day and the month
    if (day := _NUMERIC_DAY.search(spelled)) and _is_ambiguous(day):
        raise AmbiguousDateError(
            f"the date {text!r} is ambiguous (which is the day?); write it as year-month-day"
        )

    def zone(name: str | None, offset_seconds: int | None) -> tzinfo:
        if offset_seconds is not None:
            return timezone(timedelta(seconds=offset_seconds))
        if region and not name:
            return ZoneInfo(ZONE_REGIONS[region[1]])
        if name and name not in ZONE_HOURS:
            raise BadInputError(
                f"unknown time zone {name} in {text!r}; write an offset like +02:00"
            )
        return timezone(timedelta(hours=ZONE_HOURS[name])) if name else default_zone

    # A part that the text leaves out shows as a difference between the two defaults.
    first, second = (
        parser.parse(spelled, default=default, tzinfos=zone)
        for default in (EPOCH.replace(year=2000), EPOCH.replace(year=2004, month=3, day=2))
    )
    if first != second:
        raise BadInputError(f"the date {text!r} lacks a day, month or year")
    return first


def _is_ambiguous(day: re.Match[str]) -> bool:
    first, second, year = int(day[1]), int(day[3]), day[4]
    day_or_month = first != second and max(first, second) <= 12
    day_or_year = len(year) == 2 and second <= 12 and first != int(year) and int(year) <= 31
    return day_or_month or day_or_year
