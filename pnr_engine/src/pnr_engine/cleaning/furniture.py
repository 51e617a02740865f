"""Which sentences are not an article's own: comments, captions, bylines, notices and chatter.

Each sentence is scored alone, and then again with its neighbours' scores, because comments come
in threads and notices in blocks.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pnr_engine import fitted
from pnr_engine.cleaning.shapes import shapes
from pnr_engine.cleaning.signs import signs
from pnr_engine.fitted import Columns, logistic
from pnr_engine.results import Floats
from pnr_engine.text import Analysis
from pnr_engine.text.terms import Indices

_OPENING_SENTENCES = 12
_THREAD_SHARE = 0.45


class Voices(NamedTuple):
    """The chance that a sentence is furniture, and that its article is not a news report."""

    furniture: Floats
    opinion: Floats


def evidence(text: Analysis, lengths: Indices, language: str) -> Columns:
    """`lengths` gives the number of sentences in each article."""
    position, last = _places(lengths)
    columns = shapes(text) | {
        "first": position == 0,
        "early": position < 3,
        "depth": np.log1p(np.minimum(position, 100)) / 3,
        "last": (position == last) & (last > 2),
        "late": (last - position < 4) & (position > 5),
        "brief": last < 6,
        "only": last == 0,
    }
    if language == "en":
        return columns | signs(text)
    # Languages differ in their capitals and commas, and in how many words they need.
    return {name: columns[name] for name in columns if name not in ("capitals", "commas", "length")}


def surroundings(alone: Floats, lengths: Indices) -> Columns:
    """`alone` is the log-odds of each sentence by itself."""
    position, last = _places(lengths)
    sums, row = np.append(0.0, logistic(alone).cumsum()), np.arange(len(alone))

    def mean(before: int, after: int) -> Floats:
        start, stop = np.minimum(position, before), np.minimum(last - position, after)
        total = sums[row] - sums[row - start] + sums[row + 1 + stop] - sums[row + 1]
        means: Floats = total / (start + stop + 1)
        return means

    near, far = (mean(3, 0), mean(0, 3)), (mean(12, 0), mean(0, 12))
    return {
        "alone": alone,
        "between": np.minimum(*near),
        "within_thread": np.minimum(*far),
        # What stands around a lead says little of it.
        "just_before": near[0] * (position > 3),
        "just_after": near[1] * (position > 3),
        "well_before": far[0] * (position > 3),
    }


def find_voices(text: Analysis, lengths: Indices, language: str) -> Voices:
    english = language == "en"
    model = fitted.model("furniture" if english else "furniture_any_language")
    scores = model.of_columns(evidence(text, lengths, language))
    alone, opinion = scores + model.of_words(text) if english else scores
    [together] = fitted.model("threads").of_columns(surroundings(alone, lengths))
    article = np.arange(len(lengths)).repeat(lengths)
    opens = _places(lengths)[0] < _OPENING_SENTENCES
    total = np.bincount(article, logistic(opinion) * opens, len(lengths))
    return Voices(logistic(together), (total / np.clip(lengths, 1, _OPENING_SENTENCES))[article])


def in_thread(furniture: Floats, lengths: Indices) -> NDArray[np.bool_]:
    """The sentences from which an article is mostly furniture, down to its end."""
    position, last = _places(lengths)
    sums, row, left = np.append(0.0, furniture.cumsum()), np.arange(len(last)), last - position + 1
    share = (sums[row + left] - sums[row]) / left
    threaded: NDArray[np.bool_] = (position > 1) & (left > 1) & (share.round(6) >= _THREAD_SHARE)
    return threaded


def _places(lengths: Indices) -> tuple[Indices, Indices]:
    """Each sentence's position, and that of its article's last."""
    starts = (lengths.cumsum() - lengths).repeat(lengths)
    return np.arange(len(starts)) - starts, (lengths - 1).repeat(lengths)
