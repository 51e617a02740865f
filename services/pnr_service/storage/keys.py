"""Where everything is kept in the store."""

from collections.abc import Iterable

import xxhash

from pnr_service.ports import Key, Partition, keys_in

FORMAT = Key("meta", b"format")
# Present while the step to that format is unfinished: where it goes on.
BOOKMARK = Key("meta", b"bookmark")
# Set by the first worker. Its absence is how an emptied store is told from a new one.
ATTACHED = Key("meta", b"attached")
# Where the archive is, once the store has one.
ARCHIVE = Key("meta", b"archive")

POSITIONS = "positions"
TOPICS = "topics"
DELETED = "deleted"
OUTBOX = "outbox"
WORKERS = "workers"
REJECTIONS = "rejections"
RETRIED = "retried"
CLEARED = "cleared"
LOGINS = "logins"
WEBHOOKS = "webhooks"
BRIEFINGS = "briefings"
FEEDS = "feeds"
FEEDS_SEEN = "feeds-seen"
FEEDS_PAUSES = "feeds-pauses"
# Changes with every subscription, so that an idle poller need read nothing else.
FEEDS_REVISION = Key("feeds-revision", b"revision")

TOPIC_SPACES = "topic:"
BACKLOG_FIELD = b"backlog"

# How spaces are spread over buckets. Any other is in bucket 0.
BY_DIGEST = (TOPIC_SPACES, "memory:", "briefing:")
BY_NAME = frozenset({TOPICS, DELETED, REJECTIONS, CLEARED, WEBHOOKS, BRIEFINGS})
IN_EVERY_BUCKET = frozenset({ATTACHED.space, POSITIONS, OUTBOX})


def in_bucket(key: Key, bucket: int) -> Key:
    """A bucket's own copy of a key from `IN_EVERY_BUCKET`."""
    return Key(key.space, b"%d@%b" % (bucket, key.field)) if bucket else key


def named_bucket(field: bytes) -> int:
    number, mark, _ = field.partition(b"@")
    return int(number) if mark and number.isdigit() else 0


def position_key(partition: Partition, bucket: int = 0) -> Key:
    return in_bucket(Key(POSITIONS, f"{partition.stream}:{partition.number}".encode()), bucket)


def named_partition(field: bytes) -> Partition:
    stream, _, number = field.decode().rpartition("@")[2].rpartition(":")
    return Partition(stream, int(number))


def is_archivable(key: Key) -> bool:
    """Whether a key is that of a text or an explanation."""
    return key.field.startswith((b"x:", b"e:")) and "topic:" in key.space


class IdKeys:
    """The keys of one document id's versions."""

    def __init__(self, space: str, document_id: str) -> None:
        self._space, self._digest = space, xxhash.xxh3_128_digest(document_id.encode())
        self.recent = Key(space, b"i:" + self._digest)

    @property
    def pages(self) -> Key:
        return Key(self._space, b"ip:" + self._digest)

    @property
    def whole_text(self) -> Key:
        return Key(self._space, b"iw:" + self._digest)

    def page(self, number: int) -> Key:
        return Key(self._space, b"ip:%b%d" % (self._digest, number))

    def seen(self, marks: Iterable[bytes]) -> list[Key]:
        return keys_in(self._space, map((b"is:" + self._digest).__add__, marks))


class TopicKeys:
    """The keys of one topic. Its name is only ever a field, so it may hold any character."""

    def __init__(self, name: str) -> None:
        self._field = name.encode()
        digest = xxhash.xxh3_128_hexdigest(self._field)
        self.space, self.memory_space = TOPIC_SPACES + digest, f"memory:{digest}"

    @property
    def header(self) -> Key:
        return Key(TOPICS, self._field)

    @property
    def deleted(self) -> Key:
        return Key(DELETED, self._field)

    @property
    def rejections(self) -> Key:
        return Key(REJECTIONS, self._field)

    @property
    def term_counts(self) -> Key:
        return Key(self.space, b"terms")

    @property
    def cleanings(self) -> Key:
        return Key(self.space, b"cleanings")

    @property
    def preview_ranks(self) -> Key:
        return Key(self.space, b"preview")

    @property
    def live_stories(self) -> Key:
        return Key(self.space, b"live")

    @property
    def story_marks(self) -> Key:
        return Key(self.space, b"marks")

    @property
    def archived_before(self) -> Key:
        return Key(self.space, b"archived")

    @property
    def backlog(self) -> Key:
        return Key(self.space, BACKLOG_FIELD)

    def versions(self, document_id: str) -> Key:
        return self.of_id(document_id).recent

    def of_id(self, document_id: str) -> IdKeys:
        return IdKeys(self.space, document_id)

    def content(self, content_hash: bytes) -> Key:
        return Key(self.space, b"c:" + content_hash)

    def document(self, number: int) -> Key:
        return Key(self.space, b"d:%d" % number)

    def body(self, number: int) -> Key:
        return Key(self.space, b"x:%d" % number)

    def vectors(self, number: int) -> Key:
        return Key(self.space, b"v:%d" % number)

    def held(self, number: int) -> Key:
        return Key(self.space, b"h:%d" % number)

    def filtered(self) -> list[Key]:
        return [Key(self.space, b"f:%d" % part) for part in range(32)]

    def batch(self, batch: int) -> Key:
        return Key(self.space, b"b:%d" % batch)

    def batch_number(self, field: bytes) -> int:
        """0 for a field that is no batch's."""
        return int(field[2:]) if field.startswith(b"b:") else 0

    def summary(self, batch: int) -> Key:
        return Key(self.space, b"s:%d" % batch)

    def explanation(self, batch: int) -> Key:
        return Key(self.space, b"e:%d" % batch)

    def story(self, story_id: str) -> Key:
        return Key(self.space, b"story:" + story_id.encode())

    def batch_stories(self, batch: int) -> Key:
        return Key(self.space, b"sb:%d" % batch)

    def document_story(self, number: int) -> Key:
        return Key(self.space, b"sd:%d" % number)

    def ranks(self, batch: int) -> Key:
        return Key(self.space, b"r:%d" % batch)
