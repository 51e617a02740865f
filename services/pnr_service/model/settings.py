"""A topic's settings, and what values they may take."""

import re
from collections.abc import Mapping
from functools import lru_cache
from pathlib import PurePath
from typing import Self
from zoneinfo import ZoneInfo

import msgspec

from pnr_engine.options import HUB_NAME, Options
from pnr_service.errors import BadInputError
from pnr_service.model.dates import parse_time_of_day
from pnr_service.model.matching.syntax import MalformedError, parse

DAY_SECONDS = 86_400
MAX_QUERY_CHARACTERS = 2000
_UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": DAY_SECONDS, "w": 7 * DAY_SECONDS}
_DURATION = re.compile(
    r"(\d{1,9}(?:\.\d{1,3})?) ?(s|secs?|seconds?|m|mins?|minutes?|h|hours?|d|days?|w|weeks?)"
)
MAX_MODEL_CHARACTERS = 1000
MAX_IGNORED_SOURCES = 200
MAX_SOURCE_CHARACTERS = 200
_SWITCH = dict.fromkeys(("true", "on", "yes"), True) | dict.fromkeys(
    ("false", "off", "no", ""), False
)
_RANGES = {
    "max_documents": (1, 1_000_000),
    "words": (1, 100_000),
    "history": (0, 100),
    "stories": (0, 100),
}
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
        if unknown := sorted(set(changes) - set(SETTING_NAMES)):
            raise BadInputError(
                f"unknown setting {unknown[0]!r}; the settings are {', '.join(SETTING_NAMES)}"
            )
        fields = msgspec.structs.asdict(self) | {
            name: _tidy(name, value) for name, value in changes.items()
        }
        try:
            settings = msgspec.convert(fields, type(self), strict=False)
            msgspec.json.encode(settings)
            _check(settings)
            # The engine checks the method and the language.
            _ = settings.options
        except ValueError as error:
            raise BadInputError(f"bad setting: {error}") from None
        if "max_documents" not in changes and self.max_documents == _usual_limit(self):
            return msgspec.structs.replace(settings, max_documents=_usual_limit(settings))
        return settings


SETTING_NAMES: tuple[str, ...] = Settings.__struct_fields__


@lru_cache(maxsize=256)
def duration_seconds(text: str) -> float:
    match = _DURATION.fullmatch(text.strip().lower())
    if not match:
        raise BadInputError(f"cannot read the duration {text!r}; write it like 30s, 15m, 1h or 7d")
    return float(match[1]) * _UNIT_SECONDS[match[2][0]]


def _usual_limit(settings: Settings) -> int:
    return MAX_DOCUMENTS_WITH_STORIES if settings.stories else Settings().max_documents


def check_timezone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise BadInputError(f"unknown time zone {name!r}; use a name like Europe/Paris") from None
    return name


def _tidy(name: str, value: object) -> object:
    if name == "ignore_source":
        return _source_names(value)
    if not isinstance(value, str):
        return "none" if name == "model" and value is None else value
    if name == "model":
        model = value.strip() or "none"
        return model.lower() if model.lower() in ("none", "default") else model
    if name == "starts_at":
        return f"{parse_time_of_day(value.strip() or '0'):%H:%M}"
    if name == "strict":
        return _SWITCH.get(value.strip().lower(), value)
    if name == "match":
        # Not respaced, so that an error's place is the place in what was typed.
        return value.strip() or None
    if name == "query":
        return " ".join(value.split()) or None
    return value.strip() if name == "timezone" else value.strip().lower()


def _source_names(value: object) -> object:
    """From a list, or from text with a name on each line."""
    names = value.splitlines() if isinstance(value, str) else [] if value is None else value
    if not isinstance(names, list | tuple) or not all(isinstance(name, str) for name in names):
        return names
    return list(dict.fromkeys(" ".join(name.split()) for name in names if name.strip()))


def _check(settings: Settings) -> None:
    for name, (lowest, highest) in _RANGES.items():
        if not lowest <= getattr(settings, name) <= highest:
            raise BadInputError(f"{name} must be between {lowest} and {highest:,}")
    if len(settings.query or "") > MAX_QUERY_CHARACTERS:
        raise BadInputError(f"the query is over the limit of {MAX_QUERY_CHARACTERS:,} characters")
    if settings.strict and not settings.query:
        raise BadInputError(
            "strict needs a query, since it prints only what bears on one: "
            "give a query, or switch strict off"
        )
    _check_model(settings)
    _check_filter(settings)
    for name in ("window", "idle", "retain"):
        try:
            duration_seconds(getattr(settings, name))
        except BadInputError as error:
            raise BadInputError(f"{name}: {error}") from None
    if not settings.retain_seconds:
        raise BadInputError("retain must be longer than zero")
    _check_window(settings.window)
    check_timezone(settings.timezone)


def _check_model(settings: Settings) -> None:
    model = settings.model
    if len(model) > MAX_MODEL_CHARACTERS:
        raise BadInputError(f"the model is over the limit of {MAX_MODEL_CHARACTERS:,} characters")
    is_known = (
        model in ("none", "default") or HUB_NAME.fullmatch(model) or settings.has_model_folder
    )
    if not (is_known and model.isprintable()):
        raise BadInputError(
            f"unknown model {model!r}; give none, default, a Hugging Face name (OWNER/NAME), "
            "or a folder's full path"
        )


def _check_filter(settings: Settings) -> None:
    if settings.match:
        try:
            parse(settings.match)
        except MalformedError as error:
            raise BadInputError(f"match: {error}") from None
    if len(settings.ignore_source) > MAX_IGNORED_SOURCES:
        raise BadInputError(f"the ignored sources are over the limit of {MAX_IGNORED_SOURCES}")
    if any(len(name) > MAX_SOURCE_CHARACTERS for name in settings.ignore_source):
        raise BadInputError(
            f"an ignored source is over the limit of {MAX_SOURCE_CHARACTERS} characters"
        )


def _check_window(window: str) -> None:
    seconds = duration_seconds(window)
    whole = seconds >= 1 and seconds.is_integer()
    if not whole or (DAY_SECONDS % seconds and seconds % DAY_SECONDS):
        raise BadInputError(f"the window {window} must divide a day (15m) or be whole days (7d)")
    if seconds > 366 * DAY_SECONDS:
        raise BadInputError("the window is over the limit of 366 days")
