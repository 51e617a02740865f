"""Whether a figure is a new value of what an earlier one measured."""

from collections.abc import Iterator
from math import log
from typing import NamedTuple

from pnr_engine.facts import contrasts, lexicon
from pnr_engine.facts.causes import has_another_cause
from pnr_engine.facts.difference import Difference, Swap
from pnr_engine.facts.figures import Figure, equal, kinship
from pnr_engine.facts.numbers import DAYS
from pnr_engine.facts.places import same_place
from pnr_engine.facts.statement import Statement
from pnr_engine.facts.thesaurus import EVENTS, are_near
from pnr_engine.facts.weights import Evidence, Judge

_STATUSES = {"suspected", "confirmed"}
_STEP, LEAP = 4, 15  # times the former value
_FEW = 20  # a first count may be far too low
_BESIDE, _DEED_REACH = 4, 14  # tokens


class Change(NamedTuple):
    figure: Figure
    replaced: Figure


def find_changes(pair: Difference) -> Iterator[Change]:
    """Each new figure that takes the place of an old one, which the new sentence does not keep."""
    if not (pair.new.amounts and pair.old.amounts):
        return
    figures = [figure for figure in pair.new.figures if not figure.former]
    earlier = [figure for figure in pair.old.figures if not figure.former]
    for figure in figures:
        best = max(earlier, key=lambda g: (kinship(figure, g), equal(figure, g)), default=None)
        if best is None or figure.extra or equal(figure, best):
            continue
        likeness = kinship(figure, best)
        if likeness and not any(equal(f, best) and kinship(f, best) >= likeness for f in figures):
            yield Change(figure, best)


def revises(pair: Difference, change: Change, judge: Judge) -> bool:
    """ "More than 100" may measure what 150 did, but does not gainsay it."""
    figure, replaced = change
    is_implied = figure.floor and not replaced.floor and figure.value < replaced.value
    return (not is_implied or pair.new.is_corrected) and measures_the_same(pair, change, judge)


def measures_the_same(pair: Difference, change: Change, judge: Judge) -> bool:
    settled = settle(pair, change)
    return judge.accepts(describe_change(pair, change)) if settled is None else settled


def settle(pair: Difference, change: Change) -> bool | None:
    """Whether two figures measure the same, if that needs no weighing."""
    figure, replaced = change
    if contrasts.is_another_event(pair) or {figure.status, replaced.status} >= _STATUSES:
        return False
    if figure.forecast and not replaced.forecast and pair.old.running:
        return False
    if pair.new.sentence.endswith(("?", '?"')):
        return False
    if figure.place and replaced.place:
        ours, theirs = figure.place.terms, replaced.place.terms
        if not same_place(ours, theirs):
            return False
    if contrasts.has_another_subject(pair) or _is_another_occasion(pair):
        return False
    if not (pair.added or pair.dropped):
        return not contrasts.swaps_roles(pair)
    if not pair.is_plain and _is_loosely_tied(pair, change):
        return False
    if _counts_something_else(pair, change) or has_another_cause(pair.new, figure, [pair.old]):
        return False
    for swap in pair.swaps:
        # "The hotel fire" is not "the warehouse fire", nor "cases of mumps" "cases of measles".
        if swap.tight and pair.is_slight and not _is_aside(pair, swap):
            return False
    return None


def _is_loosely_tied(pair: Difference, change: Change) -> bool:
    """Whether sentences that are worded differently leave room for two things to be measured."""
    figure, replaced = change
    if pair.new.years != pair.old.years or figure.counted in lexicon.EXTENTS:
        return True
    if figure.fate:
        return False
    if replaced.fate or figure.counted in pair.added:
        return True
    if figure.vague or replaced.vague or figure.naming or replaced.naming:
        return True
    ours, theirs = _substance(pair.new, figure), _substance(pair.old, replaced)
    is_another_substance = bool(ours and theirs) and ours <= pair.added and theirs <= pair.dropped
    return is_another_substance or has_another_owner(pair, figure)


def has_another_owner(pair: Difference, figure: Figure) -> bool:
    """The names that lead up to a figure in its clause are new, and do more than report it."""
    new, owner = pair.new, set()
    for at in range(figure.at - 1, -1, -1):
        word = new.words[at]
        if word in lexicon.CLAUSE_BREAKS or word in lexicon.REPORTING:
            if new.words[at - 1] in lexicon.BE or new.words[at + 1] == "at":
                continue  # "Its costs are put at $4m."
            break
        if at in new.name_indices:
            owner.add(new.meanings[at])
    return bool(owner and pair.dropped_names) and owner <= pair.added_names


def _substance(statement: Statement, figure: Figure) -> set[str]:
    """The "rice" of "900 tonnes of rice"."""
    words, meanings = statement.words, statement.meanings
    for at in range(figure.at, min(len(words) - 1, figure.at + _BESIDE)):
        if figure.counted and meanings[at] == figure.counted and words[at + 1] == "of":
            return statement.terms.intersection(meanings[at + 2 : at + 4])
    return set()


def _counts_something_else(pair: Difference, change: Change) -> bool:
    (figure, replaced), new = change, pair.new
    leaps = abs(figure.value) > LEAP * max(abs(replaced.value), _FEW)
    if replaced.fate and not (figure.fate or figure.context.isdisjoint(pair.added - pair.near)):
        return True  # something else befell them
    if leaps and not (replaced.vague or (pair.is_slight and not pair.dropped_names)):
        return True
    if figure.fate and replaced.fate:
        # "Nine soldiers" are some of the dead, and so are nine after two hundred.
        shrinks = 2 * figure.value < replaced.value and not new.is_corrected
        return shrinks or figure.counted in pair.added - pair.near
    if figure.sum and replaced.sum:
        return False
    if replaced.counted in pair.dropped and pair.added and not (figure.fate or new.tally):
        return True  # "Nine boats" are not "90 people".
    if has_another_deed(pair, change):
        return True
    deeds = ({verb.term for verb in new.verbs} | EVENTS) - lexicon.COUNTING
    if figure.context & deeds & pair.added - pair.near:
        return True
    return not (figure.unit or figure.counted or replaced.counted or pair.is_slight)


def has_another_deed(pair: Difference, change: Change) -> bool:
    """As from "gallons spilled" to "gallons collected". A fate or a kind of sum says it already."""
    figure, replaced = change
    if figure.fate or (figure.sum and replaced.sum):
        return False
    ours, theirs = deed_of(pair.new, figure), deed_of(pair.old, replaced)
    return bool(ours and theirs) and not are_near(ours, theirs)


def has_the_same_deed(pair: Difference, change: Change) -> bool:
    """One figure's deed is the other's, or stands near it as a noun: "a flow of 900 litres"."""
    ours, theirs = deed_of(pair.new, change.figure), deed_of(pair.old, change.replaced)
    if ours and theirs:
        return are_near(ours, theirs)
    deed, other = (ours, change.replaced) if ours else (theirs, change.figure)
    if not deed:
        around = change.figure.context & change.replaced.context
        measure = {change.figure.counted, *change.figure.rate.split()}
        return bool(around - measure - _substance(pair.new, change.figure))
    return any(are_near(deed, term) for term in other.context)


def deed_of(statement: Statement, figure: Figure) -> str:
    """The verb just before a figure, or else the next in its clause, or else the last before it."""
    verbs = {verb.at for verb in statement.verbs}
    verbs.update(at for at in range(figure.at)[-2:] if statement.entries[at].past)
    verbs = {at for at in verbs if statement.meanings[at] in statement.terms}
    behind = [at for at in range(figure.at - 1, figure.at - _DEED_REACH, -1) if at in verbs]
    ahead = []
    for at, word in enumerate(statement.words[figure.at : figure.at + _DEED_REACH], figure.at):
        if word in lexicon.CLAUSE_BREAKS:
            break
        is_doing = word.endswith("ing") and statement.words[at - 1] not in lexicon.BEFORE_NOUNS
        if at in verbs or (is_doing and statement.meanings[at] in statement.terms):
            ahead.append(at)
    beside = [at for at in behind if figure.at - at <= _BESIDE]
    terms = (statement.meanings[at] for at in (*beside, *ahead, *behind))
    return next((term for term in terms if term not in lexicon.COUNTING), "")


def _is_another_occasion(pair: Difference) -> bool:
    new, old = pair.new, pair.old
    if new.running and old.running:
        return False
    # "Closed up" does not correct "closed down".
    turns = all(way in new.word_set ^ old.word_set for way in ("up", "down"))
    return contrasts.has_another_date(pair) or new.years != old.years or turns


def _is_aside(pair: Difference, swap: Swap) -> bool:
    """Another verb, or another keeper of the tally, need not change what is counted."""
    terms = swap.added | swap.dropped
    verbs = (*pair.new.verbs, *pair.old.verbs)
    return any(verb.term in terms for verb in verbs) or bool(swap.added & lexicon.KEEPERS)


def describe_change(pair: Difference, change: Change) -> Evidence:
    (figure, replaced), new, old = change, pair.new, pair.old
    ratio = abs(figure.value or 0.5) / abs(replaced.value or 0.5)
    around = (figure.context & replaced.context) - new.names - lexicon.FATES.keys()
    places = [one.place for one in change if one.place]
    lone_place = len(places) == 1 and not places[0].terms <= new.mentioned & old.mentioned
    verbs = {verb.term for verb in new.verbs}
    counted = bool(figure.counted) and figure.counted == replaced.counted
    return {
        "share of the shorter": pair.common / max(1, min(len(new.terms), len(old.terms))),
        "terms that differ": log(1 + len(pair.added) + len(pair.dropped)),
        "same fate": bool(figure.fate) and figure.fate == replaced.fate,
        "one has a fate": figure.fate != replaced.fate,
        "same thing counted": counted or bool(figure.unit and figure.unit != DAYS),
        "one counts a thing": figure.counted != replaced.counted,
        "its verb or event is new": bool(figure.context & pair.added & (verbs | EVENTS)),
        "shared context": min(2, len(around)),
        "same fate and place": len(places) == 2
        and bool(figure.fate)
        and figure.fate == replaced.fate,
        "one has a place": lone_place,
        "names differ": bool(pair.added_names and pair.dropped_names),
        "subjects differ": any(swap.opens and swap.tight for swap in pair.swaps),
        "one is confirmed or suspected": figure.status != replaced.status,
        "running total": new.running,
        "running total before": old.running,
        "running totals by name": new.tally and old.tally,
        "same rate": bool(figure.rate),
        "same kind of sum": bool(figure.sum and replaced.sum),
        "same order of size": 1 < ratio <= _STEP,
        "one is a forecast": figure.forecast != replaced.forecast,
        "one names a thing": figure.naming or replaced.naming,
        "falls": ratio < 1 and not new.is_corrected,
        "leaps": max(ratio, 1 / ratio) > LEAP and not replaced.vague,
        "years differ": new.years != old.years,
        "turns vague": figure.vague and not replaced.vague,
        "a length of time or a share": figure.unit in (DAYS, "%"),
        "dates differ": contrasts.has_another_date(pair),
    }
