"""A briefing's settings: what it covers, who gets it, and when."""

import re
from collections.abc import Callable, Mapping
from datetime import datetime, time, timedelta
from email.errors import MessageError
from email.headerregistry import Address
from typing import Literal, Self
from zoneinfo import ZoneInfo

import msgspec

from pnr_service.errors import BadInputError, Causes
from pnr_service.model.dates import parse_time_of_day, to_datetime
from pnr_service.model.documents import check_topic_name
from pnr_service.model.settings import check_timezone, whole_number
from pnr_service.model.since import WEEKDAYS, weekday_number

HookFormat = Literal["json", "slack", "discord", "teams"]

DEFAULT_WORDS = 400
MAX_WORDS = 5000
MAX_TOPICS = 1000
MAX_ADDRESSES = 200
MAX_ADDRESS_CHARACTERS = 254
_DAY_NAMES = {"daily": "mon-sun", "every day": "mon-sun", "all": "mon-sun", "none": "never"}
_DAY_NAMES |= {"weekdays": "mon-fri", "weekends": "sat-sun"}
_NAMED_ADDRESS = re.compile(r'(?:"[^"]*"|[^<>@,;\n]|,(?=[^<>@,;\n]*<)){0,200}<([^<>]*)>')


class Plan(msgspec.Struct, frozen=True, kw_only=True):
    # Empty for all topics, those still to come included.
    topics: tuple[str, ...] = ()
    emails: tuple[str, ...] = ()
    at: str = "07:00"
    days: str = "mon-sun"
    timezone: str = "UTC"
    words: int = DEFAULT_WORDS
    review: bool = False

    @property
    def schedule(self) -> tuple[str, str, str]:
        return self.at, self.days, self.timezone

    def next_time(self, after: float) -> float | None:
        """A time that the clocks skip comes an hour later. One that they repeat comes once."""
        zone, days = ZoneInfo(self.timezone), day_numbers(self.days)
        today = to_datetime(after).astimezone(zone).date()
        dates = (today + timedelta(days=ahead) for ahead in range(-1, 9))
        times = (
            datetime.combine(date, time.fromisoformat(self.at), zone).timestamp()
            for date in dates
            if date.weekday() in days
        )
        return next((instant for instant in times if instant > after), None)

    def changed(self, changes: Mapping[str, object]) -> Self:
        if unknown := sorted(set(changes) - set(self.__struct_fields__)):
            known = ", ".join(self.__struct_fields__)
            raise BadInputError(f"unknown setting {unknown[0]!r}; the settings are {known}")
        causes, plan = Causes(), self
        for name, given in changes.items():
            with causes.of(name):
                plan = msgspec.structs.replace(plan, **{name: _read(name, given)})
        causes.raise_any()
        return plan


def _read(name: str, given: object) -> object:
    if name == "words":
        return whole_number(1, MAX_WORDS, given)
    try:
        plan = msgspec.convert({name: given}, Plan, strict=False)
    except ValueError:
        kinds = {"topics": "a list of text", "emails": "a list of text", "review": "true or false"}
        raise BadInputError(f"must be {kinds.get(name, 'text')}") from None
    match name:
        case "topics":
            return _distinct(plan.topics, check_topic_name, MAX_TOPICS, "topics")
        case "emails":
            addresses = tuple(one for typed in plan.emails for one in split_addresses(typed))
            return _distinct(addresses, check_address, MAX_ADDRESSES, "addresses")
        case "at":
            return f"{parse_time_of_day(plan.at):%H:%M}"
        case "days":
            return _spelt(day_numbers(plan.days))
        case "timezone":
            return check_timezone(plan.timezone)
    return getattr(plan, name)


def check_briefing_name(name: str) -> str:
    try:
        return check_topic_name(name)
    except BadInputError as error:
        raise BadInputError(str(error).replace("topic", "briefing", 1)) from None


def split_addresses(typed: str) -> list[str]:
    """The bare addresses of a list, as it is pasted from a mail program."""
    return [one for one in re.split(r"[\s,;]+", _NAMED_ADDRESS.sub(r" \1 ", typed)) if one]


def check_address(address: str) -> str:
    """With its domain in lower case, and in ASCII."""
    local, _, domain = address.removeprefix("mailto:").rpartition("@")
    try:
        spelt = f"{local}@{domain.lower().encode('idna').decode()}"
        # The parser knows no local parts but ASCII ones, which only some servers insist on.
        Address(addr_spec=re.sub(r"[^\x00-\x7f]", "x", spelt))
        is_sound = spelt.isprintable() and not re.search(r'[\s()<>"]|=\?', spelt)
    except (ValueError, MessageError, IndexError, AttributeError):
        is_sound = False
    if not is_sound or len(address) > MAX_ADDRESS_CHARACTERS:
        raise BadInputError(f"{address[:80]!r} is not a mail address, such as ana@example.org")
    return spelt


def day_numbers(text: str) -> frozenset[int]:
    words = " ".join(text.lower().split())
    if (words := _DAY_NAMES.get(words, words)) == "never":
        return frozenset()
    days: set[int] = set()
    for span in re.split(r"[ ,]+", re.sub(r" ?[-–] ?| to ", "-", words)):
        first, _, last = span.partition("-")
        start, end = weekday_number(first), weekday_number(last or first)
        if start is None or end is None:
            raise BadInputError(
                f"cannot read the days {text[:80]!r}; write them like mon-fri, mon,thu or daily"
            )
        days.update((start + step) % 7 for step in range((end - start) % 7 + 1))
    return frozenset(days)


def _spelt(days: frozenset[int]) -> str:
    names = [WEEKDAYS[day][:3] for day in sorted(days)]
    is_run = len(days) > 2 and max(days) - min(days) == len(days) - 1
    return f"{names[0]}-{names[-1]}" if is_run else ",".join(names) or "never"


def _distinct(
    given: tuple[str, ...], check: Callable[[str], str], most: int, what: str
) -> tuple[str, ...]:
    if len(given) > most:
        raise BadInputError(f"the {what} are over the limit of {most:,}")
    return tuple(dict.fromkeys(check(one) for one in given if one.strip()))
