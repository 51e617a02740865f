"""Which published sentences no longer hold."""

from collections.abc import Sequence

from pnr_engine.facts import outdated_figures, read_statement
from pnr_engine.results import Bulletin, Told


def find_outdated(missed: Sequence[Bulletin], language: str) -> list[int]:
    """The sentences that a later one revises, and those that give a figure it replaced.

    Each is named by its index among all the sentences of `missed`, which comes oldest first.
    """
    revised: set[Told] = set()
    outdated: set[tuple[float, str]] = set()
    indices = []
    published = [(one.batch, sentence) for one in missed for sentence in one.sentences]
    for index, (batch, sentence) in reversed(list(enumerate(published))):
        figures = read_statement(sentence.text, language).figures if outdated else []
        if Told(batch, sentence.text) in revised or any(
            (figure.value, term) in outdated for figure in figures for term in figure.context
        ):
            indices.append(index)
        if sentence.revises:
            revised.add(sentence.revises)
            for figure in outdated_figures(sentence.text, sentence.revises.text, language):
                outdated.update((figure.value, term) for term in figure.context)
    return indices
