"""Feed many topics, inject faults, and compare the output with an undisturbed run's."""

import argparse
import shutil
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path

from tests.faults import verdict
from tests.faults.brokers import Brokers
from tests.faults.estate import estate_around
from tests.faults.estate_faults import EstateHarness
from tests.faults.harness import Harness
from tests.faults.rig import Rig
from tests.faults.traps import SABOTAGES
from tests.servers import Stack


def main():
    options = _parser().parse_args()
    folder, started = Path(tempfile.mkdtemp(prefix="pnr-faults-")), time.monotonic()
    print(f"The workers' logs are in {folder}, and stay there if the run fails.", file=sys.stderr)
    with ExitStack() as running:
        if options.cluster:
            brokers = running.enter_context(Brokers(folder / "brokers"))
            stack = running.enter_context(estate_around(brokers))
        else:
            stack = None if options.embedded else running.enter_context(Stack())
        rig = Rig(
            folder, stack, seed=options.seed, topics=options.topics, sabotage=options.sabotage
        )
        running.enter_context(closing(rig))
        rig.load = options.load
        harness = (EstateHarness if options.cluster else Harness)(rig, options.seed)
        for number, name in enumerate(harness.plan(options.faults), 1):
            if (seconds := time.monotonic() - started) > 60 * options.minutes:
                break
            print(f"{seconds:6.1f} s  {number} {name}", file=sys.stderr)
            harness.inject(name)
        output = rig.finish()
    breaches = verdict.breaches(rig.workload, output)
    _report(harness, output, breaches, time.monotonic() - started)
    if not breaches:
        shutil.rmtree(folder)
    return 1 if breaches else 0


def _parser():
    parser = argparse.ArgumentParser(prog="python -m tests.faults", description=__doc__)
    parser.add_argument("--faults", type=int, default=200)
    parser.add_argument("--minutes", type=float, default=float("inf"), help="inject no longer")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--topics", type=int, default=24)
    parser.add_argument("--load", type=float, default=1.0, help="scales the records fed")
    servers = parser.add_mutually_exclusive_group()
    servers.add_argument("--embedded", action="store_true", help="SQLite, not Kafka and Redis")
    servers.add_argument(
        "--cluster", action="store_true", help="three brokers, a Redis Cluster, S3 and proxies"
    )
    parser.add_argument("--sabotage", choices=SABOTAGES, help="break the commit order on purpose")
    return parser


def _report(harness, output, breaches, seconds):
    workload = harness.rig.workload
    print(f"{harness.injected.total()} faults in {seconds:.0f} s:")
    for name, count in harness.injected.most_common():
        print(f"{count:5} {name.replace('_', ' ')}")
    print(f"{len(workload.records):,} records: {workload.documents:,} documents to count")
    for kind, values in output._asdict().items():
        print(f"{len(set(values)):,} {kind}, and {len(values) - len(set(values)):,} repeats")
    print(f"{len(breaches)} breaches of the promise", *breaches[:20], sep="\n")


if __name__ == "__main__":
    sys.exit(main())
