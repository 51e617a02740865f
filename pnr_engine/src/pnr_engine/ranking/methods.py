"""How each method ranks sentences."""

from dataclasses import dataclass

import numpy as np

from pnr_engine.corpus import Corpus
from pnr_engine.options import Options
from pnr_engine.ranking.gauss_seidel import algorithm_1
from pnr_engine.ranking.graph import SignedGraph
from pnr_engine.ranking.solver import solve_graph
from pnr_engine.results import Floats
from pnr_engine.text import normalise_space
from pnr_engine.text.terms import terms_of_sentence

PAPER_BETA, PAPER_THETA, PAPER_GAMMA = -0.5, 0.5, 0.5
LEXRANK_DAMPING = 0.85


@dataclass(frozen=True, eq=False)
class Ranking:
    """One value of each for every row of the corpus. `loss` is what the other collection took."""

    ranks: Floats
    prior: Floats
    loss: Floats
    iterations: int = 0
    warm: bool = False


@dataclass(frozen=True, eq=False)
class Start:
    """Earlier ranks: of A, and of B's first sentences at the last preview."""

    old: Floats | None = None
    new: Floats | None = None

    def guess(self, corpus: Corpus, estimate: Floats) -> Floats | None:
        """Known ranks where there are any, and the estimate elsewhere; None if none is known."""
        guess, known = estimate.copy(), False
        if self.old is not None and 0 < len(self.old) == corpus.old_count:
            guess[: corpus.old_count], known = self.old, True
        if self.new is not None and 0 < len(self.new) <= corpus.size - corpus.old_count:
            guess[corpus.old_count :][: len(self.new)], known = self.new, True
        return guess if known and np.isfinite(guess).all() else None


def relevance(corpus: Corpus, options: Options) -> Floats:
    """Each sentence's cosine with the query; zeros with no query."""
    if not options.query:
        return np.zeros(corpus.size)
    terms = terms_of_sentence(normalise_space(options.query), options.language)
    return corpus.vectors.cosines(terms)


def reinforce(corpus: Corpus, prior: Floats, beta: float, theta: float, start: Start) -> Ranking:
    """Solve (I − θM) R = p."""
    graph = SignedGraph(corpus.vectors.matrix, corpus.old_count, beta)
    # What the graph hands out goes to each sentence roughly by its degree.
    handed_out = theta / (1 - theta) * prior.sum()
    guess = start.guess(corpus, prior + handed_out * graph.sums / graph.sums.sum())
    solution = solve_graph(graph, prior, theta, guess)
    loss = _loss(graph, solution.ranks, theta)
    return Ranking(solution.ranks, prior, loss, solution.iterations, guess is not None)


def _loss(graph: SignedGraph, ranks: Floats, theta: float) -> Floats:
    return np.maximum(0.0, -theta * graph.across(ranks / graph.sums))


def rank_reference(corpus: Corpus, options: Options, start: Start) -> Ranking:
    """Rank by one of the paper's methods, or by `lead`."""
    if options.method == "lead":
        ranks = 1 / (1.0 + corpus.position)
        return Ranking(ranks, ranks, np.zeros(corpus.size))
    cosines = relevance(corpus, options)
    if not cosines.any():
        cosines = np.full(corpus.size, 1 / corpus.size)
    if options.method == "pnr2":
        return reinforce(corpus, PAPER_GAMMA * cosines, PAPER_BETA, PAPER_THETA, start)
    if options.method == "pnr2-alg1":
        prior = PAPER_GAMMA * cosines
        graph = SignedGraph(corpus.vectors.matrix, corpus.old_count, PAPER_BETA)
        solution = algorithm_1(corpus.vectors.matrix, graph, prior, PAPER_THETA)
        loss = _loss(graph, solution.ranks, PAPER_THETA)
        return Ranking(solution.ranks, prior, loss, solution.iterations)
    # Query-sensitive LexRank is PNR² with every edge positive.
    prior = (1 - LEXRANK_DAMPING) * cosines / cosines.sum()
    return reinforce(corpus, prior, 1.0, LEXRANK_DAMPING, start)
