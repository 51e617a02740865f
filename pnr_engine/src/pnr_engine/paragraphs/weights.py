"""How much each use of a word says about its article, by where and how it stands."""

import re

import numpy as np
from numpy.typing import NDArray

from pnr_engine.paragraphs.reading import Reading

Weights = NDArray[np.float64]
Flags = NDArray[np.bool_]

_PROSE_WORDS = 12
_SENTENCE_END = re.compile(r"[.!?][\"”’)]?(?:\s|$)|[。！？।؟]")
_OPENING_WORDS = 20
_DEPTH_EXPONENT = -0.25
_SENTENCE_LENGTH_EXPONENT = -0.4
_FIRST_SENTENCE = 1.5
_IN_BRACKETS = 0.3
_NOT_A_NOUN = 0.1
# A word outside the prose counts as one at least this far into it.
_ASIDE_DEPTH_WORDS = 2000


def word_weights(reading: Reading) -> Weights:
    """Nouns count most, and more when they come early or in a short sentence."""
    rows = reading.analysis.rows
    is_prose = _is_prose(reading)
    depths = np.maximum(is_prose.cumsum(), np.where(is_prose, 0, _ASIDE_DEPTH_WORDS))
    weights: Weights = _NOT_A_NOUN + np.where(reading.is_name, 1, reading.noun_shares)
    weights *= (_OPENING_WORDS + depths) ** _DEPTH_EXPONENT
    weights *= reading.analysis.lengths[rows] ** _SENTENCE_LENGTH_EXPONENT
    weights[np.isin(rows, rows[is_prose][:1])] *= _FIRST_SENTENCE
    weights[_in_brackets(reading)] *= _IN_BRACKETS
    weights[_in_addresses(reading)] = 0
    return weights


def _is_prose(reading: Reading) -> Flags:
    """Bylines, headings and the rows of a table are not where an article starts."""
    paragraph = reading.paragraph_of_word
    is_long = np.bincount(paragraph, minlength=len(reading.paragraphs)) >= _PROSE_WORDS
    has_sentence = np.array([bool(_SENTENCE_END.search(p)) for p in reading.paragraphs], bool)
    is_prose: Flags = (is_long & has_sentence)[paragraph]
    return is_prose if is_prose.any() else ~is_prose


def _in_brackets(reading: Reading) -> Flags:
    sentence_starts = set(reading.analysis.offsets.tolist())
    inside, flags = False, []
    for position, gap in enumerate(reading.gaps):
        if "(" in gap or "[" in gap:
            inside = True
        elif ")" in gap or "]" in gap or position in sentence_starts:
            inside = False
        flags.append(inside)
    return np.array(flags, bool)


def _in_addresses(reading: Reading) -> Flags:
    """Words joined by a bare dot or @ are parts of links and mail addresses."""
    joined = np.array([gap in (".", "@", "://") for gap in reading.gaps], bool)
    joined |= np.roll(joined, -1)
    return joined
