"""The first stage: which rows of B get a line in the table."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from pnr_engine.arrays import Indices, among
from pnr_engine.cleaning.headlines import plain_headline
from pnr_engine.facts import gist, has_figure
from pnr_engine.results import Floats
from pnr_engine.selection.context import Context
from pnr_engine.selection.coverage import pair_support
from pnr_engine.selection.strict import holds_query
from pnr_engine.selection.table import Table
from pnr_engine.text.analysis import rewritten

_TOP_RANKED = 3  # always looked at, whatever their length
_LEADS_IN = 4  # one line in this many is a lead
_FOLLOWED_UP, _LATEST_REPORTS, _REVISING_COSINE = 12, 2, 0.4


def order_rows(context: Context) -> Indices:
    """B's distinct sentences, the most promising first."""
    corpus, ranks = context.corpus, context.ranks
    rows = corpus.old_count + corpus.cleaned.kept[corpus.old_count :].nonzero()[0]
    promise = pair_support(corpus, ranks) * (1 - corpus.cleaned.furniture)
    promise *= 1 - corpus.cleaned.opinion / 2
    # Three orders take turns: by promise, by rank, and leads by how many articles agree.
    turn = _places(promise[rows])
    by_rank = _places(ranks[rows])
    turn = np.where(by_rank < _TOP_RANKED, np.minimum(turn, by_rank), turn)
    agenda = context.agenda
    agreement = ((agenda.today + agenda.fresh) * agenda.weight)[rows]
    turn = np.where(agreement > 0, np.minimum(turn, _LEADS_IN * _places(agreement)), turn)
    sent_before = among(corpus.fingerprints[rows], corpus.fingerprints[: corpus.old_count])
    off_query = ~holds_query(context)[rows] if context.options.strict else sent_before
    return rows[np.lexsort((turn, context.late[rows], sent_before, off_query))]


def shortlist(context: Context, ordered: Indices, size: int) -> Table:
    rows = list(islice(_distinct(context, ordered), size))
    context.compare(rows)
    later = (row for lead in rows[:_FOLLOWED_UP] for row in _later_reports(context, lead))
    rows = list(dict.fromkeys([*rows, *later]))
    return tabulate(context, rows)


def tabulate(context: Context, rows: Sequence[int]) -> Table:
    """A line for each row, and then one for the headline over each lead among them."""
    corpus = context.corpus
    titles = {row: title for row in rows if (title := _headline_over(context, row))}
    lines = [*rows, *titles]
    changes = dict(enumerate(titles.values(), len(rows)))
    text = rewritten(corpus.text.select(lines), changes, context.options.language)
    row, spare = np.array(lines, np.intp), np.arange(len(lines)) >= len(rows)
    return Table(text).adding(row=row, spare=spare, headline=corpus.cleaned.headline[row] | spare)


def _places(values: Floats) -> Indices:
    """0 for the greatest, and so on; the earlier first on a tie."""
    scaled = (values / -(np.abs(values).max(initial=0.0) or 1.0)).round(9)
    places = np.empty(len(values), np.intp)
    places[scaled.argsort(kind="stable")] = np.arange(len(values))
    return places


def _distinct(context: Context, rows: Indices) -> Iterator[int]:
    met = set()
    for row in map(int, rows):
        if (sentence := context.corpus.text.sentences[row]) not in met:
            met.add(sentence)
            yield row


def _later_reports(context: Context, row: int) -> list[int]:
    """The latest figure is often in one report only, and so ranks too low by itself."""
    corpus, (rows, cosines) = context.corpus, context.alike(row)
    if not len(rows) or rows[-1] < corpus.old_count:
        return []
    rows = rows[(cosines > _REVISING_COSINE) & (rows >= corpus.old_count)]
    reports = sorted(zip(corpus.times[rows].tolist(), rows.tolist(), strict=True))
    sentence, own = corpus.text.sentences[row], (corpus.times.item(row), row)
    later = [
        other
        for time, other in reports[-_LATEST_REPORTS:]
        if (time, other) > own and corpus.text.sentences[other] != sentence
    ]
    return later if later and has_figure(sentence, gist(sentence, context.options.language)) else []


def _headline_over(context: Context, row: int) -> str:
    corpus = context.corpus
    if corpus.position[row] or corpus.cleaned.headline[row]:
        return ""
    article = corpus.articles[corpus.article[row]].analysis
    return "" if article.excerpt else article.title and plain_headline(article.title)
