"""The fitted judge of whether two groups tell one story. benchmarks/stories makes its weights."""

import json
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

import numpy as np

from pnr_engine.results import Floats
from pnr_engine.stories.likeness import Features

Weights = Mapping[str, Mapping[str, float]]


@cache
def fitted_weights() -> Weights:
    weights: Weights = json.loads(files(__package__).joinpath("weights.json").read_bytes())
    return weights


def log_odds(features: Features, weights: Weights) -> Floats:
    """Rounded, since processors differ in the last digits and a replay must not."""
    odds = _weigh(features, weights["words"])
    if "meaning" in features:
        # A story has no embedding if the topic had no model when it began.
        odds = np.where(np.isnan(features["meaning"]), odds, _weigh(features, weights["meaning"]))
    return odds.round(4)


def _weigh(features: Features, weights: Mapping[str, float]) -> Floats:
    terms = [weight * features[name] for name, weight in weights.items() if name != "bias"]
    odds: Floats = np.sum(terms, axis=0) + weights["bias"]
    return odds
