"""Which published sentences no longer hold."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import repeat

from pnr_engine.facts import gist, has_figure, read_statement
from pnr_engine.facts.changes import find_changes
from pnr_engine.facts.difference import Difference
from pnr_engine.facts.figures import Figure
from pnr_engine.facts.places import same_place
from pnr_engine.facts.quantities import quantity_key
from pnr_engine.memory.ledger import Ledger, Report
from pnr_engine.memory.series import current_figures
from pnr_engine.memory.shelf import DictShelf
from pnr_engine.results import Bulletin, Told

_TALLY_LIFE_SECONDS = 3 * 86_400


def reports_of(bulletin: Bulletin) -> list[Report]:
    timed = zip(bulletin.sentences, bulletin.times or repeat(0.0), strict=False)
    return [Report(sentence.text, time) for sentence, time in timed]


def ledger_of(bulletins: Sequence[Bulletin], language: str) -> Ledger:
    ledger = Ledger(DictShelf(), language)
    for bulletin in bulletins:
        ledger.enter(bulletin.batch, reports_of(bulletin))
    return ledger


def find_overtaking(reports: Sequence[Report], ledger: Ledger) -> list[Told | None]:
    """For each report whose running figures are all behind the ledger's, the latest sentence."""
    found: list[Told | None] = []
    for findings in ledger.look_up(reports):
        is_behind = findings and all(one.standing == "stale" for one in findings)
        found.append(findings[0].head.mentions[-1].told if is_behind else None)
    return found


def find_outdated(missed: Sequence[Bulletin], ledger: Ledger) -> list[int]:
    """The sentences that a later one revises, and those that give a value since replaced.

    Each is named by its index among all the sentences of `missed`, which comes oldest first and
    is in the ledger.
    """
    language = ledger.language
    published = [(one.batch, sentence) for one in missed for sentence in one.sentences]
    reports = [report for bulletin in missed for report in reports_of(bulletin)]
    lagging = zip(reports, find_overtaking(reports, ledger), strict=True)
    overtaken = ledger.overtaken() | {report.text for report, later in lagging if later}
    overtaken |= _old_tallies(reports, language)
    revised: set[Told] = set()
    replaced: set[tuple[float, str]] = set()
    indices = []
    for index, (batch, sentence) in reversed(list(enumerate(published))):
        statement = read_statement(sentence.text, language)
        # A sentence on something else may still carry the old figure along.
        carried = any(
            not replaced.isdisjoint(_marks(one)) for one in statement.figures if not one.former
        )
        if Told(batch, sentence.text) in revised or sentence.text in overtaken or carried:
            indices.append(index)
        if sentence.revises:
            revised.add(sentence.revises)
            pair = Difference(statement, read_statement(sentence.revises.text, language))
            replaced.update(
                mark for change in find_changes(pair) for mark in _marks(change.replaced)
            )
    return indices[::-1]


def _old_tallies(reports: Sequence[Report], language: str) -> set[str]:
    """The ledger keeps two series apart when in doubt. Here, in doubt, an old total goes."""
    later: defaultdict[str, list[tuple[float, Figure]]] = defaultdict(list)
    old = set()
    for text, time, _ in sorted(reports, key=lambda report: -report.time):
        if not has_figure(text, gist(text, language)):
            continue
        statement = read_statement(text, language)
        if not (statement.running or statement.tally):
            continue
        for _, figure in current_figures(statement):
            if figure.fate and not figure.forecast:
                totals = later[quantity_key(figure)]
                since = (one for at, one in totals if at - time > _TALLY_LIFE_SECONDS)
                if any(_may_exceed(one, figure) for one in since):
                    old.add(text)
                totals.append((time, figure))
    return old


def _may_exceed(later: Figure, earlier: Figure) -> bool:
    if later.value <= earlier.value:
        return False
    ours, theirs = later.place, earlier.place
    return not (theirs and theirs.sure) or bool(ours and same_place(ours.terms, theirs.terms))


def _marks(figure: Figure) -> list[tuple[float, str]]:
    return [(figure.value, term) for term in ([figure.fate] if figure.fate else figure.context)]
