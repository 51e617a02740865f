"""The ninth stage: the main event, and then what covers most of the batch in the words left."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pnr_engine.arrays import Indices, mask
from pnr_engine.results import Floats
from pnr_engine.selection import verdicts
from pnr_engine.selection.context import Context
from pnr_engine.selection.coverage import best_subset, shared_weights
from pnr_engine.selection.forecasts import find_overtaken
from pnr_engine.selection.judge import unfit
from pnr_engine.selection.main_event import main_event_odds
from pnr_engine.selection.table import Table

_MAIN_FIT_POWER = 2.0
_FEWEST_WORDS = 15
# The likeliest line is the main event on two days in three, so the others' odds count too.
_EVENT_WORTH = 1.0
_UNASKED_SHARE = 0.3
_OVERTAKEN_SHARE = 0.2
_DEPTH_SCALE, _DEPTH_POWER = 10, 0.6


class Worth(NamedTuple):
    """What each line covers of the batch, and what each two cover twice."""

    values: Floats
    overlaps: Floats

    def beside(self, chosen: list[int]) -> Floats:
        """What each line adds to the chosen ones, itself apart."""
        added: Floats = self.values - self.overlaps[chosen].sum(axis=0)
        return added


def choose(table: Table, context: Context) -> Table:
    """Adds `chosen`, `main`, and the `value` and `overlaps` that the choice was made by."""
    late = context.late[table["row"]]
    is_open = table.is_open
    free = is_open & (table["follows"] < 0)
    revising = mask(len(table), list(table.revises))
    sendable = free & (table["sendable"] | revising)

    weights = np.where(revising, context.recipe.revision_boost, 1.0)
    overtaken = find_overtaken(table, context)
    weights[overtaken] *= _OVERTAKEN_SHARE
    # Deep in an article, reports retell the days before.
    weights /= (1 + context.corpus.position[table["row"]] / _DEPTH_SCALE) ** _DEPTH_POWER
    leading = free & (table["may_lead"] | revising)
    current = leading & ~late & ~overtaken
    odds = _odds(table, context, weights * (current if current.any() else leading))
    worth = _worth(table, context, weights * (1 + _EVENT_WORTH * np.sqrt(odds)))
    main = [int(odds.argmax())] if odds.any() else []
    chosen = main.copy()
    # A brief's doubtful sentences, and then old news, get only the room that is left.
    sure = sendable & ((table["fit"] >= context.recipe.least_fit) | revising)
    for tier in (sure & ~late, sendable & ~sure & ~late, sendable & late):
        chosen += _fill(table, context, worth, chosen, tier)
    for line in (is_open & ~free).nonzero()[0].tolist():
        if table["follows"][line] in chosen and _has_room(table, context, chosen)[line]:
            chosen.append(line)

    table = table.adding(
        chosen=mask(len(table), chosen),
        main=mask(len(table), main),
        value=worth.values,
        overlaps=worth.overlaps,
    )
    left = (is_open & ~sure & ~table["chosen"]).nonzero()[0].tolist()
    decided = unfit(table, context, left)
    decided |= {line: verdicts.CHOSEN if free[line] else verdicts.FOLLOWS for line in chosen}
    return table.deciding(decided | dict.fromkeys(main, verdicts.MAIN_EVENT))


def _worth(table: Table, context: Context, weights: Floats) -> Worth:
    # Under the root, what many sentences say outweighs what one of high rank does.
    credit = np.sqrt(np.maximum(context.ranks, 0.0))
    shared = shared_weights(context.corpus, credit, table.text)
    fit = np.where(table["follows"] < 0, table["fit"], 1 - table["minor"])
    values = np.ceil((shared.diagonal() + 1) * fit * weights)
    overlaps = np.floor(shared * np.minimum.outer(fit, fit))
    np.fill_diagonal(overlaps, 0.0)
    return Worth(values, overlaps)


def _odds(table: Table, context: Context, weights: Floats) -> Floats:
    """Each line's claim to come first, against the best one's. One with no weight has none."""
    if not (weights.any() and context.recipe.main_event):
        return np.zeros(len(table))
    if np.count_nonzero(weights) == 1:
        return np.sign(weights)
    scores = main_event_odds(table, context) * table["fit"] ** _MAIN_FIT_POWER
    scores /= np.maximum(table["words"], _FEWEST_WORDS)
    # A subscriber's query outweighs what the outlets lead with.
    relevance = np.sqrt(context.relevance[table["row"]])
    scores *= _UNASKED_SHARE + relevance / (relevance.max() or 1.0)
    scores = (scores + 1e-12) * weights
    odds: Floats = scores / scores.max()
    return odds


def _has_room(table: Table, context: Context, chosen: list[int]) -> NDArray[np.bool_]:
    fits = table["words"] <= context.options.words - table["words"][chosen].sum()
    free: NDArray[np.bool_] = fits & ~table["rivals"][chosen].any(axis=0)
    free[chosen] = False
    return free


def _fill(
    table: Table, context: Context, worth: Worth, chosen: list[int], tier: NDArray[np.bool_]
) -> list[int]:
    if not tier.any():
        return []
    lines: Indices = (tier & _has_room(table, context, chosen)).nonzero()[0]
    room = context.options.words - int(table["words"][chosen].sum())
    words, rivals = table["words"][lines], table["rivals"][lines][:, lines]
    added: list[int] = []
    if context.recipe.coverage and (words.sum() > room or rivals.any()):
        overlaps = worth.overlaps[lines][:, lines]
        added = best_subset(worth.beside(chosen)[lines], overlaps, rivals, words, room)
    # Whole lines that differ in one name or figure share nearly all their word pairs.
    room -= int(words[added].sum())
    for index, length in enumerate(words.tolist()):
        if length <= room and index not in added and not rivals[index, added].any():
            added.append(index)
            room -= length
    return [lines.item(index) for index in added]
