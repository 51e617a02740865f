"""What a batch's articles lead with, which is its main event."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from pnr_engine.corpus import Corpus
from pnr_engine.results import Floats
from pnr_engine.text.terms import Indices
from pnr_engine.text.vectors import times

_OPENING_WEIGHTS = np.array([1.0, 0.5, 0.25, 0.0])
_OPINION_DISCOUNT = 0.7
_COUNTED_SENTENCES, _COMPARED_ARTICLES, _AGREEING_COSINE = 10, 500, 0.3


class Agenda(NamedTuple):
    """A value of each for every row of the corpus."""

    today: Floats  # its cosine with the openings of B's current articles
    fresh: Floats  # the same, less what A's articles opened with
    story: Floats  # its cosine with the openings of both
    weight: Floats  # its own part in those openings


def read_agenda(corpus: Corpus, late: NDArray[np.bool_]) -> Agenda:
    weight = _OPENING_WEIGHTS.take(corpus.position, mode="clip") * corpus.cleaned.kept
    weight *= np.sqrt(corpus.copies)[corpus.article]
    weight *= 1 - _OPINION_DISCOUNT * corpus.cleaned.opinion
    is_new = np.arange(corpus.size) >= corpus.old_count
    if (weight * is_new * ~late).any():
        weight *= ~late
    by_term = corpus.vectors.by_term
    old, new = (_unit(times(by_term, weight * part)) for part in (~is_new, is_new))
    directions = (new, _unit(np.maximum(new - old, 0.0)), _unit(new + old))
    today, fresh, story = (times(corpus.vectors.matrix, one) for one in directions)
    return Agenda(today, fresh, story, weight)


def agreement(corpus: Corpus, agenda: Agenda, articles: Indices) -> Floats:
    """How much each of these opens as B's others do, in words that not all of the story has."""
    rows = (corpus.position < _COUNTED_SENTENCES).nonzero()[0]
    some, count = corpus.vectors.matrix[rows], len(corpus.articles)
    row, terms, size = rows.repeat(np.diff(some.indptr)), some.indices, some.shape[1]
    cells, cell = np.unique(corpus.article[row] * size + terms, return_inverse=True)
    owner, term = np.divmod(cells, size)
    rarity = np.log((count + 1) / np.bincount(term)[term])
    weights: Floats = rarity * np.bincount(cell, some.data * agenda.weight[row], len(cells))
    opens = ((weights > 0) & (owner >= corpus.old_articles)).nonzero()[0]
    owner, term, weights = owner[opens], term[opens], weights[opens]
    weights = weights / np.sqrt(np.bincount(owner, weights**2))[owner]
    openings = csr_array((weights, term, owner.searchsorted(np.arange(count + 1))), (count, size))
    first = max(0, count - _COMPARED_ARTICLES)
    # A copy, or the article itself, counts no more than an independent report.
    cosines = np.minimum((openings[articles] @ openings[first:].T).toarray(), _AGREEING_COSINE)
    own = (articles >= first).nonzero()[0]
    cosines[own, articles[own] - first] = 0.0
    agreed: Floats = cosines.sum(axis=1)
    return agreed


def _unit(vector: Floats) -> Floats:
    return vector / (float(np.sqrt(np.square(vector).sum())) or 1.0)
