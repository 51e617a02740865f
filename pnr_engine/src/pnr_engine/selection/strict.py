"""Whether a sentence bears on the query, for a topic that prints nothing else."""

import numpy as np
from numpy.typing import NDArray

from pnr_engine.arrays import Indices
from pnr_engine.selection.context import Context
from pnr_engine.selection.subject import subject_terms
from pnr_engine.selection.table import Table
from pnr_engine.text import Analysis
from pnr_engine.text.terms import content_terms

# The cosine that a model must find: with a word of the query; with none; and with none in a whole
# article that is about something else. 1 in 8 and 1 in 100 other stories' lines reach these.
_SHARED_WORD_COSINE, _OTHER_WORDS_COSINE, _STRAY_COSINE = 0.12, 0.18, 0.3


def holds_query(context: Context) -> NDArray[np.bool_]:
    """The rows with a word of the query, in an article that has its subject or two of its words."""
    return _holds(context, context.corpus.text, context.corpus.article)


def bears_on_query(table: Table, context: Context) -> NDArray[np.bool_]:
    articles = context.corpus.article[table["row"]]
    holds = _holds(context, table.text, articles)
    # To a model, one company is much like its rival.
    if context.meaning is None or _is_only_names(context):
        return holds
    stray = ~_on_subject(context)[articles] & (table.features["brief"] < 1) & ~table["headline"]
    needed = np.select([holds, stray], [_SHARED_WORD_COSINE, _STRAY_COSINE], _OTHER_WORDS_COSINE)
    return np.where(table["encoded"], table["with_query"] >= needed, holds)


def _holds(context: Context, text: Analysis, articles: Indices) -> NDArray[np.bool_]:
    if not (terms := _query_terms(context)):
        return np.ones(len(text.sentences), np.bool_)

    def holding(wanted: list[int]) -> NDArray[np.bool_]:
        return np.bincount(text.rows[np.isin(text.terms, wanted)], minlength=len(articles)) > 0

    names_subject = holding(list(subject_terms(context.options)))
    holds: NDArray[np.bool_] = names_subject | (holding(terms) & _on_subject(context)[articles])
    return holds


def _on_subject(context: Context) -> NDArray[np.bool_]:
    """The articles with a word of the query's subject, or two of its other words."""
    corpus = context.corpus
    places = np.isin(corpus.text.terms, _query_terms(context)).nonzero()[0]
    found = np.unique(corpus.article[corpus.text.rows[places]] << 32 | corpus.text.terms[places])
    points = np.where(np.isin(found & 0xFFFFFFFF, list(subject_terms(context.options))), 2, 1)
    return np.bincount(found >> 32, points, len(corpus.articles)) >= 2


def _query_terms(context: Context) -> list[int]:
    return list(content_terms(context.options.query or "", context.options.language))


def _is_only_names(context: Context) -> bool:
    words = (context.options.query or "").split()
    small = " ".join(word for word in words if word.islower())
    return len(words) <= 2 or not content_terms(small, context.options.language)
