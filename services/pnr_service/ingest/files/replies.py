"""Telling a news API's reply, which holds lists of articles, from an article."""

import re
from collections.abc import Mapping
from typing import Any

from pnr_service.ingest.files.fields import flattened
from pnr_service.ingest.files.names import CONTENT_ROLES, Columns, bare, roles_of

# As in {"response": {"results": [...]}}.
DEEPEST_LIST = 3

_LIST_NAMES = {
    *("articles", "results", "docs", "documents", "data", "value", "items", "news", "newsresults"),
    *("posts", "stories", "entries", "hits", "feed", "records"),
}
_LIST_OF_OBJECTS = re.compile(r'"([^"\\]{1,50})"\s*+:\s*+\[\s*+\{')
_OWN_TEXT = re.compile(r'"(?:text|body|content|html)"\s*+:\s*+"', re.IGNORECASE)


def opens_reply(start: str) -> bool:
    """From its start alone: whether an object comes to a usual list before any text."""
    lists = _LIST_OF_OBJECTS.finditer(start) if start.startswith("{") else ()
    first = next((one for one in lists if bare(one[1]) in _LIST_NAMES), None)
    return first is not None and not _OWN_TEXT.search(start, 0, first.start())


def is_reply(value: Mapping[str, Any], columns: Columns) -> bool:
    if not any(type(member) in (list, dict) for member in value.values()):
        return False
    flat = flattened(value, columns)
    roles = roles_of(tuple(flat), columns)
    filled = {
        role for role, keys in roles.items() if any(isinstance(flat[key], str) for key in keys)
    }
    if "text" in filled or "html" in filled:
        return False
    if filled & CONTENT_ROLES:
        # An export may have a title, and an article may list related ones.
        return "url" not in filled and any(
            bare(name) in _LIST_NAMES and isinstance(member, list) and member
            and is_article(member[0], columns)
            for name, member in value.items()
        )  # fmt: skip
    return _has_list(value, columns, DEEPEST_LIST)


def lists_articles(name: str, first: object, columns: Columns) -> bool:
    """Whether a list is to be read, by its name or else by its first item."""
    is_usual = bare(name) in _LIST_NAMES and not isinstance(first, str | int | float)
    return is_usual or is_article(first, columns, fields_needed=2)


def is_article(value: object, columns: Columns, *, fields_needed: int = 1) -> bool:
    if not isinstance(value, dict):
        return False
    roles = roles_of(tuple(flattened(value, columns)), columns).keys()
    is_enough = "text" in roles or len(roles - {"id"}) >= fields_needed
    return is_enough and not CONTENT_ROLES.isdisjoint(roles)


def error_in_reply(record: Mapping[str, Any], fields: Mapping[str, Any]) -> str | None:
    """What an API said in place of articles, such as that a key has expired."""
    if "title" in fields:
        return None
    inner = [record.get(name) for name in ("error", "response", "results", "fault")]
    for holder in [record, *inner]:
        for name in ("message", "faultstring", "error", "errors"):
            said = holder.get(name) if isinstance(holder, dict) else None
            said = said[0] if isinstance(said, list) and said else said
            is_error = name != "message" or holder is not record or record.get("status") == "error"
            if isinstance(said, str) and is_error:
                return said[:300]
    return None


def _has_list(value: Mapping[str, Any], columns: Columns, levels: int) -> bool:
    for name, member in value.items():
        if isinstance(member, list) and lists_articles(
            name, member[0] if member else None, columns
        ):
            return True
        if isinstance(member, dict) and levels > 1 and _has_list(member, columns, levels - 1):
            return True
    return False
