"""A record whose value the log cannot hand over."""

from pnr_service.ports import Record


class UnreadableRecord(Record):
    """It takes the record's place, so that it is rejected once and blocks nothing."""

    cause: str

    @classmethod
    def instead_of(cls, record: Record, cause: str) -> "UnreadableRecord":
        unreadable = cls(*record)
        unreadable.cause = cause
        return unreadable
