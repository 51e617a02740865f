"""Where a headline or caption runs into a sentence, in text that has lost its line breaks.

A seam is a capital letter that nothing else explains. `words.tsv` knows, of common words, how
often each is written small, and how often a capital at it or after it starts a sentence.
"""

import re
from collections.abc import Iterator
from operator import mul
from typing import NamedTuple

from pnr_engine import fitted
from pnr_engine.cleaning.datelines import SEARCHED_CHARACTERS

FEATURES = (
    *("is_plain", "opens", "unknown", "article", "letter", "quoted", "in_capitals"),
    *("before_ends", "before_unknown", "before_capital", "before_quote", "before_figure"),
    *("before_small", "next_small", "next_plain_capital", "verb_follows", "verb_next"),
    *("verb_precedes", "left_articles", "left_commas", "left_title_case", "left_words"),
    *("right_short", "small_elsewhere", "capital_elsewhere", "pair_elsewhere", "echoes", "first"),
    *("doubled", "byline", "no_verb_follows", "name_then_link", "first_of_brief"),
)
UNKNOWN = (0.0, 0.0, 0.0)
# No sentence ends on a word with lower odds than these, such as "of" or "President".
_LEAST_ENDING = -2.5
_LEAST_WORDS_BEFORE, _LEAST_WORDS_AFTER = 3, 4
_BRIEF_CHARACTERS = 400
_CAPITAL = re.compile(r""" (?=["“]?[A-Z])(?<=[\w'"’”)%] )""")
_BYLINE = re.compile(r"By [A-Z]\S+ [A-Z]\S+(?: and [A-Z]\S+ [A-Z]\S+)?")
_STEMS = re.compile(r" ([a-z]{4})[a-z]")
_PUNCTUATION = "\"'“”‘’(),:;"
VERB = re.compile(
    r" (?:[a-z]{2,}ed|said|says?|is|are|was|were|has|have|had|will|would|could|may|can|told|took"
    r"|made|began|met|left|won|lost|fell|rose|came|went|gave|found|held|sent|saw|struck|hit)\b"
)
_LINKED = re.compile(r"(?:[A-Z]\S+ ){1,3}(?:to|over|for|as|on|with|after|from|at|by|in|that) ")
_RELATIVE = re.compile(r" (?:who|which|that|and|as|after|when)\b")


class Seam(NamedTuple):
    at: int
    features: tuple[float, ...]


def possible_seams(sentence: str, body: str, *, first: bool) -> Iterator[Seam]:
    """`body` is the article's later text, which shows what is a name."""
    words = fitted.table("words").rows
    for space in _CAPITAL.finditer(sentence, 0, SEARCHED_CHARACTERS):
        at = space.end()
        left = sentence[: at - 1]
        before = left.rpartition(" ")[2]
        of_before = words.get(before.strip(_PUNCTUATION).lower(), UNKNOWN)
        if of_before[2] < _LEAST_ENDING:
            continue
        right = sentence[at : at + 200]
        following, left_words = right.split(" ", 12), left.count(" ") + 1
        if left_words < _LEAST_WORDS_BEFORE or len(following) < _LEAST_WORDS_AFTER:
            continue
        word = following[0].strip(_PUNCTUATION).removesuffix("'s").removesuffix("’s")
        of_word = words.get(word.lower(), UNKNOWN)
        is_name = before[0].isupper() and of_word[1] < 0 and of_word[0] < 0
        if is_name and before != word and not _BYLINE.fullmatch(left):
            continue
        verb = VERB.search(right, 0, 110)
        own_verb = verb is not None and not _RELATIVE.search(right, 0, verb.start())
        small = set(_STEMS.findall(right))
        yield Seam(
            at,
            (
                of_word[0],
                of_word[1],
                of_word is UNKNOWN,
                word in ("The", "An") or (word == "A" and not VERB.match(right, 1)),
                len(word) == 1,
                right[0] in '"“',
                word.isupper(),
                of_before[2],
                of_before is UNKNOWN,
                before[0].isupper(),
                before[-1] in "'\"’”)",
                before[-1].isdigit(),
                before.islower() and of_before[0] > 0,
                following[1].islower(),
                following[1].istitle() and words.get(following[1].lower(), UNKNOWN)[0] > 0,
                own_verb,
                verb is not None and verb.start() <= len(following[0]) + len(following[1]) + 1,
                VERB.search(left, max(0, at - 70)) is not None,
                (left.count(" the ") + left.count(" a ") + left.startswith(("The ", "A ")))
                / left_words,
                min(2, left.count(",")),
                sum(map(str.istitle, left.rsplit(None, 6)[-6:])) / 6,
                min(left_words, 30) / 10,
                len(following) < 10,
                f" {word.lower()} " in body,
                (uses := body.count(f" {word}")) > 0 and uses > body.count(f". {word}"),
                uses > 0 and f"{before} {word}" in body,
                min(3, sum(map(left.lower().__contains__, small))),
                first,
                before == word,
                _BYLINE.fullmatch(left) is not None,
                VERB.search(right) is None,
                of_word[1] <= 0 and not own_verb and _LINKED.match(right) is not None,
                first and len(body) < _BRIEF_CHARACTERS,
            ),
        )


def weigh_seams(sentence: str, body: str, *, first: bool) -> list[tuple[int, float]]:
    """Each place where a new sentence may start, with the log-odds that one does."""
    if not (seams := list(possible_seams(sentence, body, first=first))):
        return []
    model = fitted.model("seams")
    [bias], weights = model.weights("bias"), model.vector(FEATURES)
    return [(at, bias + sum(map(mul, weights, features))) for at, features in seams]
