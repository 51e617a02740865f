"""One mail, through a real SMTP server."""

import dataclasses
import socket
from contextlib import closing

import pytest

from pnr_service.delivery.mail import Mail, Mailer, MailError
from pnr_service.errors import BadInputError
from tests.service.desk import ANA, BEN
from tests.service.mail_server import PASSWORD, SENDER, MailServer, text_of

MAIL = Mail(id="1", time=0, subject="Hafen: Brände", text=".\nZwölf\n", html="<p>Zwölf</p>\n")


@pytest.mark.parametrize("scheme", ["smtp", "smtp+starttls", "smtps"])
def test_a_mail_has_text_and_html_and_a_lasting_id(mail_certificate, scheme):
    with closing(MailServer(mail_certificate, scheme)) as server:
        for to in (ANA, ANA, BEN):
            server.mailer().send(MAIL, to)
    first, again, other = server.mails
    assert first.get_content_type() == "multipart/alternative"
    assert (text_of(first), text_of(first, "html")) == (MAIL.text, MAIL.html)
    assert (first["Subject"], first["From"]) == (MAIL.subject, SENDER)
    assert first["Message-ID"] == again["Message-ID"] != other["Message-ID"]


@pytest.mark.parametrize(
    "subject", ["Fire\r\nBcc: eve@harbour.example", "=?utf-8?q?Fire=0D=0ABcc:_eve?=", "A\x85B: c"]
)
def test_a_subject_adds_no_header(smtp, subject):
    smtp.mailer().send(MAIL, ANA)
    smtp.mailer().send(dataclasses.replace(MAIL, subject=subject), ANA)
    assert smtp.mails[1].keys() == smtp.mails[0].keys()
    assert len(smtp.mails[1]["Subject"].splitlines()) == 1


def test_a_password_need_not_be_ascii(smtp):
    smtp.password = "clé à molette"
    smtp.mailer(password=smtp.password).send(MAIL, ANA)
    assert len(smtp.mails) == 1


def test_a_refused_login_is_quoted_without_the_password(smtp):
    smtp.password = "another"
    with pytest.raises(MailError, match=r"535 5\.7\.8 \*\*\* is not the password"):
        smtp.mailer().send(MAIL, ANA)
    assert PASSWORD not in repr(smtp.mailer())


def test_no_login_goes_to_an_untrusted_server_or_one_without_starttls(smtp, mail_certificate):
    with pytest.raises(MailError, match="is not trusted"):
        smtp.mailer(tls=None).send(MAIL, ANA)
    with closing(MailServer(mail_certificate, "smtp")) as bare:
        with pytest.raises(MailError, match="STARTTLS"):
            bare.mailer(scheme="smtp+starttls").send(MAIL, ANA)
        assert bare.asked == smtp.asked == []


def test_a_server_that_never_greets_is_given_up(smtp):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        mailer = smtp.mailer(port=silent.getsockname()[1], deadline_seconds=0.1)
        with pytest.raises(MailError, match=r"did not answer within 0\.1 s"):
            mailer.send(MAIL, ANA)


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("smtp://mail.example", ("mail.example", 25, "", "")),
        (" SMTPS://me:a%40b@mail.example/\n", ("mail.example", 465, "me", "a@b")),
        (
            "smtp+starttls://me@x.example:a@b/c#d@[::1]:2525",
            ("::1", 2525, "me@x.example", "a@b/c#d"),
        ),
    ],
)
def test_the_url_is_read_as_people_type_it(url, expected):
    mailer = Mailer.of(url, SENDER)
    assert (mailer.host, mailer.port, mailer.user, mailer.password) == expected


@pytest.mark.parametrize(
    "url", ["me:hunter2@mail.example", "http://me:hunter2@mail", "smtp://me:hunter2@mail:99999"]
)
def test_a_bad_url_is_not_repeated(url):
    with pytest.raises(BadInputError, match="PNR_SMTP must look like") as refusal:
        Mailer.of(url, SENDER)
    assert "hunter2" not in str(refusal.value)
