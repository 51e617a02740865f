"""Names and text stay text in every format, and each chat's limits hold."""

import json
import re

import pytest
from msgspec.structs import replace
from selectolax.lexbor import LexborHTMLParser

from pnr_service.delivery.briefings.chat import bodies_of
from pnr_service.delivery.briefings.formats import as_html, as_markdown, as_text
from pnr_service.model.briefings.edition import ChangedFigure, Edition, EditionSentence, Section
from pnr_service.model.messages import Period
from tests.service.story import injured

MARKUP = "<img src=x> <!channel> <@U1> @everyone [a](https://x.example) *b* {{DATE(1)}} \x1b[2J"


def sentence(text, **fields):
    given = {"source": "Coast Wire", "url": "https://coast.example/1?a=1&b=(2)"} | fields
    known = {"document": "1", "published": "2026-03-02T08:00:00Z", "score": 1.0, "sources": 1}
    return EditionSentence(text=text, batch=1, revises=None, **known, **given)


def edition(sentences, name="Harbour", **fields):
    counts = {"documents": 3, "sources": 2}
    section = Section(topic=name, heading=name, language="en", sentences=sentences, **counts)
    window = Period("2026-03-01T07:00:00Z", "2026-03-02T09:00:00Z")
    return Edition(title=name, timezone="UTC", window=window, sections=[section], **fields).sealed()


HOSTILE = edition(
    [sentence(f"So {MARKUP}", source=MARKUP, url="javascript:alert(1)")],
    MARKUP,
    note=MARKUP,
    quiet=[MARKUP],
    notices=[MARKUP],
)
LONG = edition(
    [
        sentence(f"Report {n} " + "🔥 <&> " * (n * 4), url=f"https://c.example/{n}")
        for n in range(70)
    ],
    "Harbour " * 25,
    note="é" * 2000,
)


def messages(one, style):
    return [json.loads(body) for body in bodies_of(one, style)]


def test_the_mail_links_sources_marks_figures_and_loads_nothing():
    one = edition([sentence(injured(12), change=ChangedFigure("three", "12"))])
    page = LexborHTMLParser(as_html(one))
    assert page.css_first("strong").text() == "12"
    assert "Changed from three to 12." in page.text()
    [link] = page.css("[href]")
    assert link.attributes["href"] == "https://coast.example/1?a=1&b=%282%29"
    assert not page.css("[src], [class], link, script, style") and "url(" not in page.html
    assert f"- {injured('**12**')} *Changed from three to 12.* ([Coast Wire](" in as_markdown(one)


def test_text_stays_text_in_documents():
    page = LexborHTMLParser(as_html(HOSTILE))
    assert not page.css("img, a")
    assert page.body.text().count("<img src=x>") == 7
    assert not re.search(r"(?<!\\)[<\[]|(?<!\\)\*b", as_markdown(HOSTILE))
    assert "\x1b" not in as_text(HOSTILE) + as_markdown(HOSTILE) + as_html(HOSTILE)


@pytest.mark.parametrize("style", ["slack", "discord", "teams"])
def test_no_chat_is_pinged(style):
    [message] = messages(HOSTILE, style)
    said = json.dumps(message, ensure_ascii=False)
    assert "@everyone" not in said and "javascript" not in said
    if style == "slack":
        assert "<" not in said and '"type": "mrkdwn"' not in said
    elif style == "discord":
        assert message["allowed_mentions"] == {"parse": []}
        assert not re.search(r"(?<!\\)[<\[]", message["embeds"][0]["description"])
    else:
        assert "{{DATE" not in said and '"TextBlock"' not in said


@pytest.mark.parametrize("style", ["slack", "discord", "teams"])
def test_a_long_edition_is_several_messages_within_the_limits(style):
    bodies = bodies_of(LONG, style)
    numbers = re.findall(rb"Report (\d+)", b"".join(bodies))
    assert list(map(int, numbers)) == list(range(70))
    for body, message in zip(bodies, messages(LONG, style), strict=True):
        if style == "slack":
            assert len(message["blocks"]) <= 50
            for block in (one for one in message["blocks"] if "text" in one):
                assert (
                    0 < len(block["text"]["text"]) <= (150 if block["type"] == "header" else 3000)
                )
        elif style == "discord":
            [embed] = message["embeds"]
            assert len(embed["description"].encode("utf-16-le")) <= 2 * 4096
            assert len(embed.get("title", "")) <= 256
        else:
            assert len(body) <= 28_000


def test_an_empty_edition_says_so():
    assert "Nothing new." in as_text(replace(edition([]), sections=[]))
