from datetime import UTC, datetime, timedelta, timezone
from email.utils import format_datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pnr_service.errors import BadInputError
from pnr_service.model.dates import format_instant, parse_instant


@pytest.mark.parametrize(
    "spelling",
    [
        "2026-03-02T08:15:00Z",
        "2026-03-02t08:15:00z",
        "2026-03-02 08:15",
        " 2026-03-02T09:15:00+01:00 ",
        "2026-03-02 08:15:00 UTC",
        "2026-03-02, 08:15 AM, +0000 UTC",
        "2026/3/2 08:15",
        "2026.03.02 08:15",
        "2026年3月2日 08:15",
        "20260302T081500Z",
        "20260302081500",
        "202603020815",
        "Mon, 02 Mar 2026 08:15:00 GMT",
        "Mon, 2 Mar 2026 03:15:00 -0500",
        "Mon, 02 Mar 26 08:15 +0000 (UTC)",
        "Mon, 02 Mar 2026 03:15:00 EST",
        "Mon, 02 Mar 2026 10:15:00 CEST",
        "Mon, 02 Mar 2026 09:15:00 BST",
        "Mon, 02 Mar 2026 17:15:00 JST",
        "Mon Mar 02 2026 09:15:00 GMT+0100 (Central European Standard Time)",
        "Mon Mar  2 08:15:00 2026",
        "2 March 2026 10:15 GMT+2",
        "March 2nd, 2026 at 8:15 am",
        "02-Mar-26 08:15",
        1772439300,
        1772439300.0,
        "1772439300",
        1772439300000,
    ],
)
def test_spellings_of_one_instant(spelling):
    assert format_instant(parse_instant(spelling)) == "2026-03-02T08:15:00Z"


@pytest.mark.parametrize(
    ("spelling", "utc"),
    [
        ("March 2, 2026 9:15 PM ET", "03-03T02:15"),
        ("July 2, 2026 9:15 PM ET", "07-03T01:15"),
        ("2026-03-08 01:59 ET", "03-08T06:59"),
        ("2026-03-08 03:00 ET", "03-08T07:00"),
        ("2026-11-01 01:30 ET", "11-01T05:30"),
        ("2026-11-01 02:00 ET", "11-01T07:00"),
        ("9:15 a.m. ET, Thu July 2, 2026", "07-02T13:15"),
        ("July 2, 2026 at 9:15 a.m. E.T.", "07-02T13:15"),
        ("July 2, 2026 at 9am (pt)", "07-02T16:00"),
        ("2026-01-02T09:15:00PT", "01-02T17:15"),
        ("Thu, 02 Jul 2026 09:15:00 CT", "07-02T14:15"),
        ("2 Oct 2026 09:15 MT", "10-02T15:15"),
        ("2 July 2026 at 09:15 AT", "07-02T12:15"),
        ("2 July 2026 at 09:15", "07-02T09:15"),
        ("2 July 2026 at 9 am", "07-02T09:00"),
        ("2 July 2026 09:15 HT", "07-02T19:15"),
        ("2 January 2026 19:15 AET", "01-02T08:15"),
        ("2 July 2026 19:15 AET", "07-02T09:15"),
        ("July 2, 2026 9:15 AM Eastern", "07-02T13:15"),
        ("July 2, 2026 9:15 AM Pacific Time", "07-02T16:15"),
        ("July 2, 2026 9:15 AM Mountain Standard Time", "07-02T16:15"),
        ("July 2, 2026 9:15 AM -0500 ET", "07-02T14:15"),
    ],
)
def test_a_region_follows_its_daylight_saving(spelling, utc):
    assert format_instant(parse_instant(spelling)) == f"2026-{utc}:00Z"


@pytest.mark.parametrize(
    ("spelling", "day"),
    [
        ("2 March 2026", "2026-03-02"),
        ("20260302", "2026-03-02"),
        ("25/03/2026", "2026-03-25"),
        ("03/25/2026", "2026-03-25"),
        ("25. 3. 2026", "2026-03-25"),
        ("03/03/2026", "2026-03-03"),
    ],
)
def test_a_day_alone_is_its_midnight(spelling, day):
    assert format_instant(parse_instant(spelling)) == f"{day}T00:00:00Z"


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ("03/04/2026", "ambiguous"),
        ("3.4.2026 08:15", "ambiguous"),
        ("3. 4. 2026", "ambiguous"),
        ("03 04 2026", "ambiguous"),
        ("25/03/26", "ambiguous"),
        ("2026-03-02 08:15 IST", "unknown time zone IST"),
        ("2 March 2026 08:15 Central European Time", "cannot read"),
        ("March 2026", "lacks a day"),
        ("08:15", "lacks a day"),
        ("2026-13-02", "cannot read"),
        ("2026-02-30", "cannot read"),
        ("Mon, 31 Feb 2026 08:15:00 GMT", "cannot read the date 'Mon, 31 Feb"),
        ("yesterday", "cannot read"),
        (46083, "too small"),
        (1e30, "cannot read"),
        ("0001-01-01", "not between"),
        (float("nan"), "NaN"),
        (True, "text or a number"),
        ("9" * 5000, "at most"),
    ],
)
def test_refusals_name_the_cause(value, cause):
    with pytest.raises(BadInputError, match=cause):
        parse_instant(value)


@settings(derandomize=True, max_examples=100)
@given(st.integers(0, 4 * 10**9), st.integers(-48, 56))
def test_written_dates_read_back(seconds, quarter_hours):
    zone = timezone(timedelta(minutes=15 * quarter_hours))
    moment = datetime.fromtimestamp(seconds, UTC).astimezone(zone)
    for text in (format_datetime(moment), moment.isoformat(), format_instant(seconds)):
        assert parse_instant(text) == seconds


@settings(derandomize=True, max_examples=300)
@given(st.text("0123456789 :-+/.,TZMarGMTpm", max_size=30))
def test_any_text_is_read_or_refused(text):
    try:
        seconds = parse_instant(text)
    except BadInputError as error:
        assert str(error)
    else:
        assert parse_instant(format_instant(seconds, exact=True)) == pytest.approx(seconds)
