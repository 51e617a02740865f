"""The second stage: how each candidate stands in its article and in its batch."""

from math import log

import numpy as np

from pnr_engine.arrays import Indices, Mask, runs
from pnr_engine.results import Floats
from pnr_engine.selection.context import Context
from pnr_engine.selection.subject import subject_shares
from pnr_engine.selection.table import Features, Table

_BRIEF_SENTENCES, _FULL_SENTENCES = 5, 12
_ECHO_COSINE, _MOST_ECHOES = 0.35, 20
_COUNTS = np.arange(201)
_DEPTHS = np.log1p(_COUNTS.clip(0, 60)) / 2
_LENGTHS = np.log(_COUNTS.clip(10) / 25)
# 0 for a brief, which has no room for colour, and 1 for a whole article.
_FULLNESS = ((_COUNTS - _BRIEF_SENTENCES) / (_FULL_SENTENCES - _BRIEF_SENTENCES)).clip(0.0, 1.0)


def situate(table: Table, context: Context) -> Table:
    """Adds features, and `leads_alike`: how much of the batch's openings say the like."""
    corpus, rows = context.corpus, table["row"]
    full = _FULLNESS.take(corpus.kept_lengths[corpus.article[rows]], mode="clip")
    lines, others, cosines = context.all_alike(rows.tolist())
    is_new = others >= corpus.old_count
    like_earlier = np.zeros(len(rows))
    np.maximum.at(like_earlier, lines, cosines * ~is_new)
    close = is_new & (cosines > _ECHO_COSINE)
    echoes = _count_articles(lines[close], corpus.article[others[close]], len(rows))
    features = {"echoes": np.log1p(echoes), "like_earlier": like_earlier}
    features |= _place(rows, table["headline"], full, context) | _company(rows, full, context)

    weight = context.agenda.weight
    agreeing = np.bincount(lines, weight[others] * np.minimum(cosines, 0.5) * is_new, len(rows))
    return table.having(features=features).adding(leads_alike=weight[rows] / 3 + agreeing)


def _count_articles(lines: Indices, articles: Indices, count: int) -> Indices:
    """For each line, the articles of its first few echoes. Both come in order."""
    early = np.arange(len(lines)) - lines.searchsorted(lines) < _MOST_ECHOES
    lines = lines[early]
    return np.bincount(lines[runs(lines << 32 | articles[early])[0]], minlength=count)


def _place(rows: Indices, headline: Mask, full: Floats, context: Context) -> Features:
    """Where it stands in its article, and what kind of article that is."""
    corpus, in_body = context.corpus, ~headline
    position, length = corpus.position[rows], corpus.kept_lengths[corpus.article[rows]]
    is_first, is_second, opinion = position == 0, position == 1, corpus.cleaned.opinion[rows] * full
    return {
        "headline": headline,
        "lead": is_first & in_body,
        "second": is_second,
        "depth": _DEPTHS.take(position, mode="clip"),
        "brief": (1 - full) * in_body,
        "alone": (length == 1) & in_body,
        "article_length": _LENGTHS.take(length, mode="clip"),
        "opinion": opinion,
        "opinion_lead": opinion * is_first,
        # The true lead, if what stands above it is a caption or a headline after all.
        "under_furniture": corpus.cleaned.furniture[rows - 1] * is_second,
        "furniture": corpus.cleaned.furniture[rows] * in_body,
    }


def _company(rows: Indices, full: Floats, context: Context) -> Features:
    """How it stands to the query and to the other articles. A brief has too few words to tell."""
    corpus, agenda = context.corpus, context.agenda
    article, is_queried = corpus.article[rows], context.relevance.any()
    subject = context.relevance if is_queried else agenda.story
    sums = np.bincount(corpus.article, subject / np.sqrt(1 + corpus.position), len(corpus.lengths))
    of_article = sums / np.sqrt(np.maximum(corpus.kept_lengths, 1))
    named = subject_shares(corpus, context.options)
    opening = np.bincount(corpus.article, named * agenda.weight, len(corpus.articles))[article]
    named, queried = named[rows], full * bool(context.options.query)

    # Each against B's greatest.
    values = np.array((subject, agenda.today, agenda.story, np.maximum(context.ranks, 0.0)))
    greatest = values[:, corpus.old_count :].max(axis=1, keepdims=True)
    relevance, today, story, rank = values[:, rows] / (greatest + (greatest == 0))
    return {
        "names_subject": np.sqrt(named) * queried,
        "lead_off_subject": ((corpus.position[rows] == 0) & (named == 0)) * queried,
        "opening_on_subject": np.sqrt(np.minimum(opening, 1.0)) * queried,
        "opening_off_subject": (opening == 0) * queried,
        "relevance": np.sqrt(relevance) * full,
        "off_subject": (relevance == 0) * full,
        "article_relevance": np.sqrt(of_article[article] / (of_article.max() or 1.0)) * full,
        "unqueried": full * (not is_queried),
        "today": today * full,
        "story": story * full,
        "rank": np.sqrt(rank) * full,
        "batch_size": log(min(len(corpus.articles) - corpus.old_articles, 20)) / 2 * full,
    }
