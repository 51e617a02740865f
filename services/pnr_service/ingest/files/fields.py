"""From a row or a JSON object, under whatever names, to the fields of a document."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from pnr_service.errors import AmbiguousDateError, BadInputError
from pnr_service.ingest.files.names import OWN_NAMES, Columns, own_spelling, roles_of
from pnr_service.model.dates import parse_instant
from pnr_service.model.documents import MAX_DOCUMENT_BYTES

Fields = dict[str, Any]

# Objects whose members count as the record's own.
_CONTAINERS = ("fields", "_source", "attributes")
# Where an object keeps its text: {"name": "Dunmere Post"}, {"main": "Bridge shut"}.
_INNER_NAMES = {
    "source": ("name", "title", "displayName", "domain", "uri", "id"),
    "title": ("main", "rendered"),
    "text": ("rendered", "content"),
    "summary": ("rendered", "content"),
    "url": ("href",),
}
_PLACEHOLDER = re.compile(r"(?i:n/?a|none|null|nan|-+|#N/A)|ONLY AVAILABLE IN [A-Z ]+ PLANS?")
_WITHHELD = "ONLY AVAILABLE IN "
# How pandas writes an API's source to a table.
_OBJECT_IN_A_CELL = re.compile(r"""\{.{0,200}?["']name["']: ?(["'])(.{1,200}?)\1[,}]""")
_ADDRESS = re.compile(r"(?:https?://|www\.)\S", re.IGNORECASE)
_CLOCK = re.compile(r"\d\d?:\d\d(?::\d\d)?(?: ?[A-Za-z.]{1,5}){0,2}(?: ?[+-][\d:]{2,5})?")
_FEWEST_WORDS_OF_TEXT = 6
# GDELT writes "1 , 200 evacuated , mayor says".
_SPACED_NUMBER = re.compile(r"(?<=\d) (,(?= \d{3}\b)|\.(?= \d)) ")
_SPACED_MARK = re.compile(r" (?=[,.:;!?%)](?: |$))|(?<=[($]) ")


def flattened(record: Mapping[str, Any], columns: Columns = ()) -> Mapping[str, Any]:
    """The record with its containers opened, and with each path that `--column` names."""
    for name in _CONTAINERS:
        if isinstance(inner := record.get(name), dict):
            roles = roles_of(tuple(record), columns)
            if "text" not in roles and "html" not in roles:
                record = {**inner, **record}
    for _, path in columns:
        if "." in path and path not in record and (value := _at(record, path)) is not None:
            record = {**record, path: value}
    return record


def document_fields(record: Mapping[str, Any], columns: Columns = ()) -> Fields | None:
    """The fields under their own names, or None for an article that its API has withdrawn."""
    flat = flattened(record, columns)
    roles = roles_of(tuple(flat), columns)
    chosen = dict(columns)
    found: Fields = {}
    is_foreign = False
    for role, keys in roles.items():
        if candidates := list(_candidates(flat, role, keys, is_chosen=role in chosen)):
            key, value = _best(candidates, role)
            found[role] = value
            is_foreign |= value is not record.get(key) or own_spelling(key) not in OWN_NAMES
    if found.get("title") == "[Removed]" and is_foreign:
        return None
    fields = {role: value for role, value in found.items() if role in OWN_NAMES}
    if (date := _date(found)) is not None:
        fields["published"] = date
    # An API's titles and text hold markup and entities. A record with a `text` is taken as typed.
    is_plain = not is_foreign or any(own_spelling(key) == "text" for key in roles.get("text", ()))
    if isinstance(text := fields.get("text", ""), str) and len(text) <= MAX_DOCUMENT_BYTES:
        fields["text"] = _text(found, is_plain=is_plain)
    if not is_plain and isinstance(fields.get("title"), str):
        fields["title"] = _title(fields, is_spaced="seendate" in flat)
    return fields


def _best(candidates: list[tuple[str, Any]], role: str) -> tuple[str, Any]:
    """The first, unless it is cut short or is no date, and another is better."""
    if len(candidates) > 1:
        for key, value in candidates:
            if role == "published" and (own_spelling(key) in OWN_NAMES or _is_date(value)):
                return key, value
            if role == "text" and not (isinstance(value, str) and value.endswith(" chars]")):
                return key, value
    return candidates[0]


def _candidates(
    record: Mapping[str, Any], role: str, keys: list[str], *, is_chosen: bool
) -> Iterator[tuple[str, Any]]:
    """A wrong value under a field's own name goes on to be refused. Others are passed over."""
    for key in keys:
        value = _unwrapped(record[key], role)
        if value is None or (isinstance(value, str) and (not value or value.isspace())):
            continue
        if isinstance(value, str) and value.startswith(_WITHHELD) and _is_placeholder(value):
            continue
        if is_chosen or own_spelling(key) in OWN_NAMES or _suits(value, role):
            yield key, value


def _unwrapped(value: Any, role: str) -> Any:
    if role == "source" and isinstance(value, str) and (name := _OBJECT_IN_A_CELL.match(value)):
        return name[2]
    if isinstance(value, str) or role not in _INNER_NAMES:
        return value
    is_list_of_objects = isinstance(value, list) and value and isinstance(value[0], dict)
    inner = value[0] if is_list_of_objects and role in ("source", "url") else value
    if not isinstance(inner, dict):
        return value
    present = [inner[name] for name in _INNER_NAMES[role] if name in inner]
    texts = [each for each in present if isinstance(each, str) and each.strip()]
    if texts:
        return texts[0]
    return None if present and all(each in (None, "") for each in present) else value


def _suits(value: Any, role: str) -> bool:
    if not isinstance(value, str):
        return (
            role in ("published", "other date")
            and type(value) in (int, float)
            and (role == "published" or _is_date(value))
        )
    value = value.strip()
    match role:
        case "url":
            return _ADDRESS.match(value) is not None
        case "clock":
            return _CLOCK.fullmatch(value) is not None
        case "other date":
            return _is_date(value)
        case "possible text":
            return len(value.split(None, _FEWEST_WORDS_OF_TEXT)) >= _FEWEST_WORDS_OF_TEXT
    return not _is_placeholder(value)


def _is_placeholder(value: str) -> bool:
    return len(value) < 100 and _PLACEHOLDER.fullmatch(value) is not None


def _is_date(value: object) -> bool:
    try:
        parse_instant(value)
    except BadInputError as error:
        return isinstance(error, AmbiguousDateError)
    return True


def _date(found: Fields) -> object:
    date = found.get("published", found.get("other date"))
    if not isinstance(date, str):
        return date
    if "clock" in found and ":" not in date and not date.isdigit() and _is_date(date):
        timed = f"{date.strip()} {found['clock'].strip()}"
        date = timed if _is_date(timed) else date
    if "zone" in found:
        with suppress(ValueError, LookupError, OSError):
            moment = datetime.fromisoformat(date)
            return moment.replace(tzinfo=moment.tzinfo or ZoneInfo(found["zone"])).isoformat()
    return date


def _text(found: Fields, *, is_plain: bool) -> str:
    text: str = found.get("text") or ("" if "html" in found else found.get("possible text", ""))
    if is_plain and (text or "html" in found) and not text.rstrip().endswith("]"):
        return text
    from pnr_service.ingest.files.teasers import is_cut, pieced_together, without_markup

    if (text or "html" in found) and not is_cut(text):
        return text if is_plain else without_markup(text)
    pieces = [found.get("summary", ""), text or found.get("opening", "")]
    if max(map(len, pieces)) > MAX_DOCUMENT_BYTES:
        return "".join(pieces)
    # With no whole sentence, a headline is better than a fragment, and a fragment than nothing.
    return pieced_together(*pieces) or ("" if "title" in found else pieces[0] or pieces[1])


def _title(fields: Fields, *, is_spaced: bool) -> str:
    from pnr_service.ingest.files.teasers import without_markup

    title = without_markup(fields["title"]).strip()
    if is_spaced:
        title = _SPACED_MARK.sub("", _SPACED_NUMBER.sub(r"\1", title))
    for dash in "-–—|":
        title = title.removesuffix(f" {dash} {fields.get('source')}")
    return title


def _at(value: Any, path: str) -> Any:
    for step in path.split("."):
        value = value[0] if isinstance(value, list) and value else value
        value = value.get(step) if isinstance(value, dict) else None
    return value
