"""The summary of an open batch, made on request and never published."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from pnr_service.errors import UnavailableError
from pnr_service.model.messages import Summary
from pnr_service.ports import Store
from pnr_service.storage.contents import TopicContents
from pnr_service.storage.headers import find_topic, require_topic
from pnr_service.storage.records import Topic
from pnr_service.storage.transaction import Transaction, consult
from pnr_service.topics.encoders import topic_encoder
from pnr_service.topics.ranking import Ranked, rank_open_batch


class Preview(NamedTuple):
    summary: Summary
    iterations: int
    warm: bool


def preview_open_batch(store: Store, name: str) -> Preview | None:
    """The summary of the open batch so far, if there is one."""

    def look(transaction: Transaction) -> tuple[Topic, Ranked | None]:
        topic = require_topic(transaction, name)
        return topic, rank_so_far(transaction, topic)

    topic, ranked = consult(store, look)
    if ranked is None:
        return None
    if not topic.settings.stories:
        _keep_ranks(store, topic, ranked)
    return Preview(ranked.summary, ranked.update.iterations, ranked.update.warm)


def rank_so_far(transaction: Transaction, topic: Topic) -> Ranked | None:
    if not (topic.progress and topic.progress.open):
        return None
    contents = TopicContents(transaction, topic.name, topic.settings.language)
    encoder = topic_encoder(topic.settings)
    return rank_open_batch(contents, topic, topic.progress, topic.progress.open, None, encoder)


def _keep_ranks(store: Store, topic: Topic, ranked: Ranked) -> None:
    """Leave a start for the next preview. No close reads it, and losing it costs only time."""
    transaction = Transaction(store)
    with suppress(UnavailableError):
        current = find_topic(transaction, topic.name)
        if current and current.last_batch == topic.last_batch:
            contents = TopicContents(transaction, topic.name, topic.settings.language)
            ranks = np.concatenate([ranked.update.old_ranks, ranked.update.ranks])
            contents.save_ranks(contents.keys.preview_ranks, ranks)
            transaction.commit()
