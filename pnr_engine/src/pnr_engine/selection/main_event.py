"""The fitted judge of which line reports what most of a batch's articles lead with."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pnr_engine import fitted
from pnr_engine.results import Floats
from pnr_engine.selection.agenda import agreement
from pnr_engine.selection.context import Context
from pnr_engine.selection.table import Table

_BORROWED = (
    *("second", "depth", "opinion", "like_earlier", "rank", "relevance", "length"),
    *("names_a_day", "month", "perfect"),
)


def main_event_features(table: Table, context: Context) -> dict[str, NDArray[Any]]:
    corpus, rows, agenda = context.corpus, table["row"], context.agenda
    features = {name: table.features[name] for name in _BORROWED if name in table.features}
    features["lead"] = corpus.position[rows] == 0
    measures = {
        "today": agenda.today[rows],
        "fresh": agenda.fresh[rows],
        "leads_alike": table["leads_alike"],
        "article_agreed": agreement(corpus, agenda, corpus.article[rows]),
    }
    if context.meaning is not None:
        measures["with_day"] = np.maximum(table["with_day"], 0.0) ** 2
        measures["with_other_lead"] = np.maximum(table["with_other_lead"], 0.0) ** 2
    features |= {name: values / (values.max() or 1.0) for name, values in measures.items()}
    return features | {"minor": table["minor"]}


def main_event_odds(table: Table, context: Context) -> Floats:
    """Each line's odds against the likeliest's."""
    model = fitted.model("main_event")
    output = model.outputs.index("plain" if context.meaning is None else "with_model")
    scores = model.of_columns(main_event_features(table, context))[output]
    odds: Floats = np.exp(scores - scores.max()).round(6)
    return odds
