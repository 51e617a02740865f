"""One batch in, one update out."""

from collections.abc import Sequence

import numpy as np

from pnr_engine.corpus import Corpus
from pnr_engine.options import Options
from pnr_engine.ranking.methods import Ranking, Start, rank_reference, reinforce, relevance
from pnr_engine.results import Article, Candidate, Floats, Sentence, Update
from pnr_engine.selection.choice import LONGEST_SENTENCE_CHARACTERS, Choice
from pnr_engine.selection.greedy import by_rank, choose_greedily
from pnr_engine.selection.memory import Memory

EXPLAINED_CANDIDATES = 20


def compose_update(
    new: Sequence[Article],
    old: Sequence[Article],
    options: Options,
    memory: Memory,
    *,
    old_ranks: Floats | None = None,
    new_ranks: Floats | None = None,
) -> Update:
    """Summarise what `new` adds to `old` and to what `memory` holds. Articles come oldest first.

    `old_ranks` are the ranks that A's sentences had as B, and `new_ranks` those of B's first
    sentences at the last preview. Both only save iterations. What is learned of boilerplate is
    written to the memory's shelf; the caller tells the memory what was published.
    """
    if not any(article.analysis.sentences for article in new):
        return Update([], np.zeros(0), 0, False, [])
    ignores_old = options.method in ("pr-b", "lead")
    corpus = Corpus(() if ignores_old else old, new)
    start = Start(old_ranks, new_ranks)
    if options.method == "pnr":
        prior = (relevance(corpus, options) + 0.05) / np.sqrt(1 + corpus.position)
        ranking = reinforce(corpus, prior, -0.1, 0.85, start)
    else:
        ranking = rank_reference(corpus, options, start)
    rows = by_rank(ranking.ranks, 0 if options.method == "pr-ab" else corpus.old_count)
    choice = choose_greedily(corpus, rows, options.words)
    return report(corpus, ranking, choice, first_article=len(old) if ignores_old else 0)


def report(corpus: Corpus, ranking: Ranking, choice: Choice, first_article: int = 0) -> Update:
    """Put a choice of rows in the caller's terms."""
    ranks = ranking.ranks
    best = max((abs(ranks[pick.row]) for pick in choice.picks), default=0.0) or 1.0
    sentences = [
        Sentence(
            pick.text,
            first_article + int(corpus.article[pick.row]),
            round(max(0.0, float(ranks[pick.row] / best)), 3),
            pick.sources,
            pick.revises,
        )
        for pick in choice.picks
    ]
    texts = {pick.row: pick.text for pick in choice.picks}
    candidates = [
        Candidate(
            texts.get(row) or _abridged(corpus.text.sentences[row]),
            first_article + int(corpus.article[row]),
            prior=float(ranking.prior[row]),
            gain=float(ranks[row] - ranking.prior[row] + ranking.loss[row]),
            loss=float(ranking.loss[row]),
            rank=float(ranks[row]),
            verdict=verdict.code,
            reason=verdict.reason,
        )
        for place, (row, verdict) in enumerate(choice.verdicts.items())
        if place < EXPLAINED_CANDIDATES or row in texts
    ]
    return Update(
        sentences, ranks[corpus.old_count :], ranking.iterations, ranking.warm, candidates
    )


def _abridged(text: str) -> str:
    limit = LONGEST_SENTENCE_CHARACTERS
    return text if len(text) <= limit else text[: limit - 1] + "…"
