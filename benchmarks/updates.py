"""Score every method, and each part of `pnr`, and print the tables of docs/quality.md.

    python -m benchmarks.updates DATA SCORERS [--only TABLE ...] [--keep FILE]

DATA holds JSON Lines documents and references.json. SCORERS holds score_updates.py.
"""

import argparse
import importlib
import json
import sys
from contextlib import closing
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from statistics import fmean
from unittest import mock

import msgspec

from benchmarks.reporting import interval, print_table, read_lines
from pnr_engine import METHODS, compose_update
from pnr_engine.recipe import DEFAULT_RECIPE
from pnr_service.adapters.backends import open_embedded
from pnr_service.model.documents import parse_document
from pnr_service.runtime.replaying import replay

PARTS = {
    "No graph (θ = 0)": {"theta": 0.0},
    "No loss from A (β = 0)": {"beta": 0.0},
    "The paper's θ and β": {"theta": 0.5, "beta": -0.5},
    "No weight for position": {"position_decay": 0.0},
    "No weight for naming a day": {"dated_boost": 1.0},
    "No weight for revisions": {"revision_boost": 1.0},
    "By rank, with no knapsack": {"coverage": False},
    "No trimming": {"trim": False},
    "No test of standing alone": {"standalone": False},
    "No learned boilerplate": {"boilerplate": False},
    "No memory": {"memory": False},
}


class Stories:
    def __init__(self, folder, scorer):
        references = json.loads((folder / "references.json").read_text(encoding="utf-8"))
        self.queries, self.steps, self.scorer = references["queries"], references["steps"], scorer
        lines = [line for path in sorted(folder.glob("*.jsonl")) for line in read_lines(path)]
        self.documents = sorted(map(parse_document, lines), key=lambda document: document.published)
        self.summaries = cache(self._summaries)

    def _summaries(self, method="pnr", queried=True, history=1, **recipe):
        """What `pnr replay --window 1d` prints, topic by topic."""
        compose = partial(compose_update, recipe=replace(DEFAULT_RECIPE, **recipe))
        found = []
        for topic, query in self.queries.items():
            settings = {"window": "1d", "method": method, "history": history}
            settings |= {"query": query} if queried else {}
            documents = [document for document in self.documents if document.topic == topic]
            with (
                mock.patch("pnr_service.topics.ranking.compose_update", compose),
                closing(open_embedded(None)) as scratch,
            ):
                found += replay(scratch, documents, settings)
        return msgspec.to_builtins(found)

    def compare(self, label, summaries, baseline):
        score = self.scorer.score(self.steps, summaries)
        days = self.scorer.per_day(self.steps, summaries, 2)
        gains = [
            a - b for a, b in zip(days, self.scorer.per_day(self.steps, baseline, 2), strict=True)
        ]
        by_day = list(zip(self.steps, gains, strict=True))
        left_out = [fmean(g for step, g in by_day if step["topic"] != t) for t in self.queries]
        return [
            label,
            score["rouge1"],
            "{:.1f} ({:.1f} to {:.1f})".format(score["rouge2"], *interval(days)),
            f"{score['repeats']:.1f}%",
            "{:+.1f} ({:+.1f} to {:+.1f})".format(fmean(gains), *interval(gains)),
            f"{min(left_out):+.1f} to {max(left_out):+.1f}",
        ]


def columns(first, baseline):
    against = f"ROUGE-2 against {baseline}"
    return [first, "ROUGE-1", "ROUGE-2", "Repeats", against, "The same, one story left out"]


def score_methods(stories):
    runs = {f"`{method}`": {"method": method} for method in METHODS}
    runs |= {"`pnr`, no query": {"queried": False}, "`pnr`, `--history 3`": {"history": 3}}
    baseline = stories.summaries(method="pr-b")
    rows = [stories.compare(name, stories.summaries(**run), baseline) for name, run in runs.items()]
    print_table(columns("Method", "`pr-b`"), rows)


def score_parts(stories):
    whole = stories.summaries(method="pnr")
    rows = [stories.compare(name, stories.summaries(**off), whole) for name, off in PARTS.items()]
    print_table(columns("`pnr` with", "all of `pnr`"), rows)


TABLES = {"methods": score_methods, "parts": score_parts}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("scorers", type=Path)
    parser.add_argument("--only", nargs="+", choices=TABLES, default=list(TABLES))
    parser.add_argument("--keep", type=Path, help="write the summaries of `pnr` to this file")
    arguments = parser.parse_args()
    sys.path.insert(0, str(arguments.scorers))
    stories = Stories(arguments.data, importlib.import_module("score_updates"))
    for name in arguments.only:
        TABLES[name](stories)
    if arguments.keep:
        lines = (json.dumps(summary) + "\n" for summary in stories.summaries(method="pnr"))
        arguments.keep.write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
