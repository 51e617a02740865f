"""Which candidate reports the day's main event."""

from collections import defaultdict

import numpy as np
from scipy.optimize import minimize

from benchmarks.judges.regression import stacked, write_table
from benchmarks.judges.sentences import context_of
from pnr_engine.selection.main_event import main_event_features
from pnr_engine.selection.stages import candidates


def examples(news, encoder):
    known = defaultdict(dict)
    for label in news.labels("main_events"):
        known[label["topic"], label["date"]][label["text"]] = label["main"]
    for batch in news.batches:
        labels = known[batch.topic, batch.name]
        if any(labels.values()):
            context = context_of(batch, encoder)
            table = candidates(context)
            targets = np.array([labels.get(text, np.nan) for text in table.text.sentences], float)
            seen = ~np.isnan(targets)
            if targets[seen].any():
                features = main_event_features(table, context)
                yield {name: column[seen] for name, column in features.items()}, targets[seen]


def fit_main_event(news, encoder):
    plain, with_model = (_rank_within_days(list(examples(news, own))) for own in (None, encoder))
    rows = {name: [plain.get(name, 0), weight] for name, weight in with_model.items()}
    about = "Log-odds, among a batch's candidates, of reporting what most articles lead with."
    write_table("main_event", about, ["plain", "with_model"], rows)


def _rank_within_days(days, pull=2.0):
    """Weights under which a draw among a day's candidates is likeliest to give its main event."""
    features, targets = zip(*days, strict=True)
    columns, target = stacked(features), np.concatenate(targets)
    matrix = np.array(list(columns.values()), float).T
    day = np.arange(len(days)).repeat(list(map(len, targets)))

    def loss(weights):
        odds = np.exp(matrix @ weights)
        every, main = np.bincount(day, odds), np.bincount(day, odds * target)
        value = np.log(every / main).sum() + pull * weights @ weights / 2
        return value, matrix.T @ (odds / every[day] - odds * target / main[day]) + pull * weights

    found = minimize(loss, np.zeros(len(columns)), method="L-BFGS-B", jac=True).x
    return dict(zip(columns, found.tolist(), strict=True))
