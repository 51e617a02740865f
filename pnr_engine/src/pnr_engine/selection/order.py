"""The last stage: the chosen lines in reading order, and why each other open line lost to them."""

import numpy as np

from pnr_engine.selection import verdicts
from pnr_engine.selection.context import Context
from pnr_engine.selection.table import Table
from pnr_engine.selection.verdicts import Verdict


def order(table: Table, context: Context, *, chronological: bool = False) -> Table:
    """Adds `place`, which is -1 for a line that is not printed."""
    chosen = table["chosen"].nonzero()[0].tolist()
    chosen.sort(key=lambda line: (table["row"][line], not table["headline"][line]))
    if not chronological:
        chosen = _in_reading_order(table, context, chosen)
    place = np.full(len(table), -1)
    place[chosen] = np.arange(len(chosen))
    lost = {int(line): _why_it_lost(table, context, chosen, line) for line in table.open}
    return table.adding(place=place).deciding(lost)


def _in_reading_order(table: Table, context: Context, chosen: list[int]) -> list[int]:
    """The main event; then article by article, the best first, and within each as written."""
    rows = table["row"]
    articles = context.corpus.article[rows]

    def importance(line: int) -> tuple[bool, bool, bool, float]:
        row = rows[line]
        rank = float(f"{context.ranks[row]:.9g}")
        return not table["main"][line], context.late[row], line not in table.revises, -rank

    def opens(line: int) -> bool:
        leans_on = table["follows"][line]
        return bool(table["main"][line] or (leans_on >= 0 and table["main"][leans_on]))

    places: dict[int, int] = {}
    for line in sorted(chosen, key=importance):
        places.setdefault(articles[line], len(places))
    unfinished = table.features["no_full_stop"]
    return sorted(chosen, key=lambda n: (not opens(n), places[articles[n]], unfinished[n]))


def _why_it_lost(table: Table, context: Context, chosen: list[int], line: int) -> Verdict:
    """It was fit to send and news, so it repeats a chosen line, or there was no room for both."""
    if (repeated := table["rivals"][line, chosen]).any():
        return verdicts.repeats(int(repeated.argmax()))
    late, words = context.late[table["row"]], table["words"]
    if late[line] and not late[chosen].any():
        return verdicts.LATE
    left = context.options.words - words[chosen].sum()
    adds = table["value"] - table["overlaps"][chosen].sum(axis=0)
    # What it would add in each chosen line's place, against what that line adds.
    instead = (adds[line] + table["overlaps"][line, chosen]) / np.maximum(adds[chosen], 1.0)
    replaceable = (words[line] <= left + words[chosen]) & ~table["main"][chosen]
    replaceable &= late[chosen] == late[line]
    if not replaceable.any():
        reason = f"needs {words[line]} words, more than it would get in place of any one sentence"
        return Verdict("did_not_fit", reason)
    nearest = int(np.where(replaceable, instead, -np.inf).argmax())
    share = max(0.0, instead[nearest])
    return Verdict(
        "outweighed", f"would add {share:.0%} of what sentence {nearest + 1} adds, in its place"
    )
