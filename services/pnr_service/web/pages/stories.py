"""The front page of stories, and each story's own."""

import math
from typing import Annotated, NamedTuple

from anyio import to_thread
from fastapi import APIRouter, Query, Request
from starlette.responses import RedirectResponse, Response

from pnr_service.errors import NotFoundError
from pnr_service.model.stories import MARKINGS, Marking
from pnr_service.model.wording import seconds_of
from pnr_service.ports import Store
from pnr_service.storage.headers import list_topics, require_topic
from pnr_service.storage.transaction import MissingValueError, Transaction
from pnr_service.topics.stories import listing
from pnr_service.topics.stories.today import Card, Today, stories_of_today
from pnr_service.web.bodies import Form
from pnr_service.web.dependencies import TheService, TopicName
from pnr_service.web.links import story_link, topic_link
from pnr_service.web.pages.coverage import Bar, coverage
from pnr_service.web.pages.figures import figure_charts
from pnr_service.web.rendering import render

router = APIRouter()

Page = Annotated[int, Query(ge=1, le=10_000)]
DocumentNumber = Annotated[int | None, Query(ge=0, lt=2**53)]

_TOPICS_PER_PAGE = 6
_CARDS_PER_PAGE = 36
_LISTED_PER_PAGE = 50
_DORMANT_SECONDS = 2 * 86_400


class Section(NamedTuple):
    today: Today
    cards: list[tuple[Card, list[Bar]]]


class Front(NamedTuple):
    sections: list[Section]
    page: int
    pages: int


def front(store: Store, page: int = 1) -> Front:
    """A page of the topics that have stories, by name but the dormant ones last."""
    topics = [topic for topic in list_topics(store) if topic.settings.stories]
    times = {topic.name: topic.progress.time if topic.progress else 0.0 for topic in topics}
    awake_since = max(times.values(), default=0.0) - _DORMANT_SECONDS
    names = sorted(times, key=lambda name: (times[name] < awake_since, name.casefold()))
    pages = max(1, math.ceil(len(names) / _TOPICS_PER_PAGE))
    page = min(page, pages)
    shown, sections = names[(page - 1) * _TOPICS_PER_PAGE :][:_TOPICS_PER_PAGE], []
    for name in shown:
        try:
            sections.append(_section(store, name, _CARDS_PER_PAGE // len(shown)))
        except (NotFoundError, MissingValueError):
            continue  # deleted just now, or damaged
    return Front(sections, page, pages)


@router.get("/stories")
async def all_stories_page(request: Request, service: TheService, page: Page = 1) -> Response:
    def show() -> Response:
        return render(request, "stories/all.html", front=front(service.store, page))

    return await to_thread.run_sync(show, limiter=service.ranking_turn)


@router.get("/topics/{topic}/stories")
async def stories_page(
    request: Request, service: TheService, name: TopicName, page: Page | None = None
) -> Response:
    """Today's, or with `page` a list of all."""

    def today() -> Response:
        section = _section(service.store, name)
        return render(request, "stories/today.html", section=section)

    def listed(page: int) -> Response:
        topic, end = require_topic(Transaction(service.store), name), page * _LISTED_PER_PAGE
        found = listing.list_stories(service.store, name, limit=end + 1)
        shown, has_more = found[end - _LISTED_PER_PAGE : end], len(found) > end
        return render(
            request, "stories/list.html", topic=topic, stories=shown, page=page, has_more=has_more
        )

    return await to_thread.run_sync(
        lambda: listed(page) if page else today(), limiter=service.ranking_turn
    )


@router.get("/topics/{topic}/stories/{story_id}")
async def story_page(
    request: Request,
    service: TheService,
    name: TopicName,
    story_id: str,
    document: DocumentNumber = None,
    all_articles: bool = False,
) -> Response:
    def show() -> Response:
        story = listing.show_story(service.store, name, story_id, document)
        if story.id != story_id:
            return RedirectResponse(story_link(name, story.id, document=document), 303)
        topic = require_topic(Transaction(service.store), name)
        counts = [(seconds_of(turn.window.start), turn.documents) for turn in story.timeline]
        told = {(turn.batch, one.text) for turn in story.timeline for one in turn.sentences}
        return render(
            request,
            "stories/story.html",
            topic=topic,
            story=story,
            document=document,
            all_articles=all_articles,
            charts=figure_charts(service, topic, told),
            bars=coverage(counts, counts[-1][0], topic.settings),
        )

    return await to_thread.run_sync(show, limiter=service.ranking_turn)


@router.post("/topics/{topic}/stories/{story_id}/{action}")
def mark_from_page(
    service: TheService,
    name: TopicName,
    story_id: str,
    action: Marking,
    form: Form,
    document: DocumentNumber = None,
) -> Response:
    story = listing.mark_story(service.store, name, story_id, MARKINGS[action], document)
    lists = {"home": "/", "all": "/stories", "today": topic_link(name, "/stories")}
    if place := lists.get(form.get("from", "")):
        return RedirectResponse(f"{place}#story-{story.id}", 303)
    return RedirectResponse(story_link(name, story.id, document=document), 303)


def _section(store: Store, name: str, most_cards: int | None = None) -> Section:
    today = stories_of_today(store, name, most_cards)

    def chart(card: Card) -> list[Bar]:
        counts = ((chapter.time, len(chapter.documents)) for chapter in card.chapters)
        return coverage(counts, today.time or card.time, today.topic.settings)

    return Section(today, [(card, chart(card)) for card in today.cards])
