"""What a model adds to the table. However large the batch, it encodes a fixed number of lines."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pnr_engine.meaning import Meaning
from pnr_engine.selection.context import Context
from pnr_engine.selection.table import Table

_MOST_LINES, _MOST_LEADS = 50, 14
_MOST_ENCODED = 1 + _MOST_LINES + _MOST_LEADS
_LEAD_CHARACTERS = 600


def embed(table: Table, context: Context) -> Table:
    """Adds `encoded`, and for those lines their cosines with the query and the batch's leads."""
    meaning = context.meaning
    if meaning is None:
        return table.adding(encoded=np.zeros(len(table), np.bool_))
    corpus, texts = context.corpus, table.text.sentences
    leads = corpus.leads[corpus.leads >= corpus.old_count]
    leads = leads[np.argsort(-context.agenda.weight[leads].round(6), kind="stable")][:_MOST_LEADS]
    openings = [corpus.text.sentences[row][:_LEAD_CHARACTERS] for row in leads]
    queries = [context.options.query] if context.options.query else []
    meaning.vectors(queries + openings)
    waiting = [texts[line] for line in table.open if texts[line] not in meaning]
    meaning.vectors(waiting[: max(0, _MOST_ENCODED - len(meaning))])

    encoded = np.array([text in meaning for text in texts], np.bool_)
    with_leads = _cosines(meaning, texts, encoded, openings)
    others = corpus.article[table["row"]][:, None] != corpus.article[leads]
    weights = context.agenda.weight[leads]
    with_day = (with_leads * weights).sum(axis=1) / (weights.sum() or 1.0)
    return table.adding(
        encoded=encoded,
        with_day=with_day,
        with_other_lead=(with_leads * others).max(axis=1, initial=0.0),
        with_query=_cosines(meaning, texts, encoded, queries)[:, 0] if queries else with_day,
    )


def meaning_features(table: Table, meaning: Meaning, *, whole: bool) -> dict[str, NDArray[Any]]:
    """For the encoded lines. The `whole` vector suits only the model that was fitted on."""
    encoded = table["encoded"]
    full = ((1 - table.features["brief"]) * ~table["headline"])[encoded]
    features = {}
    for name in ("with_day", "with_other_lead", "with_query"):
        cosines = table[name][encoded]
        # Models differ in their cosines' range, and less in the distance from the greatest.
        features[name] = (cosines if whole else cosines - cosines.max()) * full * 3
    if whole:
        vectors = meaning.vectors([table.text.sentences[line] for line in encoded.nonzero()[0]])
        features |= {f"dimension:{index}": column for index, column in enumerate(vectors.T)}
    return features | {"full": full}


def _cosines(
    meaning: Meaning, texts: list[str], encoded: NDArray[np.bool_], others: list[str]
) -> NDArray[np.float64]:
    cosines = np.zeros((len(texts), len(others)))
    cosines[encoded] = meaning.cosines([texts[line] for line in encoded.nonzero()[0]], others)
    return cosines
