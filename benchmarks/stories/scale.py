"""What closing a day of 2,000 and of 20,000 invented teasers costs, each in a process of its own.

python -m benchmarks.stories.scale

It fails if the larger day takes 1 GB, or over 12 times the CPU of the smaller.
"""

import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path

import numpy as np

from benchmarks.reporting import print_table
from pnr_service.adapters.backends import open_embedded
from pnr_service.model.documents import Document
from pnr_service.runtime.draining import close_open_batches, drain
from pnr_service.storage.headers import configure
from pnr_service.storage.publishing import publish
from pnr_service.topics.stories.listing import list_stories

SIZES, MOST_RATIO, MOST_MEGABYTES = (2_000, 20_000), 12, 1000
DAY, DAYS, OUTLETS = 86_400, 3, 300
SYLLABLES = [first + second for first in "bdfgklmnprtv" for second in "aiou"]
WORDS = [a + b + c for a in SYLLABLES for b in SYLLABLES for c in SYLLABLES]
COMMON_WORDS, OWN_WORDS, OWN_NAMES, OWN_SHARE = 20_000, 12, 4, 0.45
LINKS = ("the", "of", "in", "said", "has", "to", "was", "a")


def teasers(topic, count, day):
    """Half are alone. The rest share stories whose sizes follow Zipf's law, and which go on."""
    chance, odds = np.random.default_rng(day), 1 / np.arange(1, COMMON_WORDS + 1)
    running = odds[: count // 10] ** 0.8
    stories = chance.choice(len(running), count, p=running / running.sum())
    stories = np.where(chance.random(count) < 0.5, stories, (day + 1) * count + np.arange(count))
    common = chance.choice(COMMON_WORDS, (count, 30), p=odds / odds.sum())
    for number, (story, general) in enumerate(zip(stories, common, strict=True)):
        own = np.random.default_rng(story).integers(500, len(WORDS), OWN_WORDS)
        own = [WORDS[n].capitalize() if k < OWN_NAMES else WORDS[n] for k, n in enumerate(own)]
        picks = zip(chance.integers(int(OWN_WORDS / OWN_SHARE), size=30), general, strict=True)
        words = [own[pick] if pick < OWN_WORDS else WORDS[other] for pick, other in picks]
        linked = [f"{LINKS[k % 8]} {word}" if k % 3 == 0 else word for k, word in enumerate(words)]
        title, *sentences = (" ".join(linked[a:b]) for a, b in ((0, 6), (6, 18), (18, 30)))
        yield Document(
            topic=topic,
            id=f"{day}-{number}",
            published=(20_000 + day + number / count) * DAY,
            source=f"Outlet {chance.integers(OUTLETS)}",
            title=title,
            text=" ".join(f"{one[0].upper()}{one[1:]}." for one in sentences),
        )


def cpu_seconds(action, *arguments):
    start = time.process_time()
    action(*arguments)
    return time.process_time() - start


def close_day(backend, topic, count, day):
    configure(backend.store, topic, {"window": "1d", "stories": 8, "idle": "30d"})
    publish(backend, list(teasers(topic, count, day)))
    return cpu_seconds(drain, backend), cpu_seconds(close_open_batches, backend)


def measure(count):
    with tempfile.TemporaryDirectory() as folder, closing(open_embedded(Path(folder))) as backend:
        close_day(backend, "warming up", 50, 0)
        days = [close_day(backend, "world", count, day) for day in range(DAYS)]
        megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        found = len(list_stories(backend.store, "world"))
    return days[0][1], days[-1][1], sum(map(sum, days)) / DAYS, megabytes, found


def main():
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        small, large = pool.map(measure, SIZES)
    names = (
        "Closing the first day, CPU s",
        "Closing the third, CPU s",
        "A whole day, taken in and closed, CPU s",
        "Peak memory, MB",
        "Stories found in three days",
    )
    rows = [(name, a, b, b / a) for name, a, b in zip(names, small, large, strict=True)]
    print_table(["", *(f"{size:,} a day" for size in SIZES), "Ratio"], rows)
    if max(ratio for *_, ratio in rows[:3]) > MOST_RATIO or large[3] > MOST_MEGABYTES:
        raise SystemExit(f"over {MOST_RATIO} times the CPU, or over {MOST_MEGABYTES} MB")


if __name__ == "__main__":
    main()
