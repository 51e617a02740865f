"""The names in an English sentence."""

import re

from pnr_engine import fitted
from pnr_engine.cleaning.seams import UNKNOWN, VERB

Name = re.Match[str]

# Led by its first letter, which a search finds quickly.
_NAME = re.compile(r"[A-Z](?<![\w'’-].)[\w'’.-]*+(?: [A-Z][\w'’.-]*+)*+")
_TITLES = ("Mr", "Mrs", "Ms", "Dr", "Mr.", "Mrs.", "Ms.", "Dr.")
_DAY = re.compile(r"(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun|Yester|To)day\b")


def names(sentence: str) -> list[Name]:
    """Runs of capitalised words, but for days and a common word that opens the sentence."""
    found = list(_NAME.finditer(sentence))
    if "day" in sentence:
        found = [name for name in found if not _DAY.match(name[0])]
    if found and found[0].start() <= 1:
        small = fitted.table("words").rows.get(found[0][0].lower(), UNKNOWN)[0]
        return found[1:] if small > 0 else found
    return found


def lone_names(found: list[Name]) -> list[tuple[int, str]]:
    """Each name of one word, with or without "Mr", and its place."""
    lone = []
    for name in found:
        title, _, word = name[0].rpartition(" ")
        if not title or title in _TITLES:
            word = word.replace("’", "'").removesuffix("'s").rstrip("'.")
            if word.isalpha() and word.istitle():
                lone.append((name.start(), word))
    return lone


def introduces_a_person(sentence: str) -> bool:
    """One person, by a full name, speaks or acts in it: "she" can then mean no one else."""
    people = [
        name
        for name in names(sentence)
        if " " in name[0]
        and VERB.match(sentence, name.end() + sentence.startswith(",", name.end()))
    ]
    return len(people) == 1 and not sentence.startswith("The ", people[0].start())
