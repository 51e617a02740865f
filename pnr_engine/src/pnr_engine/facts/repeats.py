"""Whether a sentence says again what another said."""

from collections.abc import Callable
from itertools import pairwise
from math import log

from pnr_engine.facts import contrasts, lexicon
from pnr_engine.facts.difference import Difference
from pnr_engine.facts.figures import Figure, equal, kinship
from pnr_engine.facts.numbers import DAYS
from pnr_engine.facts.thesaurus import EVENTS, vocabulary
from pnr_engine.facts.weights import Evidence, Judges

Cosine = Callable[[], float | None]  # None if it is not to be had
_OPENING = 6  # terms, which hold the news more often than the background
_GREAT = 1e6  # "millions" is a finding, where "dozens" or "thousands" is colour
_FAIR_COSINE = 0.75
_HIGHEST_COSINE = 0.95  # that sentences with different words reach


def says_the_same(pair: Difference, judges: Judges, cosine: Cosine | None) -> bool:
    """`cosine` is asked for only if it could decide, since it may have to encode a sentence."""
    if (settled := settle(pair)) is not None:
        return settled
    evidence = describe_repeat(pair)
    if cosine is None:
        return judges.words.accepts(evidence)
    if not judges.meaning.accepts(with_cosine(evidence, _HIGHEST_COSINE)):
        return False
    if (value := cosine()) is None:
        return judges.words.accepts(evidence)
    return judges.meaning.accepts(with_cosine(evidence, value))


def with_cosine(evidence: Evidence, cosine: float) -> Evidence:
    """Any two sentences of one story have a fair cosine, so only a high one says much."""
    return evidence | {"cosine": cosine, "cosine above fair": max(0.0, cosine - _FAIR_COSINE)}


def settle(pair: Difference) -> bool | None:
    """Whether it is a repeat, if that needs no weighing."""
    if len(pair.added) > 2 * pair.common or pair.common == 1 < len(pair.dropped):
        return False
    if contrasts.swaps_a_word(pair) or contrasts.has_another_subject(pair):
        return False
    if any(pair.is_slight or not _is_a_detail(one, pair) for one in _new_figures(pair)):
        return False
    if contrasts.says_more(pair) or contrasts.sets_a_date(pair) or contrasts.swaps_roles(pair):
        return False
    return None if pair.added else True


def _new_figures(pair: Difference) -> list[Figure]:
    return [one for one in pair.new.figures if not (one.former or _is_told(one, pair))]


def _is_a_detail(figure: Figure, pair: Difference) -> bool:
    """It sets the scene, or gives a told figure in another measure."""
    if figure.unit == DAYS or figure.counted in lexicon.EXTENTS:
        return True
    restates = bool(figure.rate) and any(
        one.rate and _is_told(one, pair) for one in pair.new.figures
    )
    return not figure.fate and ((figure.vague and figure.value < _GREAT) or restates)


def _is_told(figure: Figure, pair: Difference) -> bool:
    return any(
        equal(figure, told)
        and (figure.fate == told.fate or not (figure.fate and told.fate))
        and not _is_taken(told, figure, pair)
        for told in pair.old.figures
    )


def _is_taken(told: Figure, figure: Figure, pair: Difference) -> bool:
    """The "6" of "5 on a scale of 6" does not tell "6 on a scale of 6"."""
    rivals = (one for one in pair.new.figures if one is not figure and equal(one, told))
    return any(
        kinship(one, told) > kinship(figure, told) and one.counted != figure.counted
        for one in rivals
    )


def describe_repeat(pair: Difference) -> Evidence:
    new, old = pair.new, pair.old
    added, size = pair.added - pair.near, len(new.terms) or 1
    verbs = [verb.term for verb in new.verbs]
    old_verbs = [verb.term for verb in old.verbs]
    pairs = set(pairwise(new.order))
    common_words = vocabulary().words if new.language == "en" else frozenset()
    same_figures = [f for f in new.figures for g in old.figures if equal(f, g) and kinship(f, g)]
    return {
        "share known": 1 - len(added) / size,
        "share of the old": 1 - len(pair.dropped) / (len(old.terms) or 1),
        "share known of its opening": 1 - len(added.intersection(new.order[:_OPENING])) / _OPENING,
        "share kept of the old opening": 1
        - len(pair.dropped.intersection(old.order[:_OPENING])) / _OPENING,
        "share of word pairs": len(pairs & set(pairwise(old.order))) / (len(pairs) or 1),
        "longest addition": min(6, len(pair.longest_addition)),
        "terms added": log(1 + len(added)),
        "shared terms besides names": log(1 + pair.common - len(pair.shared & new.names)),
        "rare terms added": min(3, len(added - new.names - common_words)),
        "names added": min(3, len(pair.new_names)),
        "subject is new": bool(new.order) and new.order[0] in added,
        "names on both sides": bool(pair.new_names and pair.dropped_names),
        "main verb is new": bool(verbs) and verbs[0] in added,
        "same main verb": bool(verbs and old_verbs)
        and not (verbs[0] in added or old_verbs[0] in pair.dropped),
        "verbs added": min(3, len(added.intersection(verbs))),
        "events added": min(2, len(added & EVENTS)),
        "figures added": min(2, len(_new_figures(pair))),
        "contrary or another": bool(pair.contrary) or contrasts.is_another_event(pair),
        "small word swapped": contrasts.swaps_a_small_word(pair),
        "no verb in common": set(verbs) <= added,
        "share known of its verbs": 1 - len(added.intersection(verbs)) / len(verbs) if verbs else 0,
        "share known of its end": 1 - len(added.intersection(new.order[-_OPENING:])) / _OPENING,
        "words swapped": min(2, sum(swap.tight for swap in pair.swaps)),
        "same figure": any(not figure.vague for figure in same_figures),
        "same date": bool(new.dates & old.dates),
        "date added": bool(new.dates - old.dates),
        "negation added": bool(new.negated & pair.added),
        "more certain": new.certainty > old.certainty or bool(pair.dropped & lexicon.UNDONE),
    }
