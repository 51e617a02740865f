"""One summary of many, for a reader who was away."""

from collections.abc import Container, Sequence
from dataclasses import replace

import numpy as np

from pnr_engine.compose import report
from pnr_engine.corpus import Corpus
from pnr_engine.edition import Offer, is_retold
from pnr_engine.meaning import Encoder, Meaning
from pnr_engine.memory.ledger import Series
from pnr_engine.memory.outdated import find_outdated, ledger_of
from pnr_engine.memory.shelf import DictShelf
from pnr_engine.memory.told import Memory
from pnr_engine.options import Options
from pnr_engine.ranking.methods import Start, reinforce
from pnr_engine.ranking.prior import news_prior
from pnr_engine.recipe import Recipe
from pnr_engine.results import Article, Bulletin, Sentence, Told, Update
from pnr_engine.selection.context import Context
from pnr_engine.selection.stages import select
from pnr_engine.selection.verdicts import SUPERSEDED, Considered, Pick, Selection, Verdict
from pnr_engine.text import Analysis, count_words

# Published sentences were screened once already.
_RECIPE = Recipe(trim=False, standalone=False, main_event=False, boilerplate=False, memory=False)
_RUNNING_VALUES = 3
_FIGURES_SHARE = 0.5  # of the words
_LATEST_FIGURE = Verdict("chosen", "chosen first, as the latest value of a running figure")
_BESIDE_A_FIGURE = Verdict("repeats", "repeats the latest value of a running figure")
_LEANS = Verdict("not_standalone", "leans on the sentence that was published before it")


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
    language = options.language
    corpus = Corpus(_articles(known, language), _articles(missed, language))
    first = corpus.old_count
    prior = news_prior(corpus, options, _RECIPE)
    prior[first:] *= np.sqrt([max(1, sentence.sources) for sentence in sentences])
    ranking = reinforce(corpus, prior, _RECIPE.beta, _RECIPE.theta, Start())

    ledger = ledger_of([*known, *missed], language)
    series, outdated = ledger.series(), set(find_outdated(missed, ledger))
    revised = _as_known(missed, series)
    current = {one.text: n for n, one in enumerate(sentences) if n not in outdated}
    leading = _leading_figures(series, current, options)

    settled: dict[int, Verdict | Told] = {first + n: one for n, one in enumerate(revised) if one}
    settled |= {first + index: SUPERSEDED for index in outdated}
    for index, sentence in enumerate(sentences):
        if is_retold(Offer(sentence.text, language, 0.0), leading):
            settled[first + index] = _BESIDE_A_FIGURE
        elif language == "en" and sentence.text.startswith(("He ", "She ")):
            settled[first + index] = _LEANS
    context = Context(
        corpus,
        ranking.ranks,
        replace(options, strict=False, words=options.words - sum(map(count_words, leading))),
        _RECIPE,
        Memory(DictShelf(), language),
        told_in=[bulletin.batch for bulletin in known],
        meaning=Meaning(encoder) if encoder else None,
        settled=settled,
    )
    selection = select(context, chronological=True)
    figures = [Pick(first + current[text], text, 1, revised[current[text]]) for text in leading]
    picks = [
        replace(pick, sources=sentences[pick.row - first].sources)
        for pick in sorted(selection.picks + figures, key=lambda pick: pick.row)
    ]
    considered = [Considered(pick.row, pick.text, _LATEST_FIGURE) for pick in figures]
    considered += [one for one in selection.considered if one.text not in leading]
    return report(corpus, ranking, Selection(picks, considered), np.arange(corpus.size) - first)


def latest_figures(published: Sequence[Bulletin], options: Options) -> list[str]:
    """The sentences that a catch-up on these would give for its running figures."""
    ledger = ledger_of(published, options.language)
    outdated = set(find_outdated(published, ledger))
    current = {one.text for n, (_, one) in enumerate(_flatten(published)) if n not in outdated}
    return _leading_figures(ledger.series(), current, options)


def _leading_figures(series: list[Series], current: Container[str], options: Options) -> list[str]:
    """Where the most often changed figures now stand. No ranking is trusted to find these."""
    chosen: list[str] = []
    room = _FIGURES_SHARE * options.words
    for one in sorted(series, key=lambda one: -len(one.readings)):
        text = one.readings[-1].sentence
        is_wanted = len(one.readings) >= _RUNNING_VALUES and text in current and text not in chosen
        if is_wanted and count_words(text) <= room:
            chosen.append(text)
            room -= count_words(text)
    return chosen


def _articles(bulletins: Sequence[Bulletin], language: str) -> list[Article]:
    texts = ([sentence.text for sentence in bulletin.sentences] for bulletin in bulletins)
    return [Article(Analysis.of_sentences(own, language)) for own in texts]


def _flatten(bulletins: Sequence[Bulletin]) -> list[tuple[int, Sentence]]:
    return [(bulletin.batch, sentence) for bulletin in bulletins for sentence in bulletin.sentences]


def _as_known(missed: Sequence[Bulletin], series: list[Series]) -> list[Told | None]:
    """For each missed sentence, what it revises of all that the reader knew.

    That is where its chain of revisions leads, or else the last value that they had of its figure.
    """
    unread = {sentence.text for _, sentence in _flatten(missed)}
    last_known: dict[str, Told] = {}
    for one in series:
        for read in [reading for reading in one.readings if reading.sentence not in unread][-1:]:
            last_known.setdefault(one.readings[-1].sentence, Told(read.batch, read.sentence))
    origins: dict[Told, Told | None] = {}
    found = []
    for batch, sentence in _flatten(missed):
        origin = sentence.revises and origins.get(sentence.revises, sentence.revises)
        origins[Told(batch, sentence.text)] = origin
        found.append(origin or last_known.get(sentence.text))
    return found
