"""Prints what a search costs in 10,000 and in 100,000 invented articles.

It fails if the searches together cost over 3 times as much in the larger store.
"""

import argparse
import tempfile
import time
from contextlib import closing
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.reporting import print_table
from pnr_service.adapters.backends import open_embedded
from pnr_service.model.documents import Document
from pnr_service.runtime.draining import drain
from pnr_service.search.finding import search
from pnr_service.search.indexing import catch_up
from pnr_service.storage.headers import configure
from pnr_service.storage.publishing import publish

SIZES = (10_000, 100_000)
MOST_RATIO = 3
TOPICS, SENTENCE_WORDS, REPEATS = 10, 20, 9
SYLLABLES = [first + second for first in "bdfgklmnprtv" for second in "aiou"]
# The commonest first: their frequencies follow Zipf's law.
WORDS = ["the", "of"] + [a + b + c for a in SYLLABLES for b in SYLLABLES for c in SYLLABLES[:20]]
SEARCHES = {
    "A word in nearly all": ("the", None),
    "A common word": (WORDS[20], None),
    "A common word, in one topic": (WORDS[20], "topic-3"),
    "A word in five articles": ("Orrin", None),
    "No such word": ("absent", None),
    "Two words": (f"{WORDS[30]} {WORDS[40]}", None),
    "A phrase": (f'"the {WORDS[10]}"', None),
    "A group and an exclusion": (f"({WORDS[50]} OR {WORDS[60]}) -{WORDS[5]}", None),
    "Only an exclusion": (f"-{WORDS[5]}", None),
    "An acronym": ("WHO", None),
    "Common words that are never a phrase": (f'"{" ".join(WORDS[2:8])}"', None),
}


def documents(count, sentences):
    chance, odds = np.random.default_rng(1), 1 / np.arange(1, len(WORDS) + 1)
    drawn = chance.choice(len(WORDS), (count, sentences, SENTENCE_WORDS), p=odds / odds.sum())
    for number, rows in enumerate(drawn):
        text = " ".join(" ".join(WORDS[n] for n in row).capitalize() + "." for row in rows.tolist())
        title = "Orrin" if number % (count // 5) == 0 else "Who" if number % 50 else "WHO"
        topic, published = f"topic-{number % TOPICS}", 1.7e9 + number * 10
        yield Document(topic=topic, id=str(number), published=published, title=title, text=text)


def cpu_seconds(action, *arguments, **options):
    start = time.process_time()
    action(*arguments, **options)
    return time.process_time() - start


def fill(backend, count, sentences):
    for number in range(TOPICS):
        # Ranking is not what is measured.
        configure(backend.store, f"topic-{number}", {"window": "7d", "method": "lead"})
    publish(backend, list(documents(count, sentences)))
    drain(backend)
    return cpu_seconds(list, catch_up(backend))


def measure(folder, count, sentences):
    with closing(open_embedded(folder)) as backend:
        indexing = fill(backend, count, sentences)
        times = [
            median(cpu_seconds(search, backend, words, topic=topic) for _ in range(REPEATS))
            for words, topic in SEARCHES.values()
        ]
    size = (folder / "search" / "pnr.sqlite3").stat().st_size
    return [1000 * one for one in times], [1000 * indexing / count, size / count]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sentences", type=int, default=3, help="In each article.")
    sentences = parser.parse_args().sentences
    with tempfile.TemporaryDirectory() as folder:
        times, costs = zip(
            *(measure(Path(folder, str(n)), n, sentences) for n in SIZES), strict=True
        )
    rows = [*zip(SEARCHES, *times, strict=True), ("All together", *map(sum, times))]
    sizes = [f"{size:,} articles" for size in SIZES]
    print_table(["CPU, ms", *sizes, "Ratio"], [(*row, row[2] / row[1]) for row in rows])
    names = ["CPU to index it, ms", "Size in the index, bytes"]
    print_table(["An article", *sizes], zip(names, *costs, strict=True))
    if sum(times[1]) > MOST_RATIO * sum(times[0]):
        raise SystemExit(f"a search costs over {MOST_RATIO} times as much in the larger store")


if __name__ == "__main__":
    main()
