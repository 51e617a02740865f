"""The versions that one id has had.

The latest are one value, which is all that most ids need. Older ones go to pages, and each of
their marks and contents gets a key of its own, so a revision costs the same after any number.
"""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import chain

import msgspec

from pnr_service.model.identity import Version, latest_date, marks_in
from pnr_service.ports import Key
from pnr_service.storage.keys import TopicKeys
from pnr_service.storage.transaction import Transaction

_PAGE_VERSIONS = 16


class Pages(msgspec.Struct, frozen=True, array_like=True):
    # Each is named by the first document that it held.
    numbers: list[int] = []
    latest_date: float | None = None


class Versions:
    """Oldest first."""

    def __init__(self, transaction: Transaction, keys: TopicKeys, document_id: str) -> None:
        self._transaction, self._keys = transaction, keys.of_id(document_id)
        self.recent = transaction.get(self._keys.recent, list[Version]) or []
        has_room = len(self.recent) < _PAGE_VERSIONS
        self._pages = (None if has_room else transaction.get(self._keys.pages, Pages)) or Pages()

    def __bool__(self) -> bool:
        return bool(self.recent)

    def all(self) -> list[Version]:
        return [*self._read(self._pages.numbers), *self.recent]

    def first(self) -> Version:
        return [*self._read(self._pages.numbers[:1]), *self.recent][0]

    def from_document(self, number: int) -> list[Version]:
        """The first two at or after a document."""
        at = max(0, bisect_right(self._pages.numbers, number) - 1)
        near = [*self._read(self._pages.numbers[at : at + 3]), *self.recent]
        return [version for version in near if version.document >= number][:2]

    @property
    def latest_date(self) -> float | None:
        return latest_date([self._pages.latest_date, *(one.published for one in self.recent)])

    def has_content(self, content: bytes) -> bool:
        return any(one.content == content for one in self.recent) or bool(self._paged([content]))

    def known(self, marks: Iterable[bytes]) -> set[bytes]:
        """A set that holds each of these marks if some version has had it."""
        had = set(chain.from_iterable(map(marks_in, self.recent)))
        return had | self._paged([mark for mark in marks if mark not in had])

    def extend(self, versions: Sequence[Version]) -> None:
        recent, pages = [*self.recent, *versions], self._pages
        paged = max(0, len(recent) // _PAGE_VERSIONS - 1) * _PAGE_VERSIONS
        if paged:
            starts = range(0, paged, _PAGE_VERSIONS)
            for start in starts:
                page = recent[start : start + _PAGE_VERSIONS]
                self._transaction.put(self._keys.page(page[0].document), page)
            for key in self._keys_of(recent[:paged]):
                self._transaction.write(key, b"1")
            date = latest_date([pages.latest_date, *(one.published for one in recent[:paged])])
            self._save_pages(Pages([*pages.numbers, *(recent[n].document for n in starts)], date))
        self.recent = recent[paged:]
        self._transaction.put(self._keys.recent, self.recent)

    def rewrite(self, versions: Sequence[Version]) -> None:
        self._remove_pages(self.recent[-1].document)
        self.recent = []
        self.extend(versions)

    def expire(self, last_document: int) -> None:
        self._remove_pages(last_document)
        if self.recent and self.recent[0].document > last_document:
            return
        self.recent = [one for one in self.recent if one.document > last_document]
        if self.recent:
            self._transaction.put(self._keys.recent, self.recent)
        else:
            self._transaction.delete(self._keys.recent)
            self._transaction.delete(self._keys.whole_text)

    def _remove_pages(self, last_document: int) -> None:
        numbers, emptied = self._pages.numbers, 0
        reached = numbers[: bisect_right(numbers, last_document)]
        pages = self._transaction.load(map(self._keys.page, reached), list[Version])
        for number, page in zip(reached, pages, strict=True):
            for key in self._keys_of(one for one in page if one.document <= last_document):
                self._transaction.delete(key)
            if kept := [one for one in page if one.document > last_document]:
                self._transaction.put(self._keys.page(number), kept)
            else:
                self._transaction.delete(self._keys.page(number))
                emptied += 1
        if emptied:
            left = numbers[emptied:]
            self._save_pages(Pages(left, self._pages.latest_date if left else None))

    def _save_pages(self, pages: Pages) -> None:
        self._pages = pages
        if pages.numbers:
            self._transaction.put(self._keys.pages, pages)
        else:
            self._transaction.delete(self._keys.pages)

    def _read(self, pages: Sequence[int]) -> Iterable[Version]:
        loaded = self._transaction.load(map(self._keys.page, pages), list[Version])
        return chain.from_iterable(loaded)

    def _paged(self, marks: Sequence[bytes]) -> set[bytes]:
        if not self._pages.numbers:
            return set()
        found = self._transaction.read(self._keys.seen(marks))
        return {mark for mark, value in zip(marks, found, strict=True) if value}

    def _keys_of(self, versions: Iterable[Version]) -> list[Key]:
        return self._keys.seen(mark for one in versions for mark in (one.content, *marks_in(one)))
