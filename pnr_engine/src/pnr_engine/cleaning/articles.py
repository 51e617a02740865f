"""Many articles cleaned at once. Every sentence keeps its row, so ranks line up with the source."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from pnr_engine.cleaning.furniture import find_voices, in_thread
from pnr_engine.cleaning.headlines import plain_headline
from pnr_engine.cleaning.trimming import Trimmed, trim, without_dateline
from pnr_engine.results import Floats
from pnr_engine.text import Analysis, hash_sentences
from pnr_engine.text.terms import Indices

_SURE_FURNITURE, _FURNITURE_IN_THREAD = 0.7, 0.35


class Cleaned(NamedTuple):
    """A row that is not `kept` has no terms. `furniture` and `opinion` are chances."""

    text: Analysis
    kept: NDArray[np.bool_]
    headline: NDArray[np.bool_]
    furniture: Floats
    opinion: Floats
    seams: Mapping[int, float]  # of the rows that were searched for one

    @classmethod
    def untouched(cls, text: Analysis) -> Self:
        every, zeros = np.ones(len(text.sentences), np.bool_), np.zeros(len(text.sentences))
        return cls(text, every, ~every, zeros, zeros, {})


def clean(analyses: Sequence[Analysis], language: str) -> Cleaned:
    lengths = np.array([len(one.sentences) for one in analyses], np.intp)
    starts = lengths.cumsum() - lengths
    text, seams = trim_openings(analyses, language)
    furniture, opinion = find_voices(text, lengths, language)
    threaded = in_thread(furniture, lengths)
    kept = furniture < np.where(threaded, _FURNITURE_IN_THREAD, _SURE_FURNITURE)

    # A headline stands in for a body that is missing, or is only a link or a cut teaser.
    left = np.bincount(np.arange(len(analyses)).repeat(lengths), kept, len(analyses))
    headlines = {
        int(start): plain_headline(one.title)
        for one, start, any_left in zip(analyses, starts, left, strict=True)
        if one.title and one.sentences and (one.title_only or not (any_left or one.excerpt))
    }
    headline = np.zeros(len(kept), np.bool_)
    headline[list(headlines)] = True
    text = _without(_rewritten(text, headlines, language), ~(kept | headline))
    return Cleaned(text, kept | headline, headline, furniture * ~headline, opinion, seams)


def trim_openings(analyses: Sequence[Analysis], language: str) -> tuple[Analysis, dict[int, float]]:
    """All the sentences. Those further down are trimmed only if they are shortlisted."""
    trimmed: dict[int, Trimmed] = {}
    changed: dict[int, str] = {}
    start = 0
    for one in analyses:
        if one.sentences and not one.title_only:
            trimmed[start] = trim(one, 0, language)
            changed[start] = trimmed[start].text
            changed |= enumerate(map(without_dateline, one.sentences[1:3]), start + 1)
        start += len(one.sentences)
    text = Analysis.join(analyses)
    changed = {row: now for row, now in changed.items() if len(now) < len(text.sentences[row])}
    return _rewritten(text, changed, language), {row: one.seam for row, one in trimmed.items()}


def _rewritten(text: Analysis, changes: Mapping[int, str], language: str) -> Analysis:
    if not changes:
        return text
    terms, offsets = hash_sentences(list(changes.values()), language)
    sentences = text.sentences.copy()
    for row, sentence in changes.items():
        sentences[row] = sentence
    starts, lengths = text.offsets[:-1].copy(), text.lengths
    starts[list(changes)] = len(text.terms) + offsets[:-1]
    lengths[list(changes)] = np.diff(offsets)
    return _gathered(sentences, np.concatenate((text.terms, terms)), starts, lengths)


def _without(text: Analysis, dropped: NDArray[np.bool_]) -> Analysis:
    return _gathered(text.sentences, text.terms, text.offsets[:-1], text.lengths * ~dropped)


def _gathered(
    sentences: list[str], pool: NDArray[np.uint32], starts: Indices, lengths: Indices
) -> Analysis:
    offsets = np.append(0, lengths.cumsum())
    places = np.arange(offsets[-1]) + (starts - offsets[:-1]).repeat(lengths)
    return Analysis(sentences, pool[places], offsets)
