"""A store that remembers its archive, and reads from there what has been moved there."""

import logging
import secrets
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, NamedTuple, cast

import msgspec
from msgspec.structs import replace

from pnr_service.errors import UnavailableError
from pnr_service.ports import Archive, Backend, Change, Key, Store
from pnr_service.storage.keys import ARCHIVE, is_archivable
from pnr_service.storage.packs import POINTER_MARK, Pack, Pointer
from pnr_service.storage.transaction import Transaction, pack

logger = logging.getLogger(__name__)

# Read in place of a value that the archive no longer has, as after an old backup is restored.
LOST = b""
_MARKER, _MARKER_TEXT = "README", b"PNR keeps the text of articles here. Change nothing by hand.\n"
_READS_AT_ONCE = 16


class Address(NamedTuple):
    url: str
    # Of a server other than Amazon's.
    endpoint: str = ""


class ArchiveRecord(msgspec.Struct, frozen=True):
    address: Address
    # The store's own folder there. It is random, so that no two stores sweep each other's.
    section: str


OpenArchive = Callable[[Address, str], Archive]


class StoreArchive:
    """A store's tie to its archive. `given` is where this process was told to find it."""

    def __init__(
        self, store: Store, prefix: str, given: Address | None, open_archive: OpenArchive
    ) -> None:
        self.plain_store = store
        self._prefix, self._given, self._open = prefix, given, open_archive
        self._opened: tuple[ArchiveRecord, Archive] | None = None

    def url(self) -> str | None:
        record = Transaction(self.plain_store).get(ARCHIVE, ArchiveRecord)
        address = self._given or (record and record.address)
        return address.url if address else None

    def archive(self) -> Archive | None:
        """The store is asked each time, since it may have gained an archive or been restored."""
        record = Transaction(self.plain_store).get(ARCHIVE, ArchiveRecord)
        while record is None and self._given:
            record = self._adopt(self._given)
        if record is None:
            return None
        record, opened = replace(record, address=self._given or record.address), self._opened
        if opened is None or opened[0] != record:
            opened = self._opened = record, self._checked(record)
        return opened[1]

    def connect(self) -> None:
        """Refuse to go on without the store's archive, and note where it is now."""
        if self.archive() and self._given:
            transaction = Transaction(self.plain_store)
            record = transaction.get_guarded(ARCHIVE, ArchiveRecord)
            if record and record.address != self._given:
                transaction.put(ARCHIVE, replace(record, address=self._given))
                transaction.commit()

    def fetch(self, pointers: Sequence[Pointer]) -> list[bytes]:
        archive = self.archive()
        if archive is None:
            raise UnavailableError("the store points into an archive, but has lost its address")
        by_pack: defaultdict[Pack, list[Pointer]] = defaultdict(list)
        for pointer in pointers:
            by_pack[pointer.pack].append(pointer)
        read = partial(self._read_pack, archive)
        if len(by_pack) == 1:
            return read(pointers)
        with ThreadPoolExecutor(_READS_AT_ONCE) as pool:
            values = dict(zip(by_pack, map(iter, pool.map(read, by_pack.values())), strict=True))
        return [next(values[pointer.pack]) for pointer in pointers]

    def _read_pack(self, archive: Archive, pointers: Sequence[Pointer]) -> list[bytes]:
        name = pointers[0].pack.name
        parts = archive.read(name, [pointer.place for pointer in pointers])
        if parts is None:
            # A folder that is not mounted has lost nothing.
            assert self._opened
            self._require_marker(archive, self._opened[0])
            logger.warning("the archive lacks %s, so its articles have no text", name)
            return [LOST] * len(pointers)
        pairs = zip(pointers, parts, strict=True)
        values = [part if pointer.fits(part) else LOST for pointer, part in pairs]
        if LOST in values:
            logger.warning("%s in the archive is damaged, so some articles have no text", name)
        return values

    def _adopt(self, address: Address) -> ArchiveRecord | None:
        """None if another process was first."""
        if record := Transaction(self.plain_store).get(ARCHIVE, ArchiveRecord):
            return record
        record = ArchiveRecord(address, f"{self._prefix}-{secrets.token_hex(6)}")
        archive = self._open(address, record.section)
        archive.put(_MARKER, _MARKER_TEXT)
        change = Change(expected={ARCHIVE: None}, writes={ARCHIVE: pack(record)}, makes_room=True)
        if self.plain_store.commit(change):
            return record
        # A commit whose reply was lost may have applied.
        if Transaction(self.plain_store).get(ARCHIVE, ArchiveRecord) != record:
            archive.delete([_MARKER])
        return None

    def _checked(self, record: ArchiveRecord) -> Archive:
        archive = self._open(record.address, record.section)
        self._require_marker(archive, record)
        return archive

    def _require_marker(self, archive: Archive, record: ArchiveRecord) -> None:
        if archive.read(_MARKER, [range(1)]) is None:
            raise UnavailableError(
                f"this store keeps its articles in an archive, but {record.address.url} has no "
                f"{record.section}/{_MARKER}; mount it there, or give its place with --archive"
            )


class _ReadingThrough:
    """The store, except that a read gives the value where it holds a pointer."""

    def __init__(self, link: StoreArchive) -> None:
        self._link = link

    def read(self, keys: Sequence[Key]) -> list[bytes | None]:
        values = self._link.plain_store.read(keys)
        pointers = {
            index: Pointer.decode(value)
            for index, value in enumerate(values)
            if value and value[0] == POINTER_MARK and is_archivable(keys[index])
        }
        if pointers:
            for index, value in zip(pointers, self._link.fetch([*pointers.values()]), strict=True):
                values[index] = value
        return values

    def __getattr__(self, name: str) -> Any:
        return getattr(self._link.plain_store, name)


def with_archive(
    backend: Backend, prefix: str, given: Address | None, open_archive: OpenArchive
) -> Backend:
    link = StoreArchive(backend.store, prefix, given, open_archive)
    link.connect()
    return backend._replace(store=cast(Store, _ReadingThrough(link)), archive_link=link)
