"""Grouping a batch and linking it to the live stories, in one agglomeration.

A live story is a group like any other. In each round the surest pairs merge, all at once.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from pnr_engine.arrays import Indices, runs
from pnr_engine.results import Floats
from pnr_engine.stories.cells import greatest
from pnr_engine.stories.judge import fitted_weights, log_odds
from pnr_engine.stories.likeness import Features, Likeness
from pnr_engine.stories.profiles import Profiles
from pnr_engine.stories.vocabulary import Vocabulary

# In log-odds. Most articles of a real feed have no partner, so more pairs are alike by chance.
_BAR_FOR_TWO_ARTICLES = 0.4
# Two live stories can wait for more evidence, and their merger cannot be undone.
_BAR_FOR_TWO_STORIES = 0.5
_LEVELS = (4.0, 3.0, 2.0, 1.2, 0.6, 0.0)
_CAUTIOUS_LEVEL = 1.0
_HOPELESS = -1.5
_ROUNDS_AT_A_LEVEL, _MOST_ROUNDS = 3, 30


class Pairs(NamedTuple):
    """Pairs of groups that are to be judged. `groups` has the present group of each first row."""

    one: Indices
    other: Indices
    features: Features
    groups: Indices


class Linked(NamedTuple):
    """The story of each live row and then of each fresh one, as a row of `profiles`."""

    groups: Indices
    profiles: Profiles
    likeness: Likeness


def fitted_judge(pairs: Pairs) -> Floats:
    return log_odds(pairs.features, fitted_weights())


def link(
    live: Profiles,
    fresh: Profiles,
    language: str,
    *,
    bound: Sequence[tuple[int, int]] = (),
    judge: Callable[[Pairs], Floats] = fitted_judge,
) -> Linked:
    """`bound` has pairs of rows that are known to be one story, such as an article's versions."""
    vocabulary = Vocabulary(live.followed_by(fresh), language)
    profiles = vocabulary.numbered
    one, other = np.array(bound, np.intp).reshape(-1, 2).T
    count, groups = _components(one, other, len(profiles))
    profiles = profiles.merged(groups, count) if bound else profiles
    changed = _flags(groups[len(live) :], count)
    one = other = one[:0]
    likeness = Likeness(profiles, vocabulary)
    for done in range(_MOST_ROUNDS):
        found_one, found_other = likeness.neighbours(changed)
        one, other = _distinct(np.append(one, found_one), np.append(other, found_other), count)
        if not len(one):
            break
        is_story = _flags(groups[: len(live)], count)
        margins = judge(Pairs(one, other, likeness.features(one, other), groups))
        margins -= _BAR_FOR_TWO_ARTICLES * (profiles.sizes[one] + profiles.sizes[other] == 2)
        margins -= _BAR_FOR_TWO_STORIES * (is_story[one] & is_story[other])
        for level in _LEVELS[min(done // _ROUNDS_AT_A_LEVEL, len(_LEVELS) - 1) :]:
            # However alike the wording, these tell of other people or places.
            likely = (margins > level).nonzero()[0]
            margins[likely[likeness.are_strangers(one[likely], other[likely])]] = 0.0
            if margins.max() > level:
                break
        else:
            break
        joined = _surest(one, other, margins, level, profiles.sizes)
        count, merging = _components(one[joined], other[joined], count)
        profiles, groups = profiles.merged(merging, count), merging[groups]
        likeness = Likeness(profiles, vocabulary)
        changed = _flags(merging[one[joined]], count)
        one, other = merging[one[margins > _HOPELESS]], merging[other[margins > _HOPELESS]]
    return Linked(groups, vocabulary.spelt_out(profiles), likeness)


def _surest(
    one: Indices, other: Indices, margins: Floats, level: float, sizes: Floats
) -> NDArray[np.bool_]:
    """The pairs above a level in which a group has its best partner."""
    best = greatest(np.append(one, other), np.tile(margins, 2), len(sizes))
    ones_best, others_best = margins == best[one], margins == best[other]
    if level < _CAUTIOUS_LEVEL:
        # A doubtful link must not chain two groups through a third, unless that is a mere scrap.
        mutual = ones_best & others_best
        ones_best &= mutual | (sizes[one] <= np.maximum(1, sizes[other] / 8))
        others_best &= mutual | (sizes[other] <= np.maximum(1, sizes[one] / 8))
    surest: NDArray[np.bool_] = (margins > level) & (ones_best | others_best)
    return surest


def _components(one: Indices, other: Indices, count: int) -> tuple[int, Indices]:
    # It brings SciPy's linear algebra, a sixth of the start-up of a command that finds no stories.
    from scipy.sparse.csgraph import connected_components

    edges = csr_array((np.ones(len(one)), (one, other)), shape=(count, count))
    found, labels = connected_components(edges, directed=False)
    return int(found), labels.astype(np.intp)


def _distinct(one: Indices, other: Indices, count: int) -> tuple[Indices, Indices]:
    keys = np.sort((np.minimum(one, other) * count + np.maximum(one, other))[one != other])
    keys = keys[runs(keys)[0]]
    return keys // count, keys % count


def _flags(rows: Indices, count: int) -> NDArray[np.bool_]:
    return np.bincount(rows, minlength=count) > 0
