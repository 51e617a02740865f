"""One summary of many, for a reader who was away."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pnr_engine.compose import report
from pnr_engine.corpus import Corpus
from pnr_engine.meaning import Encoder, Meaning
from pnr_engine.memory.outdated import find_outdated
from pnr_engine.memory.shelf import DictShelf
from pnr_engine.memory.told import Memory
from pnr_engine.options import Options
from pnr_engine.ranking.methods import Start, reinforce
from pnr_engine.ranking.prior import news_prior
from pnr_engine.recipe import Recipe
from pnr_engine.results import Article, Bulletin, Sentence, Told, Update
from pnr_engine.selection.context import Context
from pnr_engine.selection.stages import select
from pnr_engine.selection.verdicts import SUPERSEDED, Verdict
from pnr_engine.text import Analysis

# Published sentences were screened once already.
_RECIPE = Recipe(trim=False, standalone=False, main_event=False, boilerplate=False, memory=False)


def catch_up(
    known: Sequence[Bulletin],
    missed: Sequence[Bulletin],
    options: Options,
    *,
    encoder: Encoder | None = None,
) -> Update:
    """Summarise `missed` for a reader of `known`, with the default method. Both come oldest first.

    The sentences come in the order of publication. Each one's `article` is its index among all the
    sentences of `missed`, and its `revises` is a sentence that the reader knew.
    """
    sentences = [sentence for bulletin in missed for sentence in bulletin.sentences]
    if not sentences:
        return Update([], np.zeros(0), 0, False, [])
    corpus = Corpus(_articles(known, options.language), _articles(missed, options.language))
    first = corpus.old_count
    prior = news_prior(corpus, options, _RECIPE)
    prior[first:] *= np.sqrt([max(1, sentence.sources) for sentence in sentences])
    ranking = reinforce(corpus, prior, _RECIPE.beta, _RECIPE.theta, Start())

    settled: dict[int, Verdict | Told] = {
        first + index: told for index, told in enumerate(_as_known(missed)) if told
    }
    settled |= {first + index: SUPERSEDED for index in find_outdated(missed, options.language)}
    context = Context(
        corpus,
        ranking.ranks,
        replace(options, strict=False),
        _RECIPE,
        Memory(DictShelf(), options.language),
        told_in=[bulletin.batch for bulletin in known],
        meaning=Meaning(encoder) if encoder else None,
        settled=settled,
    )
    selection = select(context, chronological=True)
    picks = [replace(pick, sources=sentences[pick.row - first].sources) for pick in selection.picks]
    return report(corpus, ranking, replace(selection, picks=picks), np.arange(corpus.size) - first)


def _articles(bulletins: Sequence[Bulletin], language: str) -> list[Article]:
    texts = ([sentence.text for sentence in bulletin.sentences] for bulletin in bulletins)
    return [Article(Analysis.of_sentences(own, language)) for own in texts]


def _flatten(bulletins: Sequence[Bulletin]) -> list[tuple[int, Sentence]]:
    return [(bulletin.batch, sentence) for bulletin in bulletins for sentence in bulletin.sentences]


def _as_known(missed: Sequence[Bulletin]) -> list[Told | None]:
    """For each missed sentence, where its chain of revisions reaches what the reader knew."""
    origins: dict[Told, Told | None] = {}
    found = []
    for batch, sentence in _flatten(missed):
        origin = sentence.revises and origins.get(sentence.revises, sentence.revises)
        origins[Told(batch, sentence.text)] = origin
        found.append(origin)
    return found
