"""What a sentence looks like, in any language: its length, capitals and punctuation."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pnr_engine.arrays import Indices
from pnr_engine.text import Analysis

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
_PRESENT = list(_KINDS)[4:]
# Signs are counted as bytes, so one beyond ASCII is written as the first of its kind.
_STAND_INS = {
    sign: signs[0] for signs in reversed(_KINDS.values()) for sign in signs if not sign.isascii()
}
_NUMBERS = {ord(sign): n for n, signs in enumerate(_KINDS.values(), 1) for sign in signs}
_KIND_OF = bytes(_NUMBERS.get(byte, 0) for byte in range(256))
_UNCOUNTED = bytes(b for b in range(256) if b > 127 or not (b in _NUMBERS or b == ord("\n")))
_CLOSERS = "\"'”’»«“)]）」』 "
_STOPS = tuple(".!?。！？؟।۔։።")
_CUT_ENDINGS = ("…", "...", "…]", "...]", "…)", "...)", ". . .", " »", "→", " chars]")
_WORDS = np.arange(101)
_OF_LENGTH = np.log([_WORDS.clip(3, 30) / 15, _WORDS.clip(35) / 35])


def length_features(lengths: Indices) -> dict[str, NDArray[Any]]:
    length, long = _OF_LENGTH.take(lengths, axis=1, mode="clip")
    return {"length": length, "very_short": lengths < 5, "long": long}


def shapes(text: Analysis) -> dict[str, NDArray[Any]]:
    sentences, lengths = text.sentences, text.lengths
    lines = "\n".join(["", *sentences, ""])
    if not lines.isascii():
        for sign, stand_in in _STAND_INS.items():
            lines = lines.replace(sign, stand_in)
    encoded = lines.encode(errors="replace")
    counts = _count_kinds(encoded, len(sentences))
    capitals, digits, commas, quotes, brackets = counts[:5]
    # Most sentences open with a capital, and end in a letter and a full stop.
    points = np.frombuffer(encoded, np.uint8)
    breaks = (points == ord("\n")).nonzero()[0]
    first, ends = points[breaks[:-1] + 1], breaks[1:]
    unfinished = (points[ends - 1] != ord(".")) | (points[ends - 2] <= ord("."))
    cut, small = np.zeros((2, len(sentences)), np.bool_)
    for row in unfinished.nonzero()[0].tolist():
        one = sentences[row]
        if stops := one.rstrip(_CLOSERS).endswith(_STOPS):
            unfinished[row] = False
        if one.endswith(_CUT_ENDINGS):
            cut[row] = not (stops and one.endswith("»"))
    for row in ((first < ord("A")) | (first > ord("Z"))).nonzero()[0].tolist():
        small[row] = sentences[row].partition(" ")[0].islower()
    share = capitals / np.maximum(lengths, 1)
    return length_features(lengths) | {
        "cut_off": cut,
        "no_full_stop": unfinished,
        "starts_small": small,
        # A bulletin may be in capitals throughout.
        "capitals": np.minimum(share, 1.0) * (share <= 2.5),
        "digits": digits > 0,
        "commas": np.minimum(commas, 4) / 2,
        "quotes": quotes > 0,
        "open_quote": quotes & 1,
        "open_bracket": brackets & 1,
        **dict(zip(_PRESENT, counts[4:] > 0, strict=True)),
    }


def _count_kinds(lines: bytes, count: int) -> Indices:
    """A row for each kind of character, and a column for each line after the empty first."""
    kinds = np.frombuffer(lines.translate(_KIND_OF, _UNCOUNTED), np.uint8).astype(np.intp)
    cells = kinds * (count + 2) + (kinds == 0).cumsum()
    counts = np.bincount(cells, minlength=(len(_KINDS) + 1) * (count + 2))
    return counts.reshape(-1, count + 2)[1:, 1:-1]
