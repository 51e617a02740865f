"""Which published sentences no longer hold."""

from collections.abc import Sequence

from pnr_engine.facts import read_statement
from pnr_engine.facts.changes import find_changes
from pnr_engine.facts.difference import Difference
from pnr_engine.facts.figures import Figure
from pnr_engine.memory.ledger import Ledger, Report
from pnr_engine.memory.shelf import DictShelf
from pnr_engine.results import Bulletin, Told


def find_outdated(missed: Sequence[Bulletin], language: str) -> list[int]:
    """The sentences that a later one revises, and those that give a value since replaced.

    Each is named by its index among all the sentences of `missed`, which comes oldest first.
    """
    ledger = Ledger(DictShelf(), language)
    published = [(one.batch, sentence) for one in missed for sentence in one.sentences]
    for bulletin in missed:
        ledger.enter(bulletin.batch, [Report(sentence.text) for sentence in bulletin.sentences])
    overtaken = ledger.overtaken()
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


def _marks(figure: Figure) -> list[tuple[float, str]]:
    return [(figure.value, term) for term in ([figure.fate] if figure.fate else figure.context)]
