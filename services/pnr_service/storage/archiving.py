"""Moving closed batches to the archive, and sweeping it of what nothing points to.

A close never waits for the archive. Afterwards a pack is written, and only then does one commit
put pointers in place of its values. A crash between the two leaves a stray for the next sweep.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from msgspec.structs import replace

from pnr_service.model.identity import Version
from pnr_service.model.settings import DAY_SECONDS
from pnr_service.ports import Archive, Key, Store
from pnr_service.storage.keys import TopicKeys
from pnr_service.storage.packs import POINTER_MARK, Pack, Pointer, build_pack, topic_digest
from pnr_service.storage.records import Batch, Body, StoredDocument, Topic, compress, decompress
from pnr_service.storage.transaction import MissingValueError, Transaction, unpack

PACK_DOCUMENTS = 500
_PACK_SENTENCES = 20_000
_BATCHES_PER_READ = 250
# A pack goes with its last batch, so this share of `retain` is how late its first may go.
_RETAIN_SHARE = 0.1
_NAMES_PER_STEP = 1000
_ATTEMPTS = 5


class Waiting(NamedTuple):
    """A topic's closed batches that are still whole in the store."""

    topic: Topic
    batches: range


def waiting(store: Store, topics: Sequence[Topic]) -> list[Waiting]:
    marks = store.read([TopicKeys(topic.name).archived_before for topic in topics])
    return [
        Waiting(topic, _unmoved(topic, unpack(mark, int) if mark else 0))
        for topic, mark in zip(topics, marks, strict=True)
    ]


def waiting_batches(store: Store, topics: Sequence[Topic]) -> int:
    return sum(len(backlog.batches) for backlog in waiting(store, topics))


def waiting_documents(store: Store, backlog: Waiting) -> int:
    topic, batches = backlog
    first = Transaction(store).get(TopicKeys(topic.name).batch(batches.start), Batch)
    return (
        topic.latest.tally.numbers.stop - first.tally.first_document
        if first and topic.latest
        else 0
    )


def move_pack(store: Store, archive: Archive, name: str) -> range | None:
    """Move the oldest batches that wait, and return them. None if there were none for us.

    It does not depend on the header, which a busy topic changes faster than a pack is written.
    """
    keys, transaction = TopicKeys(name), Transaction(store)
    transaction.read([keys.header, keys.archived_before])
    topic, mark = transaction.get(keys.header, Topic), transaction.get(keys.archived_before, int)
    if not (topic and (numbers := _unmoved(topic, mark or 0))):
        return None
    try:
        batches = list(_one_pack(transaction, topic, numbers))
        numbers = numbers[: len(batches)]
        guards = [keys.archived_before, keys.batch(numbers[0]), keys.batch(numbers[-1])]
        basis = transaction.read(guards)
        values, marked = _contents(transaction, keys, batches)
    except MissingValueError:
        return None
    pack, data, pointers = build_pack(topic.name, numbers, values)
    archive.put(pack.name, data)
    for _ in range(_ATTEMPTS):
        transaction = Transaction(store)
        if transaction.read([*guards, *marked])[: len(guards)] != basis:
            break
        for key in guards:
            transaction.guard(key)
        for key, pointer in pointers.items():
            transaction.write(key, pointer)
        for key, version in marked.items():
            # An id that was revised is likely to be revised again, and keeps its marks at hand.
            if transaction.get(key, list[Version]) == [version]:
                transaction.guard(key)
                transaction.put(key, [replace(version, marks=None)])
        transaction.put(keys.archived_before, numbers.stop)
        if transaction.commit():
            return numbers
    if _pack_name(store.read([keys.explanation(numbers[-1])])[0]) != pack.name:
        archive.delete([pack.name])
    return None


def remove_expired(archive: Archive, name: str, first_batch: int) -> None:
    """Delete the packs that hold only batches before this one."""
    expired = []
    for object_name, pack in _packs(archive, name):
        if pack.batches.start >= first_batch:
            break
        if pack.batches.stop <= first_batch:
            expired.append(object_name)
    archive.delete(expired)


def remove_strays(store: Store, archive: Archive, topic: Topic) -> bool:
    """Delete the packs of retained batches that are not in use, and can no longer come to be.

    Returns whether every pack could be judged. One that is ahead of the store may be a move that
    is under way, and is judged once the store has passed it.
    """
    keys, is_settled = TopicKeys(topic.name), True
    packs = (one for one in _packs(archive, topic.name) if one[1].batches.stop > topic.first_batch)
    while some := list(islice(packs, _NAMES_PER_STEP)):
        [(_, unmoved)] = waiting(store, [topic])
        # Every batch has an explanation, whose pointer names the pack that is in use.
        held = store.read([keys.explanation(pack.batches[-1]) for _, pack in some])
        strays = []
        for (name, pack), value in zip(some, held, strict=True):
            if pack.batches.start >= unmoved.start:
                is_settled = False
            elif name != _pack_name(value):
                strays.append(name)
        archive.delete(strays)
    return is_settled


def _unmoved(topic: Topic, archived_before: int) -> range:
    return range(max(archived_before, topic.first_batch), topic.last_batch + 1)


def _one_pack(transaction: Transaction, topic: Topic, numbers: range) -> Iterator[Batch]:
    """Whole batches, and at least one."""
    keys = TopicKeys(topic.name)
    first, *later = transaction.load(map(keys.batch, numbers[:_BATCHES_PER_READ]), Batch)
    latest = first.window.end + min(DAY_SECONDS, _RETAIN_SHARE * topic.settings.retain_seconds)
    sentences = first.tally.sentences
    yield first
    for batch in later:
        documents = batch.tally.numbers.stop - first.tally.first_document
        sentences += batch.tally.sentences
        if documents > PACK_DOCUMENTS or sentences > _PACK_SENTENCES or batch.window.end > latest:
            return
        yield batch


def _contents(
    transaction: Transaction, keys: TopicKeys, batches: Sequence[Batch]
) -> tuple[dict[Key, bytes], dict[Key, Version]]:
    """The values for a pack, and the versions whose marks now lie with their text."""
    numbers = range(batches[0].tally.first_document, batches[-1].tally.numbers.stop)
    documents = zip(
        numbers, transaction.load(map(keys.document, numbers), StoredDocument), strict=True
    )
    ids = {n: keys.versions(one.citation.id) for n, one in documents if one.original is None}
    wanted = [*map(keys.body, ids), *(keys.explanation(batch.number) for batch in batches)]
    transaction.read([*wanted, *ids.values()])
    values = dict(zip(wanted, transaction.require(wanted), strict=True))
    if any(map(_pack_name, values.values())):
        raise MissingValueError("another process has moved these batches")
    marked = {}
    for number, key in ids.items():
        if only := _only_version(transaction, key, number):
            body = decompress(values[keys.body(number)], Body)
            values[keys.body(number)] = compress(replace(body, marks=only.marks))
            marked[key] = only
    return values, marked


def _only_version(transaction: Transaction, key: Key, number: int) -> Version | None:
    versions = transaction.get(key, list[Version]) or []
    return versions[0] if [one.document for one in versions] == [number] else None


def _pack_name(value: bytes | None) -> str | None:
    return Pointer.decode(value).pack.name if value and value[0] == POINTER_MARK else None


def _packs(archive: Archive, name: str) -> Iterable[tuple[str, Pack]]:
    names = archive.names(topic_digest(name).hex())
    return ((one, pack) for one in names if (pack := Pack.named(one)))
