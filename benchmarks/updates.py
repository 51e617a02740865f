"""Score every method, and each part of `pnr`, and print the tables of docs/quality.md.

    python -m benchmarks.updates DATA SCORERS [--weights FOLDER] [--only TABLE ...] [--keep FILE]

DATA holds JSON Lines documents and references.json. SCORERS holds score_updates.py. With --weights,
each story is summarised with those in FOLDER/TOPIC, which should have been fitted without it.
"""

import argparse
import importlib
import json
import sys
from contextlib import closing, contextmanager, nullcontext
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from statistics import fmean
from unittest import mock

import msgspec

from benchmarks.judges.regression import use_folder
from benchmarks.reporting import interval, print_table, read_lines
from pnr_engine import METHODS, compose_update
from pnr_engine.compose import report
from pnr_engine.corpus import clean_corpus
from pnr_engine.facts.weights import fitted_judges
from pnr_engine.ranking.methods import Start, rank_reference
from pnr_engine.recipe import DEFAULT_RECIPE
from pnr_engine.selection.greedy import by_rank, choose_greedily
from pnr_service.adapters.backends import open_embedded
from pnr_service.model.documents import parse_document
from pnr_service.runtime.replaying import replay

PARTS = {
    "No graph (θ = 0)": {"theta": 0.0},
    "No loss from A (β = 0)": {"beta": 0.0},
    "No cleaning": {"trim": False},
    "No glance": {"glance": False},
    "No judge of sentences": {"standalone": False},
    "No main event": {"main_event": False},
    "No knapsack": {"coverage": False},
    "No memory": {"memory": False},
}


CLEANED = "pr-b, cleaned"


def cleaned_lexrank(new, old, options, memory, **_):
    corpus = clean_corpus((), new, options.language)
    ranking = rank_reference(corpus, replace(options, method="pr-b"), Start())
    rows = [row for row in by_rank(ranking.ranks, 0) if corpus.cleaned.kept[row]]
    selection = choose_greedily(corpus, rows, options.words, options.language)
    return report(corpus, ranking, selection, corpus.article + len(old))


@contextmanager
def weights_from(folder):
    use_folder(folder)
    with mock.patch("pnr_engine.facts.weights.files", lambda _: folder):
        fitted_judges.cache_clear()
        yield


class Stories:
    def __init__(self, folder, scorer, weights=None):
        self.weights = weights
        references = json.loads((folder / "references.json").read_text(encoding="utf-8"))
        self.queries, self.steps, self.scorer = references["queries"], references["steps"], scorer
        lines = [line for path in sorted(folder.glob("*.jsonl")) for line in read_lines(path)]
        self.documents = sorted(map(parse_document, lines), key=lambda document: document.published)
        self.summaries = cache(self._summaries)

    def _summaries(self, method="pnr", queried=True, model="none", **recipe):
        """What `pnr replay --window 1d` prints, topic by topic."""
        compose = partial(compose_update, recipe=replace(DEFAULT_RECIPE, **recipe))
        if method == CLEANED:
            method, compose = "pr-b", cleaned_lexrank
        found = []
        for topic, query in self.queries.items():
            settings = {"window": "1d", "method": method, "model": model}
            settings |= {"query": query} if queried else {}
            documents = [document for document in self.documents if document.topic == topic]
            with (
                mock.patch("pnr_service.topics.ranking.compose_update", compose),
                closing(open_embedded(None)) as scratch,
                weights_from(self.weights / topic) if self.weights else nullcontext(),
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
    runs = {
        "`pnr`": {"method": "pnr", "model": "none"},
        "`pnr`, `--model default`": {"method": "pnr", "model": "default"},
        "`pnr`, no query": {"queried": False},
        "`pr-b` with the cleaning of `pnr`": {"method": CLEANED},
    }
    runs |= {f"`{method}`": {"method": method} for method in METHODS if method != "pnr"}
    baseline = stories.summaries(method="pr-b")
    rows = [stories.compare(name, stories.summaries(**run), baseline) for name, run in runs.items()]
    print_table(columns("Method", "`pr-b`"), rows)


def score_parts(stories):
    whole = stories.summaries(method="pnr", model="none")
    rows = [stories.compare(name, stories.summaries(**off), whole) for name, off in PARTS.items()]
    print_table(columns("`pnr` with", "all of `pnr`"), rows)


TABLES = {"methods": score_methods, "parts": score_parts}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("scorers", type=Path)
    parser.add_argument("--only", nargs="*", choices=TABLES, default=list(TABLES))
    parser.add_argument("--keep", type=Path, help="write the summaries of `pnr` to this file")
    parser.add_argument("--keep-model", default="none", help="the model for those")
    parser.add_argument("--weights", type=Path)
    arguments = parser.parse_args()
    sys.path.insert(0, str(arguments.scorers))
    stories = Stories(arguments.data, importlib.import_module("score_updates"), arguments.weights)
    for name in arguments.only:
        TABLES[name](stories)
    if arguments.keep:
        kept = stories.summaries(method="pnr", model=arguments.keep_model)
        lines = (json.dumps(summary) + "\n" for summary in kept)
        arguments.keep.write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
