"""Telling a log that was cut from a broker that is behind the times."""

from pnr_service.ports import Span
from pnr_service.runtime import locating
from pnr_service.runtime.draining import drain
from tests.service.story import FIRE, article, causes, work


def test_one_answer_that_is_behind_the_store_is_not_taken_for_a_loss(scratch, monkeypatch):
    work(scratch, article(FIRE))
    spans, looks = scratch.log.spans, []

    def stale_at_the_second_look(streams):
        # A drain's first look sets its goal, and its second finds where to read.
        looks.append(streams)
        return dict.fromkeys(spans(streams), Span(0, 0)) if len(looks) == 2 else spans(streams)

    monkeypatch.setattr(locating, "_SECOND_LOOK_SECONDS", 0)
    monkeypatch.setattr(scratch.log, "spans", stale_at_the_second_look)
    drain(scratch)
    assert causes(scratch) == []
