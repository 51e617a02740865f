"""Sending one mail through the server that PNR_SMTP names."""

import base64
import re
import smtplib
import socket
import ssl
import threading
from contextlib import closing, suppress
from dataclasses import dataclass, field
from email.headerregistry import Address
from email.message import EmailMessage
from email.utils import format_datetime, parseaddr
from typing import Literal, Self
from urllib.parse import unquote

import xxhash

from pnr_service.errors import BadInputError, PnrError
from pnr_service.model.briefings.plan import check_address
from pnr_service.model.dates import to_datetime
from pnr_service.model.escaping import plain

Scope = Literal["server", "address", "unknown"]

_PORTS = {"smtp": 25, "smtp+starttls": 587, "smtps": 465}
# The login ends at the last @, so that a password may be typed as it is.
_URL = re.compile(
    r"(?P<scheme>[\w+]+)://(?:(?P<user>[^:]*)(?::(?P<password>.*))?@)?"
    r"(?P<host>[\w.-]{1,253}|\[[\da-fA-F:.]+\])(?::(?P<port>\d{1,5}))?/?",
    re.ASCII,
)
_SHOWN_CHARACTERS = 300


class MailError(PnrError):
    """`scope` is whose fault it is. `is_refused` if the server calls the fault permanent."""

    def __init__(self, cause: str, scope: Scope = "server", *, is_refused: bool = False) -> None:
        super().__init__(cause)
        self.scope, self.is_refused = scope, is_refused


@dataclass(frozen=True, kw_only=True)
class Mail:
    """Mails of one `id` to one address have one Message-ID."""

    id: str
    time: float
    subject: str
    text: str
    html: str


@dataclass(frozen=True, kw_only=True)
class Mailer:
    scheme: str
    host: str
    port: int
    sender: Address
    user: str = field(default="", repr=False)
    password: str = field(default="", repr=False)
    # For all of one mail, from connecting to its acceptance.
    deadline_seconds: float = 30.0
    # By default the system's authorities, or those in SSL_CERT_FILE.
    tls: ssl.SSLContext | None = None

    @classmethod
    def of(cls, url: str, sender: str | None, password: str | None = None) -> Self:
        """Errors do not repeat the URL."""
        found = _URL.fullmatch(url.strip())
        scheme = found["scheme"].lower() if found else ""
        if not found or scheme not in _PORTS or int(found["port"] or 1) not in range(1, 2**16):
            raise BadInputError(
                "PNR_SMTP must look like smtp+starttls://user:password@mail.example.org:587, "
                "or start with smtps:// or smtp://"
            )
        if not sender:
            raise BadInputError("PNR_SMTP needs PNR_MAIL_FROM, the address that mail comes from")
        name, address = parseaddr(plain(sender))
        try:
            local, _, domain = check_address(address or sender).rpartition("@")
        except BadInputError as error:
            raise BadInputError(f"PNR_MAIL_FROM: {error}") from None
        return cls(
            scheme=scheme,
            host=found["host"].strip("[]"),
            port=int(found["port"] or _PORTS[scheme]),
            sender=Address(name, local, domain),
            user=unquote(found["user"] or ""),
            password=password or unquote(found["password"] or ""),
        )

    def send(self, mail: Mail, to: str) -> None:
        message, tls = self._message(mail, to), self.tls or ssl.create_default_context()
        seconds = self.deadline_seconds
        is_tls = self.scheme == "smtps"
        smtp = (
            smtplib.SMTP_SSL(timeout=seconds, context=tls)
            if is_tls
            else smtplib.SMTP(timeout=seconds)
        )
        # A socket's timeout is for one read, and a server may drip its answer.
        watch = threading.Timer(seconds, _hang_up, [smtp])
        watch.daemon = True
        watch.start()
        scope: Scope = "server"
        try:
            with closing(smtp):
                self._open(smtp, tls)
                scope = "unknown"
                smtp.send_message(message, self.sender.addr_spec, [to])
                with suppress(OSError):
                    smtp.quit()
        except (OSError, UnicodeError) as error:
            if not smtp.timeout or "timed out" in str(error):
                error = TimeoutError()
            raise self._explained(error, scope) from None
        finally:
            watch.cancel()

    def _open(self, smtp: smtplib.SMTP, tls: ssl.SSLContext) -> None:
        # The name to verify, which smtplib sets only if it connects before it can be watched.
        smtp._host = self.host  # type: ignore[attr-defined]
        code, words = smtp.connect(self.host, self.port)
        if code != 220:
            raise smtplib.SMTPConnectError(code, words)
        if self.scheme == "smtp+starttls":
            smtp.starttls(context=tls)
        if (self.user + self.password).isascii():
            if self.user:
                smtp.login(self.user, self.password)
            return
        # smtplib logs in only in ASCII.
        smtp.ehlo()
        code, words = smtp.docmd("AUTH", f"PLAIN {self._encoded_login}")
        if code != 235:
            raise smtplib.SMTPAuthenticationError(code, words)

    @property
    def _encoded_login(self) -> str:
        return _base64(f"\0{self.user}\0{self.password}")

    def _message(self, mail: Mail, to: str) -> EmailMessage:
        message = EmailMessage()
        # Or a name that looks like an encoded word would be decoded, line breaks and all.
        message["Subject"] = plain(mail.subject).replace("=?", "=\u200b?")
        message["From"], message["To"] = self.sender, to
        message["Date"] = format_datetime(to_datetime(mail.time))
        own = xxhash.xxh3_128_hexdigest(f"{mail.id} {to}".encode())
        message["Message-ID"] = f"<{own}@{self.sender.domain}>"
        message["Auto-Submitted"] = "auto-generated"
        message.set_content(mail.text, cte="quoted-printable")
        message.add_alternative(mail.html, subtype="html", cte="quoted-printable")
        return message

    def _explained(self, error: Exception, scope: Scope) -> MailError:
        server = f"the mail server {self.host}:{self.port}"
        match error:
            case smtplib.SMTPRecipientsRefused():
                code, words = next(iter(error.recipients.values()))
            case smtplib.SMTPResponseException():
                code, words = error.smtp_code, error.smtp_error  # type: ignore[assignment]
            case TimeoutError():
                return MailError(
                    f"{server} did not answer within {self.deadline_seconds:g} s", scope
                )
            case smtplib.SMTPNotSupportedError() if scope != "server":
                return MailError(f"{server} takes only ASCII addresses", "address", is_refused=True)
            case ssl.SSLCertVerificationError():
                return MailError(f"{server} is not trusted: {error.verify_message}")
            case _:
                cause = self._fit_to_show(getattr(error, "strerror", None) or str(error))
                return MailError(f"{server} failed: {cause}", scope)
        said = words.decode(errors="replace") if isinstance(words, bytes) else words
        is_local = isinstance(error, smtplib.SMTPRecipientsRefused | smtplib.SMTPDataError)
        return MailError(
            f"{server} answered {code} {self._fit_to_show(said)}",
            "address" if is_local else "server",
            is_refused=is_local and code >= 500,
        )

    def _fit_to_show(self, words: str) -> str:
        """A server may quote the login that it refuses."""
        if self.password:
            for secret in (self._encoded_login, _base64(self.password), self.password):
                words = words.replace(secret, "***")
        return plain(words)[:_SHOWN_CHARACTERS]


def _base64(text: str) -> str:
    return base64.b64encode(text.encode()).decode()


def _hang_up(smtp: smtplib.SMTP) -> None:
    """No time is left, which is how `send` tells this from a server that hung up."""
    smtp.timeout = 0
    with suppress(OSError):
        if connection := smtp.sock:
            connection.shutdown(socket.SHUT_RDWR)
