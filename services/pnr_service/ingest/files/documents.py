"""From the records of a table, a sheet or a JSON file to documents."""

import json
import logging
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from pnr_service.errors import BadInputError
from pnr_service.ingest.files.date_order import Order, YearLast, orders_shown, settled, year_last
from pnr_service.ingest.files.fields import Fields, document_fields, flattened
from pnr_service.ingest.files.names import OWN_NAMES, TEXT_ROLES, own_spelling, roles_of
from pnr_service.ingest.files.records import Link, Parsed, Record, Source
from pnr_service.ingest.files.replies import error_in_reply
from pnr_service.model.messages import Rejection

log = logging.getLogger(__name__)

_WORDS_OF_PROSE = 12
_LOGIN = re.compile(r"(?<=://)[^/?#]*@")


class _Draft(NamedTuple):
    record: Record
    fields: Fields
    date: YearLast | None

    @property
    def has_text(self) -> bool:
        return bool(self.fields.get("text") or self.fields.get("html"))

    @property
    def link(self) -> Link | None:
        """Where its missing text could be fetched."""
        url = self.fields.get("url")
        if not isinstance(url, str) or self.has_text:
            return None
        url = f"https://{url}" if url.lower().startswith("www.") else url
        return Link(url.strip(), str(self.fields.get("title", "")))

    @property
    def is_only_a_link(self) -> bool:
        return bool(self.link) and "title" not in self.fields

    def must_wait(self, source: Source) -> bool:
        return bool(self.date or (self.link if source.fetch else self.is_only_a_link))


def read_records(records: Iterable[Record | Rejection], source: Source) -> Iterator[Parsed]:
    """In order. All that follows a link or a date like 6/4/2010 waits for the end of the file."""
    waiting: list[_Draft | Rejection] = []
    count = 0
    for one in _drafts(records, source):
        if waiting or (isinstance(one, _Draft) and one.must_wait(source)):
            waiting.append(one)
        else:
            count += 1
            yield one if isinstance(one, Rejection) else _accept(one, source)
    drafts = [one for one in waiting if isinstance(one, _Draft)]
    # A JSON object is rejected by itself, so that it can be mended and retried.
    is_list = all(one.is_only_a_link and "{" not in one.record.text for one in drafts)
    if drafts and is_list and not count and not source.fetch:
        cause = "this is a list of links, with no text, html or title; --fetch downloads them"
        yield source.refuse(cause, "\n".join(one.fields["url"] for one in drafts))
        yield from (one for one in waiting if isinstance(one, Rejection))
        return
    shown = orders_shown(one.date for one in drafts if one.date)
    pages = source.fetch([one.link for one in drafts if one.link]) if source.fetch else None
    for one in waiting:
        if isinstance(one, Rejection):
            yield one
        else:
            yield _finish(one, shown, next(pages) if pages and one.link else None, source)


def _drafts(records: Iterable[Record | Rejection], source: Source) -> Iterator[_Draft | Rejection]:
    unseen, has_records, has_warned = dict(source.columns), False, False
    for record in records:
        if isinstance(record, Rejection):
            yield record
            continue
        has_records = True
        if unseen:
            roles = roles_of(tuple(flattened(record.fields, source.columns)), source.columns)
            unseen = {field: name for field, name in unseen.items() if field not in roles}
        if (fields := document_fields(record.fields, source.columns)) is None:
            continue
        draft = _Draft(record, fields, year_last(fields.get("published")))
        if not draft.has_text and not has_warned and (name := _unread_prose(record, source)):
            has_warned = True
            log.warning(
                "%s: %r is not read; if it holds the articles, give --column %r",
                *(source.name, name, f"text={name}"),
            )
        yield draft
    if has_records:
        for name in unseen.values():
            yield source.refuse(f"no record has a field named {name} for --column")


def _unread_prose(record: Record, source: Source) -> str | None:
    roles = roles_of(tuple(record.fields), source.columns)
    if not TEXT_ROLES.isdisjoint(roles):
        return None
    for name, value in record.fields.items():
        is_prose = isinstance(value, str) and value.count(" ", 0, 1000) >= _WORDS_OF_PROSE - 1
        if is_prose and not any(name in names for names in roles.values()):
            return name[:100]
    return None


def _finish(
    draft: _Draft, shown: set[Order], page: Mapping[str, str] | str | None, source: Source
) -> Parsed:
    fields, place = draft.fields, draft.record.place
    try:
        if draft.date:
            fields["published"] = settled(draft.date, source.order, shown)
    except BadInputError as error:
        return _refuse(draft, f"published: {error}", source)
    if isinstance(page, Mapping):
        given = {name: value for name, value in fields.items() if value}
        # Links are published, so they must not keep the login that fetched them.
        given["url"] = _LOGIN.sub("", given["url"])
        return _accept(draft._replace(fields={**page, **given}), source)
    if draft.is_only_a_link:
        hint = "the document has no text, html or title; give --fetch to download its link"
        return _refuse(draft, f"cannot fetch the link: {page}" if page else hint, source)
    if page:
        log.warning("%s %s: kept the headline alone: %s", source.name, place, page)
    return _accept(draft, source)


def _accept(draft: _Draft, source: Source) -> Parsed:
    record = draft.record
    if not draft.has_text and (error := error_in_reply(record.fields, draft.fields)):
        return _refuse(draft, f"this is an API's error, not articles: {error}", source)
    # Unread members count towards the limit on nesting, as they do in a message.
    fields = {**_others(record), **draft.fields} if record.text else draft.fields
    return source.accept(fields, lambda: _as_json(draft), record.place)


def _refuse(draft: _Draft, cause: str, source: Source) -> Rejection:
    topic = draft.fields.get("topic")
    return source.about(topic).refuse(cause, _as_json(draft), draft.record.place)


def _others(record: Record) -> dict[str, Any]:
    members = record.fields.items()
    return {name: value for name, value in members if own_spelling(name) not in OWN_NAMES}


def _as_json(draft: _Draft) -> str:
    """The record in a form that `pnr rejected retry` reads as this file was read."""
    found = {name: value for name, value in draft.fields.items() if value}
    others = _others(draft.record)
    own = [value for name, value in draft.record.fields.items() if name not in others]
    if draft.record.text and all(value in own for value in found.values()):
        return draft.record.text
    try:
        return json.dumps(found | others, ensure_ascii=False)
    except RecursionError:
        return draft.record.text
