"""When editions go, against a controlled clock."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from pnr_service.delivery.briefings.issuing import commit_edition, upcoming
from pnr_service.errors import BadInputError
from pnr_service.model.briefings.plan import Plan
from pnr_service.model.dates import format_instant, parse_instant
from tests.service.desk import ANA, DAY, Desk, texts
from tests.service.mail_server import text_of
from tests.service.story import FERRIES, FIRE, SCHOOLS, article, work


@pytest.mark.parametrize(
    ("settings", "start", "times"),
    [
        ({"at": "7am"}, "03-27T12:00", ["03-28T06:00", "03-29T05:00", "03-30T05:00"]),
        ({"at": "02:30"}, "03-28T12:00", ["03-29T01:30", "03-30T00:30"]),
        ({"at": "02:30"}, "10-24T12:00", ["10-25T00:30", "10-26T01:30"]),
        ({"days": "Mon – Fri"}, "03-27T05:00", ["03-27T06:00", "03-30T05:00"]),
        (
            {"days": "monday", "timezone": "Asia/Tokyo"},
            "03-01T00:00",
            ["03-01T22:00", "03-08T22:00"],
        ),
    ],
)
def test_the_time_is_the_readers_across_clock_changes(settings, start, times):
    plan, now = Plan(timezone="Europe/Paris").changed(settings), parse_instant(f"2026-{start}Z")
    for expected in times:
        now = plan.next_time(now)
        assert format_instant(now) == f"2026-{expected}:00Z"


@pytest.mark.parametrize(
    "settings",
    [
        {"at": "25:00"},
        {"days": "workdays"},
        {"timezone": "Paris"},
        {"words": 0},
        {"emails": ["ana"]},
        {"emails": [f"{ANA}\r\nBcc: eve@harbour.example"]},
        {"hour": 7},
    ],
)
def test_a_bad_setting_is_refused(settings):
    with pytest.raises(BadInputError):
        Plan().changed(settings)


def test_addresses_may_be_pasted_from_a_mail_program():
    pasted = '"Ruiz, Ana" <ana@Harbour.example>; ben@bücher.example,\nana@harbour.example'
    assert Plan().changed({"emails": [pasted]}).emails == (ANA, "ben@xn--bcher-kva.example")


def test_an_edition_goes_on_time_and_one_covers_downtime(backend, smtp):
    friday = parse_instant("2026-03-27T05:00Z")
    desk = Desk(backend, smtp.mailer(), friday, emails=[ANA], timezone="Europe/Paris")
    work(backend, article(FIRE, 26))
    desk.wait(3599)
    assert smtp.mails == []
    desk.wait(1)
    desk.wait(3600)
    [mail] = smtp.mails
    assert mail["Subject"] == "Morning briefing, 27 March: Harbour"
    assert FIRE in text_of(mail) and FIRE in text_of(mail, "html")

    work(backend, article(FERRIES, 27), article(SCHOOLS, 29))
    desk.wait(3 * DAY)
    desk.wait(3600)
    assert len(smtp.mails) == 2
    assert set(texts(desk.editions[1])) == {FERRIES, SCHOOLS}
    assert desk.editions[1].window.start == desk.editions[0].window.end
    assert format_instant(desk.briefing.next_edition) == "2026-03-31T05:00:00Z"


def test_of_several_servers_one_sends(backend, smtp):
    desks = [Desk(backend, smtp.mailer(), emails=[ANA]) for _ in range(4)]
    work(backend, article(FIRE))
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda desk: desk.wait(DAY), desks))
    assert len(smtp.mails) == len(desks[0].editions) == 1


def test_a_server_that_was_slow_to_compile_issues_nothing(scratch):
    desk = Desk(scratch)
    work(scratch, article(FIRE))
    slow = upcoming(scratch, "morning", desk.now + DAY)
    desk.wait(DAY)
    assert commit_edition(scratch.store, slow, desk.now, hold=False) is None
    assert len(desk.editions) == 1


def test_another_change_keeps_an_edition_that_is_overdue(scratch):
    desk = Desk(scratch)
    desk.now += DAY
    desk.set(words=50)
    desk.wait(0)
    desk.set(days="never")
    desk.wait(9 * DAY)
    assert len(desk.editions) == 1
