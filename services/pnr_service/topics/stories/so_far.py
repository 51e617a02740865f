"""Stories as they would stand if the open batch closed now."""

from msgspec.structs import replace

from pnr_service.errors import ModelUnavailableError
from pnr_service.storage.keys import TopicKeys
from pnr_service.storage.records import Batch, Topic, compress
from pnr_service.storage.transaction import Transaction
from pnr_service.topics.preview import rank_so_far


def with_open_batch(transaction: Transaction, topic: Topic) -> Topic:
    """The header to read by. The transaction now holds the batch, and must not be committed."""
    progress, keys, number = topic.progress, TopicKeys(topic.name), topic.last_batch + 1
    if not (topic.settings.stories and progress and progress.open):
        return topic
    try:
        ranked = rank_so_far(transaction, topic)
    except ModelUnavailableError:
        return topic
    assert ranked, "the batch is open"
    batch = Batch(
        number=number,
        window=progress.window,
        time=progress.time,
        tally=progress.open,
        closed_by="flush",
        status=ranked.summary.status,
        iterations=0,
        warm=False,
        previous=topic.last_with_sentences,
    )
    transaction.put(keys.batch(number), batch)
    transaction.write(keys.summary(number), compress(ranked.summary))
    return replace(topic, last_batch=number)
