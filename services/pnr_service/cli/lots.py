"""Dividing a replay's documents among processes. A topic's batches depend on each other, so it
stays whole."""

from collections import defaultdict
from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

from pnr_service.cli.machine import memory_limit, usable_cores
from pnr_service.model.documents import Document
from pnr_service.model.settings import Settings

# Work is reckoned in characters of text. These are what a document and a close cost beyond theirs.
_DOCUMENT_WORK, _CLOSE_WORK = 500, 15_000
# About what it costs to start a process.
_WORK_WORTH_A_JOB = 2_000_000
# So many that the processes end at about the same time, however wrong the reckoning.
_LOTS_PER_JOB = 16
_MOST_JOBS_UNASKED = 8
_JOB_BYTES, _JOB_BYTES_WITH_MODEL = 400e6, 800e6


class Plan(NamedTuple):
    jobs: int
    # The indices of each lot's documents, in order. The most work comes first.
    lots: list[list[int]]


def plan(documents: Sequence[Document], settings: Settings, jobs: int | None) -> Plan:
    """With no `jobs`, as many as pay and as the machine allows."""
    by_topic = defaultdict(list)
    for index, document in enumerate(documents):
        by_topic[document.topic].append(index)
    window = settings.window_seconds
    work = {name: _work([documents[i] for i in own], window) for name, own in by_topic.items()}
    jobs = jobs or min(_jobs_that_pay(list(work.values())), _jobs_that_fit(settings))
    enough = sum(work.values()) / (jobs * _LOTS_PER_JOB)
    lots: list[list[int]] = []
    filled = enough
    for name in sorted(work, key=work.__getitem__, reverse=True):
        if filled >= enough:
            lots.append([])
            filled = 0
        lots[-1] += by_topic[name]
        filled += work[name]
    return Plan(max(1, min(jobs, len(lots))), list(map(sorted, lots)))


def _work(documents: Sequence[Document], window_seconds: int) -> int:
    windows = {(one.published or 0) // window_seconds for one in documents}
    return sum(len(one.text) + _DOCUMENT_WORK for one in documents) + _CLOSE_WORK * len(windows)


def _jobs_that_pay(work: Sequence[int]) -> int:
    """Nothing ends before the largest topic does, so the others need only keep up with it."""
    largest, total = max(work, default=0), sum(work)
    if total - largest < _WORK_WORTH_A_JOB / 2:
        return 1
    return max(2, min(ceil(total / largest), total // _WORK_WORTH_A_JOB))


def _jobs_that_fit(settings: Settings) -> int:
    each = _JOB_BYTES if settings.model == "none" else _JOB_BYTES_WITH_MODEL
    return max(1, int(min(usable_cores(), memory_limit() / each, _MOST_JOBS_UNASKED)))
