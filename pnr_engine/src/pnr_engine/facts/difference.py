"""What one statement has that another lacks, once synonyms are allowed for."""

from functools import cached_property, lru_cache
from itertools import groupby
from typing import NamedTuple

from pnr_engine.facts import lexicon, spelling
from pnr_engine.facts.statement import Certainty, Statement
from pnr_engine.facts.thesaurus import REVERSALS, Links, vocabulary

_DIRECTIONS = {lexicon.RISE, lexicon.FALL}
_FEW = 2
_SHORT = 9  # terms
_COPIED = 7  # shared terms, among which a word that is all but the same is the same
_START, _END = "^", "$"


class Swap(NamedTuple):
    """Terms that stand where others stood: between the same two neighbours if `tight`."""

    added: set[str]
    dropped: set[str]
    tight: bool
    opens: bool  # both begin their sentences


class Difference:
    """`added` and `dropped` are the terms for which the other sentence has no word."""

    def __init__(self, new: Statement, old: Statement) -> None:
        self.new, self.old = new, old
        self.shared = new.terms & old.mentioned
        added, dropped = new.terms - old.mentioned, old.terms - new.mentioned
        respelt = self._respelt(added, dropped)
        self.shared |= added & respelt
        added, dropped = added - respelt, dropped - respelt
        self.reworded: set[str] = set()
        if new.language == "en" and added:
            alike = vocabulary().alike
            # A word that both have stands for no other, or "held" would be told by "holders".
            free = dropped.union(verb.term for verb in old.verbs) - old.names
            self.reworded = _linked(added - new.names, free, alike)
            dropped -= _linked(dropped - old.names, self.reworded, alike)
            added -= self.reworded
            for term in added & new.negated:  # "did not approve" says no more than "rejected"
                if (opposite := REVERSALS.get(term, "")) in dropped - old.negated:
                    added.remove(term)
                    dropped.remove(opposite)
            if lexicon.APPROVE in self.shared:  # nor does "won approval" than "was approved"
                added.discard(lexicon.WIN)
        if new.certainty == old.certainty == Certainty.PLANNED:
            added, dropped = added - lexicon.INTENTS, dropped - lexicon.INTENTS
        if new.amounts and old.amounts:  # nor "has risen to 12" than "12"
            for terms, other in ((added, old), (dropped, new)):
                if _DIRECTIONS.isdisjoint(other.terms):
                    terms -= _DIRECTIONS
        if lexicon.GENERIC.isdisjoint(added) or lexicon.GENERIC.isdisjoint(dropped):
            added, dropped = added - lexicon.GENERIC, dropped - lexicon.GENERIC
        self.added, self.dropped = added, dropped
        self.common = len(self.shared) + len(self.reworded)
        self.added_names = new.names - old.mentioned - respelt
        self.dropped_names = old.names - new.mentioned - respelt

    def _respelt(self, added: set[str], dropped: set[str]) -> set[str]:
        """Looked for only in near copies, where it can decide and costs little."""
        new, old = self.new, self.old
        if not (added and dropped) or len(added) > min(_FEW + 1, len(self.shared)):
            return set()
        found = spelling.compounds(new, added, old) | spelling.compounds(old, dropped, new)
        if len(self.shared) >= _COPIED and new.language == "en":
            found |= spelling.slips(new, added, old, dropped)
        return found

    @property
    def is_slight(self) -> bool:
        """So little differs that whatever does was probably changed on purpose."""
        fewer, more = sorted((len(self.added), len(self.dropped)))
        return more <= _FEW or (fewer <= 1 and more <= _FEW + 1)

    @property
    def is_plain(self) -> bool:
        """Whether what differs is the point. In long rewordings it is often in a side clause."""
        return self.is_slight or max(len(self.new.terms), len(self.old.terms)) <= _SHORT

    @property
    def same_values(self) -> set[float]:
        return {one.value for one in self.new.figures} & {one.value for one in self.old.figures}

    @cached_property
    def near(self) -> set[str]:
        """The added terms that are loosely like one of the old sentence's."""
        if self.new.language != "en":
            return set()
        return _linked(self.added, self.old.terms, vocabulary().near)

    @cached_property
    def contrary(self) -> set[str]:
        """The added terms whose antonym was dropped."""
        if self.new.language != "en":
            return set()
        return _linked(self.added, self.dropped, vocabulary().contrary)

    @cached_property
    def swaps(self) -> list[Swap]:
        if not (self.added and self.dropped):
            return []
        theirs = _gaps(self.old.order, self.dropped)
        by_left, by_right = {gap[0]: gap for gap in theirs}, {gap[2]: gap for gap in theirs}
        return [
            Swap(terms, other[1], (other[0], other[2]) == (left, right), left == other[0] == _START)
            for left, terms, right in _gaps(self.new.order, self.added)
            if (other := by_left.get(left) or by_right.get(right))
        ]

    @cached_property
    def longest_addition(self) -> set[str]:
        """The longest run of added terms, which may be a clause of its own."""
        runs = (terms for _, terms, _ in _gaps(self.new.order, self.added - self.near))
        return max(runs, key=len, default=set())

    @cached_property
    def new_names(self) -> set[str]:
        """Added names that do not merely lengthen a known one, as a forename or title does."""
        new, found = self.new, set()
        for is_name, run in groupby(range(len(new.words)), new.name_indices.__contains__):
            if is_name and (terms := {new.meanings[at] for at in run}) <= self.added_names:
                found |= terms
        return found


@lru_cache(maxsize=64)
def difference_of(new: Statement, old: Statement) -> Difference:
    """The ledger and the judges ask about the same pairs. Do not change the result."""
    return Difference(new, old)


def _linked(terms: set[str], others: set[str], links: Links) -> set[str]:
    if not (terms and others):
        return set()
    return {term for term in links.keys() & terms if not links[term].isdisjoint(others)}


def _gaps(order: list[str], lone: set[str]) -> list[tuple[str, set[str], str]]:
    """Each run of lone terms, between the terms before and after it."""
    gaps, left, run = [], _START, set()
    for term in (*order, _END):
        if term in lone:
            run.add(term)
            continue
        if run:
            gaps.append((left, run, term))
        left, run = term, set()
    return gaps
