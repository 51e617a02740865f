"""Whole runs of `pnr` that need no server."""

import json
import re
import sys

from benchmarks.speed.bench import PNR, Row, duration, in_turn, run, seconds_of


def start_up(bench):
    imports = run([sys.executable, "-c", "import numpy, scipy.sparse"], 10).seconds
    reference = f"importing numpy and scipy.sparse, {duration(imports)}"
    for command, limit in (("--help", 1), ("demo", 4)):
        seconds = run([*PNR, command], 10).seconds
        ratio = seconds / imports
        yield Row(
            f"`pnr {command}`",
            duration(seconds),
            reference,
            f"{ratio:.2f}×",
            f"{limit}×",
            ratio < limit,
        )


def replay_all(bench):
    return run([*PNR, "replay", *bench.files, "--window", "1d", "--format", "jsonl"])


def replay(bench):
    def decode_and_find_words():
        for path in bench.files:
            with path.open("rb") as lines:
                for line in lines:
                    re.findall(r"\w+", json.loads(line)["text"].lower())

    reference, replayed = in_turn(
        lambda: seconds_of(decode_and_find_words), lambda: replay_all(bench), rounds=5
    )
    ratio = replayed.seconds / reference
    yield Row(
        f"`pnr replay`, {len(bench.documents):,} documents",
        f"{duration(replayed.seconds)}, {replayed.peak_megabytes:.0f} MB",
        f"decoding and finding words, {duration(reference)}",
        f"{ratio:.1f}×",
        "15×",
        ratio <= 15,
    )


def batch_size(bench):
    def one_batch(sentences):
        path = bench.write(f"{sentences}.jsonl", bench.texts(sentences))
        return lambda: run([*PNR, "replay", path, "--max-documents", "1000000"])

    # Start-up is taken off both, or it would hide growth.
    empty, small, large = in_turn(*map(one_batch, (10, 20_000, 200_000)), rounds=5)
    small_seconds, large_seconds = small.seconds - empty.seconds, large.seconds - empty.seconds
    ratio = large_seconds / small_seconds
    yield Row(
        "One batch of 200,000 sentences",
        f"{duration(large_seconds)}, {large.peak_megabytes:.0f} MB",
        f"20,000 sentences, {duration(small_seconds)}",
        f"{ratio:.1f}×",
        "12×, 1 GB",
        ratio <= 12 and large.peak_megabytes < 1000,
    )
