"""A topic's settings, and what values they may take."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache, lru_cache, partial
from pathlib import PurePath
from typing import Any, Self
from zoneinfo import ZoneInfo, available_timezones

import msgspec
from msgspec.structs import replace

from pnr_engine.options import HUB_NAME, LANGUAGES, METHODS, Options
from pnr_service.errors import BadInputError, Causes
from pnr_service.model.dates import parse_time_of_day
from pnr_service.model.matching.syntax import parse

DAY_SECONDS = 86_400
MAX_QUERY_CHARACTERS = 2000
_UNIT_SECONDS = {
    "second": 1,
    "minute": 60,
    "hour": 3600,
    "day": DAY_SECONDS,
    "week": 7 * DAY_SECONDS,
    "month": 30 * DAY_SECONDS,
    "year": 365 * DAY_SECONDS,
}
_DURATION = re.compile(
    r"(\d{1,9}(?:\.\d{1,3})?) ?(?:(?P<second>s|secs?|seconds?)|(?P<minute>m|mins?|minutes?)"
    r"|(?P<hour>h|hrs?|hours?)|(?P<day>d|days?)|(?P<week>w|weeks?)|(?P<month>mos?|months?)"
    r"|(?P<year>y|yrs?|years?))"
)
_CAPITAL_M = re.compile(r"(?<![\d.])([\d.]{1,13}) ?M\b")
MAX_MODEL_CHARACTERS = 1000
MAX_IGNORED_SOURCES = 200
MAX_SOURCE_CHARACTERS = 200
_SWITCH = dict.fromkeys(("true", "on", "yes", "1"), True) | dict.fromkeys(
    ("false", "off", "no", "0", ""), False
)
# A day's stories are found and ranked together, so it should be one batch.
MAX_DOCUMENTS_WITH_STORIES = 50_000


class Settings(msgspec.Struct, frozen=True, kw_only=True):
    query: str | None = None
    window: str = "1h"
    timezone: str = "UTC"
    starts_at: str = "00:00"
    max_documents: int = 500
    idle: str = "30s"
    words: int = 100
    history: int = 1
    method: str = "pnr"
    language: str = "en"
    retain: str = "90d"
    model: str = "none"
    strict: bool = False
    match: str | None = None
    ignore_source: tuple[str, ...] = ()
    stories: int = 0

    @property
    def window_seconds(self) -> int:
        return int(duration_seconds(self.window))

    @property
    def window_grid(self) -> tuple[int, str, str]:
        """All that decides where windows begin."""
        return self.window_seconds, self.timezone, self.starts_at

    @property
    def idle_seconds(self) -> float:
        return duration_seconds(self.idle)

    @property
    def retain_seconds(self) -> float:
        return duration_seconds(self.retain)

    @property
    def options(self) -> Options:
        return Options(self.query, self.words, self.method, self.language, self.strict)

    @property
    def has_model_folder(self) -> bool:
        return PurePath(self.model).is_absolute()

    @property
    def filter(self) -> tuple[str, ...] | None:
        """All that decides which documents are taken, or None if all are."""
        if not (self.match or self.ignore_source):
            return None
        return (self.match or "", self.language, *sorted(self.ignore_source))

    def changed(self, changes: Mapping[str, object]) -> Self:
        """These settings with some replaced, checked as a whole. An empty query clears it."""
        causes = Causes()
        settings = replace(self, **read_settings(changes, causes))
        if "max_documents" not in changes and self.max_documents == _usual_limit(self):
            settings = replace(settings, max_documents=_usual_limit(settings))
        if settings.strict and not settings.query and "query" not in causes:
            causes["strict"] = "needs a query, since it prints only what bears on one"
        is_new = (settings.window, settings.retain) != (self.window, self.retain)
        is_read = causes.keys().isdisjoint(("window", "retain"))
        if is_new and is_read and settings.retain_seconds < settings.window_seconds:
            if settings.retain == self.retain == Settings().retain:
                settings = replace(settings, retain=settings.window)
            else:
                causes["retain"] = _shorter_than_window(settings)
        causes.raise_any()
        return settings


SETTING_NAMES: tuple[str, ...] = Settings.__struct_fields__


def read_settings(changes: Mapping[str, object], causes: Causes) -> dict[str, Any]:
    """The values that are sound by themselves, as they are stored. `causes` gains the others."""
    if unknown := sorted(set(changes) - set(SETTING_NAMES)):
        raise BadInputError(
            f"unknown setting {unknown[0]!r}; the settings are {', '.join(SETTING_NAMES)}"
        )
    values = {}
    for name, given in changes.items():
        with causes.of(name):
            values[name] = _READERS[name](given)
    return values


@lru_cache(maxsize=256)
def duration_seconds(text: str) -> float:
    amount, unit = _amount_and_unit(text)
    return amount * _UNIT_SECONDS[unit]


def retention_seconds(text: str) -> float:
    refuse_ambiguous_unit(text)
    return duration_seconds(text)


def spelt_duration(text: str) -> str:
    amount, unit = _amount_and_unit(text)
    return f"{amount:,.12g} {unit}{'' if amount == 1 else 's'}"


def short_duration(seconds: float) -> str:
    for unit, length in (("d", DAY_SECONDS), ("h", 3600), ("m", 60)):
        if seconds % length == 0:
            return f"{seconds // length:.0f}{unit}"
    return f"{seconds:.10g}s"


def refuse_ambiguous_unit(text: str) -> None:
    """For lengths that may well be months. Elsewhere 15M can only be minutes."""
    if found := _CAPITAL_M.search(text):
        raise BadInputError(
            f"{found[0]} could be months or minutes; write {found[1]}mo or {found[1]}min"
        )


def check_timezone(name: str) -> str:
    """The zone's own name, however its letters and spaces were typed."""
    name = name.strip()
    with suppress(KeyError, ValueError, OSError):
        return ZoneInfo(name).key
    if known := _zones_by_lower_case().get(name.lower().replace(" ", "_")):
        return known
    raise BadInputError(f"unknown time zone {name!r}; use a name like Europe/Paris")


@cache
def _zones_by_lower_case() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones()}


def _amount_and_unit(text: str) -> tuple[float, str]:
    match = _DURATION.fullmatch(text.strip().lower())
    if not (match and match.lastgroup):
        raise BadInputError(
            f"cannot read the duration {text!r}; write it like 30s, 15m, 1h, 7d, 6mo or 1y"
        )
    return float(match[1]), match.lastgroup


def _usual_limit(settings: Settings) -> int:
    return MAX_DOCUMENTS_WITH_STORIES if settings.stories else Settings().max_documents


def _shorter_than_window(settings: Settings) -> str:
    amount, unit = _amount_and_unit(settings.retain)
    return (
        f"must be at least the window, {spelt_duration(settings.window)}, "
        f"but {settings.retain} is {spelt_duration(settings.retain)}"
        + (f" (for months, write {amount:g}mo)" if unit == "minute" else "")
    )


def _text(given: object, limit: int | None = None) -> str:
    if not isinstance(given, str | None):
        raise BadInputError("must be text")
    text = (given or "").strip()
    if limit and len(text) > limit:
        raise BadInputError(f"must be within the limit of {limit:,} characters")
    if re.search("[\ud800-\udfff]", text):
        raise BadInputError("must be valid Unicode")
    return text


def whole_number(lowest: int, highest: int, given: object) -> int:
    with suppress(ValueError):
        typed = given.strip() if isinstance(given, str) else given
        if lowest <= (number := msgspec.convert(typed, int, strict=False)) <= highest:
            return number
    raise BadInputError(f"must be between {lowest} and {highest:,}, as a whole number")


def _choice(options: tuple[str, ...], given: object) -> str:
    if (choice := _text(given).lower()) not in options:
        raise BadInputError(f"must be one of {', '.join(options)}, not {choice!r}")
    return choice


def _switch(given: object) -> bool:
    if (switch := _SWITCH.get(str(given).strip().lower())) is None:
        raise BadInputError("must be true or false")
    return switch


def _duration(given: object) -> str:
    text = _text(str(given))
    duration_seconds(text)
    return text.lower()


def _retention(given: object) -> str:
    if not retention_seconds(str(given)):
        raise BadInputError("must be longer than zero")
    return _duration(given)


def _window(given: object) -> str:
    seconds = duration_seconds(window := _duration(given))
    if _amount_and_unit(window)[1] in ("month", "year"):
        raise BadInputError("must be given in days, such as 30d: it does not follow the calendar")
    whole = seconds >= 1 and seconds.is_integer()
    if not whole or (DAY_SECONDS % seconds and seconds % DAY_SECONDS):
        raise BadInputError(f"must divide a day (15m) or be whole days (7d), unlike {window}")
    if seconds > 366 * DAY_SECONDS:
        raise BadInputError("must be within the limit of 366 days")
    return window


def _model(given: object) -> str:
    model = _text(given, MAX_MODEL_CHARACTERS) or "none"
    if model.lower() in ("none", "default"):
        return model.lower()
    if not ((HUB_NAME.fullmatch(model) or PurePath(model).is_absolute()) and model.isprintable()):
        raise BadInputError(
            f"unknown model {model!r}; give none, default, a Hugging Face name (OWNER/NAME), "
            "or a folder's full path"
        )
    return model


def _match(given: object) -> str | None:
    # Not respaced, so that an error's place is the place in what was typed.
    if match := _text(given):
        parse(match)
    return match or None


def _source_names(given: object) -> tuple[str, ...]:
    """From a list, or from text with a name on each line."""
    listed = given if isinstance(given, list | tuple) else _text(given).splitlines()
    names = tuple(dict.fromkeys(filter(None, (" ".join(_text(one).split()) for one in listed))))
    if len(names) > MAX_IGNORED_SOURCES:
        raise BadInputError(f"the names are over the limit of {MAX_IGNORED_SOURCES}")
    if any(len(name) > MAX_SOURCE_CHARACTERS for name in names):
        raise BadInputError(f"a name is over the limit of {MAX_SOURCE_CHARACTERS} characters")
    return names


_READERS: dict[str, Callable[[object], object]] = {
    "query": lambda given: _text(" ".join(_text(given).split()), MAX_QUERY_CHARACTERS) or None,
    "window": _window,
    "timezone": lambda given: check_timezone(_text(given)),
    "starts_at": lambda given: f"{parse_time_of_day(_text(given) or '0'):%H:%M}",
    "max_documents": partial(whole_number, 1, 1_000_000),
    "idle": _duration,
    "words": partial(whole_number, 1, 100_000),
    "history": partial(whole_number, 0, 100),
    "method": partial(_choice, METHODS),
    "language": partial(_choice, LANGUAGES),
    "retain": _retention,
    "model": _model,
    "strict": _switch,
    "match": _match,
    "ignore_source": _source_names,
    "stories": partial(whole_number, 0, 100),
}
