"""What the text exports of press archives have in common."""

import re
from collections.abc import Callable, Iterable, Iterator

from pnr_service.ingest.files.records import DOCUMENT_TOO_LARGE, Parsed, Source, line_span
from pnr_service.model.documents import MAX_DOCUMENT_BYTES

Article = dict[str, str]

COPYRIGHT = re.compile(
    r"^\W?(?:Copyright\b.{0,20}?(?:\d{4}|©|\(c\))|©|\(c\))|all rights reserved", re.I
)
_DAY = re.compile(
    r"[^\W\d]{3,}+\.? \d\d?,? \d{4}|\d\d?(?:\.|er)? (?:de )?[^\W\d]{3,}+\.?,? (?:de )?\d{4}"
    r"|\d{4}-\d\d-\d\d"
)
_CLOCK = re.compile(r"\d\d?:\d\d(?::\d\d)?(?: ?[AP]M)?(?: [A-Z]{2,4}\b(?:[+-]\d\d?)?)?")
# Programs that wrap text do so well before this.
_WIDEST_WRAPPED_LINE = 140
_HEADER_CHARACTERS = 2**20


def read_export(
    lines: Iterable[str],
    source: Source,
    articles_in: Callable[[list[str]], Iterable[Article]],
    ends: Callable[[str], bool],
    starts: Callable[[str], bool] = lambda _: False,
) -> Iterator[Parsed]:
    count = 0
    for first, held, is_whole in _stretches(lines, starts, ends):
        place = line_span(first, first + len(held) - 1)
        if not is_whole:
            count += 1
            yield source.refuse(DOCUMENT_TOO_LARGE, "\n".join(held), f"line {first}")
        elif any(held):
            for article in articles_in(held):
                count += 1
                yield source.accept_fields(article, place)
    if not count:
        yield source.refuse("this export lists no articles with their text; export them in full")


def date_in(line: str) -> str:
    """The date in a line that may also name a weekday and an edition, or ""."""
    from pnr_service.ingest.files.month_names import with_numbered_month
    from pnr_service.ingest.files.pages import readable_date

    day, clock = _DAY.search(line[:200]), _CLOCK.search(line[:200])
    if not day:
        return ""
    date = readable_date(day[0]) or readable_date(with_numbered_month(day[0]))
    # A zone that is not known costs the hour, not the day.
    return readable_date(date and clock and f"{date} {clock[0]}", date)


def as_text(lines: list[str]) -> str:
    """Exports either wrap their lines, or give each paragraph one with no blank line between."""
    is_wrapped = max(map(len, lines), default=0) <= _WIDEST_WRAPPED_LINE
    text = "\n".join(lines) if is_wrapped else "\n\n".join(lines)
    return re.sub(r"\n{3,}", "\n\n", text).strip()


def filled(lines: list[str]) -> list[str]:
    return list(filter(None, lines))


def _stretches(
    lines: Iterable[str], starts: Callable[[str], bool], ends: Callable[[str], bool]
) -> Iterator[tuple[int, list[str], bool]]:
    """The number of each one's first line, its lines, and whether they are all there."""
    limit = MAX_DOCUMENT_BYTES + _HEADER_CHARACTERS
    first, held, size = 1, list[str](), 0
    for number, raw in enumerate(lines, 1):
        line = raw.replace("\xa0", " ").strip("\ufeff \t\n\f")
        if starts(line):
            yield first, held, size <= limit
            first, held, size = number, [], 0
        size += len(raw)
        if size <= limit:
            held.append(line)
        if ends(line):
            yield first, held, size <= limit
            first, held, size = number + 1, [], 0
    yield first, held, size <= limit
