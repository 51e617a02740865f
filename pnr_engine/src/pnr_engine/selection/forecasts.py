"""Sentences that look forward to the batch's own day, which is over when the summary is read."""

import re
from collections import Counter

import numpy as np
from numpy.typing import NDArray

from pnr_engine.selection.context import Context
from pnr_engine.selection.table import Table

_WEEKDAY = re.compile(r" ((?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day)\b")
_AWAITS = re.compile(
    r" (?:will|(?:is|are) (?:\w+ly )?(?:expected|likely|due|set|scheduled|poised) to) "
    r"[^,.;]{0,80}?\b(\w+day|tonight)\b"
)
_OPENING_SENTENCES, _LEAST_REPORTS, _COUNTED_SENTENCES = 2, 2, 200


def find_overtaken(table: Table, context: Context) -> NDArray[np.bool_]:
    """The lines that await a day on which the batch's other articles report in the past tense."""
    awaited = [found and found[1] for found in map(_AWAITS.search, table.text.sentences)]
    if not any(awaited):
        return np.zeros(len(table), np.bool_)
    corpus, reported = context.corpus, Counter[str]()
    opens = (corpus.position < _OPENING_SENTENCES) & corpus.cleaned.kept
    for row in (corpus.old_count + opens[corpus.old_count :].nonzero()[0])[-_COUNTED_SENTENCES:]:
        if not _AWAITS.search(sentence := corpus.text.sentences[row]):
            reported.update(set(_WEEKDAY.findall(sentence)))
    past = [day for day, count in reported.most_common(1) if count >= _LEAST_REPORTS]
    return np.array([bool(past) and day in (*past, "today", "tonight") for day in awaited])
