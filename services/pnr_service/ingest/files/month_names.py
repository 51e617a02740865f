"""Dates that a feed's server wrote in its own language, such as "Mo, 02 Mär 2026 09:00"."""

import re
import unicodedata
from functools import cache
from importlib import import_module

from pnr_engine import LANGUAGES
from pnr_service.model.dates import LONGEST_DATE

_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july", "august", "september"),
    *("october", "november", "december"),
)
_DAY_FIRST = re.compile(
    r"(?<![\d:])(?P<day>\d\d?)(?:er|º|\.)?[ -](?:de |d')?(?P<month>[^,]{2,20}?),?(?: de)?[ -]"
    r"(?P<year>\d{4})(?!\d)"
)
_MONTH_FIRST = re.compile(r"(?P<month>[^\s\d,]{2,20}) (?P<day>\d\d?),? (?P<year>\d{4})(?!\d)")
# What follows the clock must be understood, since it may be a zone.
_TIME = re.compile(r"\D*?(?:(\d\d?)[:h.](\d\d)(:\d\d)?(?: ?(?:Uhr|uur|hs?)\b\.?)?(.*))?")
_ZONES = {"MEZ": "CET", "MESZ": "CEST", "МСК": "MSK"}
# Beyond the engine's. Croatian must be here: its "listopad" is not the Polish one.
_ALSO_KNOWN = {"hr", "pl", "cs", "sk", "sl", "uk", "bg", "ja", "ko", "zh", "vi", "nb", "he", "th"}


def with_numbered_month(date: str, language: str = "") -> str:
    """The date as year-month-day and its time, or "" if its month is not certain."""
    date = " ".join(date.split()) if len(date) <= LONGEST_DATE else ""
    found = _DAY_FIRST.search(date) or _MONTH_FIRST.search(date)
    time = found and _TIME.fullmatch(date, found.end())
    if not found or not time:
        return ""
    name, language = _plain(found["month"]), re.split("[-_]", language.strip().lower())[0]
    known = sorted({*LANGUAGES, *_ALSO_KNOWN})
    months = (language in known and _names(language).get(name)) or {
        month for each in known for month in _names(each).get(name, ())
    }
    if len(months) != 1:
        return ""
    day = f"{found['year']}-{min(months):02}-{found['day']:0>2}"
    hour, minute, second, rest = time.groups("")
    zone = _ZONES.get(rest.strip(), rest.strip())
    return f"{day} {hour:0>2}:{minute}{second} {zone}".strip() if hour else day


@cache
def _names(language: str) -> dict[str, set[int]]:
    """dateparser's own reading would take "mar" for a Tuesday, and fill in missing parts."""
    try:
        words = import_module(f"dateparser.data.date_translation_data.{language}").info
    except ModuleNotFoundError:
        return {}
    names: dict[str, set[int]] = {}
    for number, month in enumerate(_MONTHS, 1):
        for name in words[month]:
            names.setdefault(_plain(name), set()).add(number)
    return names


def _plain(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name.casefold().replace(".", ""))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
