"""A linear model over named columns and the words of each sentence."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pnr_engine.text import Analysis, term_hash
from pnr_engine.text.lookup import Lookup
from pnr_engine.text.terms import Terms

Floats = NDArray[np.float64]
Columns = Mapping[str, NDArray[Any]]


class Table(NamedTuple):
    outputs: list[str]
    rows: dict[str, tuple[float, ...]]


class Linear:
    """A row of the table is `bias`, a column's name, or a word: `word:x`, or `first:x` to open."""

    def __init__(self, table: Table) -> None:
        self.outputs, self.rows = table
        self._none = (0.0,) * len(self.outputs)
        self._vectors: dict[tuple[str, ...], list[float]] = {}
        self._matrices: dict[tuple[str, ...], Floats] = {}
        self._bias = np.array(self.weights("bias"))[:, None]
        self._words, self._firsts = _Words(table, "word:"), _Words(table, "first:")

    def weights(self, name: str) -> tuple[float, ...]:
        return self.rows.get(name, self._none)

    def vector(self, names: tuple[str, ...]) -> list[float]:
        """The first output's weights."""
        if names not in self._vectors:
            self._vectors[names] = [self.weights(name)[0] for name in names]
        return self._vectors[names]

    def of_columns(self, columns: Columns) -> Floats:
        """Log-odds, a row for each output."""
        if (names := tuple(columns)) not in self._matrices:
            self._matrices[names] = np.array(list(map(self.weights, names)))
        values = np.concatenate(list(columns.values()), dtype=float).reshape(len(names), -1)
        # Not BLAS: waking its threads costs far more than this product.
        scores: Floats = np.einsum("ko,kn->on", self._matrices[names], values)
        scores += self._bias
        return scores

    def of_words(self, text: Analysis) -> Floats:
        """What each sentence's words add to them."""
        count, lengths = len(text.sentences), text.lengths
        opened = lengths.nonzero()[0]
        words = self._words.sums(text.terms, text.rows, count) / np.sqrt(np.maximum(lengths, 1))
        return words + self._firsts.sums(text.terms[text.offsets[opened]], opened, count)


class _Words:
    def __init__(self, table: Table, prefix: str) -> None:
        named = {name: row for name, row in table.rows.items() if name.startswith(prefix)}
        by_term = {term_hash(name.removeprefix(prefix)): row for name, row in named.items()}
        self._lookup = Lookup(by_term)
        weights = [by_term[term] for term in sorted(by_term)]
        self._weights = np.array(weights).reshape(-1, len(table.outputs)).T.copy()

    def sums(self, terms: Terms, rows: NDArray[np.intp], count: int) -> Floats:
        places, entries = self._lookup.find(terms)
        rows = rows[places]
        return np.array([np.bincount(rows, own[entries], count) for own in self._weights], float)


def logistic(scores: Floats) -> Floats:
    """Rounded, since processors differ in the last digits and a replay must not."""
    chances: Floats = (0.5 + 0.5 * np.tanh(scores / 2)).round(6)
    return chances
