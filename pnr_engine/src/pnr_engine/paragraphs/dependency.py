"""The paper's test of context dependency: χ² at three levels, and the rule that compares them."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from itertools import pairwise
from typing import TypeVar

Term = TypeVar("Term", bound=Hashable)


def chi_square(count: float, expected: float) -> float:
    """Formula 1. Only an excess counts."""
    return (count - expected) ** 2 / expected if count > expected else 0.0


def deviations(contexts: Sequence[Counter[Term]]) -> dict[Term, float]:
    """Each term's standard deviation of χ² over the contexts (formulas 2 to 4)."""
    totals = pooled(contexts)
    grand_total = totals.total()
    values: defaultdict[Term, list[float]] = defaultdict(list)
    for context in contexts:
        size = context.total()
        for term, count in context.items():
            values[term].append(chi_square(count, totals[term] * size / grand_total))
    return {term: _deviation(found, len(contexts)) for term, found in values.items()}


def depends_on_context(term: Term, levels: Sequence[Mapping[Term, float]]) -> bool:
    """Formulas 5 and 6: the deviation rises from each level to the next wider one."""
    return all(narrow[term] < wide[term] - 1e-12 for narrow, wide in pairwise(levels))


def pooled(contexts: Sequence[Counter[Term]]) -> Counter[Term]:
    totals: Counter[Term] = Counter()
    for context in contexts:
        totals.update(context)
    return totals


def _deviation(values: list[float], contexts: int) -> float:
    """The contexts that lack the term all have a χ² of 0, and are not listed."""
    mean = sum(values) / contexts
    squares = sum((value - mean) ** 2 for value in values) + (contexts - len(values)) * mean**2
    return math.sqrt(squares / contexts)
