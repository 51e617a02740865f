"""Fit the judges of pairs, and write their weights.

    python -m benchmarks.fit_pairs LABELS... --output FILE [--without TOPIC]

The package reads pnr_engine/src/pnr_engine/facts/weights.json. Needs scikit-learn and pnr[meaning].
"""

import argparse
import json
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.pair_labels import INVENTED, invented_pairs, read_pairs
from pnr_engine.facts import changes, contrasts, read_statement, relation, repeats
from pnr_engine.facts.difference import Difference
from pnr_engine.meaning import Meaning
from pnr_engine.meaning.loading import load_encoder

CREDIT = (
    "Written by benchmarks/fit_pairs.py. Fitted on invented pairs, and on model-labelled pairs of"
    " sentences from Timeline17 (Tran et al., 2013), the UCI News Aggregator set (Gasparetti),"
    " ECB+ (Cybulska and Vossen, 2014) and BASIL (Fan et al., 2019). The cosine is that of"
    " all-MiniLM-L6-v2."
)
# How sure a judge must be. Calling news a repeat loses it, and a wrong "changed from" misleads.
SURE = {"words": 0.67, "meaning": 0.59, "revision": 0.78}
# Evidence whose name begins so can only count in favour, and all else only against. Labels are few,
# and a weight of the wrong sign would be an accident of them.
IN_FAVOUR = ("same", "share", "running", "cosine")
INVENTED_WEIGHT = 2.0
INVERSE_PENALTY = 0.05


def open_questions(pair, meaning):
    """The evidence on which a judge would be asked about a pair, by judge."""
    difference = Difference(read_statement(pair.new, "en"), read_statement(pair.told, "en"))
    if relation.settle(difference) is not None:
        return
    if found := list(changes.find_changes(difference)):
        settled = [changes.settle(difference, change) for change in found]
        # The label does not say which figure changed.
        if not any(settled) and None in settled:
            change = found[settled.index(None)]
            yield "revision", changes.describe_change(difference, change), pair.label == "revises"
    elif not contrasts.has_another_date(difference) and repeats.settle(difference) is None:
        evidence = repeats.describe_repeat(difference)
        yield "words", evidence, pair.label == "repeats"
        cosine = meaning.cosine(pair.new, pair.told)
        yield "meaning", repeats.with_cosine(evidence, cosine), pair.label == "repeats"


def fit_judge(examples, sure):
    evidence, answers, weights = zip(*examples, strict=True)
    names = list(evidence[0])
    while True:
        table = np.array([[row[name] for name in names] for row in evidence], float)
        spread = table.std(axis=0).clip(0.1)
        model = LogisticRegression(C=INVERSE_PENALTY, max_iter=1000)
        model.fit(table / spread, answers, sample_weight=weights)
        sense = model.coef_[0] * [1 if name.startswith(IN_FAVOUR) else -1 for name in names]
        if sense.min() >= 0:
            break
        del names[sense.argmin()]
    return {
        "threshold": round(float(np.log(sure / (1 - sure)) - model.intercept_[0]), 3),
        "weights": dict(zip(names, (model.coef_[0] / spread).round(3).tolist(), strict=True)),
    }


def fit(pairs, meaning):
    """The text of a weights file."""
    examples = {name: [] for name in SURE}
    for pair in pairs:
        for name, evidence, answer in open_questions(pair, meaning):
            weight = INVENTED_WEIGHT if pair.topic == INVENTED else 1.0
            examples[name].append((evidence, answer, weight))
    judges = {name: fit_judge(examples[name], sure) for name, sure in SURE.items()}
    return json.dumps({"credit": CREDIT, **judges}, indent=2) + "\n"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("labels", type=Path, nargs="+")
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--without", metavar="TOPIC", help="leave this story out of the fit")
    arguments = parser.parse_args()
    pairs = read_pairs(arguments.labels) + invented_pairs()
    kept = [pair for pair in pairs if pair.topic != arguments.without]
    if arguments.without and len(kept) == len(pairs):
        parser.error(f"no pair has the topic {arguments.without!r}")
    arguments.output.write_text(fit(kept, Meaning(load_encoder("default"))), encoding="utf-8")


if __name__ == "__main__":
    main()
