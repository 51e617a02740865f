"""The pure batch rules."""

from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pnr_service.errors import BadDocumentError
from pnr_service.model import rules
from pnr_service.model.settings import Settings

HOUR = 3600
HOURLY = Settings(window="1h", idle="30s", retain="2d", max_documents=4)
NOW = 1000 * HOUR


def add(progress, published, arrival=NOW, sentences=1):
    placement = rules.place(progress, HOURLY, published, arrival)
    return rules.admit(
        progress, HOURLY, placement, arrival=arrival, sentences=sentences, is_copy=False
    )


@pytest.mark.parametrize(
    ("published", "time", "fit"),
    [
        (100 * HOUR, 100 * HOUR, "current"),
        (101 * HOUR - 0.5, 101 * HOUR - 0.5, "current"),
        (101 * HOUR, 101 * HOUR, "next"),
        (100 * HOUR - 1, 100 * HOUR - 1, "late"),
        (52 * HOUR, 52 * HOUR, "late"),
        (None, NOW, "next"),
        (NOW + HOUR, NOW, "next"),
        (NOW + HOUR + 1, 100 * HOUR + 60, "current"),
    ],
)
def test_placement(published, time, fit):
    assert rules.place(add(None, 100 * HOUR + 60), HOURLY, published, NOW) == (time, fit)


def test_a_document_older_than_the_retention_is_rejected():
    with pytest.raises(BadDocumentError, match=r"older than the topic retains \(2d"):
        rules.place(add(None, 100 * HOUR + 60), HOURLY, 52 * HOUR - 1, NOW)


def test_a_first_document_of_a_wrong_year_is_batched_at_its_arrival():
    assert add(None, 5 * NOW).window == (NOW, NOW + HOUR)


def test_the_clock_waits_for_both_the_windows_end_and_quiet():
    assert rules.due_at(add(None, NOW + 5, NOW + 10), HOURLY) == NOW + HOUR
    assert rules.due_at(add(None, NOW + 5, NOW + HOUR - 10), HOURLY) == NOW + HOUR + 20
    assert rules.due_at(rules.after_close(add(None, NOW), HOURLY, "flush"), HOURLY) is None


def test_the_clock_moves_time_on_unless_every_document_was_late():
    moved = rules.after_close(add(None, 100 * HOUR), HOURLY, "clock")
    assert (moved.time, moved.window) == (101 * HOUR, (101 * HOUR, 102 * HOUR))
    late = add(moved, 100 * HOUR)
    assert (late.open.late, late.window) == (1, moved.window)
    assert rules.after_close(late, HOURLY, "clock").window == moved.window


@pytest.mark.parametrize("closed_by", ["count", "flush"])
def test_the_next_batch_shares_the_window(closed_by):
    progress = add(None, 100 * HOUR)
    assert rules.after_close(progress, HOURLY, closed_by).window == progress.window


def test_the_sentence_limit_fills_a_batch():
    assert not rules.is_full(add(None, NOW, sentences=199_999).open, HOURLY)
    assert rules.is_full(add(None, NOW, sentences=200_000).open, HOURLY)


def test_a_new_window_runs_from_the_topics_time_to_its_next_boundary():
    progress = add(None, 100 * HOUR + 1000)
    closed = rules.after_close(progress, HOURLY, "clock")
    assert rules.rewindow(closed, Settings(window="1d")).window == (101 * HOUR, 120 * HOUR)
    shorter = rules.rewindow(progress, Settings(window="15m"))
    assert shorter.window == (100 * HOUR, 100 * HOUR + 1800)


EVENTS = st.lists(
    st.one_of(
        st.sampled_from(["clock", "flush", None]), st.integers(NOW - 80 * HOUR, NOW + 3 * HOUR)
    ),
    max_size=40,
)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(EVENTS)
def test_every_document_is_in_exactly_one_batch_and_windows_never_go_back(events):
    progress, batches, accepted = None, [], 0

    def close(closed_by):
        nonlocal progress
        if progress and progress.open:
            batches.append((progress.window, progress.open))
            progress = rules.after_close(progress, HOURLY, closed_by)

    for event in events:
        if isinstance(event, str):
            close(event)
            continue
        try:
            placement = rules.place(progress, HOURLY, event, NOW)
        except BadDocumentError:
            assert event < progress.window.start - 48 * HOUR
            continue
        if placement.fit == "next":
            close("window")
        progress, accepted = add(progress, event), accepted + 1
        assert progress.window.start <= progress.time < progress.window.end
        assert (placement.time < progress.window.start) == (placement.fit == "late")
        if rules.is_full(progress.open, HOURLY):
            close("count")
    close("flush")

    assert [number for _, tally in batches for number in tally.numbers] == list(range(accepted))
    assert all(0 < tally.documents <= HOURLY.max_documents for _, tally in batches)
    for (earlier, _), (later, _) in pairwise(batches):
        assert later == earlier or later.start >= earlier.end
