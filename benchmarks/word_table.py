"""Rebuild what fact comparison takes from WordNet.

python benchmarks/word_table.py > pnr_engine/src/pnr_engine/facts/word_table.txt
"""

import textwrap
from collections import Counter, defaultdict
from pathlib import Path

from pnr_engine.paragraphs.dictionary import find_wordnet, read_wordnet
from pnr_engine.text import stem

HEADER = """\
Snowball stems, but for [peoples].
[words] are common words and [verbs] those of them that are mostly verbs. A line of
[peoples] has a place and the adjectives for it. A line of [alike] shares a usual sense, and a line
of [contrary] has two antonyms.
Made by benchmarks/word_table.py from WordNet 3.0, under this licence:
"""
PARTS = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
PART_OF_KEY = dict(zip("12345", "nvara", strict=True))
LOCATIONS = "15"  # the lexicographer's file
USUAL_SHARE = 0.3


def entries(path):
    lines = path.read_text(encoding="utf-8").splitlines()
    return [line.partition("|")[0].split() for line in lines if not line.startswith(" ")]


def read_synsets(folder):
    """By part and offset: the lexicographer's file, the words, and the pointers."""
    synsets = {}
    for part, name in PARTS.items():
        for offset, file, _, count, *rest in entries(folder / f"data.{name}"):
            size = 2 * int(count, 16)
            words = [word.partition("(")[0] for word in rest[:size:2]]
            links = rest[size + 1 : size + 1 + 4 * int(rest[size])]
            synsets[part, offset] = file, words, list(zip(*[iter(links)] * 4, strict=True))
    return synsets


def read_uses(folder):
    """How often tagged texts use each word as each part of speech, sense by sense."""
    uses = defaultdict(Counter)
    for key, sense, count in entries(folder / "cntlist.rev"):
        word, _, code = key.partition("%")
        uses[word, PART_OF_KEY[code[0]]][int(sense)] += int(count)
    return uses


def usual_senses(folder, uses):
    """The pairs of a word and a synset in which it is usually meant."""
    usual = set()
    for part, name in PARTS.items():
        for word, _, count, *rest in entries(folder / f"index.{name}"):
            total = sum(uses[word, other].total() for other in PARTS)
            for sense, offset in enumerate(rest[-int(count) :], 1):
                if uses[word, part][sense] >= USUAL_SHARE * total > 0 or (
                    count == "1" and not total
                ):
                    usual.add((word, (part, offset)))
    return usual


def linked(synsets, symbol):
    for key, (_, words, links) in synsets.items():
        for kind, offset, part, ends in links:
            if kind == symbol and ends != "0000":
                target = part.replace("s", "a"), offset
                yield key, words[int(ends[:2], 16) - 1], synsets[target][1][int(ends[2:], 16) - 1]


def stems(words):
    return sorted({stem(word.lower()) for word in words if word.isalpha() and len(word) > 2})


def lines_of(groups):
    return sorted({" ".join(found) for group in groups if len(found := stems(group)) > 1})


def build(folder):
    synsets, uses = read_synsets(folder), read_uses(folder)
    usual = usual_senses(folder, uses)
    lower = {word for _, words, _ in synsets.values() for word in words if word.islower()}
    common = {word for (word, _), counts in uses.items() if counts and word in lower}
    verbs = {w for w in common if uses[w, "v"].total() > sum(uses[w, p].total() for p in "nar")}
    places = {
        word
        for file, words, links in synsets.values()
        if file == LOCATIONS and any(link[0] == "@i" for link in links)
        for word in words
        if word.istitle() and word.lower() not in common
    }
    peoples = defaultdict(set)
    for _, adjective, place in linked(synsets, "\\"):
        if place in places and place.isalpha() and adjective.isalpha() and adjective.istitle():
            peoples[place].add(adjective)
    members = (
        [word for word in words if word.islower() and (word, key) in usual]
        for key, (_, words, _) in synsets.items()
    )
    alike = [words for words in members if len(common.intersection(words)) > 1]
    alike += [pair for _, *pair in linked(synsets, "+") if common.issuperset(pair)]
    contrary = [pair for _, *pair in linked(synsets, "!") if common.intersection(pair)]
    return {
        "words": textwrap.wrap(" ".join(stems(common)), 100),
        "verbs": textwrap.wrap(" ".join(stems(verbs)), 100),
        "places": textwrap.wrap(" ".join(sorted({*stems(places)} - {*stems(common)})), 100),
        "peoples": [
            " ".join([place, *own])
            for place, adjectives in sorted(peoples.items())
            if (own := sorted(adjectives - {place}))
        ],
        "alike": lines_of(alike),
        "contrary": lines_of(contrary),
    }


def main():
    folder = Path(find_wordnet())
    print(textwrap.indent(HEADER + read_wordnet(folder).licence, "# "))
    for name, lines in build(folder).items():
        print(f"[{name}]", *lines, sep="\n")


if __name__ == "__main__":
    main()
