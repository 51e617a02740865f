"""Score the judge of pairs, with each story left out of the fit in turn, for docs/facts.md.

python -m benchmarks.pairs LABELS... [--held-out LABELS...]
"""

import argparse
from collections import Counter
from functools import partial
from pathlib import Path

from benchmarks.fit_pairs import fit
from benchmarks.pair_labels import invented_pairs, read_pairs
from benchmarks.reporting import print_table
from pnr_engine.facts import read_statement
from pnr_engine.facts.difference import Difference
from pnr_engine.facts.relation import judge_pair
from pnr_engine.facts.weights import read_judges
from pnr_engine.meaning import Meaning
from pnr_engine.meaning.loading import load_encoder

COLUMNS = ["Repeats caught", "Others called repeats", "Revisions found", "Revisions right"]


def judge_unseen(pairs, meaning, held_out=()):
    """Each pair, with its verdicts without and with the model from a fit that lacks its topic."""
    for topic in sorted({pair.topic for pair in (*pairs, *held_out)}):
        judges = read_judges(fit([pair for pair in pairs if pair.topic != topic], meaning))
        for pair in (pair for pair in (*pairs, *held_out) if pair.topic == topic):
            difference = Difference(read_statement(pair.new, "en"), read_statement(pair.told, "en"))
            cosines = None, partial(meaning.cosine, pair.new, pair.told)
            yield pair, [judge_pair(difference, judges, cosine).value for cosine in cosines]


def shares(outcomes):
    labels, verdicts = (Counter(column) for column in zip(*outcomes, strict=True))
    caught, found = (outcomes.count((label, label)) for label in ("repeats", "revises"))
    counts = [
        (caught, labels["repeats"]),
        (verdicts["repeats"] - caught, len(outcomes) - labels["repeats"]),
        (found, labels["revises"]),
        (found, verdicts["revises"]),
    ]
    return [f"{part / (whole or 1):.0%} ({part} of {whole})" for part, whole in counts]


def print_scores(judged):
    rows = [
        [file, model, *shares([(p.label, found[at]) for p, found in judged if p.file == file])]
        for file in sorted({pair.file for pair, _ in judged})
        for at, model in enumerate(("none", "default"))
    ]
    print_table(["Pairs", "Model", *COLUMNS], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("labels", type=Path, nargs="+")
    parser.add_argument("--held-out", type=Path, nargs="+", default=[], help="scored, never fitted")
    arguments = parser.parse_args()
    pairs, held_out = (
        read_pairs(arguments.labels) + invented_pairs(),
        read_pairs(arguments.held_out),
    )
    print_scores(list(judge_unseen(pairs, Meaning(load_encoder("default")), held_out)))


if __name__ == "__main__":
    main()
