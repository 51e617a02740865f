"""What goes into a summary and what comes out."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from pnr_engine.text import Analysis

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Article:
    """A document and its outlets: its own first, then those of exact copies. "" is unknown.

    A report never revises one with a later `time`, even if it comes after it.
    """

    analysis: Analysis
    sources: tuple[str, ...] = ("",)
    time: float = 0.0


@dataclass(frozen=True)
class Told:
    """A sentence that was published."""

    batch: int
    text: str
    time: float = field(default=0.0, compare=False, repr=False)  # its article's


@dataclass(frozen=True)
class Sentence:
    """A sentence of a summary. `article` counts through the old articles, then the new."""

    text: str
    article: int
    score: float
    sources: int
    revises: Told | None = None
    # Those of its `sources` after the first that have a name.
    other_sources: tuple[str, ...] = field(default=(), compare=False, repr=False)


@dataclass(frozen=True)
class Candidate:
    """Why a sentence was chosen or left out. Its rank is prior + gain − loss."""

    text: str
    article: int
    prior: float
    gain: float
    loss: float
    rank: float
    verdict: str
    reason: str
    fit: float | None = None  # its chance of being fit to send, if it was judged


@dataclass(frozen=True)
class Cleaning:
    """What cleaning found in a batch, which holds when it is A. Rows count through its articles."""

    lengths: list[int]  # of its articles, in sentences
    opinions: list[float]  # each one's chance of being no news report
    dropped: list[int]
    rewritten: dict[int, str]


@dataclass(frozen=True, eq=False)
class Update:
    """A summary. `ranks` has a value for each new sentence, and `old_ranks` for each old one.

    Both can start the next solve. `cleaning` is that of the new articles, if they were cleaned.
    """

    sentences: list[Sentence]
    ranks: Floats
    iterations: int
    warm: bool
    candidates: list[Candidate]
    old_ranks: Floats = field(default_factory=lambda: np.zeros(0))
    cleaning: Cleaning | None = None

    @property
    def text(self) -> str:
        return " ".join(sentence.text for sentence in self.sentences)

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"Update({self.sentences!r})"


@dataclass(frozen=True)
class Bulletin:
    """A summary that was published. `times`, if given, are those of its sentences' reports."""

    batch: int
    sentences: Sequence[Sentence]
    times: Sequence[float] = ()
