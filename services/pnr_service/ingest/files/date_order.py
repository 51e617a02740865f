"""Whether 6/4/2010 is in June or in April, by a flag or by the file's other dates."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Literal, NamedTuple

from pnr_service.errors import AmbiguousDateError, BadInputError
from pnr_service.model.dates import LONGEST_DATE, format_instant, parse_instant

Order = Literal["day", "month"]

# A weekday or a time may come first.
_YEAR_LAST = re.compile(
    r"(?:[^\W\d]++\.?,? )?(?P<clock>\d\d?:\d\d(?::\d\d)?(?: ?[ap]m)?,? )?"
    r"(?P<first>\d\d?)(?P<mark>\. |[/. -])(?P<second>\d\d?)(?P=mark)(?P<year>\d{4}|\d\d)(?![\d:])"
    r"(?P<rest>.*)",
    re.IGNORECASE,
)
_FIRST_YEAR_OF_LAST_CENTURY = 69


class YearLast(NamedTuple):
    text: str
    first: int
    second: int
    year: str
    clock: str

    def written(self, order: Order) -> str:
        day, month = (self.first, self.second) if order == "day" else (self.second, self.first)
        year = int(self.year)
        if len(self.year) == 2:
            year += 2000 if year < _FIRST_YEAR_OF_LAST_CENTURY else 1900
        return f"{year:04}-{month:02}-{day:02} {self.clock}".strip()

    @property
    def only_order(self) -> Order | None:
        if (self.first > 12) == (self.second > 12):
            return None
        return "day" if self.first > 12 else "month"


def year_last(date: object) -> YearLast | None:
    if not isinstance(date, str) or len(date) > LONGEST_DATE:
        return None
    text = " ".join(date.split())
    if not (match := _YEAR_LAST.fullmatch(text)):
        return None
    clock = f"{match['clock'] or ''}{match['rest']}".strip(" ,")
    # With two digits for the hour, most dates become ISO 8601, which is read far faster.
    clock = f"0{clock}" if clock[1:2] == ":" else clock
    return YearLast(text, int(match["first"]), int(match["second"]), match["year"], clock)


def orders_shown(dates: Iterable[YearLast]) -> set[Order]:
    """The orders that some date can only be read in. One settles the file; two contradict."""
    distinct = {date._replace(text="", clock="") for date in dates}
    # 25/03/26 might begin with its year, unless the first numbers vary more than the last.
    ends_in_year = len({date.year for date in distinct}) < len({date.first for date in distinct})
    shown: set[Order] = set()
    for date in distinct:
        order = date.only_order
        if order and (order == "month" or ends_in_year or int(date.year) > 31):
            with suppress(BadInputError):  # a slip such as 31/02/2026 shows nothing
                parse_instant(date.written(order))
                shown.add(order)
    return shown


def settled(date: YearLast, given: Order | None, shown: set[Order]) -> str:
    """The date with its year first, if its order is known or does not matter."""
    if given and date.only_order not in (None, given):
        raise BadInputError(f"the date {date.text!r} does not fit --{given}-first")
    order = given or (next(iter(shown)) if len(shown) == 1 else None)
    if order:
        with suppress(BadInputError):
            return format_instant(parse_instant(date.written(order)), exact=True)
    try:
        parse_instant(date.text)
    except AmbiguousDateError:
        if order:
            raise BadInputError(f"cannot read the date {date.text!r}") from None
        why = "the file has dates in both orders" if shown else "which is the day?"
        raise BadInputError(
            f"the date {date.text!r} is ambiguous ({why}); "
            "give --day-first or --month-first, or write it as year-month-day"
        ) from None
    return date.text
