"""A batch's articles, by outlet."""

from collections import Counter
from itertools import groupby

import msgspec

from pnr_service.errors import NotFoundError
from pnr_service.model.documents import outlet
from pnr_service.model.wording import source_name
from pnr_service.ports import Store
from pnr_service.storage.headers import require_topic
from pnr_service.storage.keys import TopicKeys
from pnr_service.storage.records import Batch, Body, StoredDocument, decompress
from pnr_service.storage.transaction import Transaction, consult

ARTICLES_PER_PAGE = 200
_TITLE_CHARACTERS = 120


class ListedArticle(msgspec.Struct, frozen=True, kw_only=True):
    id: str
    # Or the start of its text. None for a copy whose original has expired.
    title: str | None
    url: str | None
    published: str
    is_copy: bool


class Outlet(msgspec.Struct, frozen=True):
    name: str
    # In the whole batch.
    documents: int
    articles: list[ListedArticle]


class Outlets(msgspec.Struct, frozen=True):
    """The outlet with the most documents comes first."""

    outlets: list[Outlet]
    # The next page's number.
    next: int | None


def articles_by_outlet(store: Store, name: str, batch: int, page: int = 1) -> Outlets:
    def look(transaction: Transaction) -> Outlets:
        topic = require_topic(transaction, name)
        if batch not in topic.retained_batches:
            raise NotFoundError(f"there is no batch {batch} of {name!r}")
        keys = TopicKeys(topic.name)
        numbers = transaction.load([keys.batch(batch)], Batch)[0].tally.numbers
        loaded = transaction.load(map(keys.document, numbers), StoredDocument)
        documents = dict(zip(numbers, loaded, strict=True))
        outlets = {n: outlet(one.citation.source, one.citation.url) for n, one in documents.items()}
        counts = Counter(outlets.values())
        order = sorted(numbers, key=lambda n: (-counts[outlets[n]], outlets[n], documents[n].time))
        shown = order[(page - 1) * ARTICLES_PER_PAGE : page * ARTICLES_PER_PAGE]
        holders = (n if (first := documents[n].original) is None else first for n in shown)
        bodies = dict(zip(shown, transaction.read(map(keys.body, holders)), strict=True))
        listed = []
        for key, group in groupby(shown, outlets.__getitem__):
            members = list(group)
            citation = documents[members[0]].citation
            articles = [_listed(documents[n], bodies[n]) for n in members]
            listed.append(Outlet(source_name(citation.source, citation.url), counts[key], articles))
        return Outlets(listed, page + 1 if page * ARTICLES_PER_PAGE < len(order) else None)

    return consult(store, look)


def _listed(document: StoredDocument, stored_body: bytes | None) -> ListedArticle:
    citation = document.citation
    return ListedArticle(
        id=citation.id,
        title=_title(decompress(stored_body, Body)) if stored_body else None,
        url=citation.url,
        published=citation.published,
        is_copy=document.original is not None,
    )


def _title(body: Body) -> str:
    if body.title or len(body.text) <= _TITLE_CHARACTERS:
        return body.title or " ".join(body.text.split())
    words = body.text[:_TITLE_CHARACTERS].split()
    return " ".join(words[:-1] or words) + "…"
