"""Where two sentences give the figure that the later one changes, so that it can be marked."""

import re

from pnr_engine.facts.changes import Change, find_changes
from pnr_engine.facts.difference import Difference
from pnr_engine.facts.figures import Figure, equal, kinship
from pnr_engine.facts.statement import Statement, read_statement

Span = tuple[int, int]


def changed_figures(before: str, now: str, language: str = "en") -> tuple[list[Span], list[Span]]:
    """The stretches of each sentence, in order. `now` is taken to revise `before`."""
    old, new = read_statement(before, language), read_statement(now, language)
    changes = list(find_changes(Difference(new, old))) or _unmatched(old, new)
    # Each old figure gives way to one new one.
    changes.sort(
        key=lambda change: (change.figure.counted != change.replaced.counted, -kinship(*change))
    )
    best = {change.replaced.at: change for change in reversed(changes)}
    pairs = [(_span(old, one.replaced), _span(new, one.figure)) for one in best.values()]
    return sorted({a for a, _ in pairs if a}), sorted({b for _, b in pairs if b})


def _unmatched(old: Statement, new: Statement) -> list[Change]:
    """The ledger knows of revisions that the two sentences alone do not show."""

    def own(ours: Statement, theirs: Statement) -> list[Figure]:
        current = [one for one in ours.figures if not (one.former or one.extra)]
        return [a for a in current if not any(equal(a, b) and not b.former for b in theirs.figures)]

    return [Change(a, b) for a in own(new, old) for b in own(old, new) if a.unit == b.unit][:1]


def _span(statement: Statement, figure: Figure) -> Span | None:
    """Tokens keep no place in their sentence, so they are looked for again."""
    ends = (one for at, one in statement.amounts.items() if at >= figure.at)
    last = next((one for one in ends if one.value == abs(figure.value)), None)
    if last is None:
        return None
    words = statement.words[figure.at : last.stop]
    earlier = sum(statement.words[at : at + len(words)] == words for at in range(figure.at))
    spelt = r"\W{0,3}".join(map(re.escape, statement.tokens[figure.at : last.stop]))
    pattern = rf"[$£€¥]?(?<![0-9A-Za-z])(?<![0-9][.,]){spelt}(?![0-9A-Za-z]|[.,][0-9])"
    found = list(re.finditer(pattern, statement.sentence, re.IGNORECASE))
    return found[min(earlier, len(found) - 1)].span() if found else None
