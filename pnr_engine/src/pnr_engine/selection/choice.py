"""The outcome of selection, row by row."""

from dataclasses import dataclass, field
from typing import NamedTuple

from pnr_engine.results import Told

LONGEST_SENTENCE_CHARACTERS = 1000


class Verdict(NamedTuple):
    code: str
    reason: str


CHOSEN = Verdict("chosen", "chosen")
DID_NOT_FIT = Verdict("did_not_fit", "did not fit")
TOO_LONG = Verdict("too_long", f"over {LONGEST_SENTENCE_CHARACTERS:,} characters")
NO_CONTENT = Verdict("no_content", "has no content words")
BOILERPLATE = Verdict("boilerplate", "boilerplate")
SEEN = Verdict("seen", "appeared in an earlier batch")
SUPERSEDED = Verdict("superseded", "a later report changes it")


def told(batch: int) -> Verdict:
    return Verdict("told", f"told in batch {batch}")


def repeats(index: int) -> Verdict:
    return Verdict("repeats", f"repeats sentence {index + 1}")


@dataclass(frozen=True)
class Pick:
    """A chosen row of the corpus. `text` is the row's sentence, perhaps without its dateline."""

    row: int
    text: str
    sources: int
    revises: Told | None = None


@dataclass(frozen=True)
class Choice:
    """Picks in reading order, and a verdict on every row that was looked at, best first."""

    picks: list[Pick] = field(default_factory=list)
    verdicts: dict[int, Verdict] = field(default_factory=dict)
