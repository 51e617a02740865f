"""Which sentences are not an article's own: comments, captions, bylines, notices and chatter.

Each sentence is scored alone, and then again with its neighbours' scores, because comments come
in threads and notices in blocks.
"""

from typing import NamedTuple, Self

import numpy as np

from pnr_engine import fitted
from pnr_engine.arrays import Indices, Mask, running_total
from pnr_engine.cleaning.shapes import shapes
from pnr_engine.cleaning.signs import signs
from pnr_engine.fitted import Columns, logistic
from pnr_engine.results import Floats
from pnr_engine.text import Analysis

_OPENING_SENTENCES = 12
_THREAD_SHARE = 0.45
_DEPTHS = np.log1p(np.arange(101)) / 3
_REACHES = np.array([[3], [12]])
# Chances have six decimals, so as millionths their sums do not depend on the other articles.
_WHOLE = 10**6


class Places(NamedTuple):
    """Each sentence's article, and how many of its sentences come before it and after it."""

    article: Indices
    before: Indices
    after: Indices

    @classmethod
    def of(cls, lengths: Indices) -> Self:
        """`lengths` gives the number of sentences in each article."""
        article, bounds = np.arange(len(lengths)).repeat(lengths), running_total(lengths)
        rows = np.arange(len(article))
        return cls(article, rows - bounds[article], bounds[article + 1] - rows - 1)


class Voices(NamedTuple):
    """The chance that each sentence is furniture, and that each article is not a news report."""

    furniture: Floats
    opinion: Floats


def evidence(text: Analysis, places: Places, language: str) -> Columns:
    _, before, after = places
    others = before + after
    columns = shapes(text) | {
        "first": before == 0,
        "early": before < 3,
        "depth": _DEPTHS.take(before, mode="clip"),
        "last": (after == 0) & (others > 2),
        "late": (after < 4) & (before > 5),
        "brief": others < 6,
        "only": others == 0,
    }
    if language == "en":
        return columns | signs(text)
    # Languages differ in their capitals and commas, and in how many words they need.
    return {name: columns[name] for name in columns if name not in ("capitals", "commas", "length")}


def surroundings(alone: Floats, places: Places) -> Columns:
    """`alone` is the log-odds of each sentence by itself."""
    sums, rows = _sums(logistic(alone)), np.arange(len(alone))
    back, on = np.minimum(places.before, _REACHES), np.minimum(places.after, _REACHES)
    behind = (sums[:-1] - sums[rows - back]) / ((back + 1) * _WHOLE)
    ahead = (sums[rows + 1 + on] - sums[1:]) / ((on + 1) * _WHOLE)
    between, within_thread = np.minimum(behind, ahead)
    # What stands around a lead says little of it.
    is_deep = places.before > 3
    just_before, well_before = behind * is_deep
    return {
        "alone": alone,
        "between": between,
        "within_thread": within_thread,
        "just_before": just_before,
        "just_after": ahead[0] * is_deep,
        "well_before": well_before,
    }


def find_voices(text: Analysis, places: Places, articles: int, language: str) -> Voices:
    english = language == "en"
    model = fitted.model("furniture" if english else "furniture_any_language")
    scores = model.of_columns(evidence(text, places, language))
    alone, opinion = scores + model.of_words(text) if english else scores
    [together] = fitted.model("threads").of_columns(surroundings(alone, places))
    opens = places.before < _OPENING_SENTENCES
    owners = places.article[opens]
    total = np.bincount(owners, logistic(opinion[opens]), articles)
    return Voices(logistic(together), total / np.maximum(np.bincount(owners, None, articles), 1))


def in_thread(furniture: Floats, places: Places) -> Mask:
    """The sentences from which an article is mostly furniture, down to its end."""
    sums, left = _sums(furniture), places.after + 1
    share = (sums[np.arange(len(left)) + left] - sums[:-1]) / (left * _WHOLE)
    threaded: Mask = (places.before > 1) & (left > 1) & (share.round(6) >= _THREAD_SHARE)
    return threaded


def _sums(chances: Floats) -> Indices:
    return running_total(np.rint(chances * _WHOLE).astype(np.intp))
