"""Whether a sentence says again what another said."""

from collections.abc import Callable, Collection
from math import log

from pnr_engine.facts import contrasts, lexicon
from pnr_engine.facts.difference import Difference
from pnr_engine.facts.figures import Figure, equal, kinship
from pnr_engine.facts.numbers import DAYS
from pnr_engine.facts.weights import Evidence, Judges

Cosine = Callable[[], float | None]  # None if it is not to be had
_END = 6  # terms
_SIZEABLE, _LARGE = 100, 1_000_000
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
    if contrasts.has_another_subject(pair) or contrasts.reports_another_event(pair):
        return False
    if any(_is_a_finding(figure, pair) for figure in _new_figures(pair)):
        return False
    if pair.is_plain and contrasts.swaps_a_word(pair):
        return False
    if contrasts.says_more(pair) or contrasts.sets_a_date(pair) or contrasts.swaps_roles(pair):
        return False
    if contrasts.is_elsewhere(pair):
        return False
    return None if pair.added else True


def _new_figures(pair: Difference) -> list[Figure]:
    return [one for one in pair.new.figures if not (one.former or _is_told(one, pair))]


def _is_a_finding(figure: Figure, pair: Difference) -> bool:
    """Casualties, money, shares and large amounts are news anywhere. Others may set a scene."""
    if pair.is_slight or figure.fate or figure.unit not in ("", DAYS):
        return True
    if figure.unit or figure.counted in lexicon.EXTENTS:
        return False
    return figure.value >= _LARGE if figure.vague else pair.is_plain or figure.value >= _SIZEABLE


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
    added, dropped = pair.added - pair.near, pair.dropped
    verbs, old_verbs = ([verb.term for verb in one.verbs] for one in (new, old))
    return {
        "share known": _share(new.terms, added),
        "share known of its verbs": _share(verbs, added),
        "share known of its end": _share(new.order[-_END:], added),
        "share kept": _share(old.terms, dropped),
        "share kept of the verbs": _share(old_verbs, dropped),
        "shared terms besides names": log(1 + pair.common - len(pair.shared & new.names)),
        "same main verb": bool(verbs and old_verbs)
        and not (verbs[0] in added or old_verbs[0] in dropped),
        "same figures": min(2, len(pair.same_values)),
        "same date": bool(new.dates & old.dates),
        "longest addition": min(6, len(pair.longest_addition)),
        "subject is new": bool(new.order) and new.order[0] in added,
        "names added": min(3, len(pair.new_names)),
        "another main verb": contrasts.has_another_verb(pair),
        "figure added": any(not one.vague for one in _new_figures(pair)),
        "another day": bool(new.days - old.days),
        "one is negated": bool(new.negated) != bool(old.negated),
        "certainty differs": new.certainty != old.certainty,
        "contrary or another": bool(pair.contrary) or contrasts.is_another_event(pair),
    }


def _share(terms: Collection[str], lone: set[str]) -> float:
    return 1 - len(lone.intersection(terms)) / len(terms) if terms else 0.0
