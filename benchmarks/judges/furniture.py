"""Which sentences are not an article's own, and which articles are not reports."""

from collections import defaultdict

import numpy as np

from benchmarks.judges.news import invented_items
from benchmarks.judges.regression import regress, word_columns, write_table
from pnr_engine.cleaning.articles import trim_openings
from pnr_engine.cleaning.furniture import Places, evidence, surroundings
from pnr_engine.fitted import Linear
from pnr_engine.fitted.linear import Table
from pnr_engine.text.analysis import Analysis, rewritten

_INVENTED_WEIGHT = 3.0
_FOLDS = 3
_OUTPUTS = ["furniture", "opinion"]


def labelled_articles(news):
    """Each article's topic and analysis, whether it is no report, and its furniture by sentence."""
    known, kinds = defaultdict(dict), {}
    for label in news.labels("openings"):
        key = label["topic"], label["id"]
        sentences = news.articles[key].analysis.sentences[:8]
        for index in [index for index, one in enumerate(sentences) if label["lead"] in one][:1]:
            known[key] |= dict.fromkeys(sentences[:index], True) | {sentences[index]: False}
    for label in news.labels("articles"):
        key = label["topic"], label["id"]
        known[key] = (
            dict.fromkeys(label["own"], False)
            | dict.fromkeys(label["furniture"], True)
            | known[key]
        )
        kinds[key] = label["kind"] != "news"
    for key, furniture in known.items():
        yield key[0], news.articles[key].analysis, kinds.get(key, np.nan), furniture
    for article, labels in invented_items():
        if not article.analysis.title_only:
            furniture = {text: label == "junk" for text, label in labels.items()}
            yield "invented", article.analysis, np.nan, furniture


def fit_furniture(news):
    topics, analyses, kinds, known = zip(*labelled_articles(news), strict=True)
    lengths = np.array([len(one.sentences) for one in analyses])
    text = rewritten(Analysis.join(analyses), trim_openings(analyses, "en")[0], "en")
    places = Places.of(lengths)
    furniture = np.array(
        [
            labels.get(sentence, np.nan)
            for analysis, labels in zip(analyses, known, strict=True)
            for sentence in analysis.sentences
        ]
    )
    opinion = np.where(furniture == 0, np.repeat(kinds, lengths), np.nan)
    topic = np.repeat(topics, lengths)
    weights = np.where(topic == "invented", _INVENTED_WEIGHT, 1.0)
    labelled = ~np.isnan(furniture)
    columns = evidence(text, places, "en")
    words = word_columns(np.where(labelled, np.array(text.sentences, object), ""), topic)

    about = "Log-odds that a sentence is not its article's own, and that its article is no report."
    write_table(
        "furniture", about, _OUTPUTS, regress(columns, [furniture, opinion], weights, words=words)
    )
    rows = regress(evidence(text, places, ""), [furniture, opinion], weights)
    write_table("furniture_any_language", about, _OUTPUTS, rows)

    # The second pass must learn from scores of articles that the first has not seen.
    alone, fold = np.zeros(len(furniture)), np.arange(len(lengths)).repeat(lengths) % _FOLDS
    for held in range(_FOLDS):
        rows = regress(columns, [np.where(fold == held, np.nan, furniture)], weights, words=words)
        model = Linear(Table(_OUTPUTS[:1], rows))
        alone[fold == held] = (model.of_columns(columns) + model.of_words(text))[0, fold == held]
    rows = regress(surroundings(alone, places), [furniture], weights)
    write_table("threads", "The same, given its neighbours' scores.", _OUTPUTS[:1], rows)
