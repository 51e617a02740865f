"""How much a story matters in one batch."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pnr_engine.arrays import Indices, among, numbered, sums_by
from pnr_engine.meaning import Encoder
from pnr_engine.options import Options
from pnr_engine.results import Article, Floats
from pnr_engine.stories.cells import greatest
from pnr_engine.stories.linking import Linked
from pnr_engine.stories.profiles import Profiles, embed
from pnr_engine.stories.words import folded
from pnr_engine.text import hash_sentences, is_content

_COMPARED_WORDS = 200
_COPIED_SHARE = 0.8
_MIXERS = (0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9, 0x27D4EB2F165667C5)
_GROWTH_POWER = 0.15
_LATE_SHARE = 0.25
_UNASKED_SHARE = 0.05


class Importance(NamedTuple):
    """`score` is made of the rest."""

    score: float
    outlets: int  # that wrote a text of their own
    growth: float  # this batch's texts against the story's usual number
    novelty: float  # the share of their words that the story has not had
    relevance: float  # to the query, against the batch's most relevant story


def weigh(
    articles: Sequence[Article],
    live: Profiles,
    fresh: Profiles,
    linked: Linked,
    late: NDArray[np.bool_],
    options: Options,
    window_seconds: float,
    encoder: Encoder | None,
) -> list[Importance]:
    """One for each row of the linked profiles."""
    count, live_rows, rows = len(linked.profiles), *np.split(linked.groups, [len(live)])
    originals = (~_copied(articles, rows)).nonzero()[0]
    texts = np.bincount(rows[originals], minlength=count).clip(1)
    names = ("".join(articles[one].sources[:1]).casefold() for one in originals.tolist())
    voices = set(zip(rows[originals].tolist(), names, strict=True))
    outlets = np.bincount([row for row, _ in voices], minlength=count).clip(1)

    before = sums_by(live_rows, live.sizes, count)
    batches = (linked.profiles.last - linked.profiles.first) / window_seconds
    growth = (texts + 1) / (before / batches.clip(1) + 1)

    had = live_rows[live.rows].astype(np.int64) << 32 | live.terms
    is_new = ~among(rows[fresh.rows].astype(np.int64) << 32 | fresh.terms, had)
    sizes = np.bincount(rows, minlength=count)
    novelty = sums_by(rows[fresh.rows], fresh.squares * is_new, count) / sizes.clip(1)

    relevance = _relevance(fresh, rows, count, options, encoder)
    # An outlet's further articles, and the story's past, count for less than another outlet.
    reach = outlets + 0.5 * np.log2(texts / outlets) + 0.6 * np.log1p(before)
    scores = reach * growth**_GROWTH_POWER * (0.7 + 0.3 * novelty)
    scores *= np.where(np.bincount(rows, ~late, count) > 0, 1.0, _LATE_SHARE)
    scores *= _UNASKED_SHARE + (1 - _UNASKED_SHARE) * relevance
    columns = scores.round(3), outlets, growth.round(2), novelty.round(2), relevance.round(2)
    return list(map(Importance, *(column.tolist() for column in columns)))


def _copied(articles: Sequence[Article], rows: Indices) -> NDArray[np.bool_]:
    """Whether nearly every run of three words stands in an earlier article of the same story."""
    compared = np.where(np.bincount(rows)[rows] > 1, _COMPARED_WORDS, 0).tolist()
    parts = [one.analysis.terms[:words] for one, words in zip(articles, compared, strict=True)]
    terms = np.concatenate([np.zeros(0, np.uint64), *parts])
    owners = np.arange(len(parts)).repeat(list(map(len, parts)))
    columns = terms[:-2], terms[1:-1], terms[2:], rows[owners[2:]].astype(np.uint64)
    runs = sum(column * np.uint64(mixer) for column, mixer in zip(columns, _MIXERS, strict=True))
    whole = owners[:-2] == owners[2:]
    owners = owners[2:][whole]
    found, places = numbered(np.asarray(runs)[whole])
    firsts = np.full(len(found), len(parts))
    np.minimum.at(firsts, places, owners)
    seen = np.bincount(owners, firsts[places] < owners, len(parts))
    copied: NDArray[np.bool_] = seen > _COPIED_SHARE * np.bincount(owners, minlength=len(parts))
    return copied


def _relevance(
    fresh: Profiles, rows: Indices, count: int, options: Options, encoder: Encoder | None
) -> Floats:
    """1 for all if there is no query, or no story bears on it."""
    query = " ".join((options.query or "").split())
    terms = folded(hash_sentences([query], options.language)[0], options.language)
    asked = np.isin(fresh.terms, terms[is_content(terms)])
    own = sums_by(fresh.rows[asked], fresh.weights[asked], len(fresh))
    if encoder and query:
        own += (fresh.meanings @ embed([query], encoder)[0] / 127**2 - 0.15).clip(0)
    means = sums_by(rows, own, count) / np.bincount(rows, minlength=count).clip(1)
    found = np.sqrt(means * greatest(rows, own, count).clip(0))
    return found / found.max() if found.any() else np.ones(count)
