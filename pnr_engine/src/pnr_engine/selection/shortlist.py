"""The first stage: which rows of B get a line in the table."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from pnr_engine.cleaning.headlines import plain_headline
from pnr_engine.cleaning.trimming import NO_SEAM, Trimmed, trim
from pnr_engine.facts import gist, has_figure
from pnr_engine.results import Floats
from pnr_engine.selection import verdicts
from pnr_engine.selection.context import Context
from pnr_engine.selection.coverage import pair_support
from pnr_engine.selection.strict import holds_query
from pnr_engine.selection.table import Table
from pnr_engine.selection.verdicts import Verdict
from pnr_engine.text import Analysis, count_words
from pnr_engine.text.terms import Indices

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
    turn = _places(promise[rows]).astype(float)
    by_rank = _places(ranks[rows])
    turn = np.where(by_rank < _TOP_RANKED, np.minimum(turn, by_rank), turn)
    agenda = context.agenda
    agreement = ((agenda.today + agenda.fresh) * agenda.weight)[rows]
    turn = np.where(agreement > 0, np.minimum(turn, _LEADS_IN * _places(agreement)), turn)
    sent_before = np.isin(corpus.fingerprints[rows], corpus.fingerprints[: corpus.old_count])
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
    corpus, language = context.corpus, context.options.language
    trimmed = [_trimmed(context, row) for row in rows]
    titles = {row: title for row in rows if (title := _headline_over(context, row))}
    texts = [*(one.text for one in trimmed), *titles.values()]
    limit = verdicts.LONGEST_SENTENCE_CHARACTERS
    lines = np.array([*rows, *titles], np.intp)
    table = Table(
        Analysis.of_sentences([text[: limit + 1] for text in texts], language),
        {
            "row": lines,
            "words": np.array(list(map(count_words, texts)), np.intp),
            "seam": np.array([one.seam for one in trimmed] + [NO_SEAM] * len(titles)),
            "headline": corpus.cleaned.headline[lines] | (np.arange(len(lines)) >= len(rows)),
            "spare": np.arange(len(lines)) >= len(rows),
        },
    )
    found = (
        _unprintable(context, *line) for line in zip(lines, texts, table["words"], strict=True)
    )
    return table.deciding({line: verdict for line, verdict in enumerate(found) if verdict})


def _places(values: Floats) -> Indices:
    """0 for the greatest, and so on; the earlier first on a tie."""
    scaled = np.round(values / (np.abs(values).max(initial=0.0) or 1.0), 9)
    places = np.empty(len(values), np.intp)
    places[np.argsort(-scaled, kind="stable")] = np.arange(len(values))
    return places


def _distinct(context: Context, rows: Indices) -> Iterator[int]:
    met = set()
    for row in map(int, rows):
        if (sentence := context.corpus.text.sentences[row]) not in met:
            met.add(sentence)
            yield row


def _later_reports(context: Context, row: int) -> list[int]:
    """The latest figure is often in one report only, and so ranks too low by itself."""
    corpus, language = context.corpus, context.options.language
    sentence = corpus.text.sentences[row]
    if not has_figure(sentence, gist(sentence, language)):
        return []
    rows, cosines = context.alike(row)
    rows = rows[(cosines > _REVISING_COSINE) & (rows >= corpus.old_count)]
    latest = rows[np.argsort(corpus.times[rows], kind="stable")][-_LATEST_REPORTS:].tolist()
    return [
        other
        for other in latest
        if (corpus.times[other], other) > (corpus.times[row], row)
        and corpus.text.sentences[other] != sentence
    ]


def _trimmed(context: Context, row: int) -> Trimmed:
    corpus = context.corpus
    sentence = corpus.text.sentences[row]
    if corpus.cleaned.headline[row] or not context.recipe.trim:
        return Trimmed(sentence)
    if row in corpus.cleaned.seams:
        return Trimmed(sentence, corpus.cleaned.seams[row])
    article = corpus.article[row]
    analysis = corpus.articles[article].analysis
    return trim(analysis, row - corpus.starts[article], context.options.language)


def _headline_over(context: Context, row: int) -> str:
    corpus = context.corpus
    article = corpus.articles[corpus.article[row]].analysis
    if corpus.position[row] or corpus.cleaned.headline[row] or article.excerpt:
        return ""
    return article.title and plain_headline(article.title)


def _unprintable(context: Context, row: int, text: str, words: int) -> Verdict | None:
    if isinstance(settled := context.settled.get(row), Verdict):
        return settled
    if len(text) > verdicts.LONGEST_SENTENCE_CHARACTERS:
        return verdicts.TOO_LONG
    if not gist(text, context.options.language):
        return verdicts.NO_CONTENT
    if words > (budget := context.options.words):
        return Verdict("did_not_fit", f"has {words} words, and a summary {budget}")
    return None
