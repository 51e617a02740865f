"""Sorting an open batch's documents into stories, and giving each its record."""

from collections import defaultdict
from collections.abc import Collection as Some
from dataclasses import dataclass
from itertools import count

from pnr_engine import Encoder
from pnr_engine.stories.grouping import Grouping, group_batch
from pnr_engine.stories.signatures import unsigned
from pnr_service.model.rules import Progress, Tally
from pnr_service.model.stories import Mark, StoryRecord, merge, merged_mark, story_id
from pnr_service.storage.contents import Collection, TopicContents
from pnr_service.storage.records import StoredDocument, Topic
from pnr_service.storage.stories import TopicStories
from pnr_service.storage.versions import Versions
from pnr_service.topics.stories.live import Live


@dataclass(frozen=True, eq=False)
class Sorted:
    """The records are as they stood before this batch, but merged."""

    new: Collection
    documents: dict[int, StoredDocument]
    grouping: Grouping
    # By the grouping's row.
    records: dict[int, StoryRecord]
    # By id: each story with documents in this batch, if only copies, and their numbers.
    members: dict[str, tuple[StoryRecord, list[int]]]
    marks: dict[str, Mark]
    live: Live


def sort_batch(
    contents: TopicContents, topic: Topic, progress: Progress, tally: Tally, encoder: Encoder | None
) -> Sorted:
    """Writes nothing."""
    stories, settings = TopicStories(contents.transaction, topic.name), topic.settings
    new = contents.collection(tally.numbers)
    # Only a revision is an excerpt, so no other document's versions need be read.
    excerpts = [index for index, one in enumerate(new.articles) if one.analysis.excerpt]
    new = Collection([unsigned(one, settings.language) for one in new.articles], new.citations)
    stored = contents.transaction.load(map(contents.keys.document, tally.numbers), StoredDocument)
    documents = dict(zip(tally.numbers, stored, strict=True))
    numbers = [number for number, one in documents.items() if one.original is None]
    marks = stories.marks()
    live = Live.load(stories).under(encoder.identity if encoder else "")
    live = live.at(progress.window.start, settings, marks)
    grouping = group_batch(
        new.articles,
        live.profiles,
        settings.options,
        progress.window,
        bound=_versions(
            stories, live, numbers, {numbers[n]: new.citations[n].id for n in excerpts}
        ),
        encoder=encoder,
    )

    earlier: defaultdict[int, list[int]] = defaultdict(list)
    for live_row, row in enumerate(grouping.rows_of_live):
        earlier[row].append(live_row)
    own = {group.row: sorted(numbers[one] for one in group.articles) for group in grouping.groups}
    changed = [row for row, rows in earlier.items() if row in own or len(rows) > 1]
    known = stories.records(live.ids[one] for row in changed for one in earlier[row])
    records = {row: merge([known[live.ids[one]] for one in earlier[row]]) for row in changed}
    begun = {row: [documents[n] for n in own[row]] for row in own if row not in records}
    records |= _begin(stories, topic, begun, marks)

    rows = range(len(grouping.profiles))
    ids = [records[row].id if row in records else live.ids[earlier[row][0]] for row in rows]
    heard = [
        progress.time if row in own else max(live.heard[n] for n in earlier[row]) for row in rows
    ]
    members = {records[row].id: (records[row], own.get(row, [])) for row in records}
    _add_copies(stories, documents, members)
    known_ids = {*ids, *stories.records(marks)}
    marks = _rehomed(topic, marks, marks.keys() - known_ids, documents, members)
    return Sorted(
        new,
        documents,
        grouping,
        records,
        members,
        _carried(marks, records.values(), known_ids),
        Live(ids, heard, grouping.profiles, live.encoder),
    )


def _versions(
    stories: TopicStories, live: Live, originals: list[int], revisions: dict[int, str]
) -> list[tuple[int, int]]:
    """Each revision with its first version. What it adds may name nothing of their story."""
    transaction = stories.transaction
    ids = dict.fromkeys(revisions.values())
    transaction.read(map(stories.keys.versions, ids))
    histories = {name: Versions(transaction, stories.keys, name) for name in ids}
    begun = {name: versions.first().document for name, versions in histories.items() if versions}
    rows = {number: len(live.ids) + index for index, number in enumerate(originals)}
    firsts = {
        rows[number]: first
        for number, name in revisions.items()
        if (first := begun.get(name, number)) != number
    }
    live_rows = {name: row for row, name in enumerate(live.ids)}
    for number, record in stories.of_documents(list(firsts.values())).items():
        if record.id in live_rows:
            rows[number] = live_rows[record.id]
    return [(row, rows[first]) for row, first in firsts.items() if first in rows]


def _begin(
    stories: TopicStories, topic: Topic, begun: dict[int, list[StoredDocument]], marked: Some[str]
) -> dict[int, StoryRecord]:
    def name(document: StoredDocument, attempt: int = 0) -> str:
        return story_id(topic.name, document.citation.id, topic.last_batch + 1, attempt)

    usual = {name(documents[0]) for documents in begun.values()}
    unused = usual - stories.records(usual).keys()  # in one round trip
    records, taken = {}, set()
    for row, documents in begun.items():
        # A story may have been marked in a preview, when another document led it.
        offers = [one for one in map(name, documents) if one in marked] if marked else []
        for attempt in count():
            offer = offers.pop(0) if offers else name(documents[0], attempt)
            if offer not in taken and (offer in unused or not stories.records([offer])):
                break
        taken.add(offer)
        records[row] = StoryRecord(offer, min(one.time for one in documents))
    return records


def _add_copies(
    stories: TopicStories,
    documents: dict[int, StoredDocument],
    members: dict[str, tuple[StoryRecord, list[int]]],
) -> None:
    """A copy joins its original's story, even one that has ended."""
    copies = {n: one.original for n, one in documents.items() if one.original is not None}
    homes = {number: record for record, numbers in members.values() for number in numbers}
    merged = {alias: record for record, _ in members.values() for alias in record.aliases}
    earlier = stories.of_documents([one for one in copies.values() if one not in documents])
    homes |= {number: merged.get(record.id, record) for number, record in earlier.items()}
    for number, original in copies.items():
        if home := homes.get(original):
            members.setdefault(home.id, (home, []))[1].append(number)


def _rehomed(
    topic: Topic,
    marks: dict[str, Mark],
    strays: set[str],
    documents: dict[int, StoredDocument],
    members: dict[str, tuple[StoryRecord, list[int]]],
) -> dict[str, Mark]:
    """`strays` were marked in a preview, and have since joined other stories."""
    moved, batch = dict(marks), topic.last_batch + 1
    for name, (_, numbers) in members.items() if strays else ():
        early = {story_id(topic.name, documents[one].citation.id, batch) for one in numbers}
        if mark := merged_mark(marks.get(one) for one in (name, *early & strays)):
            moved[name] = mark
    return moved


def _carried(
    marks: dict[str, Mark], records: Some[StoryRecord], known: set[str]
) -> dict[str, Mark]:
    """The marks, moved to the stories that absorbed their own."""
    carried = {name: mark for name, mark in marks.items() if name in known}
    for record in records:
        if mark := merged_mark([carried.pop(one, None) for one in (record.id, *record.aliases)]):
            carried[record.id] = mark
    return carried
