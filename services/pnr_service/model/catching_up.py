"""Dividing a topic's summaries into what a reader knows and what they missed."""

from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from pnr_service.errors import BadInputError
from pnr_service.model.dates import format_instant, parse_instant
from pnr_service.model.messages import Counts, Summary
from pnr_service.model.settings import duration_seconds
from pnr_service.model.windows import Window

KEYWORDS = 8


def parse_since(text: str, now: float) -> float:
    """A date, or a length of time before now."""
    try:
        return max(0.0, now - duration_seconds(text))
    except BadInputError:
        return parse_instant(text)


def split_at(
    dated: Sequence[tuple[float, Summary]], since: float | None, after_batch: int
) -> tuple[list[Summary], list[Summary]]:
    """Known and missed summaries. Each comes with the document time that its batch had reached."""
    known, missed = [], []
    moment = "" if since is None else format_instant(since)
    for time, summary in dated:
        if summary.batch <= after_batch or (since is not None and time < since):
            known.append(summary)
            continue
        # A late document is news to the reader, however old its date.
        read = [s for s in summary.sentences if summary.window.start <= s.published < moment]
        if read:
            known.append(replace(summary, sentences=read))
        missed.append(replace(summary, sentences=[s for s in summary.sentences if s not in read]))
    return known, missed


def combine(
    known: Sequence[Summary], missed: Sequence[Summary], since: float | None
) -> tuple[Window, Counts, list[str]]:
    """The window, counts and keywords of all that was missed."""
    if missed:
        end = parse_instant(missed[-1].window.end)
        start = parse_instant(missed[0].window.start) if since is None else since
    elif since is not None:
        start = end = since
    else:
        start = end = parse_instant(known[-1].window.end) if known else 0
    counts = Counts(
        documents=sum(summary.counts.documents for summary in missed),
        copies=sum(summary.counts.copies for summary in missed),
        late=sum(summary.counts.late for summary in missed),
        sentences=sum(len(summary.sentences) for summary in missed),
        previous_sentences=sum(len(summary.sentences) for summary in known),
    )
    keywords = Counter(keyword for summary in reversed(missed) for keyword in summary.keywords)
    return (
        Window(int(start), int(end)),
        counts,
        [word for word, _ in keywords.most_common(KEYWORDS)],
    )
