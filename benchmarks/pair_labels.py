"""Labelled pairs of sentences, for fitting and scoring the judge of pairs."""

from pathlib import Path
from typing import NamedTuple

from benchmarks.reporting import read_lines

INVENTED = "invented"
_MARKS = {"=": "repeats", "~": "revises", "+": "news"}


class Pair(NamedTuple):
    topic: str
    told: str
    new: str
    label: str
    file: str = INVENTED


def read_pairs(paths):
    """Each line of a file is a JSON object with `topic`, `told`, `new` and `label`."""
    return [
        Pair(row["topic"], row["told"], row["new"], row["label"], path.stem)
        for path in paths
        for row in read_lines(path)
    ]


def invented_pairs():
    pairs, told = [], ""
    for line in Path(__file__).with_name("invented_pairs.txt").read_text("utf-8").splitlines():
        if line[:1] in _MARKS:
            pairs.append(Pair(INVENTED, told, line[2:], _MARKS[line[0]]))
        elif line and not line.startswith("#"):
            told = line
    return pairs
