"""Measure speed and scale on a folder of JSON Lines documents, and print a Markdown table.

    python -m benchmarks.speed FOLDER [--only ROW ...] [--plot FILE.png]

Needs the `benchmarks` extra. It starts its own Kafka and Redis. Run it on an idle machine.
"""

import argparse
import os
import platform
from contextlib import ExitStack
from pathlib import Path

import psutil

from benchmarks.speed import (
    ageing,
    engine,
    latency,
    meaning,
    peers,
    processes,
    sizes,
    stories,
    workers,
)
from benchmarks.speed.bench import Bench

ROWS = {
    "peers": peers.text_to_summary,
    "solve": engine.solving,
    "warm": engine.warm_start,
    "start-up": processes.start_up,
    "replay": processes.replay,
    "thinned": processes.thinned_replay,
    "two-cores": processes.two_cores,
    "model": meaning.close_with_a_model,
    "batch": processes.batch_size,
    "stories": stories.finding_stories,
    "worker": workers.one_worker,
    "cluster": workers.on_a_cluster,
    "two-workers": workers.two_workers,
    "topics": workers.many_topics,
    "latency": latency.closing_latency,
    "age": ageing.close_time,
    "retention": ageing.stored_size,
    "archive": sizes.with_an_archive,
    "revisions": sizes.revisions,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", choices=ROWS, default=list(ROWS), metavar="ROW")
    parser.add_argument("--plot", type=Path, help="draw time against batch size into this file")
    arguments = parser.parse_args()

    memory = psutil.virtual_memory().total / 2**30
    print(f"{os.cpu_count()} cores, {memory:.0f} GiB, Python {platform.python_version()}\n")
    print("| Work | Measured | Reference | Result | Target | Met |\n" + "| --- " * 6 + "|")
    with ExitStack() as cleanup:
        bench = Bench(arguments.folder, cleanup)
        for name in arguments.only:
            for row in ROWS[name](bench):
                met = {True: "yes", False: "**no**", None: ""}[row.met]
                print(f"| {' | '.join([*row[:-1], met])} |", flush=True)
        if arguments.plot:
            peers.plot(bench, arguments.plot)


if __name__ == "__main__":
    main()
