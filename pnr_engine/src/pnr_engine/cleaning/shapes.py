"""What a sentence looks like, in any language: its length, capitals and punctuation."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pnr_engine.text import Analysis
from pnr_engine.text.terms import Indices

_KINDS = {
    "capitals": "ABCDEFGHIJKLMNOPQRSTUVWXYZ",
    "digits": "0123456789",
    "commas": ",，",
    "quotes": '"“”„«»「」',
    "brackets": "()[]",
    "colons": ":",
    "questions": "?？",
    "exclamations": "!！",
    "symbols": "@|©»→∞_=<>*~",
    "slashes": "/",
}
_KIND_OF = np.zeros(0x10000, np.uint8)
for _number, _characters in reversed(list(enumerate(_KINDS.values(), 1))):
    _KIND_OF[list(map(ord, _characters))] = _number
_CLOSERS = "\"'”’»«“)]）」』 "
_STOPS = tuple(".!?。！？؟।۔։።")
_CUT_ENDINGS = ("…", "...", "…]", "...]", "…)", "...)", ". . .", " »", "→", " chars]")


def shapes(text: Analysis) -> dict[str, NDArray[Any]]:
    sentences, words = text.sentences, np.maximum(text.lengths, 1)
    # Two spaces before the first sentence give each one a last character but one.
    points = np.frombuffer("".join(["  ", *sentences]).encode("utf-32-le", "replace"), "<u4")
    bounds = np.cumsum([2, *map(len, sentences)])
    counts = dict(zip(_KINDS, _count_kinds(points, bounds), strict=True))
    # Most sentences open with a capital, and end in a letter and a full stop.
    first, last = points.take(bounds[:-1], mode="clip"), points[bounds[1:] - 1]
    plain_end = (last == ord(".")) & (points[bounds[1:] - 2] > ord("."))
    finished, cut, small = plain_end.copy(), np.zeros_like(plain_end), np.zeros_like(plain_end)
    for row in (~plain_end).nonzero()[0].tolist():
        one = sentences[row]
        finished[row] = stops = one.rstrip(_CLOSERS).endswith(_STOPS)
        cut[row] = one.endswith(_CUT_ENDINGS) and not (stops and one.endswith("»"))
    for row in ((first < ord("A")) | (first > ord("Z"))).nonzero()[0].tolist():
        small[row] = sentences[row].partition(" ")[0].islower()
    # A bulletin may be in capitals throughout.
    capitals = np.where(counts["capitals"] > 2.5 * words, 0.0, counts["capitals"] / words)
    return {
        "length": np.log(np.clip(words, 3, 30) / 15),
        "very_short": words < 5,
        "long": np.log(np.clip(words, 35, 100) / 35),
        "cut_off": cut,
        "no_full_stop": ~finished,
        "starts_small": small,
        "capitals": np.minimum(capitals, 1.0),
        "digits": counts["digits"] > 0,
        "commas": np.minimum(counts["commas"], 4) / 2,
        "quotes": counts["quotes"] > 0,
        "open_quote": counts["quotes"] % 2,
        "open_bracket": counts["brackets"] % 2,
        **{name: counts[name] > 0 for name in list(_KINDS)[4:]},
    }


def _count_kinds(points: NDArray[np.uint32], bounds: Indices) -> Indices:
    """A row for each kind of character, and a column for each sentence."""
    kinds = _KIND_OF.take(points, mode="clip")
    places, count = kinds.astype(np.bool_).nonzero()[0], len(bounds) - 1
    rows = np.arange(count).repeat(np.diff(places.searchsorted(bounds)))
    cells = (kinds[places].astype(np.intp) - 1) * count + rows
    return np.bincount(cells, minlength=len(_KINDS) * count).reshape(len(_KINDS), count)
