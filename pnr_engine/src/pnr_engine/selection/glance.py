"""The third stage: taking out the lines that the judge has no hope for, before they are read.

Reading a line's wording is most of what it costs. Its place, company, length and words are known
already, and show the worst two lines in five.
"""

from pnr_engine.cleaning.shapes import length_features
from pnr_engine.fitted import logistic
from pnr_engine.selection.context import Context
from pnr_engine.selection.judge import at_a_glance, surface_scores
from pnr_engine.selection.table import Table
from pnr_engine.selection.verdicts import Considered

_LEAST_HOPE = 0.1  # the fit that it would have with no marked wording, good or bad


def glance(table: Table, context: Context) -> Table:
    if not (context.recipe.glance and context.recipe.standalone):
        return table
    # A lead, a headline and a brief may be printed with a poor fit.
    is_kept = table.features["lead"] | table["headline"] | (table.features["brief"] > 0)
    if context.options.language != "en" or is_kept.all():
        return table
    features = {**table.features, **length_features(table.text.lengths)}
    features["length_in_full"] = features["length"]
    faults = logistic(surface_scores(table.having(features=features), context))
    hopes = (1 - faults).prod(axis=0)
    is_kept |= hopes >= _LEAST_HOPE
    if not is_kept.any():
        return table
    rows, texts, worst = table["row"], table.text.sentences, faults.argmax(axis=0)
    passed_over = [
        Considered(rows.item(line), texts[line], at_a_glance(worst.item(line)), hopes.item(line))
        for line in (~is_kept).nonzero()[0].tolist()
    ]
    lines = is_kept.nonzero()[0]
    return Table(
        table.text.select(lines.tolist()),
        features={name: column[lines] for name, column in table.features.items()},
        passed_over=passed_over,
    ).adding(**{name: column[lines] for name, column in table.columns.items()})
