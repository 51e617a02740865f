"""The table of candidates, which each stage takes and returns with more filled in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from numpy.typing import NDArray

from pnr_engine.arrays import Indices, Mask, mask
from pnr_engine.results import Told
from pnr_engine.selection.verdicts import Considered, Verdict
from pnr_engine.text import Analysis

Features = dict[str, NDArray[Any]]


@dataclass(frozen=True, eq=False)
class Table:
    """A line for each candidate, the most promising first. A line with no verdict is still open.

    Column `row` is its row in the corpus; a headline borrows its lead's. `features` are the
    columns that the judges weigh. `passed_over` are the lines that were taken out unread.
    """

    text: Analysis
    columns: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    features: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    verdicts: Mapping[int, Verdict] = field(default_factory=dict)
    revises: Mapping[int, Told] = field(default_factory=dict)
    passed_over: Sequence[Considered] = ()

    def __len__(self) -> int:
        return len(self.text.sentences)

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self.columns[name]

    @property
    def is_open(self) -> Mask:
        return ~mask(len(self), list(self.verdicts))

    @property
    def open(self) -> Indices:
        return self.is_open.nonzero()[0]

    def having(self, **fields: Any) -> Self:
        """As `dataclasses.replace`, at a fifth of the cost."""
        table = object.__new__(type(self))
        vars(table).update(vars(self), **fields)
        return table

    def adding(self, **columns: NDArray[Any]) -> Self:
        for column in columns.values():
            column.setflags(write=False)
        return self.having(columns={**self.columns, **columns})

    def deciding(self, verdicts: Mapping[int, Verdict]) -> Self:
        """A line's first verdict stands, so its reason is what really decided."""
        return self.having(verdicts={**verdicts, **self.verdicts}) if verdicts else self
