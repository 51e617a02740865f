"""The judge of sentences, without a model and with one."""

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks.judges.news import Batch, invented_items
from benchmarks.judges.regression import regress, stacked, word_columns, write_table
from pnr_engine import Analysis, Article, DictShelf, Memory, Options
from pnr_engine.compose import rank_news
from pnr_engine.fitted import Linear
from pnr_engine.fitted.linear import Table as Weights
from pnr_engine.meaning import Meaning
from pnr_engine.recipe import DEFAULT_RECIPE
from pnr_engine.selection.context import Context
from pnr_engine.selection.describe import describe, in_any_language
from pnr_engine.selection.embed import embed, meaning_features
from pnr_engine.selection.judge import FAULTS
from pnr_engine.selection.shortlist import tabulate
from pnr_engine.selection.situate import situate
from pnr_engine.selection.trim import trim_lines

_INVENTED_WEIGHT, _UNQUERIED_WEIGHT = 2.0, 0.3
_FOLDS, _TEASER_SENTENCES = 4, 3
_ENCODED_LINES = 40
_TARGETS = {
    "junk": (1, np.nan, np.nan),
    "glued": (1, np.nan, np.nan),
    "leans": (0, 1, np.nan),
    "minor": (0, 0, 1),
    "good": (0, 0, 0),
    "clean": (0, 0, np.nan),
}


class Examples(NamedTuple):
    topic: str
    weight: float
    texts: list[str]
    labels: list[str]
    features: dict
    any_model: dict
    default_model: dict


def context_of(batch, encoder=None, memory=None):
    options = Options(batch.query)
    corpus, ranking = rank_news(batch.new, batch.old, options, DEFAULT_RECIPE)
    meaning = encoder and Meaning(encoder)
    memory = memory or Memory(DictShelf())
    # The lines that a glance passes over are examples too.
    recipe = replace(DEFAULT_RECIPE, glance=False)
    return Context(corpus, ranking.ranks, options, recipe, memory, meaning=meaning)


def labelled_batches(news):
    known = defaultdict(dict)
    for label in news.labels("sentences"):
        known[label["topic"], label.get("date") or label["id"]][label["text"]] = label["label"]
    for batch in news.batches:
        keys = [(batch.topic, name) for name in (batch.name, *batch.ids)]
        if labels := {text: label for key in keys for text, label in known[key].items()}:
            yield batch, labels, 1.0
            if batch.query:
                yield batch._replace(query=None), labels, _UNQUERIED_WEIGHT
                yield _as_teaser(batch, labels)
    for article, labels in invented_items():
        yield Batch("invented", "", [], [article], []), labels, _INVENTED_WEIGHT


def _as_teaser(batch, labels):
    """A few real sentences as one brief, in which a sentence leans just as it did before."""
    some = list(labels)[:_TEASER_SENTENCES]
    clean = {text: "clean" if labels[text] in ("good", "minor") else labels[text] for text in some}
    teaser = Article(Analysis.of_sentences(some))
    return Batch(batch.topic, "", [], [teaser], []), clean, _UNQUERIED_WEIGHT


def examples(news, encoder):
    for batch, labels, weight in labelled_batches(news):
        context = context_of(batch)
        corpus, endings = context.corpus, {text[-30:] for text in labels}
        rows = {
            corpus.text.sentences[row]: row
            for row in range(corpus.size - 1, corpus.old_count - 1, -1)
            if corpus.cleaned.kept[row]
            and (
                corpus.text.sentences[row][-30:] in endings
                or (not corpus.position[row] and batch.topic not in news.queries)
            )
        }
        rows = sorted(rows.values())
        for start in range(0, len(rows), _ENCODED_LINES):
            context = Context(**_arguments(context), meaning=Meaning(encoder))
            table = tabulate(context, rows[start : start + _ENCODED_LINES])
            for stage in (situate, trim_lines, describe):
                table = stage(table, context)
            unlabelled = [n for n, text in enumerate(table.text.sentences) if text not in labels]
            table = embed(table.deciding(dict.fromkeys(unlabelled)), context)
            encoded = table["encoded"].nonzero()[0]
            texts = [table.text.sentences[line] for line in encoded]
            if kept := [at for at, text in enumerate(texts) if text in labels]:
                yield Examples(
                    batch.topic,
                    weight,
                    [texts[at] for at in kept],
                    [labels[texts[at]] for at in kept],
                    _some(table.features, encoded[kept]),
                    _some(meaning_features(table, context.meaning, whole=False), kept),
                    _some(meaning_features(table, context.meaning, whole=True), kept),
                )


def _arguments(context):
    names = ("corpus", "ranks", "options", "recipe", "memory")
    return {name: getattr(context, name) for name in names}


def _some(columns, lines):
    return {name: column[lines] for name, column in columns.items()}


def fit_sentences(news, encoder):
    fit_examples(list(examples(news, encoder)), encoder.identity)


def fit_examples(parts, identity):
    sizes = [len(part.texts) for part in parts]
    texts = [text for part in parts for text in part.texts]
    targets = np.array([_TARGETS[label] for part in parts for label in part.labels]).T
    weights = np.repeat([part.weight for part in parts], sizes)
    topics = np.repeat([part.topic for part in parts], sizes)
    columns, words = stacked([part.features for part in parts]), word_columns(texts, topics)

    def fit(some):
        return regress(columns, some, weights, words=words, word_scale=0.4, strength=1.5)

    about = "Log-odds that a sentence is not clean reporting, leans on its article, or is minor."
    write_table("sentences", about, FAULTS, fit(targets))
    neutral = regress(in_any_language(columns), targets, weights)
    write_table("sentences_any_language", about, FAULTS, neutral)

    # A model corrects what the words get wrong in stories that they were not fitted on.
    scores, text = np.zeros(targets.shape), Analysis.of_sentences(texts)
    fold = np.unique(topics, return_inverse=True)[1] % _FOLDS
    fold = np.where(topics == "invented", np.arange(len(parts)).repeat(sizes) % _FOLDS, fold)
    for held in range(_FOLDS):
        model = Linear(Weights(FAULTS, fit(np.where(fold == held, np.nan, targets))))
        scores[:, fold == held] = (model.of_columns(columns) + model.of_words(text))[
            :, fold == held
        ]
    about = "What a sentence's embedding adds to the log-odds of sentences.tsv."
    rows = _corrections(stacked([part.any_model for part in parts]), scores, targets, weights)
    write_table("sentences_any_model", about, FAULTS, rows)
    rows = _corrections(stacked([part.default_model for part in parts]), scores, targets, weights)
    write_table("sentences_default_model", about, FAULTS, {f"encoder:{identity}": (0, 0, 0)} | rows)


def _corrections(columns, scores, targets, weights, pull=3.0):
    """Logistic regression from given scores, which scikit-learn cannot start from."""
    matrix = np.array([np.ones(len(weights)), *columns.values()], float).T

    def loss(found, given, target):
        known = weights * ~np.isnan(target)
        odds, target = given + matrix @ found, np.nan_to_num(target)
        value = known @ (np.logaddexp(0, odds) - target * odds) + pull * found @ found / 2
        return value, matrix.T @ (known * (expit(odds) - target)) + pull * found

    found = [
        minimize(loss, np.zeros(matrix.shape[1]), pair, "L-BFGS-B", jac=True).x
        for pair in zip(scores, targets, strict=True)
    ]
    return dict(zip(["bias", *columns], np.array(found).T.tolist(), strict=True))
