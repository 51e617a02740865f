"""Search for inputs whose cost grows faster than their size, and print a Markdown table of them.

    python -m benchmarks.growth [--seed N] [--inputs N] [--size CHARACTERS]

Each input is a short piece of text, repeated to a size and to ten times that size. Exits with 1 if
the larger one costs over 25 times as much CPU, twice running.
"""

import argparse
import random
import time
from contextlib import closing
from itertools import count

from benchmarks.reporting import print_table
from pnr_engine import UpdateSummarizer, key_paragraphs, summarize
from pnr_service.adapters.backends import open_embedded
from pnr_service.model.documents import Document
from pnr_service.runtime.replaying import replay

FACTOR, WORST_RATIO = 10, 25
# Below this, a ratio is mostly noise.
LEAST_SECONDS = 0.1
LEAD = "The fire at Port Selden has killed {n} people"

# Each {n} becomes another number.
KNOWN_PIECES = [
    "?'",
    "\u0301\u0316",
    "{n};",
    "Tarn wheat rose to ${n}, ",
    "{n} people were killed and ",
    ". ",
    'He said "A. ',
    "(U.S. ",
    "[1]",
    "- \n",
    "<p><sup><a ",
    "港口",
]
PARTS = [
    *" .,;:!?'\"“”‘’()[]-–—/•*$%&<>#@\n…。\u0301\xad",
    *("{n}", "{n} ", "1,", "0.", "a", "A", "é", "港", "\n\n", "U.S. ", "Mr. ", "The ", "the "),
    *("not ", "and ", "to ", "of ", "said ", "killed ", "million ", "twenty ", "Selden ", "w{n} "),
    *("Monday ", "BREAKING", "By ", "(AP)", "http://", "10:30 ", "<p>", "<a ", "&#", "per cent "),
]


def repeated(piece, size, numbers):
    parts, length = [], 0
    while length < size:
        parts.append(piece.format(n=next(numbers)) if "{n}" in piece else piece)
        length += len(parts[-1])
    return "".join(parts)


def sentence(piece, size, numbers):
    return f"{LEAD.format(n=next(numbers))} {repeated(piece, size, numbers)} on Monday."


# Each gives documents of about `size` characters in all.
SHAPES = {
    "bare": lambda piece, size, numbers: [repeated(piece, size, numbers)],
    "12 long sentences": lambda piece, size, numbers: [
        sentence(piece, size // 12, numbers) for _ in range(12)
    ],
    "many sentences": lambda piece, size, numbers: [
        " ".join(sentence(piece, 60, numbers) for _ in range(size // 120))
    ],
    "many documents": lambda piece, size, numbers: [
        sentence(piece, 240, numbers) for _ in range(size // 300)
    ],
}


def in_batches(first, second):
    topic = UpdateSummarizer()
    topic.update(first)
    topic.update(second)


def replayed(first, second):
    documents = [
        Document(topic="t", id=f"{day}-{index}", published=1.7e9 + day * 86_400, text=text)
        for day, texts in enumerate((first, second))
        for index, text in enumerate(texts)
    ]
    with closing(open_embedded(None)) as scratch:
        replay(scratch, documents, {"window": "1d"})


ENTRIES = {
    "summarize": lambda first, second: summarize(second, first, query="fire"),
    "UpdateSummarizer": in_batches,
    "replay": replayed,
    "key_paragraphs": lambda first, second: key_paragraphs("\n\n".join(second)),
}


def cpu_seconds(entry, shape, piece, size, numbers):
    batches = [SHAPES[shape](piece, size, numbers) for _ in range(2)]
    started = time.process_time()
    ENTRIES[entry](*batches)
    return time.process_time() - started


def too_steep(entry, shape, piece, size):
    """The two costs, if they are out of proportion. New numbers each time get past any cache."""
    numbers = count(1)
    for _ in range(2):
        small, large = (
            cpu_seconds(entry, shape, piece, one, numbers) for one in (size, FACTOR * size)
        )
        if large < max(LEAST_SECONDS, WORST_RATIO * small):
            return None
    return small, large


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--inputs", type=int, default=200, help="random ones, after the known")
    parser.add_argument("--size", type=int, default=4000)
    arguments = parser.parse_args()

    rng = random.Random(arguments.seed)
    inputs = [
        (entry, shape, piece) for piece in KNOWN_PIECES for shape in SHAPES for entry in ENTRIES
    ]
    for _ in range(arguments.inputs):
        piece = "".join(rng.choices(PARTS, k=rng.randint(1, 4)))
        inputs.append((rng.choice(list(ENTRIES)), rng.choice(list(SHAPES)), piece))
    for run in ENTRIES.values():
        run([LEAD], [LEAD])  # so that loading is not counted

    rows = [
        [entry, shape, f"`{piece!a}`", *(1000 * cost for cost in costs), costs[1] / costs[0]]
        for entry, shape, piece in inputs
        if (costs := too_steep(entry, shape, piece, arguments.size))
    ]
    print(f"{len(rows)} of {len(inputs)} inputs cost more than their size explains.\n")
    if rows:
        print_table(["Through", "Shape", "Piece", "ms", f"ms at {FACTOR}×", "Ratio"], rows)
        raise SystemExit(1)


if __name__ == "__main__":
    main()
