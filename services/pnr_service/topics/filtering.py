"""Counting the documents that a topic's filter keeps out."""

import xxhash
from msgspec.structs import replace

from pnr_service.storage.keys import TopicKeys
from pnr_service.storage.records import Topic
from pnr_service.storage.transaction import Transaction

_MARK_BYTES = 8
_MARKS_PER_KEY = 256


def count_filtered(transaction: Transaction, topic: Topic, identity: bytes) -> Topic:
    """Nothing is kept of it but a mark among the latest, so that a redelivery counts once."""
    mark, keys = xxhash.xxh3_64_digest(identity), TopicKeys(topic.name).filtered()
    place = mark[0] % len(keys)
    marks = transaction.read(keys)[place] or b""
    if mark in marks:
        return topic
    transaction.write(keys[place], mark + marks[: (_MARKS_PER_KEY - 1) * _MARK_BYTES])
    return replace(topic, filtered=topic.filtered + 1)
