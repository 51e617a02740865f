"""Fit the judge of whether two groups tell one story, and cross-validate it.

python -m benchmarks.stories.fit DATA [--write]

The judge is fitted on the pairs that it meets while it groups, so fitting and grouping alternate.
"""

import argparse
import json
from collections import Counter
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.stories.streams import DAY, GIVEN, as_stream, labelled_items
from pnr_engine.meaning.loading import load_encoder
from pnr_engine.stories import judge
from pnr_engine.stories.linking import link
from pnr_engine.stories.profiles import Profiles

ABOUT = (
    "Log-odds that two groups of documents tell one story, without a model and with one. Fitted by "
    "benchmarks/stories/fit.py on the UCI News Aggregator set (Gasparetti), ECB+ (Cybulska and "
    "Vossen, 2014), BASIL (Fan et al., 2019), Timeline17 (Tran et al., 2013) and the feeds of "
    "RSParser's tests."
)
FIRST_GUESS = {"bias": 8.5, "cosine": 6.0}
FOLDS = 3


def group(stream, weights, window, met=None):
    """The group of each document, batch by batch. Judged pairs are added to `met`."""
    profiles, (_, stories) = stream.profiles, np.unique(stream.stories, return_inverse=True)
    live, rows, batches = profiles.taking(np.arange(0)), np.arange(0), profiles.first // window

    def judging(pairs):
        if met is not None:
            counts = np.zeros((pairs.groups.max() + 1, stories.max() + 1))
            np.add.at(counts, (pairs.groups[rows], stories[: len(rows)]), 1)
            sizes = counts.sum(axis=1)
            shares = counts / sizes[:, None]
            same = (shares[pairs.one] * shares[pairs.other]).sum(axis=1)
            met.append((pairs.features, same, np.minimum(sizes[pairs.one], sizes[pairs.other])))
        return judge.log_odds(pairs.features, {"words": weights, "meaning": weights})

    for batch in np.unique(batches):
        fresh = profiles.taking((batches == batch).nonzero()[0])
        rows = np.append(rows, len(live) + np.arange(len(fresh)))
        linked = link(live, fresh, "en", judge=judging)
        rows, live = linked.groups[rows], Profiles.unpack(linked.profiles.pack())
    return rows


def fit(streams):
    weights, columns, targets, stakes = FIRST_GUESS, [], [], []
    for windows, trust in (((DAY,), 0.3), ((DAY, DAY / 8), 1.0)):
        for stream in streams:
            for window in windows:
                group(stream, weights, window, met := [])
                columns += [np.column_stack(list(features.values())) for features, _, _ in met]
                targets += [same for _, same, _ in met]
                sizes = np.concatenate([sizes for _, _, sizes in met]) ** 0.7
                stakes.append(3000 * trust * stream.weight * sizes / sizes.sum())
        x, same, stake = map(np.concatenate, (columns, targets, stakes))
        model = LogisticRegression(solver="newton-cholesky").fit(
            np.tile(x, (2, 1)),
            np.repeat([1, 0], len(x)),
            np.append(same, 1 - same) * np.tile(stake, 2),
        )
        values = np.append(model.intercept_, model.coef_).round(2).tolist()
        weights = dict(zip(["bias", *met[0][0]], values, strict=True))
    return weights


def b_cubed(stories, groups):
    """Each document's precision and recall."""
    pairs = list(zip(stories, groups, strict=True))
    both, labelled, found = Counter(pairs), Counter(stories), Counter(groups)
    return np.array([(both[p] / found[p[1]], both[p] / labelled[p[0]]) for p in pairs])


def f1(scores):
    precision, recall = scores.mean(axis=0)
    return 200 * precision * recall / (precision + recall)


def folds_of(stream):
    return np.unique(stream.stories, return_inverse=True)[1] % FOLDS


def held_out(streams, windows):
    """Every document is scored, in its whole stream, by weights that never saw its story."""
    scores = {
        (name, w): np.zeros((len(s.stories), 2)) for name, s in streams.items() for w in windows
    }
    for fold in range(FOLDS):
        seen = [(one, (folds_of(one) != fold).nonzero()[0]) for one in streams.values()]
        weights = fit(
            [s._replace(stories=s.stories[r], profiles=s.profiles.taking(r)) for s, r in seen]
        )
        for (name, window), own in scores.items():
            stream, unseen = streams[name], folds_of(streams[name]) == fold
            own[unseen] = b_cubed(stream.stories, group(stream, weights, window))[unseen]
    return scores


def report(label, scores):
    for window in dict.fromkeys(window for _, window in scores):
        own = {name: f1(one) for (name, length), one in scores.items() if length == window}
        figures = ", ".join(f"{name} {value:.1f}" for name, value in own.items())
        print(f"{label}, {window // 3600}h: mean {fmean(own[n] for n in GIVEN):.1f} ({figures})")


def without_meaning(stream):
    return stream._replace(
        profiles=replace(stream.profiles, meanings=stream.profiles.meanings[:, :0])
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the engine's weights")
    arguments = parser.parse_args()
    encoder = load_encoder("default")
    encoded = {
        name: as_stream(*one, encoder) for name, one in labelled_items(arguments.data).items()
    }
    plain = {name: without_meaning(stream) for name, stream in encoded.items()}
    kinds = {"words": plain, "meaning": encoded}
    if arguments.write:
        weights = {kind: fit(list(streams.values())) for kind, streams in kinds.items()}
        text = json.dumps({"about": ABOUT, **weights}, indent=2) + "\n"
        Path(judge.__file__).with_name("weights.json").write_text(text)
    else:
        for kind, streams in kinds.items():
            report(f"{kind}, held out", held_out(streams, (DAY, 3600)))


if __name__ == "__main__":
    main()
