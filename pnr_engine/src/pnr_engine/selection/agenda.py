"""What a batch's articles lead with, which is its main event."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pnr_engine.arrays import Indices, Mask, mask, numbered, runs
from pnr_engine.corpus import Corpus
from pnr_engine.results import Floats
from pnr_engine.text.vectors import Cells, Postings, times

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
    first, vectors = corpus.old_count, corpus.vectors
    if late.any() and (weight * ~late)[first:].any():
        weight *= ~late
    of_old, of_new = weight.copy(), weight.copy()
    of_old[first:] = of_new[:first] = 0.0
    old, new = _unit(vectors.term_sums(of_old)), _unit(vectors.term_sums(of_new))
    directions = (new, _unit(np.maximum(new - old, 0.0)), _unit(new + old))
    today, fresh, story = (times(vectors.matrix, one) for one in directions)
    return Agenda(today, fresh, story, weight)


def agreement(corpus: Corpus, agenda: Agenda, articles: Indices) -> Floats:
    """How much each of these opens as B's others do, in words that not all of the story has."""
    count = len(corpus.articles)
    if count - corpus.old_articles < 2:
        return np.zeros(len(articles))
    asked, lines = numbered(articles)
    is_compared = mask(count, asked)
    is_compared[-_COMPARED_ARTICLES:] = True
    number = is_compared.cumsum() - 1
    is_compared[: corpus.old_articles] = False
    owners, terms, weights = _openings(corpus, agenda, is_compared)
    starts, sizes = runs(terms)
    columns = np.arange(len(starts)).repeat(sizes)
    openings = Postings(Cells(number[owners], columns, weights), number[-1] + 1, starts, sizes)
    own = mask(count, asked)[owners].nonzero()[0]
    cells = Cells(asked.searchsorted(owners[own]), columns[own], weights[own])
    # A copy, or the article itself, counts no more than an independent report.
    cosines = np.minimum(openings.products(cells, len(asked)), _AGREEING_COSINE)
    cosines[np.arange(len(asked)), number[asked]] = 0.0
    agreed: Floats = cosines[:, -_COMPARED_ARTICLES:].sum(axis=1)[lines]
    return agreed


def _openings(corpus: Corpus, agenda: Agenda, is_wanted: Mask) -> Cells:
    """A vector of unit length for each wanted article. The cells come by term."""
    cells, count = corpus.vectors.postings.cells, len(corpus.articles)
    early = (corpus.position < _COUNTED_SENTENCES)[cells.rows].nonzero()[0]
    rows, terms = cells.rows[early], cells.columns[early]
    owners = corpus.article[rows]
    firsts, _ = runs(terms * count + owners)
    weights = np.add.reduceat(cells.weights[early] * agenda.weight[rows], firsts)
    owners, terms = owners[firsts], terms[firsts]
    opens = ((weights > 0) & is_wanted[owners]).nonzero()[0]
    weights = weights[opens] * np.log((count + 1) / np.bincount(terms)[terms[opens]])
    owners = owners[opens]
    return Cells(owners, terms[opens], weights / np.sqrt(np.bincount(owners, weights**2))[owners])


def _unit(vector: Floats) -> Floats:
    return vector / (float(np.sqrt(np.square(vector).sum())) or 1.0)
