"""The batch rules: a topic's small header in, the next header out."""

from typing import Literal, NamedTuple

import msgspec
from msgspec.structs import replace

from pnr_service.errors import BadDocumentError
from pnr_service.model.dates import format_instant
from pnr_service.model.messages import ClosedBy
from pnr_service.model.settings import Settings
from pnr_service.model.windows import Window, window_at

MAX_BATCH_SENTENCES = 200_000
# Of text. A close needs about 18 times the text of its two collections in memory.
MAX_BATCH_BYTES = 32_000_000
# A date further ahead than this is a mistake, not a fast clock.
FUTURE_TOLERANCE_SECONDS = 3600


class Tally(msgspec.Struct, frozen=True):
    """What a batch holds. Its documents are numbered from `first_document` without a gap."""

    first_document: int
    documents: int = 0
    copies: int = 0
    late: int = 0
    sentences: int = 0
    # Of those sentences, in bytes.
    size: int = 0

    @property
    def numbers(self) -> range:
        return range(self.first_document, self.first_document + self.documents)


class Progress(msgspec.Struct, frozen=True):
    """How far a topic has come. `time` is document time, and always lies in `window`."""

    time: float
    window: Window
    open: Tally | None = None
    next_document: int = 0
    last_arrival: float = 0.0


class Placement(NamedTuple):
    time: float
    fit: Literal["late", "current", "next"]


def place(
    progress: Progress | None, settings: Settings, published: float | None, arrival: float
) -> Placement:
    """The time at which a document is batched, and how that lies to the current window."""
    if published is None:
        time = arrival
    elif published > arrival + FUTURE_TOLERANCE_SECONDS and progress:
        time = progress.time
    else:
        time = min(published, arrival)
    if progress is None or time >= progress.window.end:
        return Placement(time, "next")
    if time < (cutoff := retention_cutoff(progress, settings)):
        raise BadDocumentError(
            f"the document is dated {format_instant(time)}, older than the topic retains "
            f"({settings.retain}, back to {format_instant(cutoff)})"
        )
    return Placement(time, "late" if time < progress.window.start else "current")


def admit(
    progress: Progress | None,
    settings: Settings,
    placement: Placement,
    *,
    arrival: float,
    sentences: int,
    is_copy: bool,
    size: int = 0,
) -> Progress:
    """Count a document in. One that fits the next window needs the open batch closed first."""
    if progress is None:
        progress = Progress(placement.time, window_at(placement.time, settings))
    elif placement.fit == "next":
        start, end = window_at(placement.time, settings)
        progress = replace(progress, window=Window(max(start, progress.window.end), end))
    tally = progress.open or Tally(progress.next_document)
    return replace(
        progress,
        time=max(progress.time, placement.time),
        open=replace(
            tally,
            documents=tally.documents + 1,
            copies=tally.copies + is_copy,
            late=tally.late + (placement.fit == "late"),
            sentences=tally.sentences + sentences,
            size=tally.size + size,
        ),
        next_document=progress.next_document + 1,
        last_arrival=max(progress.last_arrival, arrival),
    )


def is_full(tally: Tally, settings: Settings) -> bool:
    return (
        tally.documents >= settings.max_documents
        or tally.sentences >= MAX_BATCH_SENTENCES
        or tally.size >= MAX_BATCH_BYTES
    )


def may_close(
    progress: Progress | None, settings: Settings, placement: Placement, sentences: int, size: int
) -> bool:
    """Whether a document might end the open batch, or fill the one that it joins."""
    tally = progress.open if progress else None
    if tally and placement.fit == "next":
        return True
    tally = tally or Tally(0)
    joined = replace(tally, documents=tally.documents + 1, sentences=tally.sentences + sentences)
    return is_full(replace(joined, size=tally.size + size), settings)


def due_at(progress: Progress | None, settings: Settings) -> float | None:
    """When the clock may close the open batch, if nothing more arrives."""
    if progress is None or progress.open is None:
        return None
    return max(progress.window.end, progress.last_arrival + settings.idle_seconds)


def after_close(progress: Progress, settings: Settings, closed_by: ClosedBy) -> Progress:
    tally, end = progress.open, progress.window.end
    # Were late documents to move time on, a slow backfill would race ahead of its own dates.
    if closed_by == "clock" and tally and tally.late < tally.documents:
        window = Window(end, window_at(end, settings).end)
        return replace(progress, open=None, time=end, window=window)
    return replace(progress, open=None)


def rewindow(progress: Progress, settings: Settings) -> Progress:
    """Fit the current window to a new length or zone. An open batch keeps its start."""
    start = progress.window.start if progress.open else int(progress.time // 1)
    return replace(progress, window=Window(start, window_at(progress.time, settings).end))


def retention_cutoff(progress: Progress, settings: Settings) -> float:
    return progress.window.start - settings.retain_seconds
