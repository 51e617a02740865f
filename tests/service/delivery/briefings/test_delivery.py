"""Nothing lost and nothing doubled, on the way to a real mail server and to a webhook."""

import json

import pytest

from pnr_service.delivery.briefings.sender import BriefingSender
from pnr_service.storage.briefings import KEPT_REFUSED, LEASE_SECONDS
from tests.service.desk import ANA, BEN, CAI, Desk
from tests.service.mail_server import text_of
from tests.service.story import FERRIES, FIRE, article, work
from tests.waiting import eventually


def test_a_refusal_is_shown_and_retried_and_stops_no_other_address(backend, smtp):
    desk = Desk(backend, smtp.mailer(), emails=[ANA, BEN, CAI])
    smtp.answers = {ANA: "550 5.1.1 No such user", BEN: "451 4.7.1 Greylisted, come back"}
    work(backend, article(FIRE))
    desk.next_edition()
    assert [mail["To"] for mail in smtp.mails] == [CAI]
    first, second = desk.briefing.troubles
    assert ANA in first and first.endswith("answered 550 5.1.1 No such user")
    assert BEN in second and second.endswith("answered 451 4.7.1 Greylisted, come back")

    del smtp.answers[BEN]
    desk.wait(4)
    assert len(smtp.asked) == 3
    desk.wait(1)
    assert [mail["To"] for mail in smtp.mails] == [CAI, BEN]
    desk.set(emails=[BEN, CAI])
    assert desk.briefing.deliveries == ()


@pytest.mark.parametrize("answer", ["554 5.7.1 Relaying denied", "421 4.3.2 Shutting down"])
def test_editions_outlast_a_server_that_refuses_for_days(scratch, smtp, answer):
    desk = Desk(scratch, smtp.mailer(), emails=[ANA])
    smtp.answers[ANA] = answer
    for day, text in enumerate((FIRE, FERRIES), 1):
        work(scratch, article(text, day))
        desk.next_edition()
    smtp.answers.clear()
    assert desk.sender.send_now("morning").outcome == "retried"
    first, second = map(text_of, smtp.mails)
    assert FIRE in first and FERRIES in second


def test_an_unknown_address_is_not_owed_editions_for_ever(scratch, smtp):
    desk = Desk(scratch, smtp.mailer(), emails=[ANA])
    smtp.answers[ANA] = "550 No such user"
    for _ in range(KEPT_REFUSED + 2):
        desk.next_edition()
    assert len(desk.briefing.deliveries) == KEPT_REFUSED


def test_addresses_on_which_the_server_hangs_do_not_starve_another(scratch, smtp):
    desk = Desk(scratch, smtp.mailer(deadline_seconds=1), emails=[ANA, BEN, CAI])
    smtp.answers = {ANA: None, BEN: None}
    desk.next_edition()
    assert any("did not answer within 1 s" in trouble for trouble in desk.briefing.troubles)
    smtp.answers = dict.fromkeys([ANA, BEN], "451 Later")
    smtp.asked.clear()
    BriefingSender(scratch, smtp.mailer(), clock=lambda: desk.now + 60).work_due()
    assert smtp.asked[-1] != CAI
    assert [mail["To"] for mail in smtp.mails] == [CAI]


def test_a_process_with_no_mail_server_leaves_mail_to_one_that_has(scratch, smtp):
    desk = Desk(scratch, emails=[ANA])
    desk.next_edition()
    assert "PNR_SMTP" in desk.briefing.troubles[0]
    BriefingSender(scratch, smtp.mailer(), clock=lambda: desk.now).work_due()
    assert (len(smtp.mails), desk.briefing.troubles) == (1, [])


def test_after_a_kill_between_sending_and_recording_the_repeat_has_the_same_id(
    installation, backend, smtp
):
    desk = Desk(backend, smtp.mailer(), emails=[ANA, BEN], days="never")
    work(backend, article(FIRE))
    installation.environment |= smtp.environment
    process = installation.start("briefing", "send", "morning")
    smtp.on_mail = lambda: smtp.to(BEN) and (process.kill(), process.wait())
    eventually(lambda: process.poll() is not None)
    work(backend, article(FERRIES))
    desk.wait(desk.briefing.leased_until - desk.now - LEASE_SECONDS / 2)
    assert len(smtp.mails) == 2
    desk.wait(LEASE_SECONDS)
    first, repeat = smtp.to(BEN)
    assert (first["Message-ID"], text_of(first)) == (repeat["Message-ID"], text_of(repeat))
    assert len(smtp.to(ANA)) == 1


def test_a_webhook_gets_the_edition_signed_and_holds_up_no_mail(scratch, smtp, site):
    desk = Desk(scratch, smtp.mailer(), emails=[ANA], webhook=site.serve("/hook", status=500))
    work(scratch, article(FIRE))
    edition = desk.next_edition()
    assert len(smtp.mails) == 1
    assert "500" in desk.briefing.troubles[0]
    site.serve("/hook", status=204)
    desk.wait(5)
    failed, taken = site.hits("/hook")
    assert failed.headers["Webhook-Id"] == taken.headers["Webhook-Id"] == edition.id
    assert taken.headers["Webhook-Signature"].startswith("v1,")
    assert json.loads(taken.body)["text"] == FIRE


def test_a_chat_is_not_sent_again_the_parts_that_it_has(scratch, site):
    statuses = iter([204, 429, 204, 204, 204])
    url = site.serve("/chat", lambda _: (next(statuses), {"Retry-After": "30"}, b""))
    desk = Desk(scratch, webhook=url, webhook_format="discord")
    for topic, text in (("harbour", FIRE), ("islands", FERRIES)):
        work(scratch, article(text, topic=topic, url="https://coast.example/" + "a" * 1400))
    work(
        scratch,
        article(
            "Bakers in Dunmere went on strike over pay on Monday.",
            topic="pay",
            url="https://coast.example/" + "b" * 1400,
        ),
    )
    desk.next_edition()
    desk.wait(29)
    assert len(site.hits("/chat")) == 2
    desk.wait(1)
    first, refused, second = (request.body for request in site.hits("/chat"))
    assert first != refused == second
    assert desk.briefing.deliveries == ()
