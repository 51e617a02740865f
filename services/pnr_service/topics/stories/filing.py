"""A batch's stories as its message shows them, and as the store keeps them."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from pnr_engine.stories.titles import choose_title
from pnr_service.model.composing import ExplainedStory
from pnr_service.model.dates import format_instant
from pnr_service.model.messages import Summary, SummaryStory
from pnr_service.model.stories import (
    Chapter,
    Headline,
    StoryRecord,
    distinct_outlets,
    fresher_headline,
    outlet_name,
)
from pnr_service.storage.stories import BatchStories, TopicStories
from pnr_service.topics.stories.sorting import Sorted
from pnr_service.topics.stories.telling import Lineup

_EXPLAINED_STORIES = 20


def continued(
    batch: Sorted, lineup: Lineup, number: int, time: float, language: str
) -> dict[str, StoryRecord]:
    """The records with this batch's chapter and title, the most important first."""
    records = {}
    for group in batch.grouping.groups:
        record, account = batch.records[group.row], lineup.accounts.get(group.row)
        analyses = [batch.new.articles[index].analysis for index in group.articles]
        told = [sentence.text for sentence in account.update.sentences] if account else []
        title = choose_title(analyses, language, told, batch.grouping.profiles.subject(group.row))
        backing = len(analyses) * title.quality
        headline = fresher_headline(record.headline, Headline(title.text, time, backing))
        records[record.id] = replace(record, headline=headline), group.importance.score
    for name, (record, _) in batch.members.items():
        records.setdefault(name, (record, 0.0))

    def with_chapter(record: StoryRecord, importance: float) -> StoryRecord:
        numbers = sorted(batch.members[record.id][1])
        citations = (batch.documents[one].citation for one in numbers)
        outlets = distinct_outlets(outlet_name(one.source, one.url) for one in citations)
        chapter = Chapter(number, time, numbers, outlets, importance)
        return replace(record, chapters=[*record.chapters, chapter]) if numbers else record

    return {name: with_chapter(*one) for name, one in records.items()}


def as_reported(record: StoryRecord, chapters: Sequence[Chapter], is_new: bool) -> SummaryStory:
    return SummaryStory(
        id=record.id,
        title=record.headline.text,
        status="new" if is_new else "continuing",
        since=format_instant(record.since),
        documents=sum(len(chapter.documents) for chapter in chapters),
        sources=len(distinct_outlets(name for chapter in chapters for name in chapter.outlets)),
    )


def file_stories(
    stories: TopicStories,
    batch: Sorted,
    lineup: Lineup,
    records: dict[str, StoryRecord],
    summary: Summary,
    times: Sequence[float],
) -> None:
    told: defaultdict[str | None, list[tuple[int, float]]] = defaultdict(list)
    for place, sentence in enumerate(summary.sentences):
        told[sentence.story].append((place, times[place]))
    for name, record in records.items():
        if name in told:
            chapters = [*record.chapters[:-1], replace(record.chapters[-1], told=told[name])]
            record = replace(record, chapters=chapters, was_reported=True)
        stories.save(record)
        stories.redirect_aliases(record)
        stories.assign(batch.members[name][1], name)
    explained = [
        ExplainedStory(
            name := batch.records[group.row].id,
            records[name].headline.text,
            lineup.verdicts.get(group.row, "no_room"),
            *group.importance,
        )
        for place, group in enumerate(batch.grouping.groups)
        if place < _EXPLAINED_STORIES or group.row in lineup.verdicts
    ]
    touched = [name for name in records if batch.members[name][1]]
    stories.save_batch(summary.batch, BatchStories(touched, explained))
    stories.save_marks(batch.marks)
    batch.live.save(stories)
