"""Taking expired batches out of their stories."""

from collections.abc import Sequence

from msgspec.structs import replace

from pnr_service.storage.stories import TopicStories
from pnr_service.topics.stories.live import Live


def expire_stories(stories: TopicStories, batches: Sequence[int]) -> None:
    """`batches` are the oldest. A story goes with its last one, and so do its old ids."""
    ids = [name for batch in stories.of_batches(batches) for name in batch.ids]
    for batch in batches:
        stories.transaction.delete(stories.keys.batch_stories(batch))
    gone = set()
    for record in {one.id: one for one in stories.records(ids).values()}.values():
        for chapter in record.chapters:
            if chapter.batch <= batches[-1]:
                stories.assign(chapter.documents, None)
        if kept := [chapter for chapter in record.chapters if chapter.batch > batches[-1]]:
            stories.save(replace(record, chapters=kept))
        else:
            stories.remove(record)
            gone.add(record.id)
    if gone:
        Live.load(stories).without(gone).save(stories)
        stories.save_marks({name: one for name, one in stories.marks().items() if name not in gone})
