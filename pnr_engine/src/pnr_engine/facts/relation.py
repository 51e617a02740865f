"""How a sentence stands to an earlier one.

Cosine cannot tell "injured 3" from "injured 12", or "has" from "has not", so figures, negation,
names and dates are compared on their own. A wrong revision is worse than a missed one: when in
doubt, a sentence is plain news.
"""

from enum import Enum
from itertools import groupby
from operator import ne

from pnr_engine.facts import lexicon
from pnr_engine.facts.figures import Figure, could_have_grown, equal, kinship
from pnr_engine.facts.statement import Certainty, Statement, read_statement
from pnr_engine.meaning import Meaning

_REPEATED_SHARE = 0.7  # of the later sentence's terms
_LOOSE_SHARE = 0.5  # of the shorter sentence's terms
_SUBJECT_TERMS = 2
_FEW_TERMS = 3
_DIRECTIONS = {lexicon.RISE, lexicon.FALL}


class Relation(Enum):
    NEWS = "news"
    REPEATS = "repeats"
    REVISES = "revises"


def relate(
    later: str, earlier: str, language: str = "en", meaning: Meaning | None = None
) -> Relation:
    """Whether `later` says again what `earlier` said, changes it, or says something else."""
    if later == earlier:
        return Relation.REPEATS
    new, old = read_statement(later, language), read_statement(earlier, language)
    shared = new.terms & old.terms
    if not shared:
        return Relation.NEWS
    pair = _Pair(new, old, shared)
    if pair.is_about_something_else():
        return Relation.NEWS
    if new.dates - old.dates and old.dates - new.dates:
        return Relation.REVISES if pair.moves_a_date() else Relation.NEWS
    if pair.reverses():
        return Relation.REVISES if pair.is_close() and not pair.looks_back() else Relation.NEWS
    if pair.swaps_a_word() or pair.swaps_roles():
        return Relation.NEWS
    changed = [(f, g) for f in new.figures if (g := _replaced(f, new, old))]
    if changed:
        same_matter = any(pair.measures_the_same(*figures) for figures in changed)
        return Relation.REVISES if same_matter else Relation.NEWS
    return Relation.NEWS if pair.adds_something() else Relation.REPEATS


class _Pair:
    def __init__(self, new: Statement, old: Statement, shared: set[str]) -> None:
        self.new, self.old, self.shared = new, old, shared
        self.added, self.dropped = new.terms - old.mentioned, old.terms - new.mentioned
        for term in self.added & new.negated:  # "did not approve" says no more than "rejected"
            if (opposite := lexicon.OPPOSITES.get(term)) in self.dropped - old.negated:
                self.added.remove(term)
                self.dropped.discard(opposite or "")
        if lexicon.APPROVE in shared:  # "has won approval" says no more than "was approved"
            self.added.discard(lexicon.WIN)
        if new.figures and old.figures:  # "has risen to 12" says no more than "12"
            for terms, other in ((self.added, old), (self.dropped, new)):
                if _DIRECTIONS.isdisjoint(other.terms):
                    terms -= _DIRECTIONS

    def is_about_something_else(self) -> bool:
        """One name, place or subject stands where another stood."""
        new, old = self.new, self.old
        if new.names - old.mentioned and old.names - new.mentioned:
            return True
        added, dropped = self.added - lexicon.EVENTS, self.dropped - lexicon.EVENTS
        if new.places & added and old.places & dropped:
            return True
        return any(
            a in added and b in dropped
            for a, b in zip(new.order[:_SUBJECT_TERMS], old.order, strict=False)
        )

    def swaps_a_word(self) -> bool:
        """All else is as it was, so the word matters: "guilty of fraud", "guilty of murder".

        Another verb is more often a synonym, unless it names an event.
        """
        new, old = self.new, self.old
        if len(new.order) != len(old.order) or not len(self.added) == len(self.dropped) == 1:
            return False
        differences = sum(map(ne, new.order, old.order))
        return differences == 1 and not (self.added <= new.verbs or self.dropped <= old.verbs)

    def swaps_roles(self) -> bool:
        """As from "Voss leads Denn" to "Denn leads Voss"."""
        new, old = self.new, self.old
        if new.terms != old.terms or ("by" in new.words) != ("by" in old.words):
            return False
        is_name = (new.names | old.names).__contains__
        ours, theirs = ([set(run) for _, run in groupby(s.order, is_name)] for s in (new, old))
        if len(ours) != len(theirs) or ours == theirs:
            return False
        return all(a == b or all(map(is_name, a | b)) for a, b in zip(ours, theirs, strict=True))

    def is_close(self) -> bool:
        """One says all that the other says, opposites aside, and little besides."""
        if self._is_another_event():
            return False
        flipped = {term for term in self.added if lexicon.OPPOSITES.get(term) in self.dropped}
        added, dropped = len(self.added) - len(flipped), len(self.dropped) - len(flipped)
        if added == dropped == 0:
            return True
        common = len(self.shared) + len(flipped)
        return common >= 3 and min(added, dropped) <= common // 6 and max(added, dropped) <= common

    def looks_back(self) -> bool:
        """After "no longer leaking", a long sentence with "leaking" tells how it all began."""
        drops_denial = (self.old.negated - self.new.negated) & self.shared
        return bool(drops_denial) and 2 * len(self.added) > len(self.shared)

    def _is_another_event(self) -> bool:
        if self.new.words >= lexicon.CLOSING_PRICE and self._has_new_figure():
            return True
        return bool(lexicon.ANOTHER_EVENT & (self.new.words - self.old.words))

    def reverses(self) -> bool:
        new, old = self.new, self.old
        if (new.negated ^ old.negated) & self.shared:
            return True
        return any(
            (opposite := lexicon.OPPOSITES.get(term)) in self.dropped
            and (term in new.negated) == (opposite in old.negated)
            for term in self.added
        )

    def moves_a_date(self) -> bool:
        """The same thing is still to come, but on another day."""
        pending = max(self.new.certainty, self.old.certainty) < Certainty.DONE
        return pending and not self.added and not self.dropped

    def measures_the_same(self, figure: Figure, replaced: Figure) -> bool:
        new, old = self.new, self.old
        lone_names = (new.names - old.mentioned) | (old.names - new.mentioned)
        if self._is_another_event() or lexicon.WORLD in lone_names:
            return False
        if self.is_close() and max(len(self.added), len(self.dropped)) <= _FEW_TERMS:
            return True
        # Sentences that are worded differently need a growing count with much in common around it.
        if not (self._has_one_scope(lone_names) and could_have_grown(figure, replaced)):
            return False
        if any(equal(f, replaced) and not f.former for f in new.figures):
            return False
        if any(equal(figure, g) for g in old.figures):
            return False
        if (figure.context | replaced.context) & lone_names:
            return False
        around = figure.context & replaced.context
        counts_up = new.tally or around & lexicon.CASUALTIES or self.is_close()
        return len(around - new.names) >= (1 if counts_up else 2)

    def _has_one_scope(self, lone_names: set[str]) -> bool:
        new, old = self.new, self.old
        if len(self.shared) < max(_FEW_TERMS, _LOOSE_SHARE * min(len(new.terms), len(old.terms))):
            return False
        if ("suspected" in new.words) != ("suspected" in old.words):
            return False
        return not (new.names and old.names and lone_names & (new.places | old.places))

    def _has_new_figure(self) -> bool:
        known = self.old.figures
        return any(not (f.former or any(equal(f, g) for g in known)) for f in self.new.figures)

    def adds_something(self) -> bool:
        new, old = self.new, self.old
        if self._has_new_figure() or self.added & lexicon.EVENTS or self._is_another_event():
            return True
        if new.certainty > old.certainty and len(self.dropped) <= 1:
            return True
        return len(self.added) > (1 - _REPEATED_SHARE) * len(new.terms)


def _replaced(figure: Figure, new: Statement, old: Statement) -> Figure | None:
    """The old figure whose place this one takes."""
    if figure.former or figure.extra:
        return None
    current = [g for g in old.figures if not g.former]
    best = max(current, key=lambda g: (kinship(figure, g), equal(figure, g)), default=None)
    if best is None or equal(figure, best) or not (likeness := kinship(figure, best)):
        return None
    kept = any(
        equal(f, best) and not f.former and kinship(f, best) >= likeness for f in new.figures
    )
    return None if kept else best


def outdated_figures(later: str, earlier: str, language: str) -> list[Figure]:
    """The figures of `earlier` that `later` replaces."""
    new, old = read_statement(later, language), read_statement(earlier, language)
    return [replaced for figure in new.figures if (replaced := _replaced(figure, new, old))]


def keeps_figure(sentence: str, current: str, former: str, language: str) -> bool:
    """Whether a sentence replaces the figures of `former` only with ones that `current` gave."""
    new, old = read_statement(sentence, language), read_statement(former, language)
    given = read_statement(current, language).figures
    changed = [figure for figure in new.figures if _replaced(figure, new, old)]
    return bool(changed) and all(any(equal(f, g) for g in given) for f in changed)


def goes_back(sentence: str, current: str, former: str, language: str) -> bool:
    """Whether a sentence gives a figure of `former` that `current` has since replaced."""
    figures = read_statement(sentence, language).figures
    return relate(current, former, language) is Relation.REVISES and any(
        equal(figure, stale) and kinship(figure, stale) and not figure.former
        for stale in outdated_figures(current, former, language)
        for figure in figures
    )
