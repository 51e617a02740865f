"""With a model: words and paragraphs near the article's subject gain, and retold ones lose."""

from collections.abc import Sequence

import numpy as np

from pnr_engine.meaning import Meaning
from pnr_engine.paragraphs.weights import Weights

ENCODED_PARAGRAPHS = 100
ENCODED_WORDS = 40
OPENING_PARAGRAPHS = 12
_LEAST_CLOSENESS = 0.05
_CLOSENESS_EXPONENT = 0.5
# Above this cosine with a paragraph that was taken, worth falls in a line to almost nothing.
_RETOLD_FROM = 0.5
_LEAST_NOVELTY = 0.01


def nearness(words: Sequence[str], opening: Sequence[str], meaning: Meaning) -> Weights:
    """A factor for each word: by its cosines with the whole opening, and with its nearest part."""
    cosines = meaning.cosines(words, opening)
    length = np.sqrt(max(meaning.cosines(opening, opening).sum(), 1))
    factors: Weights = np.exp(2 * cosines.sum(axis=1) / length + cosines.max(axis=1, initial=0))
    return factors


def order_by_meaning(
    paragraphs: Sequence[str],
    terms: Sequence[list[int]],
    lengths: Weights,
    costs: Weights,
    weights: Weights,
    meaning: Meaning,
) -> list[int]:
    """`terms` are each paragraph's indices into `weights`."""
    cosines = meaning.cosines(paragraphs, paragraphs)
    closeness = cosines @ lengths / max(lengths.sum(), 1)
    worth = closeness.clip(min=_LEAST_CLOSENESS) ** _CLOSENESS_EXPONENT / costs
    unread, nearest = weights.copy(), np.zeros(len(paragraphs))
    order: list[int] = []
    for _ in paragraphs:
        novelty = ((1 - nearest) / (1 - _RETOLD_FROM)).clip(_LEAST_NOVELTY, 1)
        gains = np.array([unread[own].sum() for own in terms]) * worth * novelty
        gains[order] = -1
        order.append(best := int(gains.argmax()))
        unread[terms[best]] = 0
        nearest = np.maximum(nearest, cosines[best])
    return order
