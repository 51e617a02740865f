"""The outcome of selection: what is printed, and why the rest is not."""

from dataclasses import dataclass, field
from typing import NamedTuple

from pnr_engine.results import Told

LONGEST_SENTENCE_CHARACTERS = 1000


class Verdict(NamedTuple):
    code: str
    reason: str


CHOSEN = Verdict("chosen", "chosen")
MAIN_EVENT = Verdict("chosen", "chosen first, as the main event")
FOLLOWS = Verdict("chosen", "chosen with the sentence that it leans on")
DID_NOT_FIT = Verdict("did_not_fit", "did not fit")
UNFINISHED = Verdict("not_standalone", "not a whole sentence")
TOO_LONG = Verdict("too_long", f"over {LONGEST_SENTENCE_CHARACTERS:,} characters")
NO_CONTENT = Verdict("no_content", "has no content words")
BOILERPLATE = Verdict("boilerplate", "boilerplate")
FURNITURE = Verdict("boilerplate", "cleaned off, as a comment, caption, byline or notice")
SEEN = Verdict("seen", "appeared in an earlier batch")
SUPERSEDED = Verdict("superseded", "a later report changes it")
OFF_QUERY = Verdict("off_query", "does not bear on the query")
LATE = Verdict("late", "came late, and current news had the room")
HAS_A_LEAD = Verdict("repeats", "a headline, for which its article speaks")


def told(batch: int) -> Verdict:
    return Verdict("told", f"told in batch {batch}")


def repeats(index: int) -> Verdict:
    return Verdict("repeats", f"repeats sentence {index + 1}")


def outweighed(index: int, share: float) -> Verdict:
    reason = f"would add {share:.0%} of what sentence {index + 1} adds, in its place"
    return Verdict("outweighed", reason)


def too_wordy(words: int) -> Verdict:
    reason = f"needs {words} words, more than it would get in place of any one sentence"
    return Verdict("did_not_fit", reason)


class Considered(NamedTuple):
    """A row of the corpus, as it would be printed. `fit` is its chance of being fit to send."""

    row: int
    text: str
    verdict: Verdict
    fit: float | None = None


@dataclass(frozen=True)
class Pick:
    row: int
    text: str
    sources: int
    revises: Told | None = None
    other_sources: tuple[str, ...] = ()


@dataclass(frozen=True)
class Selection:
    """Picks in reading order, and all that was considered, best first."""

    picks: list[Pick] = field(default_factory=list)
    considered: list[Considered] = field(default_factory=list)
