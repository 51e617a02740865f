"""Which series a figure belongs to, and how it stands to it."""

from collections.abc import Sequence
from functools import partial

from pnr_engine.facts import gist, lexicon, much_alike
from pnr_engine.facts.causes import has_another_cause
from pnr_engine.facts.changes import (
    LEAP,
    Change,
    has_another_owner,
    has_the_same_deed,
    measures_the_same,
)
from pnr_engine.facts.contrasts import is_another_event
from pnr_engine.facts.difference import Difference, difference_of
from pnr_engine.facts.figures import CURRENCIES, Figure, equal, follows_from, kinship
from pnr_engine.facts.numbers import DAYS
from pnr_engine.facts.places import same_place
from pnr_engine.facts.statement import Statement, read_statement
from pnr_engine.facts.weights import fitted_judges
from pnr_engine.memory.series import DISTINCTIVE, Finding, Head, Standing, scope_of

_OCCASION = 3 * 86_400  # seconds, after which a count that is no running total is another event's
_GREATEST_FALL = 0.5  # to this share of the latest value
_SMALL = 5  # a count below this may grow as much as this one
_ESTABLISHED_LEAP = 10  # times the latest value
_LEAST_COMMON = 2  # terms
_NEAR = 6  # tokens
_CUMULATIVE = frozenset(("deaths", "injured", "cases", "arrests", "cost", "paid", "raised"))


def follow(
    statement: Statement, figure: Figure, time: float, heads: Sequence[Head]
) -> Finding | None:
    """`heads` are the series of the figure's quantity, the last one told first."""
    likeliest = sorted(heads, key=partial(_doubt, figure)) if heads[1:] else heads
    in_scope = (head for head in likeliest if _has_its_scope(statement, figure, head, heads))
    for head in in_scope:
        if _continues(statement, figure, time, head):
            return Finding(figure, head, _standing(statement, figure, time, head))
        # A toll that one series stands at is no change to another, however it is worded.
        if figure.fate and figure.value == head.values[-1][1] >= DISTINCTIVE:
            return Finding(figure, head, "same") if figure.place and head.place else None
    return None


def _has_its_scope(statement: Statement, figure: Figure, head: Head, heads: Sequence[Head]) -> bool:
    if {figure.status, head.status} == {"suspected", "confirmed"}:
        return False
    place = scope_of(figure)
    if place and head.place:
        return same_place(place, head.place)
    return not figure.fate or _implies(statement, place or head.place, head, heads)


def _doubt(figure: Figure, head: Head) -> tuple[float, ...]:
    """The order in which series are tried. Of equals, the last one told comes first."""
    latest, grows = head.values[-1][1], _only_grows(figure)
    low, high = sorted((abs(latest) + 1, abs(figure.value) + 1)) if grows else (1, 1)
    return (
        latest != figure.value,  # a value that one series stands at is no change to another
        not (grows and latest < figure.value and head.is_established),
        head.vague,
        bool(figure.fate and figure.place and not head.place),
        grows * high / low,  # a total moves by steps
    )


def _implies(
    statement: Statement, place: frozenset[str], head: Head, heads: Sequence[Head]
) -> bool:
    """Whether a count that names no place may be that of `place`."""
    rivals = [one for one in heads if one.place and not same_place(one.place, place)]
    if place == {lexicon.WORLD}:
        return not head.place or head is next(one for one in heads if one.place == place)
    if not (place and rivals):
        return True
    told = read_statement(head.mentions[-1].text, statement.language)
    names = (statement.names | statement.speaker_names) - place
    return names <= told.mentioned and not any(one.has_moved for one in rivals)


def _continues(statement: Statement, figure: Figure, time: float, head: Head) -> bool:
    last = head.mentions[-1]
    is_quiet = bool(last.time) and time - last.time > _OCCASION
    if is_quiet and figure.fate and not (_is_running(statement, figure) or _was_told(figure, head)):
        return False
    in_step, language = _is_in_step(statement, figure, head), statement.language
    if not (in_step or much_alike(gist(statement.sentence, language), gist(last.text, language))):
        return False
    if figure.fate and has_another_cause(statement, figure, head.statements(language)):
        return False
    for mention in reversed(head.mentions if in_step else [last]):
        told = read_statement(mention.text, language)
        if (earlier := _counterpart(statement, figure, told, mention.index)) is None:
            continue
        pair, change = difference_of(statement, told), Change(figure, earlier)
        if not _is_retold(pair) or (earlier.forecast and not (figure.forecast or in_step)):
            # Unlike sentences must agree in all else, or a series would drift from thing to thing.
            if not (in_step and _is_the_same_kind(pair, change)):
                continue
            if _is_next_of_a_tally(pair, change, head):
                return True
            if is_quiet and not _resumes(pair, change):
                continue
        if pair.common and measures_the_same(pair, change, fitted_judges().revision):
            return True
    return False


def _counterpart(
    statement: Statement, figure: Figure, told: Statement, index: int
) -> Figure | None:
    """The told figure, unless another figure of the statement is more like it."""
    for earlier in told.figures[index : index + 1]:
        likeness = kinship(figure, earlier)
        rivals = (one for one in statement.figures if not one.former)
        if likeness and all(kinship(rival, earlier) <= likeness for rival in rivals):
            return earlier
    return None


def _is_retold(pair: Difference) -> bool:
    differing = max(len(pair.added), len(pair.dropped))
    return pair.common >= differing * (1 if pair.is_slight else 1.5)


def _resumes(pair: Difference, change: Change) -> bool:
    """Whether a figure may take up a series that has been quiet for days."""
    figure, earlier = change
    subject = (pair.shared | pair.reworded) - lexicon.FATES.keys() - scope_of(figure)
    if len(subject) < _LEAST_COMMON:
        return False
    if figure.fate and (pair.old.dates or "today" in pair.old.days) and not pair.new.tally:
        return False  # that was one day's toll
    if figure.rate or figure.fate or equal(figure, earlier):
        return True
    return figure.value > earlier.value and pair.new.running and pair.old.running


def _is_in_step(statement: Statement, figure: Figure, head: Head) -> bool:
    """Whether the series could have come to this value, or has been there."""
    latest = head.values[-1][1]
    if _was_told(figure, head) or (statement.is_corrected and figure.value < latest):
        return True
    if figure.value < latest:
        passed = min(value for _, value in head.values) <= figure.value or not _only_grows(figure)
        return passed and figure.value >= _GREATEST_FALL * latest
    leap = _ESTABLISHED_LEAP if head.is_established else LEAP
    return head.vague or figure.value <= leap * max(latest, _SMALL)


def _only_grows(figure: Figure) -> bool:
    return figure.fate in _CUMULATIVE or figure.sum in _CUMULATIVE


def _is_the_same_kind(pair: Difference, change: Change) -> bool:
    figure, earlier = change
    if figure.vague and not (earlier.vague or equal(figure, earlier)):
        return False
    if figure.forecast != earlier.forecast or pair.new.years - pair.old.years:
        return False
    if figure.fate:  # "The toll" may go on from "nine miners", but "90 civilians" does not.
        same_victims = figure.counted == earlier.counted or not earlier.counted or pair.new.tally
        is_elsewhere = any(place.terms <= pair.added for place in pair.new.places)
        is_another_incident = is_elsewhere and not (pair.new.running or pair.old.running)
        return figure.fate == earlier.fate and same_victims and not is_another_incident
    if figure.unit in CURRENCIES:  # a story has many sums, and few that run
        if not _only_grows(figure) and 2 * pair.common < len(pair.new.terms):
            return False
        if figure.sum in ("", "fund"):
            return False
        return figure.sum == earlier.sum and pair.new.running == pair.old.running
    shared = (figure.context & earlier.context) - {figure.counted}
    if figure.unit:  # a share or a length of time may be of anything
        return figure.unit != DAYS and len(shared - pair.new.names) > 1
    if figure.counted in lexicon.MEASURES:  # the countries or states that something has reached
        return bool(shared or (figure.place and earlier.place))
    is_one_days = not lexicon.WEEKDAYS.isdisjoint(pair.old.dates) and not pair.new.dates
    is_kept = figure.rate or (pair.new.running and pair.old.running and not is_one_days)
    return bool(is_kept) and has_the_same_deed(pair, change)


def _is_next_of_a_tally(pair: Difference, change: Change, head: Head) -> bool:
    """A count that is plainly being kept is known by its scope, however it is worded."""
    figure, earlier = change
    is_placed = bool(figure.fate and figure.place and head.place)
    common = (pair.new.mentioned & pair.old.terms) | pair.reworded
    is_kept = (pair.new.tally and pair.old.tally) or (is_placed and figure.fate == "cases")
    return (
        (head.is_established or is_kept)
        and _only_grows(figure)
        and _is_running(pair.new, figure)
        and figure.counted == earlier.counted
        and not is_another_event(pair)
        and not (figure.unit and has_another_owner(pair, figure))
        and (is_placed or len(common) >= _LEAST_COMMON)
    )


def _is_running(statement: Statement, figure: Figure) -> bool:
    """Cases, and all that is worldwide, are counted from the start unless their day is given."""
    from_the_start = figure.fate == "cases" or scope_of(figure) == {lexicon.WORLD}
    return statement.running or (from_the_start and not statement.dates)


def _was_told(figure: Figure, head: Head) -> bool:
    return any(follows_from(figure, value, value, False) for _, value in head.values)


def _standing(statement: Statement, figure: Figure, time: float, head: Head) -> Standing:
    last = head.mentions[-1]
    told = read_statement(last.text, statement.language)
    if any(equal(figure, one) for one in told.figures[last.index : last.index + 1]):
        return "same"
    if time < last.time:
        return "stale"
    falls = figure.value < head.values[-1][1]
    if statement.is_corrected if falls else lexicon.RISE in statement.terms and not figure.fate:
        return "changed"  # it says that it has moved, so it may be back where it was
    # A total that falls, in other words and with no word of a correction, is a report that lags.
    if falls and _only_grows(figure):
        pair = difference_of(statement, told)
        if not _is_retold(pair) or (head.is_established and pair.added):
            return "stale"
    if _was_told(figure, head):
        return "stale"
    return "unclear" if _is_unclear(difference_of(statement, told), figure, head) else "changed"


def _is_unclear(pair: Difference, figure: Figure, head: Head) -> bool:
    """Whether a reader who saw only this sentence and the last one told would doubt the change."""
    index = head.mentions[-1].index
    if index >= len(pair.old.figures):
        return False
    earlier = pair.old.figures[index]
    if _gives(pair.old, figure, but=earlier) or _gives(pair.new, earlier, but=figure):
        return True
    if figure.value < earlier.value and pair.new.order != pair.old.order:
        is_total = _only_grows(figure) or _has_mounted(pair.new, figure)
        if is_total and (head.is_established or earlier.forecast or not pair.is_plain):
            return True
    if _is_retold(pair) or figure.counted in lexicon.MEASURES:
        return False
    if figure.fate:
        return not figure.place and _starts_from_elsewhere(pair.new, head)
    # It may have joined the series by an older wording.
    is_same_kind = _only_grows(figure) or _is_the_same_kind(pair, Change(figure, earlier))
    return has_another_owner(pair, figure) or not is_same_kind


def _starts_from_elsewhere(statement: Statement, head: Head) -> bool:
    """It says "up from 150", and the series never stood there."""
    formers = [one for one in statement.figures if one.former]
    return bool(formers and head.place) and not any(_was_told(one, head) for one in formers)


def _gives(statement: Statement, figure: Figure, but: Figure) -> bool:
    """Whether it has this value as well, as a rival estimate."""
    others = (one for one in statement.figures if one.at != but.at and not one.former)
    return any(one.value == figure.value >= DISTINCTIVE and kinship(one, figure) for one in others)


def _has_mounted(statement: Statement, figure: Figure) -> bool:
    """As in "900 tonnes have leaked", which can only grow."""
    clause = statement.words[max(0, figure.at - _NEAR) : figure.at + 2 * _NEAR]
    return not (figure.rate or figure.fate or figure.unit or lexicon.HAVE.isdisjoint(clause))
