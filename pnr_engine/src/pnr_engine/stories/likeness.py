"""Which groups are worth comparing, and the evidence that two of them tell one story."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from pnr_engine.arrays import Indices, spans, sums_by
from pnr_engine.results import Floats
from pnr_engine.stories.cells import Finder, greatest, heaviest
from pnr_engine.stories.profiles import Profiles
from pnr_engine.stories.vocabulary import Vocabulary

Features = dict[str, Floats]

_DAY_SECONDS = 86_400
# English has a table of common words, so the topic's own counts need say less.
_SPREAD_POWER = {"en": 0.3}
_SPREAD_POWER_ELSEWHERE = 0.6
_UNSEEN_GROUPS = 20
# A group looks up its weightiest terms, and each lists the groups in which it weighs most.
_ASKED_TERMS, _LISTED_GROUPS, _NEIGHBOURS = 12, 12, 4
_GROUPS_SEARCHED_BY_MEANING = 500
_LEAST_NAMES, _NAMED_SHARE = 2, 0.25
_PLACED_SHARE, _APART_COSINE = 0.15, 0.2
_LOOSE_COSINE = 0.2
_PAIRS_AT_ONCE, _ASKERS_AT_ONCE = 5_000, 2_000
# The judge was fitted on no larger groups.
_LARGEST_SIZE = 150


class Likeness:
    """Profiles as unit vectors, in which a term that many groups use counts for less."""

    def __init__(self, profiles: Profiles, vocabulary: Vocabulary) -> None:
        """The profiles are the vocabulary's numbered ones, or were merged from them."""
        self.profiles, self.vocabulary, self.count = profiles, vocabulary, len(profiles)
        self.columns, self.width = profiles.terms.astype(np.intp), len(vocabulary.terms)
        rows, sizes = profiles.rows, profiles.sizes
        self._lengths = np.bincount(rows, minlength=self.count)
        self._starts = self._lengths.cumsum() - self._lengths
        # A group counts once at most, so a big story does not make its own words common.
        shares = profiles.weights**2 / profiles.squares.clip(1e-12) / sizes[rows]
        spread = sums_by(self.columns, shares, self.width).clip(1)
        scale = 1 - np.log(spread) / np.log(self.count + _UNSEEN_GROUPS)
        scale **= _SPREAD_POWER.get(vocabulary.language, _SPREAD_POWER_ELSEWHERE)
        scales = scale[self.columns]
        self.weights = profiles.weights * scales
        norms = np.sqrt(sums_by(rows, self.weights**2, self.count)).clip(1e-9)
        self.weights /= norms[rows]
        squares = sums_by(rows, profiles.squares * scales**2, self.count).clip(1e-9)
        # 1 for copies of one text, and near 0 for many texts that have nothing in common.
        self.tightness = (norms / np.sqrt(squares * sizes)).clip(0, 1)
        self._core = np.sqrt(sums_by(rows, (self.weights**2) ** 2, self.count)).clip(1e-9)
        self._cells = Finder(rows * self.width + self.columns)
        self._name_cells = vocabulary.is_name[self.columns].nonzero()[0]
        # How much of each group's vector its names are.
        self._name_shares = self._norms(self._name_cells)

    def neighbours(self, askers: NDArray[np.bool_]) -> tuple[Indices, Indices]:
        """A few likely partners for each asker, at the same cost among any number of groups."""
        rows, columns, weights = self.profiles.rows, self.columns, self.weights
        is_shared = np.bincount(columns, minlength=self.width) > 1
        asking = spans(self._starts[askers], self._lengths[askers])
        asking = asking[is_shared[columns[asking]]]
        asking = asking[heaviest(rows[asking], weights[asking], _ASKED_TERMS)]
        wanted = np.zeros(self.width, np.bool_)
        wanted[columns[asking]] = True
        listed = wanted[columns].nonzero()[0]
        # Else a story would be crowded off its own terms' lists by the day's short headlines.
        standing = weights[listed] * (1 - 0.7 / np.sqrt(self.profiles.sizes))[rows[listed]]
        listed = listed[heaviest(columns[listed], standing, _LISTED_GROUPS)]
        shape = self.count, self.width
        asks = csr_array((weights[asking], (rows[asking], columns[asking])), shape=shape)
        lists = csr_array((weights[listed], (columns[listed], rows[listed])), shape=shape[::-1])
        all_askers = askers.nonzero()[0]
        parts = np.array_split(all_askers, 1 + len(all_askers) // _ASKERS_AT_ONCE)
        found = [_likeliest(some, asks[some] @ lists) for some in parts]
        one, other = zip(*found, self._nearest_in_meaning(all_askers), strict=True)
        return np.concatenate(one), np.concatenate(other)

    def cosines(self, one: Indices, other: Indices) -> Floats:
        pairs, ours, theirs = self._shared_cells(one, other)
        return sums_by(pairs, self.weights[ours] * self.weights[theirs], len(one))

    def are_strangers(self, one: Indices, other: Indices) -> NDArray[np.bool_]:
        if not len(one):
            return np.zeros(0, np.bool_)
        return self._share_no_name(one, other) | self._lie_apart(one, other)

    def _lie_apart(self, one: Indices, other: Indices) -> NDArray[np.bool_]:
        """Whether both are much about a country, and not the same one."""
        is_country, names = self.vocabulary.is_country, self._name_cells
        norms = self._norms(names[is_country[self.columns[names]]])
        apart: NDArray[np.bool_] = np.minimum(norms[one], norms[other]).round(6) >= _PLACED_SHARE
        one, other = one[apart], other[apart]
        pairs, ours, theirs = self._shared_cells(one, other)
        products = self.weights[ours] * self.weights[theirs] * is_country[self.columns[ours]]
        shared = sums_by(pairs, products, len(one))
        apart[apart] = (shared / (norms[one] * norms[other])).round(6) < _APART_COSINE
        return apart

    def _share_no_name(self, one: Indices, other: Indices) -> NDArray[np.bool_]:
        """Though both are much about their names."""
        counts = np.bincount(self.profiles.rows[self._name_cells], minlength=self.count)
        is_named = (counts >= _LEAST_NAMES) & (self._name_shares >= _NAMED_SHARE)
        strangers: NDArray[np.bool_] = is_named[one] & is_named[other]
        pairs, ours, _ = self._shared_cells(one[strangers], other[strangers])
        shared = sums_by(pairs, self.vocabulary.is_name[self.columns[ours]], strangers.sum())
        strangers[strangers] = shared == 0
        return strangers

    def features(self, one: Indices, other: Indices) -> Features:
        starts = range(0, len(one), _PAIRS_AT_ONCE)
        slices = [slice(start, start + _PAIRS_AT_ONCE) for start in starts]
        parts = [self._features(one[some], other[some]) for some in slices]
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

    def _features(self, one: Indices, other: Indices) -> Features:
        profiles, count = self.profiles, len(one)
        pairs, ours, theirs = self._shared_cells(one, other)
        products = self.weights[ours] * self.weights[theirs]
        cosine = sums_by(pairs, products, count)
        shares = self._name_shares[one], self._name_shares[other]
        name_products = products * self.vocabulary.is_name[self.columns[ours]]
        name_cosine = sums_by(pairs, name_products, count) / (shares[0] * shares[1]).clip(1e-18)
        both_name = (np.minimum(*shares) / _NAMED_SHARE).clip(0, 1)
        other_names = both_name * (1 - name_cosine / cosine.clip(0.01)).clip(0, 1)

        def least_and_most(values: Floats) -> tuple[Floats, Floats]:
            return np.minimum(values[one], values[other]), np.maximum(values[one], values[other])

        smaller, larger = least_and_most(np.log(profiles.sizes.clip(1, _LARGEST_SIZE)))
        shorter, longer = least_and_most(profiles.lengths / profiles.sizes - 3)
        days = least_and_most(profiles.last - profiles.first)[1] / _DAY_SECONDS
        features = {
            "cosine": np.log(cosine + 0.03),
            "cosine_of_documents": np.log(
                cosine * self.tightness[one] * self.tightness[other] + 0.01
            ),
            "cosine_beyond_one_word": np.log(
                cosine - greatest(pairs, products, count).clip(0) + 0.03
            ),
            "other_names": other_names * cosine,
            "core": np.sqrt(
                sums_by(pairs, products**2, count) / (self._core[one] * self._core[other])
            ),
            "cosine_by_shorter": np.log(cosine + 0.03) * shorter,
            "cosine_by_smaller": np.log(cosine + 0.03) * smaller,
            "smaller": smaller,
            "larger": larger,
            "both_alone": (larger == 0) * 1.0,
            "shorter": shorter,
            "longer": longer,
            "smaller_by_shorter": smaller * shorter,
            "larger_by_shorter": larger * shorter,
            "long_running": (days - 2).clip(0, 1) * (cosine / _LOOSE_COSINE).clip(0, 1),
        }
        if profiles.meanings.shape[1]:
            units = self._meanings
            known = units[one].any(axis=1) & units[other].any(axis=1)
            meaning = np.einsum("ij,ij->i", units[one], units[other]) / 127.0**2
            features["meaning"] = np.where(known, meaning, np.nan).astype(float)
            features["meaning_by_shorter"] = features["meaning"] * shorter
        return features

    def _shared_cells(self, one: Indices, other: Indices) -> tuple[Indices, Indices, Indices]:
        """For each term that a pair shares: the pair, and the two cells."""
        swap = self._lengths[one] > self._lengths[other]
        short, long = np.where(swap, other, one), np.where(swap, one, other)
        # Searches that follow the order of the cells find them in the processor's cache.
        order = long.argsort()
        lengths = self._lengths[short[order]]
        ours = spans(self._starts[short[order]], lengths)
        keys = (long[order] * self.width).repeat(lengths) + self.columns[ours]
        found, theirs = self._cells.find(keys)
        return order.repeat(lengths)[found], ours[found], theirs

    def _norms(self, cells: Indices) -> Floats:
        """Of each group's vector, were these its only cells."""
        return np.sqrt(sums_by(self.profiles.rows[cells], self.weights[cells] ** 2, self.count))

    @cached_property
    def _meanings(self) -> NDArray[np.float32]:
        sums = self.profiles.meanings.astype(float)
        norms = np.linalg.norm(sums, axis=1, keepdims=True).clip(1e-9)
        units: NDArray[np.float32] = (127 * sums / norms).round().astype(np.float32)
        return units

    def _nearest_in_meaning(self, askers: Indices) -> tuple[Indices, Indices]:
        if not self.profiles.meanings.size:
            return askers[:0], askers[:0]
        largest = self.profiles.sizes.argsort(kind="stable")[-_GROUPS_SEARCHED_BY_MEANING:]
        products = self._meanings[askers] @ self._meanings[largest].T
        products[askers[:, None] == largest] = -np.inf
        return askers, largest[products.argmax(axis=1)]


def _likeliest(askers: Indices, scores: csr_array) -> tuple[Indices, Indices]:
    """`scores` has a row for each asker, and a column for each group."""
    rows, others = np.arange(len(askers)).repeat(np.diff(scores.indptr)), scores.indices
    best = heaviest(rows, np.where(askers[rows] == others, 0.0, scores.data), _NEIGHBOURS)
    return askers[rows[best]], others[best].astype(np.intp)
