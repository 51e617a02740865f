"""What the service asks of a back end: an ordered log, and a store with conditional commits.

Both raise `UnavailableError` for any failure of their server.
"""

from typing import NamedTuple

from pnr_service.ports.archive import Archive, ArchiveLink
from pnr_service.ports.index import Index
from pnr_service.ports.log import (
    POLL_BYTES,
    POLL_RECORDS,
    Fetch,
    Locate,
    Log,
    Message,
    Partition,
    Reader,
    Record,
    Span,
    StreamFilter,
    Streams,
    Survey,
)
from pnr_service.ports.store import Change, Key, Placement, Store, fields_by_space, keys_in


class Backend(NamedTuple):
    """A log, a store and this machine's index of it. All may be used from several threads."""

    log: Log
    store: Store
    search_index: Index
    archive_link: ArchiveLink | None = None

    def close(self) -> None:
        self.log.close()
        self.store.close()
        self.search_index.close()
