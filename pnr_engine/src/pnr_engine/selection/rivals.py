"""The eighth stage: how the open lines stand to each other. Of two alike, one is enough."""

import numpy as np
from numpy.typing import NDArray

from pnr_engine.arrays import numbered
from pnr_engine.facts import (
    Relation,
    gist,
    has_figure,
    may_relate,
    much_alike,
    read_statement,
    relate,
)
from pnr_engine.results import Floats, Told
from pnr_engine.selection import verdicts
from pnr_engine.selection.context import Context
from pnr_engine.selection.coverage import in_common
from pnr_engine.selection.table import Table
from pnr_engine.text import is_content

_NEAREST, _LATEST = 5, 2
_LEAST_SHARE = 0.3
_UNCOMPARED_SHARE = 0.7  # past the nearest few, so much in common is taken for a repeat
# Two outlets' leads on one event share this much, and differ in more words than a revision does.
_RETOLD_SHARE, _RETOLD_DIFFERENCES = 0.45, 4
_RETOLD_COSINE = 0.72
_REVISER_FIT = 0.6  # of the fit of what it supersedes


def link_rivals(table: Table, context: Context) -> Table:
    """Adds `rivals`, a square of lines, and decides those that a later line supersedes."""
    corpus, lines = context.corpus, table.open
    rivals, superseded = np.zeros((len(table), len(table)), np.bool_), {}
    if len(lines) < 2:
        return table.adding(rivals=rivals)
    rows = table["row"][lines]
    lines = lines[np.lexsort((rows, corpus.times[rows]))]
    shares = _shares(table, context, lines)
    crowded = shares > _UNCOMPARED_SHARE
    fit, printable = table["fit"], table["may_lead"] | (table["follows"] >= 0)
    printable[list(table.revises)] = True
    for first, second in _pairs_to_compare(shares):
        earlier, later = lines.item(first), lines.item(second)
        may_supersede = fit[later] >= _REVISER_FIT * fit[earlier]
        if not (printable[earlier] and (printable[later] or may_supersede)):
            continue
        relation = _relation(table, context, earlier, later, shares[first, second])
        crowded[first, second] = crowded[second, first] = relation is Relation.REPEATS
        if relation is Relation.REVISES:
            if may_supersede:
                superseded[earlier] = verdicts.SUPERSEDED
            crowded[first, second] = crowded[second, first] = True
    rivals[lines[:, None], lines] = crowded
    # Two new values of one figure cannot both be printed, however they are worded.
    for same in _by_revised(table, context.options.language, lines.tolist()):
        rivals[np.ix_(same, same)] = True
    np.fill_diagonal(rivals, False)
    return table.adding(rivals=rivals).deciding(superseded)


def _by_revised(table: Table, language: str, lines: list[int]) -> list[list[int]]:
    """The lines that change one told sentence, apart if they count the dead and the injured."""
    found: dict[tuple[Told, str], list[int]] = {}
    for line in filter(table.revises.__contains__, lines):
        figures = read_statement(table.text.sentences[line], language).figures
        for fate in {figure.fate for figure in figures if figure.fate} or {""}:
            found.setdefault((table.revises[line], fate), []).append(line)
    return list(found.values())


def _shares(table: Table, context: Context, lines: NDArray[np.intp]) -> Floats:
    """For each two lines, how much of the lighter one's terms the other has, by their rarity."""
    text, vectors = table.text, context.corpus.vectors
    index = np.full(len(table), -1)
    index[lines] = np.arange(len(lines))
    words = (is_content(text.terms) & (index[text.rows] >= 0)).nonzero()[0]
    terms, columns = numbered(text.terms[words])
    holds = np.zeros((len(lines), len(terms)))
    holds[index[text.rows[words]], columns] = 1.0
    # Among a few sentences, every word that two share looks common.
    rarity = np.append(vectors.isf, 1.0)[vectors.vocabulary.searchsorted(terms)]
    weights = (rarity + max(0.0, 5 - np.log(context.corpus.size + 1))).round(3)
    shared = in_common(holds, weights)
    own = np.maximum(shared.diagonal(), 1e-9)
    shares: Floats = (shared / np.minimum.outer(own, own)).round(6)
    np.fill_diagonal(shares, 0.0)
    return shares


def _pairs_to_compare(shares: Floats) -> list[tuple[int, int]]:
    """Each line with the few most like it and the latest like it, so that cost stays linear."""
    pairs = set()
    for one, own in enumerate(shares.tolist()):
        alike = [other for other, share in enumerate(own) if share > _LEAST_SHARE]
        for other in sorted(alike, key=own.__getitem__)[-_NEAREST:] + alike[-_LATEST:]:
            pairs.add((min(one, other), max(one, other)))
    return sorted(pairs)


def _relation(table: Table, context: Context, earlier: int, later: int, share: float) -> Relation:
    language, texts = context.options.language, table.text.sentences
    old, new = texts[earlier], texts[later]
    meaning = context.meaning if table["encoded"][earlier] and table["encoded"][later] else None
    old_terms, new_terms = gist(old, language), gist(new, language)
    alike = share > _RETOLD_SHARE or (meaning and meaning.cosine(old, new) > _RETOLD_COSINE)
    differences = max(len(old_terms - new_terms), len(new_terms - old_terms))
    retold = alike and differences > _RETOLD_DIFFERENCES
    # Of so loose a pair, only a figure shows that one revises the other.
    settled = retold and not (has_figure(old, old_terms) and has_figure(new, new_terms))
    if settled or not may_relate(old_terms, new_terms):
        return Relation.REPEATS if retold else Relation.NEWS
    relation = relate(new, old, language, meaning)
    if relation is Relation.REVISES:
        first, second = context.corpus.article[table["row"][[earlier, later]]]
        return Relation.NEWS if first == second else relation
    if retold or relation is Relation.REPEATS:
        return Relation.REPEATS
    # The earlier may be a shorter form of the later.
    shorter = much_alike(old_terms, new_terms) and relate(old, new, language, meaning)
    return Relation.REPEATS if shorter is Relation.REPEATS else Relation.NEWS
