"""The fitted judges: logistic models, whose weights benchmarks/fit_pairs.py writes."""

import json
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import NamedTuple

Evidence = dict[str, float]


class Judge(NamedTuple):
    """It accepts evidence whose weighted sum reaches `threshold`."""

    weights: Mapping[str, float]
    threshold: float

    def accepts(self, evidence: Evidence) -> bool:
        total = sum(weight * evidence[name] for name, weight in self.weights.items())
        return round(total, 6) >= self.threshold


class Judges(NamedTuple):
    words: Judge  # of repeats
    meaning: Judge  # the same, with a model's cosine
    revision: Judge  # needs no model, so the ledger is the same with and without one


def read_judges(text: str) -> Judges:
    data = json.loads(text)
    return Judges(*(Judge(**data[name]) for name in Judges._fields))


@cache
def fitted_judges() -> Judges:
    return read_judges(files(__package__).joinpath("weights.json").read_text("utf-8"))
