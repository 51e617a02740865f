"""The encoder that a caller lends to the engine, and one close's use of it."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Embeddings = NDArray[np.float64]


class Encoder(Protocol):
    @property
    def identity(self) -> str:
        """A hash of the weights, the same under any name or folder."""

    def encode(self, sentences: Sequence[str]) -> Embeddings:
        """A row of unit length for each sentence, which does not depend on the others."""


class Meaning:
    """Encodes each sentence once."""

    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder
        self.told_encoded = 0  # how many of them the reader was told: these are rationed
        self._vectors: dict[str, Embeddings] = {}

    def __len__(self) -> int:
        return len(self._vectors)

    def __contains__(self, sentence: str) -> bool:
        return sentence in self._vectors

    def vectors(self, sentences: Sequence[str]) -> Embeddings:
        if missing := [one for one in dict.fromkeys(sentences) if one not in self._vectors]:
            self._vectors.update(zip(missing, self.encoder.encode(missing), strict=True))
        return np.array([self._vectors[sentence] for sentence in sentences])

    def cosines(self, rows: Sequence[str], columns: Sequence[str]) -> Embeddings:
        if not (rows and columns):
            return np.zeros((len(rows), len(columns)))
        # Rounded, since the order of a sum may differ from one processor to another.
        cosines: Embeddings = np.einsum("ik,jk", self.vectors(rows), self.vectors(columns))
        return cosines.round(3)

    def cosine(self, one: str, other: str) -> float:
        return float(self.cosines([one], [other])[0, 0])
