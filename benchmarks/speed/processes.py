"""Whole runs of `pnr` that need no server."""

import json
import os
import re
import sys
from collections import defaultdict

from benchmarks.speed.bench import DAY, PNR, Row, duration, in_turn, run, seconds_of

# For the rows that measure cost.
ONE_JOB = ("--jobs", "1")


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


def replay_of(files, *flags):
    return run([*PNR, "replay", *files, "--window", "1d", "--format", "jsonl", *flags])


def replay(bench):
    yield _against_finding_words(f"{len(bench.documents):,} documents", bench.files, 10)


def thinned_replay(bench):
    """Each topic's first three articles of each day, as they stand in the files."""
    lines = [line for path in bench.files for line in path.read_bytes().splitlines() if line]
    days = defaultdict(list)
    for one, line in zip(bench.documents, lines, strict=True):
        days[one.topic, one.published // DAY].append(line)
    kept = [line for day in days.values() for line in day[:3]]
    path = bench.scratch / "thinned.jsonl"
    path.write_bytes(b"\n".join(kept))
    yield _against_finding_words(f"thinned to three a day, {len(kept):,} documents", [path], 15)


def _against_finding_words(what, files, limit):
    def decode_and_find_words():
        for path in files:
            with path.open("rb") as lines:
                for line in lines:
                    re.findall(r"\w+", json.loads(line)["text"].lower())

    reference, replayed = in_turn(
        lambda: seconds_of(decode_and_find_words), lambda: replay_of(files, *ONE_JOB), rounds=5
    )
    ratio = replayed.seconds / reference
    return Row(
        f"`pnr replay --jobs 1`, {what}",
        _cost(replayed),
        f"decoding and finding words, {duration(reference)}",
        f"{ratio:.1f}×",
        f"{limit}×",
        ratio <= limit,
    )


def two_cores(bench):
    """With no flag, so that the command's own choice of jobs is measured."""
    cores, digests = sorted(os.sched_getaffinity(0)), set()
    work = f"`pnr replay` of {len({one.topic for one in bench.documents})} topics on two cores"
    if len(cores) < 2:
        yield Row(work, "not measured: there is one core")
        return

    def on(count):
        os.sched_setaffinity(0, cores[:count])
        try:
            replayed = replay_of(bench.files)
        finally:
            os.sched_setaffinity(0, cores)
        digests.add(replayed.output_digest)
        return replayed

    one, two = in_turn(lambda: on(1), lambda: on(2), rounds=5)
    ratio, is_same = one.seconds / two.seconds, len(digests) == 1
    yield Row(
        work,
        _cost(two),
        f"on one, {_cost(one)}",
        f"{ratio:.2f}× faster, {'the same' if is_same else 'OTHER'} bytes",
        "1.6×, the same bytes",
        ratio >= 1.6 and is_same,
    )


def _cost(replayed):
    return f"{duration(replayed.seconds)}, {replayed.peak_megabytes:.0f} MB"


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
