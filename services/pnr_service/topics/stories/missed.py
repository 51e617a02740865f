"""A catch-up of a topic with stories: one for each of the leading stories that were missed."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from pnr_service.model.messages import Summary, SummaryStory
from pnr_service.storage.stories import TopicStories
from pnr_service.topics.stories.filing import as_reported


class Strand(NamedTuple):
    """Summaries cut down to one story, or with None to what was told outside of any."""

    story: SummaryStory | None
    known: list[Summary]
    missed: list[Summary]


def strands(
    stories: TopicStories, places: int, known: Sequence[Summary], missed: Sequence[Summary]
) -> list[Strand]:
    """The most important first. Merged stories count as one."""
    everything = [sentence for summary in (*known, *missed) for sentence in summary.sentences]
    records = stories.records(sentence.story for sentence in everything if sentence.story)
    home = {name: record.id for name, record in records.items()}
    marks, batches = stories.marks(), {summary.batch for summary in missed}
    told = {home.get(one.story or "") for summary in missed for one in summary.sentences}

    def only(story: str | None, summaries: Sequence[Summary]) -> list[Summary]:
        cut = (
            replace(one, sentences=[s for s in one.sentences if home.get(s.story or "") == story])
            for one in summaries
        )
        return [one for one in cut if one.sentences]

    present = {one.id: one for one in records.values() if one.id in told}
    chapters = {
        name: [chapter for chapter in record.chapters if chapter.batch in batches]
        for name, record in present.items()
        if marks.get(name) != "muted"
    }
    ranked = sorted(chapters, key=lambda name: -sum(one.importance for one in chapters[name]))
    followed = [name for name in ranked if name in marks]
    others = [name for name in ranked if name not in marks][: max(0, places - len(followed))]
    found = []
    for name in sorted(followed + others, key=ranked.index):
        record, own = present[name], only(name, known)
        is_new = not own and all(one.batch in batches for one in record.chapters if one.told)
        found.append(Strand(as_reported(record, chapters[name], is_new), own, only(name, missed)))
    if None in told:
        found.append(Strand(None, only(None, known), only(None, missed)))
    return found
