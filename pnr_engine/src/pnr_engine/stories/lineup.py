"""Which of a batch's stories are reported."""

from collections.abc import Callable, Collection
from typing import Literal

import numpy as np

from pnr_engine.stories.grouping import Group, Grouping

Verdict = Literal["reported", "followed", "muted", "no_news", "no_room"]

# Each try is a whole summary, so a batch of old news must not try them all.
_TRIES_FOR_EACH_PLACE, _SPARE_TRIES = 3, 10
_CONSIDERED_FOR_EACH_TRY = 4
_UNRELATED_COSINE, _SAME_COSINE = 0.1, 0.4
_SPLINTER_SHARE = 0.2


def line_up(
    grouping: Grouping,
    places: int,
    tell: Callable[[Group], bool],
    *,
    followed: Collection[int] = (),
    muted: Collection[int] = (),
) -> dict[int, Verdict]:
    """The verdict on each row that got one. `tell` summarises a story, and says if it has news.

    Followed stories take their places first, and exceed them if they must.
    """
    groups = grouping.groups
    verdicts: dict[int, Verdict] = {one.row: "muted" for one in groups if one.row in muted}
    for group in groups:
        if group.row in followed:
            verdicts[group.row] = "followed" if tell(group) else "no_news"
    tries = _TRIES_FOR_EACH_PLACE * places + _SPARE_TRIES
    others = [one for one in groups if one.row not in verdicts][: _CONSIDERED_FOR_EACH_TRY * tries]
    rows = np.array([one.row for one in others], np.intp)
    scores, nearest = np.array([one.importance.score for one in others]), np.zeros(len(others))

    def discount_splinters(row: int) -> None:
        np.maximum(nearest, grouping.likeness.cosines(rows, np.full(len(rows), row)), out=nearest)

    for row, verdict in verdicts.items():
        if verdict != "no_news":
            discount_splinters(row)
        places -= verdict == "followed"
    for _ in range(min(tries, len(others))):
        if places <= 0:
            break
        # A side issue of a story that is told already should not crowd out another subject.
        shares = np.interp(nearest, (_UNRELATED_COSINE, _SAME_COSINE), (1.0, _SPLINTER_SHARE))
        best = int((scores * shares).round(3).argmax())
        group, scores[best] = others[best], -1.0
        verdicts[group.row] = "reported" if tell(group) else "no_news"
        if verdicts[group.row] == "reported":
            discount_splinters(group.row)
            places -= 1
    return verdicts
