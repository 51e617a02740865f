"""Rebuild the table of common words from the counts in WordNet's tagged texts.

python -m benchmarks.stories.common_words /usr/share/wordnet
"""

import math
import re
import sys
import textwrap
from collections import Counter, defaultdict
from pathlib import Path

from pnr_engine.paragraphs.dictionary import find_wordnet, read_wordnet
from pnr_engine.stories import words
from pnr_engine.text import stem, stop_words

HEADER = """\
Each line: the binary logarithm of a count in WordNet's tagged texts, then Snowball stems.
Made by benchmarks/stories/common_words.py from WordNet 3.0, under this licence:
"""
LEAST_COUNT, MOST_COUNT = 3, 500
# Capitalised in news of any subject.
CALENDAR_AND_AGENCIES = """monday tuesday wednesday thursday friday saturday sunday january february
april june july august september october november december jan feb mar apr jun jul aug sep sept oct
nov dec gmt bst est edt pm reuters ap afp"""


def counted_stems(folder):
    data = " ".join(path.read_text() for path in folder.glob("data.*"))
    small = set(re.findall(r" ([a-z]+)(?:\(\w+\))? [0-9a-f] ", data))
    counts = Counter()
    for line in (folder / "cntlist.rev").read_text().splitlines():
        key, _, count = line.split()
        word = key.partition("%")[0]
        if word in small and word not in stop_words("en"):
            counts[stem(word)] += int(count)
    return counts | Counter(dict.fromkeys(map(stem, CALENDAR_AND_AGENCIES.split()), MOST_COUNT))


def main():
    bands = defaultdict(list)
    for root, count in sorted(counted_stems(Path(sys.argv[1])).items()):
        if count >= LEAST_COUNT:
            bands[round(math.log2(1 + min(count, MOST_COUNT)))].append(root)
    lines = [textwrap.indent(HEADER + read_wordnet(find_wordnet()).licence, "# ").rstrip()]
    for band, roots in sorted(bands.items()):
        lines += [f"{band} {line}" for line in textwrap.wrap(" ".join(roots), 96)]
    Path(words.__file__).with_name("common_words.txt").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
