"""Where everything is kept in the store, and the version of that format."""

import xxhash

from pnr_service.errors import PnrError
from pnr_service.ports import Key, Partition, Store
from pnr_service.storage.transaction import Transaction, transact

FORMAT_VERSION = 1

FORMAT = Key("meta", b"format")
# Set by the first worker. Its absence is how an emptied store is told from a new one.
ATTACHED = Key("meta", b"attached")

POSITIONS = "positions"
TOPICS = "topics"
DELETED = "deleted"
OUTBOX = "outbox"
WORKERS = "workers"
REJECTIONS = "rejections"
RETRIED = "retried"


def position_key(partition: Partition) -> Key:
    return Key(POSITIONS, f"{partition.stream}:{partition.number}".encode())


class TopicKeys:
    """The keys of one topic. Its name is only ever a field, so it may hold any character."""

    def __init__(self, name: str) -> None:
        field = name.encode()
        digest = xxhash.xxh3_128_hexdigest(field)
        self.header = Key(TOPICS, field)
        self.deleted = Key(DELETED, field)
        self.rejections = Key(REJECTIONS, field)
        self.space = f"topic:{digest}"
        self.memory_space = f"memory:{digest}"
        self.term_counts = Key(self.space, b"terms")
        self.preview_ranks = Key(self.space, b"preview")

    def versions(self, document_id: str) -> Key:
        return Key(self.space, b"i:" + xxhash.xxh3_128_digest(document_id.encode()))

    def content(self, content_hash: bytes) -> Key:
        return Key(self.space, b"c:" + content_hash)

    def document(self, number: int) -> Key:
        return Key(self.space, b"d:%d" % number)

    def body(self, number: int) -> Key:
        return Key(self.space, b"x:%d" % number)

    def vectors(self, number: int) -> Key:
        return Key(self.space, b"v:%d" % number)

    def batch(self, batch: int) -> Key:
        return Key(self.space, b"b:%d" % batch)

    def summary(self, batch: int) -> Key:
        return Key(self.space, b"s:%d" % batch)

    def explanation(self, batch: int) -> Key:
        return Key(self.space, b"e:%d" % batch)

    def ranks(self, batch: int) -> Key:
        return Key(self.space, b"r:%d" % batch)


def claim_format(transaction: Transaction) -> None:
    """Mark a new store with this format, and refuse one that a later release has written."""
    transaction.guard(FORMAT)
    [stored] = transaction.read([FORMAT])
    if stored is None:
        transaction.write(FORMAT, b"%d" % FORMAT_VERSION)
    elif int(stored) > FORMAT_VERSION:
        raise PnrError(
            f"the store has format version {int(stored)}, newer than the version "
            f"{FORMAT_VERSION} that this release reads; upgrade pnr"
        )


def check_format(store: Store) -> None:
    transact(store, claim_format)
