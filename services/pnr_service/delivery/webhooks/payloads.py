"""What a webhook's receiver gets: the body in either format, and its signature."""

import base64
import hmac
import html
from urllib.parse import quote

import msgspec

from pnr_service.errors import BadInputError
from pnr_service.model.documents import safe_link
from pnr_service.model.messages import Summary, SummarySentence
from pnr_service.model.wording import credit, span
from pnr_service.storage.webhooks import WebhookFormat

SECRET_PREFIX = "whsec_"

# Slack refuses a message of over 50 blocks, or with a text of over 3,000 characters.
_SLACK_SENTENCES = 23
_SLACK_CHARACTERS = 3000


def signing_key(secret: str) -> bytes:
    if not secret.startswith(SECRET_PREFIX):
        return secret.encode()
    try:
        return base64.b64decode(secret.removeprefix(SECRET_PREFIX), validate=True)
    except ValueError:
        raise BadInputError(f"a secret that starts with {SECRET_PREFIX} must be base64") from None


def signed_headers(secret: str, message_id: str, now: float, body: bytes) -> dict[str, str]:
    """The headers of the Standard Webhooks specification."""
    timestamp = str(int(now))
    signed = f"{message_id}.{timestamp}.".encode() + body
    signature = base64.b64encode(hmac.digest(signing_key(secret), signed, "sha256")).decode()
    return {
        "Content-Type": "application/json",
        "Webhook-Id": message_id,
        "Webhook-Timestamp": timestamp,
        "Webhook-Signature": f"v1,{signature}",
    }


def body_of(summary: Summary, style: WebhookFormat, timezone: str) -> bytes:
    return msgspec.json.encode(_slack_message(summary, timezone) if style == "slack" else summary)


def _slack_message(summary: Summary, timezone: str) -> dict[str, object]:
    heading = f"{summary.topic} · {span(summary.window, timezone)}"
    blocks: list[object] = [{"type": "header", "text": slack_text(heading, 150)}]
    for sentence in summary.sentences[:_SLACK_SENTENCES]:
        blocks += [slack_section(sentence.text), {"type": "context", "elements": _notes(sentence)}]
    if left_out := summary.sentences[_SLACK_SENTENCES:]:
        blocks.append(slack_section(" ".join(sentence.text for sentence in left_out)))
    if not summary.sentences:
        blocks.append(slack_section("Nothing new."))
    return {
        "text": slack_escaped(f"{heading}\n{summary.text or 'Nothing new.'}", _SLACK_CHARACTERS),
        "mrkdwn": False,
        "unfurl_links": False,
        "blocks": blocks,
    }


def _notes(sentence: SummarySentence) -> list[object]:
    notes: list[object] = [slack_text(credit(sentence))]
    link = html.escape(quote(safe_link(sentence.url) or "", safe="%/:?#@&+,;="), quote=False)
    if 0 < len(link) < _SLACK_CHARACTERS - 20:
        notes.append({"type": "mrkdwn", "text": f"<{link}|Read the source>", "verbatim": True})
    if sentence.revises:
        notes.append(slack_text(f"Before: {sentence.revises.text}"))
    return notes


def slack_section(text: str) -> dict[str, object]:
    return {"type": "section", "text": slack_text(text)}


def slack_text(text: str, limit: int = _SLACK_CHARACTERS) -> dict[str, object]:
    return {"type": "plain_text", "text": slack_escaped(text, limit), "emoji": False}


def slack_escaped(text: str, limit: int) -> str:
    escaped = html.escape(text, quote=False)
    if len(escaped) <= limit:
        return escaped
    cut = escaped[: limit - 1]
    return (cut[: cut.rindex("&")] if cut.rfind("&") > cut.rfind(";") else cut) + "…"
