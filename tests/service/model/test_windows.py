import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pnr_service.errors import BadInputError
from pnr_service.model.dates import format_instant, parse_instant
from pnr_service.model.settings import Settings
from pnr_service.model.windows import window_at


@pytest.mark.parametrize(
    ("window", "zone", "instant", "start", "end"),
    [
        ("15m", "UTC", "2026-03-02T08:29:59", "2026-03-02T08:15", "2026-03-02T08:30"),
        ("1h", "UTC", "2026-03-02T09:00:00", "2026-03-02T09:00", "2026-03-02T10:00"),
        ("7d", "UTC", "2026-03-08T23:00:00", "2026-03-02T00:00", "2026-03-09T00:00"),
        ("3d", "UTC", "1970-01-04T10:00:00", "1970-01-02T00:00", "1970-01-05T00:00"),
        ("1h", "Asia/Kolkata", "2026-03-02T08:15:00", "2026-03-02T07:30", "2026-03-02T08:30"),
        ("1d", "Asia/Tokyo", "2026-03-02T16:00:00", "2026-03-02T15:00", "2026-03-03T15:00"),
        # The clocks change: a day of 23 hours, one of 25, and an hour that comes twice.
        ("1d", "Europe/Paris", "2026-03-29T12:00:00", "2026-03-28T23:00", "2026-03-29T22:00"),
        ("1d", "Europe/Paris", "2026-10-25T12:00:00", "2026-10-24T22:00", "2026-10-25T23:00"),
        ("1h", "Europe/Paris", "2026-10-25T01:30:00", "2026-10-25T01:00", "2026-10-25T02:00"),
        ("6h", "Europe/Paris", "2026-03-29T03:00:00", "2026-03-28T23:00", "2026-03-29T04:00"),
    ],
)
def test_boundaries_follow_the_zones_wall_clock(window, zone, instant, start, end):
    found = window_at(parse_instant(instant), Settings(window=window, timezone=zone))
    assert [format_instant(bound)[:16] for bound in found] == [start, end]


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(
    window=st.sampled_from(["1s", "15m", "1h", "90m", "2h", "8h", "1d", "7d"]),
    zone=st.sampled_from(["UTC", "America/New_York", "America/Havana", "Asia/Kathmandu"]),
    change=st.sampled_from(["2026-03-08T07:00", "2026-11-01T06:00"]),
    seconds=st.integers(-30_000, 30_000),
)
def test_windows_tile_time_across_a_change_of_the_clocks(window, zone, change, seconds):
    chosen, instant = Settings(window=window, timezone=zone), parse_instant(change) + seconds
    found = window_at(instant, chosen)
    assert found.start <= instant < found.end
    assert window_at(found.start, chosen) == window_at(found.end - 1, chosen) == found
    assert window_at(found.end, chosen).start == found.end


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"window": "7h"}, "must divide a day"),
        ({"window": "36h"}, "must divide a day"),
        ({"window": "0s"}, "must divide a day"),
        ({"window": "soon"}, "window: cannot read"),
        ({"window": "400d"}, "366 days"),
        ({"retain": "0d"}, "longer than zero"),
        ({"retain": "6M"}, "could be months or minutes; write 6mo or 6min"),
        ({"retain": "6m"}, "at least the window, 1 hour, but 6m is 6 minutes .for months"),
        ({"window": "7d", "retain": "3d"}, "at least the window"),
        ({"window": "1mo"}, "given in days"),
        ({"words": "x", "idle": "x"}, "^words must be between .*; idle: cannot read"),
        ({"words": 0}, "words must be between"),
        ({"words": "many"}, "words"),
        ({"method": "best"}, "method"),
        ({"language": "xx"}, "language"),
        ({"timezone": "../../etc/passwd"}, "unknown time zone"),
        ({"timezone": "Europe"}, "unknown time zone"),
        ({"query": "x" * 3000}, "2,000 characters"),
        ({"query": "\ud800"}, "query must be valid Unicode"),
        ({"colour": "red"}, "unknown setting 'colour'"),
    ],
)
def test_a_bad_setting_names_its_cause(changes, cause):
    with pytest.raises(BadInputError, match=cause):
        Settings().changed(changes)


def test_settings_are_read_as_people_type_them():
    typed = {"window": " 2 Days", "method": "PR-B", "words": "40", "query": " "}
    found = Settings(query="old").changed(typed)
    assert (found.window_seconds, found.method, found.words) == (172_800, "pr-b", 40)
    assert found.query is None


@pytest.mark.parametrize(("typed", "days"), [("6mo", 180), ("6 Months", 180), ("1Y", 365)])
def test_retention_may_be_in_months_or_years(typed, days):
    assert Settings().changed({"retain": typed}).retain_seconds == days * 86_400


def test_what_an_earlier_release_took_for_a_window_still_works():
    assert Settings().changed({"window": "15M"}).window_seconds == 900
    assert Settings().changed({"window": "180d", "retain": "90d"}).retain == "180d"
    assert Settings(window="1d", retain="6m").changed({"words": 5}).retain == "6m"


@pytest.mark.parametrize("typed", ["america/new_york", " AMERICA/New York "])
def test_a_time_zone_is_read_in_any_case(typed):
    assert Settings().changed({"timezone": typed}).timezone == "America/New_York"
