"""What a webhook's receiver gets: the body in either format, and its signature."""

import base64
import hmac
import html
from contextlib import suppress
from urllib.parse import quote

import msgspec
from msgspec.structs import replace

from pnr_service.errors import BadInputError
from pnr_service.model.documents import safe_link
from pnr_service.model.messages import Summary, SummarySentence, SummaryStory
from pnr_service.model.wording import credit, is_title, span, standing
from pnr_service.storage.webhooks import WebhookFormat

SECRET_PREFIX = "whsec_"

# Slack refuses a message of over 50 blocks, or with over 10 notes in one, or 3,000 characters.
_SLACK_SENTENCES, _SLACK_STORIES = 23, 16
_SLACK_NOTES = 10
_SLACK_CHARACTERS = 3000

_Stories = list[tuple[SummaryStory, list[SummarySentence]]]


def signing_key(secret: str) -> bytes:
    if not secret.startswith(SECRET_PREFIX):
        return secret.encode()
    try:
        return base64.b64decode(secret.removeprefix(SECRET_PREFIX), validate=True)
    except ValueError:
        raise BadInputError(f"a secret that starts with {SECRET_PREFIX} must be base64") from None


def standard_key(secret: str) -> bytes | None:
    """The key that Standard Webhooks libraries make of a secret, where it is not `signing_key`."""
    if not secret.startswith(SECRET_PREFIX):
        with suppress(ValueError):
            return base64.b64decode(
                secret.rstrip("=") + "=" * (-len(secret.rstrip("=")) % 4), validate=True
            )
    return None


def signed_headers(
    secret: str, message_id: str, now: float, body: bytes, *, both_ways: bool = False
) -> dict[str, str]:
    """The headers of the Standard Webhooks specification, which allows several signatures."""
    timestamp = str(int(now))
    signed = f"{message_id}.{timestamp}.".encode() + body
    keys = [signing_key(secret)]
    if both_ways and (decoded := standard_key(secret)):
        keys.insert(0, decoded)
    signatures = (base64.b64encode(hmac.digest(key, signed, "sha256")).decode() for key in keys)
    return {
        "Content-Type": "application/json",
        "Webhook-Id": message_id,
        "Webhook-Timestamp": timestamp,
        "Webhook-Signature": " ".join(f"v1,{signature}" for signature in signatures),
    }


def body_of(summary: Summary, style: WebhookFormat, timezone: str) -> bytes:
    return msgspec.json.encode(_slack_message(summary, timezone) if style == "slack" else summary)


def _slack_message(summary: Summary, timezone: str) -> dict[str, object]:
    heading = f"{summary.topic} · {span(summary.window, timezone)}"
    blocks: list[object] = [{"type": "header", "text": slack_text(heading, 150)}]
    stories = [(story, sentences) for story, sentences in summary.sections if story]
    blocks += _story_blocks(stories) if stories else _sentence_blocks(summary.sentences)
    text = f"{heading}\n{_as_text(stories) or summary.text or 'Nothing new.'}"
    return {
        "text": slack_escaped(text, _SLACK_CHARACTERS),
        "mrkdwn": False,
        "unfurl_links": False,
        "blocks": blocks,
    }


def _sentence_blocks(sentences: list[SummarySentence]) -> list[object]:
    blocks: list[object] = []
    for sentence in sentences[:_SLACK_SENTENCES]:
        blocks += [slack_section(sentence.text), {"type": "context", "elements": _notes(sentence)}]
    if left_out := sentences[_SLACK_SENTENCES:]:
        blocks.append(slack_section(" ".join(sentence.text for sentence in left_out)))
    return blocks or [slack_section("Nothing new.")]


def _story_blocks(stories: _Stories) -> list[object]:
    blocks: list[object] = []
    for story, sentences in stories[:_SLACK_STORIES]:
        blocks.append({"type": "header", "text": slack_text(story.title or "Untitled", 150)})
        if lines := _story_lines(story, sentences):
            blocks.append(slack_section("\n".join(lines)))
        notes = [note for one in sentences for note in _notes(replace(one, revises=None))]
        elements = [slack_text(standing(story)), *notes][:_SLACK_NOTES]
        blocks.append({"type": "context", "elements": elements})
    if left_out := stories[_SLACK_STORIES:]:
        blocks.append(slack_section(_as_text(left_out)))
    return blocks


def _as_text(stories: _Stories) -> str:
    return "\n\n".join("\n".join([one.title, *_story_lines(one, own)]) for one, own in stories)


def _story_lines(story: SummaryStory, sentences: list[SummarySentence]) -> list[str]:
    return [
        f"• {one.text}" + (f" (Before: {one.revises.text})" if one.revises else "")
        for one in sentences
        if one.revises or not is_title(one.text, story.title)
    ]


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
