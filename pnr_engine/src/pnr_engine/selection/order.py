"""The last stage: the chosen lines in reading order, and why each other open line lost to them."""

from collections.abc import Iterator

import numpy as np

from pnr_engine.selection import verdicts
from pnr_engine.selection.context import Context
from pnr_engine.selection.table import Table
from pnr_engine.selection.verdicts import Verdict


def order(table: Table, context: Context, *, chronological: bool = False) -> Table:
    """Adds `place`, which is -1 for a line that is not printed."""
    chosen = table["chosen"].nonzero()[0].tolist()
    chosen.sort(key=lambda line: (table["row"][line], not table["headline"][line]))
    if chosen[1:] and not chronological:
        chosen = _in_reading_order(table, context, chosen)
    place = np.full(len(table), -1)
    place[chosen] = np.arange(len(chosen))
    return table.adding(place=place).deciding(dict(_why_they_lost(table, context, chosen)))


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


def _why_they_lost(
    table: Table, context: Context, chosen: list[int]
) -> Iterator[tuple[int, Verdict]]:
    """Each is fit to send and news, so it repeats a chosen line, or there was no room for both."""
    if not (lines := table.open.tolist()):
        return
    late, words = context.late[table["row"]].tolist(), table["words"].tolist()
    left = context.options.words - sum(words[line] for line in chosen)
    overlaps, is_main = table["overlaps"][chosen], table["main"].tolist()
    adds = (table["value"] - overlaps.sum(axis=0)).tolist()
    for line, repeated in zip(lines, table["rivals"][lines][:, chosen].tolist(), strict=True):
        # What it would add in each chosen line's place, against what that line adds.
        instead = {
            place: (adds[line] + overlaps.item(place, line)) / max(adds[other], 1.0)
            for place, other in enumerate(chosen)
            if words[line] <= left + words[other]
            and late[other] == late[line]
            and not is_main[other]
        }
        if any(repeated):
            yield line, verdicts.repeats(repeated.index(True))
        elif late[line] and not any(late[other] for other in chosen):
            yield line, verdicts.LATE
        elif instead:
            nearest = max(instead, key=instead.__getitem__)
            yield line, verdicts.outweighed(nearest, max(0.0, instead[nearest]))
        else:
            yield line, verdicts.too_wordy(words[line])
