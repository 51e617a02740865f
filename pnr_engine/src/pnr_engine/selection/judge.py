"""The sixth stage: the fitted judge of whether a sentence is fit to send.

It gives three chances: that the sentence is not clean reporting, that it leans on its article, and
that it is no development of the story. `fit` is the chance of none of them.
"""

from collections.abc import Sequence

import numpy as np

from pnr_engine import fitted
from pnr_engine.fitted import Linear, logistic
from pnr_engine.results import Floats
from pnr_engine.selection.context import Context
from pnr_engine.selection.embed import meaning_features
from pnr_engine.selection.table import Table
from pnr_engine.selection.verdicts import Verdict

FAULTS = ("junk", "leans", "minor")

# For each fault, its verdict, and what to say if one of these features weighed most.
_VERDICTS = {
    "junk": Verdict("not_standalone", "does not read as reporting"),
    "leans": Verdict("not_standalone", "refers to something outside itself"),
    "minor": Verdict("minor", "reads as background, colour or opinion"),
}
_REASONS = {
    "junk": {
        "cut_off": "cut off",
        "questions": "a question",
        "no_full_stop": "not a whole sentence",
        "starts_small": "not a whole sentence",
        "open_quote": "part of a longer quotation",
        "bare_quote": "a quotation with no speaker",
        "likely_seam": "has a headline or caption stuck to it",
    },
    "leans": {
        "surname": "names someone by surname alone",
        "surname_opens": "names someone by surname alone",
        "bare_quote": "a quotation with no speaker",
        "opens_connective": "continues the sentence before it",
    },
    "minor": {
        "personal": "speaks as I, we or you",
        "opinion": "comes from a comment piece or a feature",
        "off_subject": "has none of the story's words",
    },
}
_TELLING_WEIGHT = 0.5
_USUAL = {"opinion": 0.3}  # in a plain report


def judge(table: Table, context: Context) -> Table:
    if context.recipe.standalone:
        junk, leans, minor = logistic(_with_meaning(surface_scores(table, context), table, context))
    else:
        junk = leans = minor = np.zeros(len(table))
    clean = (1 - junk) * (1 - leans)
    return table.adding(junk=junk, leans=leans, minor=minor, clean=clean, fit=clean * (1 - minor))


def surface_scores(table: Table, context: Context) -> Floats:
    model = _model(context)
    scores = model.of_columns(table.features)
    return scores + model.of_words(table.text) if context.options.language == "en" else scores


def unfit(table: Table, context: Context, lines: Sequence[int]) -> dict[int, Verdict]:
    """Each line's likeliest fault, named by the feature that told most for it."""
    model, found = _model(context), {}
    chances = list(zip(*(table[fault].tolist() for fault in FAULTS), strict=True)) if lines else []
    for line in lines:
        index = chances[line].index(max(chances[line]))
        fault, told_for = FAULTS[index], dict[str, float]()
        for name, reason in _REASONS[fault].items():
            if name in table.features and (value := table.features[name].item(line)):
                weight = model.weights(name)[index] * (value - _USUAL.get(name, 0.0))
                told_for[reason] = told_for.get(reason, 0.0) + weight
        reason = max(sorted(told_for), key=told_for.__getitem__, default="")
        is_telling = reason and told_for[reason] > _TELLING_WEIGHT
        found[line] = Verdict(_VERDICTS[fault].code, reason) if is_telling else _VERDICTS[fault]
    return found


def at_a_glance(fault: int) -> Verdict:
    code, reason = _VERDICTS[FAULTS[fault]]
    return Verdict(code, f"at a glance, {reason}")


def _model(context: Context) -> Linear:
    english = context.options.language == "en"
    return fitted.model("sentences" if english else "sentences_any_language")


def _with_meaning(scores: Floats, table: Table, context: Context) -> Floats:
    meaning, encoded = context.meaning, table["encoded"]
    if meaning is None or not encoded.any():
        return scores
    model = fitted.model("sentences_default_model")
    whole = f"encoder:{meaning.encoder.identity}" in model.rows and context.options.language == "en"
    model = model if whole else fitted.model("sentences_any_model")
    corrected = scores.copy()
    corrected[:, encoded] += model.of_columns(meaning_features(table, meaning, whole=whole))
    return corrected
