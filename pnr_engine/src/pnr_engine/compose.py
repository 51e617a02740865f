"""One batch in, one update out."""

from collections.abc import Sequence

import numpy as np

from pnr_engine.arrays import Indices
from pnr_engine.corpus import Corpus, clean_corpus
from pnr_engine.meaning import Encoder, Meaning
from pnr_engine.memory.told import Memory
from pnr_engine.options import Options
from pnr_engine.ranking.methods import Ranking, Start, rank_reference, reinforce
from pnr_engine.ranking.prior import news_prior
from pnr_engine.recipe import DEFAULT_RECIPE, Recipe
from pnr_engine.results import Article, Candidate, Cleaning, Floats, Sentence, Update
from pnr_engine.selection.context import Context
from pnr_engine.selection.greedy import by_rank, choose_greedily
from pnr_engine.selection.stages import select
from pnr_engine.selection.verdicts import LONGEST_SENTENCE_CHARACTERS, Considered, Selection

EXPLAINED_CANDIDATES = 20


def compose_update(
    new: Sequence[Article],
    old: Sequence[Article],
    options: Options,
    memory: Memory,
    *,
    old_ranks: Floats | None = None,
    new_ranks: Floats | None = None,
    told_in: Sequence[int] | None = None,
    recipe: Recipe = DEFAULT_RECIPE,
    encoder: Encoder | None = None,
    current_from: float | None = None,
    old_cleaning: Sequence[Cleaning] = (),
) -> Update:
    """Summarise what `new` adds to `old` and to what `memory` holds. Articles come oldest first.

    `old_ranks` are earlier ranks of A's sentences, and `new_ranks` those of B's first sentences at
    the last preview. `old_cleaning` has the `cleaning` of each update in which A was new. All three
    only save work. What is learned of boilerplate is written to the memory's shelf; the caller
    tells the memory what was published.

    If the reader has read all of `old`, not just its summaries, `told_in` gives the batch of each
    old article. Articles that are over a day older than `current_from` get only the room that the
    others leave.
    """
    if not any(article.analysis.sentences for article in new):
        return Update([], np.zeros(0), 0, False, [])
    start = Start(old_ranks, new_ranks)
    if options.method == "pnr":
        corpus, ranking = rank_news(new, old, options, recipe, start, current_from, old_cleaning)
        meaning = Meaning(encoder) if encoder else None
        context = Context(
            corpus, ranking.ranks, options, recipe, memory, told_in, meaning, current_from
        )
        return report(corpus, ranking, select(context), corpus.article)
    ignores_old = options.method in ("pr-b", "lead")
    corpus = Corpus(() if ignores_old else old, new)
    ranking = rank_reference(corpus, options, start)
    rows = by_rank(ranking.ranks, 0 if options.method == "pr-ab" else corpus.old_count)
    selection = choose_greedily(corpus, rows, options.words, options.language)
    return report(corpus, ranking, selection, corpus.article + len(old) * ignores_old)


def rank_news(
    new: Sequence[Article],
    old: Sequence[Article],
    options: Options,
    recipe: Recipe,
    start: Start | None = None,
    current_from: float | None = None,
    old_cleaning: Sequence[Cleaning] = (),
) -> tuple[Corpus, Ranking]:
    """Clean and rank by the default method."""
    language = options.language
    corpus = clean_corpus(old, new, language, old_cleaning) if recipe.trim else Corpus(old, new)
    prior = news_prior(corpus, options, recipe, current_from)
    return corpus, reinforce(corpus, prior, recipe.beta, recipe.theta, start or Start())


def report(corpus: Corpus, ranking: Ranking, selection: Selection, articles: Indices) -> Update:
    """Put a choice of rows in the caller's terms. `articles` is the caller's index of each row."""
    ranks = ranking.ranks
    best = max((abs(ranks[pick.row]) for pick in selection.picks), default=0.0) or 1.0
    sentences = [
        Sentence(
            pick.text,
            int(articles[pick.row]),
            round(max(0.0, float(ranks[pick.row] / best)), 3),
            pick.sources,
            pick.revises,
            pick.other_sources,
        )
        for pick in selection.picks
    ]
    candidates = [
        _explained(one, articles.item(one.row), ranking)
        for place, one in enumerate(selection.considered)
        if place < EXPLAINED_CANDIDATES or one.verdict.code == "chosen"
    ]
    old, new = ranks[: corpus.old_count], ranks[corpus.old_count :]
    cleaning = corpus.cleaned.of_new
    return Update(sentences, new, ranking.iterations, ranking.warm, candidates, old, cleaning)


def _explained(considered: Considered, article: int, ranking: Ranking) -> Candidate:
    row, text, (verdict, reason), fit = considered
    rank, prior, loss = ranking.ranks.item(row), ranking.prior.item(row), ranking.loss.item(row)
    # The gain is what is left of a rank, unless that is only rounding error.
    gain = left if abs(left := rank - prior + loss) > 1e-9 * prior else 0.0
    return Candidate(_abridged(text), article, prior, gain, loss, rank, verdict, reason, fit)


def _abridged(text: str) -> str:
    limit = LONGEST_SENTENCE_CHARACTERS
    return text if len(text) <= limit else text[: limit - 1] + "…"
