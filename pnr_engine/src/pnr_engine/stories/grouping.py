"""One batch sorted into stories, each with the evidence of its importance."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from pnr_engine.arrays import Indices, sums_by
from pnr_engine.meaning import Encoder
from pnr_engine.options import Options
from pnr_engine.results import Article, Floats
from pnr_engine.stories.cells import distinct
from pnr_engine.stories.importance import Importance, weigh
from pnr_engine.stories.likeness import Likeness
from pnr_engine.stories.linking import link
from pnr_engine.stories.profiles import Profiles, profile

_LATE_SECONDS = 86_400


class Group(NamedTuple):
    """A story that has articles in this batch."""

    row: int  # of the grouping's profiles
    articles: list[int]  # the most typical first
    importance: Importance


@dataclass(frozen=True, eq=False)
class Grouping:
    """`profiles` has every story, old or new. Live rows that share a row have proved the same."""

    groups: list[Group]  # the most important first
    profiles: Profiles
    rows_of_live: list[int]
    likeness: Likeness


def group_batch(
    articles: Sequence[Article],
    live: Profiles,
    options: Options,
    window: tuple[float, float],
    *,
    bound: Sequence[tuple[int, int]] = (),
    encoder: Encoder | None = None,
) -> Grouping:
    """`bound` is as for `link`: it counts through the live rows and then the articles."""
    fresh = profile(articles, options.language, encoder)
    late = fresh.last < window[0] - _LATE_SECONDS
    # An article from last month does not make its story a long-running one.
    times = fresh.last.clip(window[0] - _LATE_SECONDS)
    fresh = replace(fresh, first=times, last=times)
    linked = link(live, fresh, options.language, bound=bound)
    rows = linked.groups[len(live) :]
    members: dict[int, list[int]] = {}
    order = np.argsort(-_typicality(fresh, rows), kind="stable")
    for article, row in zip(order.tolist(), rows[order].tolist(), strict=True):
        members.setdefault(row, []).append(article)
    weighed = weigh(articles, live, fresh, linked, late, options, window[1] - window[0], encoder)
    groups = [Group(row, own, weighed[row]) for row, own in members.items()]
    groups.sort(key=lambda group: (-group.importance.score, -max(group.articles)))
    return Grouping(groups, linked.profiles, linked.groups[: len(live)].tolist(), linked.likeness)


def _typicality(fresh: Profiles, rows: Indices) -> Floats:
    """How much each article shares with the others of its story in this batch."""
    keys = rows[fresh.rows].astype(np.int64) << 32 | fresh.terms
    found, cells = distinct(keys)
    others = sums_by(cells, fresh.weights, len(found))[cells] - fresh.weights
    return sums_by(fresh.rows, fresh.weights * others, len(fresh)).round(6)
