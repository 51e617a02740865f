"""The default method's selection. Each stage takes the table of candidates and returns the next.

shortlist → situate → glance → trim → describe → judge → screen → link rivals → choose → order
"""

from pnr_engine.selection import verdicts
from pnr_engine.selection.choose import choose
from pnr_engine.selection.context import Context
from pnr_engine.selection.describe import describe
from pnr_engine.selection.embed import embed
from pnr_engine.selection.glance import glance
from pnr_engine.selection.judge import judge
from pnr_engine.selection.order import order
from pnr_engine.selection.outlets import credited
from pnr_engine.selection.rivals import link_rivals
from pnr_engine.selection.screen import screen
from pnr_engine.selection.shortlist import order_rows, shortlist
from pnr_engine.selection.situate import situate
from pnr_engine.selection.table import Table
from pnr_engine.selection.trim import trim_lines
from pnr_engine.selection.verdicts import Considered, Selection

_LEAST_LINES, _MOST_LINES = 40, 640
_LINES_A_WORD = 0.4
_NO_NEWS = ("told", "seen", "superseded", "off_query")
_EXPLAINED_FURNITURE = 20


def select(context: Context, *, chronological: bool = False) -> Selection:
    table = candidates(context)
    if table is None:
        return Selection([], _furniture(context))
    if not len(table.open):
        return Selection([], _considered(table, context))
    for stage in (link_rivals, choose):
        table = stage(table, context)
    return _read_off(order(table, context, chronological=chronological), context)


def candidates(context: Context) -> Table | None:
    """The screened table. It grows for as long as what was told keeps it short of news."""
    rows, budget = order_rows(context), context.options.words
    if not len(rows):
        return None
    size = min(max(_LEAST_LINES, round(budget * _LINES_A_WORD)), _MOST_LINES)
    while True:
        table = shortlist(context, rows, size)
        for stage in (situate, glance, trim_lines, describe, embed, judge, screen):
            table = stage(table, context)
        news = (table["words"] * table["sendable"])[table.open].sum()
        known = sum(verdict.code in _NO_NEWS for verdict in table.verdicts.values())
        listed = len(table) + len(table.passed_over)
        if size >= min(len(rows), _MOST_LINES) or news >= budget or known < listed / 3:
            return table
        size = min(4 * size, _MOST_LINES)


def _read_off(table: Table, context: Context) -> Selection:
    rows, texts = table["row"].tolist(), table.text.sentences
    picks = [
        credited(
            context.corpus,
            rows[line],
            texts[line],
            context.options.language,
            table.revises.get(line),
        )
        for line in sorted(table["chosen"].nonzero()[0].tolist(), key=table["place"].__getitem__)
    ]
    return Selection(picks, _considered(table, context))


def _considered(table: Table, context: Context) -> list[Considered]:
    rows, texts = table["row"].tolist(), table.text.sentences
    fits = table["fit"].tolist() if context.recipe.standalone else [None] * len(table)
    considered = [
        Considered(rows[line], texts[line], verdict, fits[line])
        for line, verdict in sorted(table.verdicts.items())
        if verdict is not verdicts.HAS_A_LEAD
    ]
    considered += table.passed_over
    considered.sort(key=lambda one: -context.ranks.item(one.row))
    return considered + _furniture(context)


def _furniture(context: Context) -> list[Considered]:
    corpus = context.corpus
    rows = corpus.old_count + (~corpus.cleaned.kept[corpus.old_count :]).nonzero()[0]
    return [
        Considered(row, corpus.text.sentences[row], verdicts.FURNITURE)
        for row in rows[:_EXPLAINED_FURNITURE].tolist()
    ]
