"""The store's format version, and the steps that bring an older store up to it."""

import logging
import os
from bisect import bisect_left
from collections.abc import Callable, Iterable
from typing import NamedTuple

from pnr_service.errors import PnrError
from pnr_service.ports import Store
from pnr_service.storage.keys import ATTACHED, BOOKMARK, FORMAT, in_bucket
from pnr_service.storage.transaction import Transaction, transact

logger = logging.getLogger(__name__)


class Step(NamedTuple):
    """`convert` must add nothing to what `pieces` lists. See docs/architecture.md."""

    pieces: Callable[[Store], Iterable[bytes]]
    convert: Callable[[Transaction, bytes], None]


# By the version that each leads to, from 2 without a gap. A released step never changes.
STEPS: dict[int, Step] = {}
FORMAT_VERSION = max(STEPS, default=1)
# No step's bookmark, which is empty or ends in a zero byte.
UNFINISHED_COPY = b"copying"


def is_current(transaction: Transaction, *, guarded: bool = True) -> bool:
    """Whether the store has this release's format. The transaction then depends on that."""
    version, bookmark = _state(transaction, guarded=guarded)
    return version == FORMAT_VERSION and bookmark is None


def migrate(store: Store) -> None:
    """Return once the store is current. Any number of processes may share the work, or die."""
    pieces: dict[int, list[bytes]] = {}
    while not is_current(transaction := Transaction(store)):
        version, bookmark = _state(transaction)
        if bookmark is None:
            # The version moves first, which stops every older release from committing.
            transaction.write(FORMAT, b"%d" % (version + 1 if version else FORMAT_VERSION))
            transaction.write(BOOKMARK, b"" if version else None)
        elif version not in pieces:
            logger.warning("migrating the store to format version %d", version)
            if store.bucket_count > 1:
                transact(store, _renew_marks)
            pieces[version] = sorted(STEPS[version].pieces(store))
            continue
        elif (at := bisect_left(pieces[version], bookmark)) < len(pieces[version]):
            transaction.write(BOOKMARK, pieces[version][at] + b"\0")
            try:
                STEPS[version].convert(transaction, pieces[version][at])
            except Exception:
                # It may have tripped over what another process has just converted.
                if not transaction.is_stale():
                    raise
                continue
        else:
            transaction.delete(BOOKMARK)
        transaction.commit()


def _renew_marks(transaction: Transaction) -> None:
    """Outside bucket 0, a worker's commit depends on its bucket's mark in place of the version."""
    transaction.allow_division()
    marks = [in_bucket(ATTACHED, bucket) for bucket in range(1, transaction.store.bucket_count)]
    for key, mark in zip(marks, transaction.read(marks), strict=True):
        if mark:
            transaction.guard(key)
            transaction.put(key, os.urandom(12))


def _state(transaction: Transaction, *, guarded: bool = True) -> tuple[int, bytes | None]:
    """A new store has version 0. One that a later release has written is refused."""
    stored, bookmark = transaction.read([FORMAT, BOOKMARK])
    if guarded:
        transaction.guard(FORMAT)
        transaction.guard(BOOKMARK)
    if bookmark == UNFINISHED_COPY:
        raise PnrError(
            "`pnr store copy` has not finished filling this store; wait, or run it again"
        )
    if (version := int(stored or 0)) > FORMAT_VERSION:
        raise PnrError(
            f"the store has format version {version}, newer than the version "
            f"{FORMAT_VERSION} that this release reads; upgrade pnr"
        )
    return version, bookmark
