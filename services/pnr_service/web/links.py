"""Addresses of topics and documents. Each survives browsers and proxies, whatever the name."""

import re
from urllib.parse import quote, unquote, urlencode

from starlette.datastructures import QueryParams

from pnr_service.storage.records import Topic

UPDATES_PER_PAGE = 20
# Proxies refuse long URLs.
_QUOTED_CHARACTERS = 120
# Stands in the path for a name that is given as ?topic= or ?id=.
PLACEHOLDER = "-"
# Browsers resolve dot segments, and proxies decode or refuse these characters.
_FRAGILE = re.compile(r"^\.\.?$|[/\\%;]")


def topic_link(name: str, rest: str = "", **query: object) -> str:
    return _link("topic", name, rest, query)


def briefing_link(name: str, rest: str = "", **query: object) -> str:
    return _link("briefing", name, rest, query)


def _link(kind: str, name: str, rest: str, query: dict[str, object]) -> str:
    if _FRAGILE.search(name):
        return with_query(f"/{kind}s/{PLACEHOLDER}{rest}", **{kind: name}, **query)
    return with_query(f"/{kind}s/{quote(name, safe='')}{rest}", **query)


def story_link(topic: str, story: str, rest: str = "", **query: object) -> str:
    return topic_link(topic, f"/stories/{quote(story, safe='')}{rest}", **query)


def document_link(topic: str, document_id: str, batch: int | None = None, quote: str = "") -> str:
    """With a `quote`, it opens the version that holds it, at that place."""
    opening = quote[:_QUOTED_CHARACTERS]
    length = len(quote) if quote != opening else None
    link = topic_link(
        topic,
        f"/documents/{PLACEHOLDER}",
        id=document_id,
        batch=batch,
        quote=opening,
        length=length,
    )
    return f"{link}#quoted" if quote else link


def update_link(topic: Topic, batch: int) -> str:
    """To a batch's place in the timeline."""
    skipped = max(0, topic.last_batch - batch) // UPDATES_PER_PAGE * UPDATES_PER_PAGE
    before = topic.last_batch + 1 - skipped if skipped else None
    return f"{topic_link(topic.name, before=before)}#batch-{batch}"


def with_query(path: str, /, **query: object) -> str:
    given = {name: value for name, value in query.items() if value not in (None, "")}
    return f"{path}?{urlencode(given)}" if given else path


def named(segment: str, query: QueryParams, parameter: str) -> str:
    """The name in the query or else in a path segment, which routing has left encoded."""
    return query.get(parameter) or unquote(segment)
