"""The solver alone, and what its warm start saves."""

import time
from collections import Counter
from itertools import groupby

import numpy as np

from benchmarks.speed.bench import DAY, Row, duration, seconds_of
from pnr_engine import Article, DictShelf, Memory, Options, analyse, compose_update, solve
from pnr_engine.corpus import Corpus


def solving(bench):
    articles = [Article(analyse(text)) for text in bench.texts(80_000)]
    half = len(articles) // 2
    corpus = Corpus(articles[:half], articles[half:])
    vectors, count = corpus.vectors.matrix, corpus.size
    prior, ones = np.full(count, 0.5 / count), np.ones(count)
    one_pass = seconds_of(lambda: vectors @ (vectors.T @ ones), 30)
    solved = seconds_of(lambda: solve(vectors, corpus.old_count, prior), 10)
    iterations = solve(vectors, corpus.old_count, prior).iterations
    yield Row(
        f"`solve`, {count:,} sentences",
        f"{duration(solved)}, {iterations} iterations",
        f"one pass, {duration(one_pass)}",
        f"{solved / one_pass:.1f} passes",
        "15",
        solved <= 15 * one_pass,
    )


def warm_start(bench):
    """Each day's close, and a preview after its last article, from a cold and a warm start."""
    iterations, seconds = Counter(), Counter()

    def compose(new, old, **starts):
        return compose_update(new, old, Options(), Memory(DictShelf()), **starts)

    def measure(kind, new, old, **starts):
        # Once untimed, so that both starts find the same caches.
        compose(new, old)
        for start, given in (("cold", {}), ("warm", starts)):
            started = time.perf_counter()
            update = compose(new, old, **given)
            seconds[kind, start] += time.perf_counter() - started
            iterations[kind, start] += update.iterations
        return update.ranks

    earlier = {}
    pairs = zip(bench.documents, bench.analyses, strict=True)
    for (topic, _), day in groupby(pairs, lambda pair: (pair[0].topic, pair[0].published // DAY)):
        new = [Article(analysis) for _, analysis in day]
        old, old_ranks = earlier.get(topic, ([], None))
        earlier[topic] = new, measure("close", new, old, old_ranks=old_ranks)
        if len(new) > 1:
            last = compose(new[:-1], old, old_ranks=old_ranks)
            measure("preview", new, old, old_ranks=last.old_ranks, new_ranks=last.ranks)

    for kind in ("close", "preview"):
        warm, cold = (kind, "warm"), (kind, "cold")
        yield Row(
            f"Warm start, every {kind}",
            f"{iterations[warm]:,} iterations, {duration(seconds[warm])}",
            f"cold, {iterations[cold]:,} iterations, {duration(seconds[cold])}",
            f"saves {1 - iterations[warm] / iterations[cold]:.0%} of iterations, "
            f"{1 - seconds[warm] / seconds[cold]:.0%} of time",
        )
