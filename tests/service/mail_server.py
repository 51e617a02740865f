"""A real SMTP server on loopback, which demands TLS and a login."""

import asyncio
import email
import email.policy
import ssl
import subprocess
import threading
from urllib.parse import quote

from aiosmtpd.smtp import SMTP, AuthResult

from pnr_service.delivery.mail import Mailer

USER, PASSWORD = "desk@harbour.example", "p@ss/w:rd #1"
SENDER = "Harbour desk <briefings@harbour.example>"


def make_certificate(folder):
    """One file, with the key and the certificate."""
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=mail"
    command += " -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out mail.pem"
    subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    path = folder / "mail.pem"
    path.write_text(path.read_text() + (folder / "key.pem").read_text())
    return path


class MailServer:
    """`answers` has what it says to some recipients instead of 250, where None is silence."""

    def __init__(self, certificate, scheme="smtp+starttls"):
        self.certificate, self.scheme, self.password = certificate, scheme, PASSWORD
        self.mails, self.answers, self.asked = [], {}, []
        # Called with each mail before the server acknowledges it.
        self.on_mail = lambda: None
        tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        tls.load_cert_chain(certificate)
        upgrade = {"tls_context": tls, "require_starttls": True, "auth_required": True}
        options = upgrade if scheme == "smtp+starttls" else {"auth_require_tls": False}
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        starting = self._loop.create_server(
            lambda: SMTP(self, hostname="mail", authenticator=self._check, **options),
            "127.0.0.1",
            0,
            ssl=tls if scheme == "smtps" else None,
        )
        self._server = asyncio.run_coroutine_threadsafe(starting, self._loop).result()
        self.port = self._server.sockets[0].getsockname()[1]

    def close(self):
        async def stop():
            self._server.close()
            for task in asyncio.all_tasks() - {asyncio.current_task()}:
                task.cancel()

        asyncio.run_coroutine_threadsafe(stop(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    @property
    def url(self):
        return f"{self.scheme}://{quote(USER)}:{quote(PASSWORD, safe='')}@127.0.0.1:{self.port}"

    @property
    def environment(self):
        trust = {"SSL_CERT_FILE": str(self.certificate)}
        return {"PNR_SMTP": self.url, "PNR_MAIL_FROM": SENDER} | trust

    def mailer(self, **changes):
        trust = {"tls": ssl.create_default_context(cafile=self.certificate)}
        return Mailer(**vars(Mailer.of(self.url, SENDER)) | trust | changes)

    def to(self, address):
        return [mail for mail in self.mails if mail["To"] == address]

    def _check(self, server, session, envelope, mechanism, login):
        if (login.login.decode(), login.password.decode()) == (USER, self.password):
            return AuthResult(success=True)
        words = f"535 5.7.8 {login.password.decode()} is not the password"
        return AuthResult(success=False, handled=False, message=words)

    async def handle_RCPT(self, server, session, envelope, address, options):
        self.asked.append(address)
        if (answer := self.answers.get(address, "250 OK")) is None:
            await asyncio.Event().wait()
        if answer.startswith("250"):
            envelope.rcpt_tos.append(address)
        return answer

    async def handle_DATA(self, server, session, envelope):
        assert session.authenticated
        mail = email.message_from_bytes(envelope.content, policy=email.policy.default)
        assert envelope.rcpt_tos == [mail["To"]]
        self.mails.append(mail)
        self.on_mail()
        return "250 OK"


def text_of(mail, kind="plain"):
    return mail.get_body([kind]).get_content().replace("\r\n", "\n")
