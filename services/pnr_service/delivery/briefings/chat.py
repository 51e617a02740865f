"""An edition as the messages of a webhook. One that is too long for a chat becomes several."""

import html
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeVar

import msgspec

from pnr_service.delivery.briefings.formats import markdown_item
from pnr_service.delivery.webhooks.payloads import slack_escaped, slack_section, slack_text
from pnr_service.model.briefings import phrases
from pnr_service.model.briefings.edition import Edition
from pnr_service.model.briefings.phrases import Item
from pnr_service.model.briefings.plan import HookFormat
from pnr_service.model.escaping import markdown, plain

T = TypeVar("T")
Json = dict[str, object]

# Slack takes 50 blocks, Discord 4,096 characters in an embed, and Teams 28 KB in all.
_SLACK_BLOCKS, _SLACK_BYTES, _SLACK_HEADER_CHARACTERS = 50, 12_000, 150
_DISCORD_CHARACTERS, _DISCORD_TITLE_CHARACTERS = 4000, 120
_TEAMS_BYTES = 12_000
_LONGEST_LINK, _LONGEST_SOURCE = 1500, 120
_LONGEST_LINE = 2000
_MENTION = re.compile(r"@(?=everyone|here|channel|all\b|[&!]?\d)", re.IGNORECASE)


class _Style(NamedTuple):
    """How a chat spells each kind of line."""

    heading: Callable[[str, str], list[Json]]
    sentence: Callable[[Item], list[Json]]
    remark: Callable[[str], list[Json]]


def bodies_of(edition: Edition, style: HookFormat) -> list[bytes]:
    if style == "json":
        return [msgspec.json.encode(edition)]
    messages = {"slack": _slack, "discord": _discord, "teams": _teams}[style](edition)
    return list(map(msgspec.json.encode, messages))


def _paragraphs(edition: Edition, style: _Style) -> Iterator[list[Json]]:
    """The pieces that a message may end between. A heading stays with its first sentence."""
    for line in filter(None, edition.note.splitlines()):
        yield from map(style.remark, _cut(line))
    for section in edition.sections:
        opening = style.heading(section.heading, phrases.tally(section))
        for item in phrases.items(section, edition):
            yield opening + style.sentence(_with_short_credit(item))
            opening = []
    for line in [*phrases.closing_lines(edition), *(f"⚠ {one}" for one in edition.notices)]:
        yield from map(style.remark, _cut(line))


def _packed(paragraphs: Iterable[list[T]], fits: Callable[[list[T]], bool]) -> list[list[T]]:
    messages: list[list[T]] = [[]]
    for paragraph in paragraphs:
        for piece in [paragraph] if fits(paragraph) else [[one] for one in paragraph]:
            if messages[-1] and not fits(messages[-1] + piece):
                messages.append([])
            messages[-1] += piece
    return messages


def _cut(line: str) -> list[str]:
    return [line[start : start + _LONGEST_LINE] for start in range(0, len(line), _LONGEST_LINE)]


def _with_short_credit(item: Item) -> Item:
    link = item.link if len(html.escape(item.link)) <= _LONGEST_LINK else ""
    return item._replace(link=link, source=item.source[:_LONGEST_SOURCE])


def _inert(text: str) -> str:
    """For receivers that speak Slack's format, but find mentions in any text."""
    return _MENTION.sub("@\u200b", plain(text))


def _dateline(edition: Edition) -> str:
    return f"{phrases.day(edition)} · {phrases.coverage(edition)}"


def _size(value: object) -> int:
    return len(msgspec.json.encode(value))


def _slack(edition: Edition) -> Iterator[Json]:
    def header(text: str, remark: str) -> list[Json]:
        title = slack_text(_inert(text), _SLACK_HEADER_CHARACTERS)
        return [{"type": "header", "text": title}, context(slack_text(_inert(remark)))]

    def context(*elements: Json) -> Json:
        return {"type": "context", "elements": elements}

    def sentence(item: Item) -> list[Json]:
        elements = [slack_text(_inert(note)) for note in (item.change, item.credit) if note]
        if link := html.escape(item.link, quote=False):
            elements.append(
                {"type": "mrkdwn", "text": f"<{link}|Read the source>", "verbatim": True}
            )
        return [slack_section(_inert(item.text))] * bool(item.text) + [context(*elements)]

    style = _Style(header, sentence, lambda line: [slack_section(_inert(line))])
    paragraphs = [header(edition.title, _dateline(edition)), *_paragraphs(edition, style)]
    for blocks in _packed(
        paragraphs, lambda blocks: len(blocks) <= _SLACK_BLOCKS and _size(blocks) <= _SLACK_BYTES
    ):
        text = slack_escaped(_inert(phrases.subject(edition)), 300)
        yield {"text": text, "mrkdwn": False, "unfurl_links": False, "blocks": blocks}


def _discord(edition: Edition) -> Iterator[Json]:
    def escape(text: str) -> str:
        return markdown(_inert(text))

    def line(text: str) -> list[Json]:
        fitting = text.encode("utf-16-le")[: 2 * _DISCORD_CHARACTERS]
        return [{"line": fitting.decode("utf-16-le", errors="ignore")}]

    def joined(lines: list[Json]) -> str:
        return "\n".join(str(one["line"]) for one in lines).strip()

    style = _Style(
        lambda text, remark: line(f"\n**{escape(text)}** · {escape(remark)}"),
        lambda item: line(markdown_item(item, escape)),
        lambda text: line(f"\n{escape(text)}"),
    )
    paragraphs = [line(_dateline(edition)), *_paragraphs(edition, style)]
    messages = _packed(
        paragraphs, lambda lines: len(joined(lines).encode("utf-16-le")) <= 2 * _DISCORD_CHARACTERS
    )
    for number, lines in enumerate(messages):
        title = {} if number else {"title": escape(edition.title[:_DISCORD_TITLE_CHARACTERS])}
        embed = title | {"description": joined(lines)}
        yield {"embeds": [embed], "allowed_mentions": {"parse": []}}


def _teams(edition: Edition) -> Iterator[Json]:
    """A run of rich text, unlike a text block, is never read as Markdown."""

    def run(text: str, **looks: object) -> Json:
        # Both kinds of text fill in {{DATE(...)}}.
        return {"type": "TextRun", "text": _inert(text).replace("{{", "{\u200b{"), **looks}

    def block(*runs: Json, spacing: str = "Default") -> Json:
        inlines = [one for one in runs if one["text"]]
        return {"type": "RichTextBlock", "inlines": inlines, "spacing": spacing}

    def aside(text: str, **looks: object) -> Json:
        return run(text, size="Small", isSubtle=True, **looks)

    def heading(text: str, remark: str, size: str = "Medium") -> list[Json]:
        title = block(run(text, weight="Bolder", size=size), spacing="Large")
        return [title, block(aside(remark), spacing="None")]

    def sentence(item: Item) -> list[Json]:
        opens = {"selectAction": {"type": "Action.OpenUrl", "url": item.link}} if item.link else {}
        credit = [
            aside(item.change and f"{item.change} ", color="Warning"),
            aside(item.source, **opens),
            aside(f" · {item.date}" if item.source else item.date),
        ]
        text = block(run(item.before), run(item.figure, weight="Bolder"), run(item.after))
        return [text] * bool(item.text) + [block(*credit, spacing="None")]

    style = _Style(heading, sentence, lambda line: [block(run(line))])
    paragraphs = [heading(edition.title, _dateline(edition), "Large"), *_paragraphs(edition, style)]
    for body in _packed(paragraphs, lambda body: _size(body) <= _TEAMS_BYTES):
        card = {
            "type": "AdaptiveCard",
            "version": "1.4",
            "msteams": {"width": "Full"},
            "body": body,
        }
        attachment = {"contentType": "application/vnd.microsoft.card.adaptive", "content": card}
        yield {"type": "message", "attachments": [attachment]}
