"""Answering a search. Each candidate is read from the store, and judged as by a filter."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, islice
from typing import TypeVar

import msgspec

from pnr_service.model.matching.matcher import Matcher, matcher_for
from pnr_service.model.matching.syntax import parse
from pnr_service.model.matching.words import Passage, article_passages
from pnr_service.model.messages import Summary
from pnr_service.ports import Backend, Store
from pnr_service.ports.index import Candidate, Kind, Section
from pnr_service.search.hits import ArticleHit, UpdateHit, excerpts, marked, with_marks
from pnr_service.search.indexing import KINDS, catch_up, update_passages
from pnr_service.storage import searchable
from pnr_service.storage.headers import list_topics, require_topic
from pnr_service.storage.transaction import Transaction

H = TypeVar("H")
Judge = Callable[[Store, Matcher, Candidate], H | None]

# How much a request will index before it answers with what there is.
INDEXED_PER_REQUEST = 2000
# Past this many candidates that are no hits, a page ends early and says where to go on.
_MISSES_PER_PAGE = 1000


class Results(msgspec.Struct, frozen=True, kw_only=True):
    """Latest first. A cursor asks for the next page of its kind."""

    updates: list[UpdateHit]
    articles: list[ArticleHit]
    next_updates: str | None
    next_articles: str | None
    # False while the index is still being built.
    complete: bool


def search(
    backend: Backend,
    expression: str,
    *,
    topic: str | None = None,
    kinds: Sequence[Kind] = KINDS,
    before: int | None = None,
    limit: int = 20,
) -> Results:
    finder = _Finder(backend, expression, topic)
    steps = accumulate(catch_up(backend, topic, kinds))
    complete = all(done <= INDEXED_PER_REQUEST for done in steps)
    updates, next_updates = finder.page("update", _update_hit, before, limit * ("update" in kinds))
    articles, next_articles = finder.page(
        "article", _article_hit, before, limit * ("article" in kinds)
    )
    return Results(
        updates=updates,
        articles=articles,
        next_updates=next_updates,
        next_articles=next_articles,
        complete=complete,
    )


def matching_summaries(
    backend: Backend, expression: str, topic: str, before_batch: int | None, count: int
) -> list[Summary]:
    """One topic's whole updates, latest first."""
    finder = _Finder(backend, expression, topic)
    before = place_of_batch(backend, topic, before_batch)
    found = (hit for _, hit in finder.judged("update", _summary, before, count) if hit)
    return list(islice(found, count))


def place_of_batch(backend: Backend, topic: str, batch: int | None) -> int | None:
    """The cursor for the updates before a batch. It first indexes all of the topic's updates."""
    for _ in catch_up(backend, topic, ["update"]):
        pass
    if batch is None or batch >= 2**63:
        return None
    return backend.search_index.place_of(Section(topic, "update"), max(batch, 0))


class _Finder:
    def __init__(self, backend: Backend, expression: str, name: str | None) -> None:
        parse(expression)
        store = backend.store
        topics = list_topics(store) if name is None else [require_topic(Transaction(store), name)]
        self._backend, self._name = backend, name
        self._matchers = {t.name: matcher_for(expression, t.settings.language) for t in topics}

    def page(
        self, kind: Kind, judge: Judge[H], before: int | None, limit: int
    ) -> tuple[list[H], str | None]:
        hits: list[H] = []
        judged = self.judged(kind, judge, before, limit + 1) if limit else ()
        for count, (candidate, hit) in enumerate(judged):
            if (hit and len(hits) == limit) or count - len(hits) == _MISSES_PER_PAGE:
                return hits, str(candidate.place + 1)
            hits += [hit] if hit else []
        return hits, None

    def judged(
        self, kind: Kind, judge: Judge[H], before: int | None, step: int
    ) -> Iterator[tuple[Candidate, H | None]]:
        trees = {matcher.language: matcher.tree for matcher in self._matchers.values()}
        while True:
            candidates = self._backend.search_index.find(trees, kind, self._name, before, step)
            for candidate in candidates:
                matcher = self._matchers.get(candidate.topic)
                yield candidate, judge(self._backend.store, matcher, candidate) if matcher else None
            if len(candidates) < step:
                return
            before, step = candidates[-1].place, min(2 * step, _MISSES_PER_PAGE)


def _summary(store: Store, matcher: Matcher, candidate: Candidate) -> Summary | None:
    _, topic, number = candidate
    update = searchable.read_updates(Transaction(store), topic, [number]).get(number)
    if update and matcher.matches(update_passages(update.summary, matcher.language)):
        return update.summary
    return None


def _update_hit(store: Store, matcher: Matcher, candidate: Candidate) -> UpdateHit | None:
    if (summary := _summary(store, matcher, candidate)) is None:
        return None
    passages, count = update_passages(summary, matcher.language), len(summary.sentences)
    return UpdateHit(
        topic=summary.topic,
        batch=summary.batch,
        window=summary.window,
        excerpts=with_marks(matcher, passages[:count]) or [marked(matcher, passages[0])],
        labels=with_marks(matcher, passages[count:]),
    )


def _article_hit(store: Store, matcher: Matcher, candidate: Candidate) -> ArticleHit | None:
    _, topic, number = candidate

    def matching(number: int) -> tuple[searchable.StoredArticle, list[Passage]] | None:
        if article := searchable.read_articles(Transaction(store), topic, [number]).get(number):
            passages = article_passages(article.body.title, article.body.text, matcher.language)
            return (article, passages) if matcher.matches(passages) else None
        return None

    if (found := matching(number)) is None:
        return None
    (document, body), passages = found
    citation = document.citation
    versions = searchable.versions_from(store, topic, citation.id, number)
    # Of several versions in a row that match, the last stands for all.
    if not versions or (versions[1:] and matching(versions[1].document)):
        return None
    title = passages.pop(0) if body.title.strip() else Passage("", matcher.language)
    return ArticleHit(
        topic=topic,
        batch=versions[0].batch,
        id=citation.id,
        published=citation.published,
        source=citation.source,
        url=citation.url,
        title=marked(matcher, title),
        excerpts=excerpts(matcher, passages),
    )
