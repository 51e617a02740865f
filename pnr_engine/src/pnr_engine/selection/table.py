"""The table of candidates, which each stage takes and returns with more filled in."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from pnr_engine.results import Told
from pnr_engine.selection.verdicts import Verdict
from pnr_engine.text import Analysis
from pnr_engine.text.terms import Indices


@dataclass(frozen=True, eq=False)
class Table:
    """A line for each candidate, the most promising first. A line with no verdict is still open.

    Column `row` is its row in the corpus; a headline borrows its lead's. `features` are the
    columns that the judges weigh.
    """

    text: Analysis
    columns: Mapping[str, NDArray[Any]]
    features: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    verdicts: Mapping[int, Verdict] = field(default_factory=dict)
    revises: Mapping[int, Told] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for column in self.columns.values():
            column.flags.writeable = False

    def __len__(self) -> int:
        return len(self.text.sentences)

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self.columns[name]

    @property
    def open(self) -> Indices:
        return np.array([line for line in range(len(self)) if line not in self.verdicts], np.intp)

    def adding(self, **columns: NDArray[Any]) -> Self:
        return replace(self, columns={**self.columns, **columns})

    def deciding(self, verdicts: Mapping[int, Verdict]) -> Self:
        """A line's first verdict stands, so its reason is what really decided."""
        return replace(self, verdicts={**verdicts, **self.verdicts})
