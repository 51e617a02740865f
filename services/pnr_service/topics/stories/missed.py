"""What a reader missed of a topic with stories, story by story. Merged stories count as one."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from pnr_service.model.catching_up import Part, PlacedSentence
from pnr_service.model.messages import SummaryStory
from pnr_service.model.stories import StoryRecord, distinct_outlets, outlet_name
from pnr_service.storage.contents import TopicContents
from pnr_service.storage.records import Topic
from pnr_service.storage.stories import TopicStories
from pnr_service.topics.missed import stored_documents
from pnr_service.topics.stories.filing import as_reported

_EARLIER_DOCUMENTS = 100


class Strand(NamedTuple):
    """One story's share of what was missed, or with no `record` what came outside of any."""

    record: StoryRecord | None
    parts: list[Part]
    is_followed: bool = False

    @property
    def id(self) -> str | None:
        return self.record.id if self.record else None

    @property
    def numbers(self) -> list[int]:
        return [number for part in self.parts for number in part.missed]

    @property
    def importance(self) -> float:
        missed = {part.batch: len(part.missed) for part in self.parts}
        chapters = self.record.chapters if self.record else []
        return sum(c.importance * missed.get(c.batch, 0) / len(c.documents) for c in chapters)

    @property
    def earlier(self) -> list[int]:
        """The story's latest documents that were not missed."""
        missed, last = set(self.numbers), self.parts[0].batch
        chapters = [one for one in self.record.chapters if one.batch <= last] if self.record else []
        numbers = [n for chapter in chapters for n in chapter.documents if n not in missed]
        return numbers[-_EARLIER_DOCUMENTS:]


def find_strands(contents: TopicContents, topic: Topic, parts: Sequence[Part]) -> list[Strand]:
    """The most important first, and none that is muted. An open batch must have been ranked."""
    if not topic.settings.stories:
        return [Strand(None, list(parts))] if parts else []
    stories = TopicStories(contents.transaction, topic.name)
    homes = stories.of_documents([number for part in parts for number in part.missed])
    shares: defaultdict[str | None, list[Part]] = defaultdict(list)
    for part in parts:
        numbers: defaultdict[str | None, list[int]] = defaultdict(list)
        for number in part.missed:
            numbers[homes[number].id if number in homes else None].append(number)
        for story, own in numbers.items():
            shares[story].append(part._replace(missed=own))
    records, marks = {record.id: record for record in homes.values()}, stories.marks()
    strands = [
        Strand(records.get(story or ""), own, marks.get(story or "") == "followed")
        for story, own in shares.items()
        if marks.get(story or "") != "muted"
    ]
    return sorted(strands, key=lambda strand: -strand.importance)


def leading(strands: Sequence[Strand], places: int) -> list[Strand]:
    """The followed ones, and others while there are places. What is in no story takes none."""
    others = [one for one in strands if one.record and not one.is_followed]
    left = max(0, places - sum(one.is_followed for one in strands))
    lost = {one.id for one in others[left:]}
    return [one for one in strands if one.id not in lost]


def by_story(
    contents: TopicContents, topic: Topic, sentences: Sequence[PlacedSentence]
) -> defaultdict[str | None, list[PlacedSentence]]:
    """Under the id that each one's story now has."""
    names = (one.story for one in sentences if one.story and topic.settings.stories)
    records = TopicStories(contents.transaction, topic.name).records(names)
    found: defaultdict[str | None, list[PlacedSentence]] = defaultdict(list)
    for sentence in sentences:
        home = records[sentence.story].id if sentence.story in records else None
        found[home].append(replace(sentence, story=home))
    return found


def reported(contents: TopicContents, strand: Strand, *, was_known: bool) -> SummaryStory | None:
    if not (record := strand.record):
        return None
    batches = {part.batch for part in strand.parts}
    is_new = not was_known and all(one.batch in batches for one in record.chapters if one.told)
    citations = [one.citation for one in stored_documents(contents, strand.numbers)]
    outlets = distinct_outlets(outlet_name(one.source, one.url) for one in citations)
    return replace(as_reported(record, [], is_new), documents=len(citations), sources=len(outlets))
