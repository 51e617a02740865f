"""Differences that make a sentence news whatever the fitted judge would say.

Losing news is the worst error, and the sentences that one word sets apart look the most alike.
"""

from itertools import groupby, pairwise

from pnr_engine.facts import lexicon
from pnr_engine.facts.difference import Difference
from pnr_engine.facts.statement import Certainty, Statement
from pnr_engine.facts.thesaurus import EVENTS, REVERSALS, vocabulary

_AWAITING = frozenset(("to", "will", "would", "could", "may", "might", "should"))
_ACHIEVING = frozenset(("forced", "managed", "had", "voted", "agreed", "decided", "able"))
_OPENING = 6  # terms
_PLAIN_REWORDING = 5  # added terms
_WELL_SET = 6  # shared terms, after which one more name may be a mere detail


def has_another_subject(pair: Difference) -> bool:
    """One name or kind of incident stands where another stood."""
    new, old = pair.new, pair.old
    ours = lexicon.INCIDENTS.intersection(new.order[:_OPENING])
    theirs = lexicon.INCIDENTS.intersection(old.order[:_OPENING])
    if ours and theirs and ours <= pair.added and theirs <= pair.dropped:
        return True
    added, dropped = pair.added_names, pair.dropped_names
    if not (added and dropped):
        return False
    if len(pair.added - added) <= 2 >= len(pair.dropped - dropped):
        return True
    if any(map(str.isdigit, added)) and any(map(str.isdigit, dropped)):
        return True  # another age, or another flight
    return any(
        swap.added & added and swap.dropped & dropped and (swap.tight or swap.opens)
        for swap in pair.swaps
    )


def is_another_event(pair: Difference) -> bool:
    words = (pair.new.word_set - pair.old.word_set) & lexicon.ANOTHER_EVENT
    if words == {"another"}:  # "Another nine cases take the total to 27."
        return not (pair.new.tally and any(figure.extra for figure in pair.new.figures))
    return bool(words)


def has_another_date(pair: Difference) -> bool:
    ours, theirs = pair.new.dates - pair.old.dates, pair.old.dates - pair.new.dates
    if not (ours and theirs):
        return False
    # A day of the week, or a year, may well go with the date that the other gives.
    years = pair.new.years | pair.old.years
    kinds = ({(d in lexicon.WEEKDAYS, d in years) for d in dates} for dates in (ours, theirs))
    return bool(set.intersection(*kinds))


def sets_a_date(pair: Difference) -> bool:
    """ "Until Monday" is news, where "on Monday" only says when it was."""
    dates = pair.new.dates - pair.old.dates
    return bool(dates) and any(
        word in ("until", "till", "to", "by") and following in dates
        for word, following in pairwise(pair.new.words)
    )


def moves_a_date(pair: Difference) -> bool:
    """The same thing is still to come, but on another day."""
    pending = max(pair.new.certainty, pair.old.certainty) < Certainty.DONE
    return pending and not pair.added and not pair.dropped


def reverses(pair: Difference) -> bool:
    new, old = pair.new, pair.old
    if (new.negated ^ old.negated) & (pair.shared | pair.reworded):
        return True
    return any(
        (opposite := REVERSALS.get(term)) in pair.dropped
        and (term in new.negated) == (opposite in old.negated)
        for term in pair.added
    )


def reverses_plainly(pair: Difference) -> bool:
    """One says all that the other says, opposites aside, and little besides."""
    if is_another_event(pair):
        return False
    flipped = sum(REVERSALS.get(term) in pair.dropped for term in pair.added)
    added, dropped = len(pair.added) - flipped, len(pair.dropped) - flipped
    if added == dropped == 0:
        return True
    if {one.value for one in pair.new.figures} - pair.same_values:
        return False
    # What is denied must be the point of the told sentence.
    point = {verb.term for verb in pair.old.verbs[:1]} - REVERSALS.keys()
    is_less_sure = pair.new.certainty < pair.old.certainty or pair.added & lexicon.UNDONE
    if point & pair.dropped or (is_less_sure and added > 0):
        return False
    # After "no longer leaking", a long sentence with "leaking" tells how it all began.
    if (pair.old.negated - pair.new.negated) & pair.shared and 2 * added > pair.common:
        return False
    common = pair.common + flipped
    return common >= 3 and min(added, dropped) <= common // 6 and max(added, dropped) <= common


def swaps_a_word(pair: Difference) -> bool:
    """All else is as it was, so the word matters: "guilty of fraud", "guilty of murder"."""
    if not (pair.added and pair.dropped):
        return False
    if pair.is_slight and (pair.swaps or pair.common < _WELL_SET):
        return True
    changed = sum(len(swap.added) for swap in pair.swaps if swap.tight)
    return (
        changed > 0
        and min(len(pair.added), len(pair.dropped)) <= changed <= 2
        and len(pair.added) <= _PLAIN_REWORDING
    )


def swaps_a_small_word(pair: Difference) -> bool:
    """As from "before the vote" to "after the vote"."""
    ours, theirs = pair.new.word_set - pair.old.word_set, pair.old.word_set - pair.new.word_set
    return any(
        (ours & one and theirs & other) or (ours & other and theirs & one)
        for one, other in lexicon.CONTRASTS
    )


def swaps_roles(pair: Difference) -> bool:
    """As from "Voss leads Denn" to "Denn leads Voss"."""
    new, old = pair.new, pair.old
    theirs = {verb.term: verb for verb in old.verbs}
    for verb in new.verbs:
        if (other := theirs.get(verb.term)) and _form(new, verb.at) == _form(old, other.at):
            (subject, rest), (old_subject, old_rest) = _sides(new, verb.at), _sides(old, other.at)
            crossed = bool(subject & old_rest and rest & old_subject)
            if verb.passive == other.passive and crossed and not subject & old_subject:
                return True
            kept = subject & old_subject and rest & old_rest and not crossed
            if (
                kept
                and verb.passive != other.passive
                and _has_agent(new, verb.at) != _has_agent(old, other.at)
            ):
                return True
    return _borrows_a_subject(new, old) or _swaps_names(new, old)


def _borrows_a_subject(new: Statement, old: Statement) -> bool:
    """As "the Senate passed it" after "the House passed a bill that the Senate blocked"."""
    if not new.verbs or (main := new.verbs[0]).passive:
        return False
    subject = _sides(new, main.at)[0] & new.names
    active = [verb for verb in old.verbs if not verb.passive]
    own = {verb.term for verb in active if subject & _sides(old, verb.at)[0]}
    return bool(own) and main.term not in own and any(verb.term == main.term for verb in active)


def _form(statement: Statement, verb: int) -> tuple[str, bool]:
    """Enough to tell "killed" from "died", and "injured three" from "injured in"."""
    following = statement.words[verb + 1 : verb + 2]
    return statement.words[verb][:3], not lexicon.PLACING.isdisjoint(following)


def _sides(statement: Statement, verb: int) -> tuple[set[str], set[str]]:
    """The term before a verb, and the next few after it."""
    before, after = statement.meanings[:verb], statement.meanings[verb + 1 :]
    return {*[term for term in before if term][-1:]}, {*[term for term in after if term][:3]}


def _has_agent(statement: Statement, verb: int) -> bool:
    return statement.words[verb + 1 : verb + 2] == ["by"]


def _swaps_names(new: Statement, old: Statement) -> bool:
    """As from "from Karsten to Selden" to "from Selden to Karsten"."""
    if new.terms != old.terms or ("by" in new.word_set) != ("by" in old.word_set):
        return False
    if new.order == old.order:
        return False
    ours, theirs = _outline(new), _outline(old)
    return ours == theirs and "and" not in ours


def _outline(statement: Statement) -> list[str]:
    """Its words, with each name blanked."""
    words = ("" if at in statement.name_indices else w for at, w in enumerate(statement.words))
    return [word for word, _ in groupby(words)]


def _extends_a_list(pair: Difference) -> bool:
    """As from "closed to lorries" to "closed to lorries and buses"."""
    new = pair.new
    joins = (at for at, word in enumerate(new.words) if word == "and")
    return any(not pair.added.isdisjoint(new.meanings[max(0, at - 1) : at + 3]) for at in joins)


def says_more(pair: Difference) -> bool:
    """It has a deed, a party or a certainty that the old sentence lacks."""
    new, old = pair.new, pair.old
    if (new.certainty > old.certainty and len(pair.dropped) <= 1) or _has_come_about(pair):
        return True
    if not pair.is_slight:
        return False
    speakers = new.speaker_names, old.speaker_names
    return bool(
        (all(speakers) and speakers[0].isdisjoint(old.mentioned) and speakers[1] - new.mentioned)
        or any(verb.term in pair.added for verb in new.verbs)
        or (pair.new_names and pair.common < _WELL_SET)
        or pair.added_names & lexicon.DISTINGUISHING
        or pair.added & (EVENTS | lexicon.UNDONE)
        or _drops_a_doubt(pair)
        or new.certainty < min(old.certainty, Certainty.PLANNED)
        or pair.contrary
        or is_another_event(pair)
        or _extends_a_list(pair)
        or swaps_a_small_word(pair)
    )


def _has_come_about(pair: Difference) -> bool:
    """As from "will release", or "a bid to release", to "has released"."""
    new, old = pair.new, pair.old
    if not new.verbs or not new.entries[new.verbs[0].at].past or _is_awaited(new, new.verbs[0].at):
        return False
    main = new.verbs[0].term
    terms = {main} | (vocabulary().alike.get(main, set()) if main in pair.reworded else set())
    places = [at for at, term in enumerate(old.meanings) if term in terms]
    return bool(places) and all(_is_awaited(old, at) for at in places)


def _is_awaited(statement: Statement, verb: int) -> bool:
    """It follows "to" or "will", and nothing such as "forced to" says that it was done."""
    words = statement.words[max(0, verb - 4) : verb]
    before = [word for word in words if not (word.endswith("ly") or word in ("be", "soon", "now"))]
    return bool(before) and before[-1] in _AWAITING and _ACHIEVING.isdisjoint(before)


def is_elsewhere(pair: Difference) -> bool:
    """It is set in a place that the old one does not name, and not where that was set."""
    if any(place.at == 0 and place.terms <= pair.added for place in pair.new.places):
        return True  # "Norvale has had its first case"
    if not (pair.added_names and pair.dropped_names):
        return False
    ours = [place.terms <= pair.added for place in pair.new.places if place.sure]
    theirs = (place.terms <= pair.dropped for place in pair.old.places if place.sure)
    return bool(ours) and all(ours) and all(theirs)


def _drops_a_doubt(pair: Difference) -> bool:
    """As from "suspected of fraud" to "fraud", unless what was doubted goes too."""
    doubts = pair.dropped & lexicon.UNDONE
    following = pairwise([*pair.old.order, ""])
    return any(term in doubts and after not in pair.dropped - doubts for term, after in following)


def reports_another_event(pair: Difference) -> bool:
    """Its main verb is new, and cannot be put down to rewording."""
    new, old = pair.new, pair.old
    replaced = {verb.term for verb in old.verbs[:1]} & pair.dropped
    if replaced & lexicon.UNDONE or not pair.contrary.isdisjoint(verb.term for verb in new.verbs):
        return True
    if not has_another_verb(pair):
        return False
    main = new.verbs[0].term
    if pair.is_plain or main in EVENTS:
        return True
    if main in pair.near:
        return False
    # Two verbs that lead up to the same figure are likely to mean the same.
    return bool(replaced & EVENTS) or (
        len(pair.added) <= _PLAIN_REWORDING and not (replaced and pair.same_values)
    )


def has_another_verb(pair: Difference) -> bool:
    return bool(pair.new.verbs) and pair.new.verbs[0].term in pair.added
