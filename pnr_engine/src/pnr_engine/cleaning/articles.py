"""Many articles cleaned at once. Every sentence keeps its row, so ranks line up with the source."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np

from pnr_engine.arrays import Mask, mask
from pnr_engine.cleaning.furniture import Places, find_voices, in_thread
from pnr_engine.cleaning.headlines import plain_headline
from pnr_engine.cleaning.trimming import trim, without_dateline
from pnr_engine.results import Cleaning, Floats
from pnr_engine.text.analysis import Analysis, blanked, rewritten

_SURE_FURNITURE, _FURNITURE_IN_THREAD = 0.7, 0.35


class Cleaned(NamedTuple):
    """A row that is not `kept` has no terms. `furniture` and `opinion` are chances.

    `headline`, `furniture` and `seams` serve to choose among B's rows, and are blank for A's.
    """

    text: Analysis
    kept: Mask
    opinion: Floats
    headline: Mask
    furniture: Floats
    seams: Mapping[int, float]  # of the rows that were searched for one
    of_new: Cleaning | None = None

    @classmethod
    def untouched(cls, text: Analysis) -> Self:
        every, zeros = np.ones(len(text.sentences), np.bool_), np.zeros(len(text.sentences))
        return cls(text, every, zeros, ~every, zeros, {})


class _Findings(NamedTuple):
    cleaning: Cleaning
    headlines: list[int]
    furniture: Floats
    seams: dict[int, float]


def clean(
    new: Sequence[Analysis],
    language: str,
    old: Sequence[Analysis] = (),
    earlier: Sequence[Cleaning] = (),
) -> Cleaned:
    """The rows of `old` come first. `earlier` spares cleaning them again, if it covers them."""
    lengths = [len(one.sentences) for one in (*old, *new)]
    if [length for one in earlier for length in one.lengths] != lengths[: len(old)]:
        earlier = [_examine(old, language).cleaning] if old else []
    found, size = _examine(new, language), sum(lengths)
    changes, dropped, opinions, first = dict[int, str](), list[int](), list[float](), 0
    for one in (*earlier, found.cleaning):
        changes |= {first + row: text for row, text in one.rewritten.items()}
        dropped += [first + row for row in one.dropped]
        opinions += one.opinions
        first += sum(one.lengths)
    first, kept = size - len(found.furniture), ~mask(size, dropped)
    return Cleaned(
        blanked(rewritten(Analysis.join([*old, *new]), changes, language), kept),
        kept,
        np.array(opinions).repeat(lengths),
        mask(size, [first + row for row in found.headlines]),
        np.concatenate((np.zeros(first), found.furniture)),
        {first + row: seam for row, seam in found.seams.items()},
        found.cleaning,
    )


def _examine(analyses: Sequence[Analysis], language: str) -> _Findings:
    lengths = [len(one.sentences) for one in analyses]
    places = Places.of(np.array(lengths, np.intp))
    changes, seams = trim_openings(analyses, language)
    text = rewritten(Analysis.join(analyses), changes, language)
    furniture, opinions = find_voices(text, places, len(analyses), language)
    kept = furniture < np.where(in_thread(furniture, places), _FURNITURE_IN_THREAD, _SURE_FURNITURE)

    # A headline stands in for a body that is missing, or is only a link or a cut teaser.
    headlines, start = [], 0
    left = np.bincount(places.article, kept, len(analyses)).tolist()
    for one, any_left in zip(analyses, left, strict=True):
        if one.title and one.sentences and (one.title_only or not (any_left or one.excerpt)):
            headlines.append(start)
            changes[start], kept[start], furniture[start] = plain_headline(one.title), True, 0.0
        start += len(one.sentences)
    cleaning = Cleaning(lengths, opinions.tolist(), (~kept).nonzero()[0].tolist(), changes)
    return _Findings(cleaning, headlines, furniture, seams)


def trim_openings(
    analyses: Sequence[Analysis], language: str
) -> tuple[dict[int, str], dict[int, float]]:
    """By row, the sentences that change and the seams. Later ones wait to be shortlisted."""
    changes, seams, start = {}, {}, 0
    for one in analyses:
        if one.sentences and not one.title_only:
            lead, seams[start] = trim(one, 0, language)
            for index, now in enumerate([lead, *map(without_dateline, one.sentences[1:3])]):
                if len(now) < len(one.sentences[index]):
                    changes[start + index] = now
        start += len(one.sentences)
    return changes, seams
