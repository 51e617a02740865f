import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.service.ingest.files.reader import LEAD, OUTLET, WHEN, all_facts, seeded

OTHER = "2019-01-01T00:00:00Z"
ARTICLE = {"@type": "NewsArticle", "datePublished": WHEN, "publisher": {"name": OUTLET}}


def page(head="", body=f"<p>{LEAD}</p>"):
    return f"<!doctype html><html><head>{head}</head><body>{body}</body></html>"


def script(value, form="{}"):
    return f'<script type="application/ld+json">{form.format(json.dumps(value))}</script>'


@pytest.mark.parametrize(
    "markup",
    [
        script(ARTICLE),
        script([{"@type": "WebSite", "datePublished": OTHER}, ARTICLE]),
        script({"@graph": [{"@type": "WebPage", "datePublished": OTHER}, ARTICLE]}),
        script({"@type": "WebPage", "mainEntity": ARTICLE | {"comment": {"datePublished": OTHER}}}),
        script(ARTICLE, "{{oops") + script(ARTICLE, "//<![CDATA[\n{};\n//]]>"),
        f'<meta itemprop="datePublished" content="{WHEN}">',
        f"<aside><time itemprop=datePublished datetime={OTHER}></time></aside>"
        f"<time datetime='{WHEN}' itemprop='dateCreated datePublished'></time>",
        '<span itemprop="datePublished">3 April 2026 09:00</span>',
        f'<time pubdate datetime="{WHEN}"></time>',
        f'<meta name="DC.date.issued" content="{WHEN}">',
    ],
)
def test_a_page_states_its_date(markup):
    assert all_facts(page(body=f"{markup}<p>{LEAD}</p>"))[0][2] == WHEN


def test_the_publisher_is_the_outlet():
    assert all_facts(page(script(ARTICLE))) == [("", LEAD, WHEN, OUTLET)]


@pytest.mark.parametrize(
    ("head", "codec", "text"),
    [
        ('<meta charset="windows-1252">', "cp1252", "The café’s shut."),
        (
            "<meta http-equiv=Content-Type content='text/html; charset=ISO-8859-1'>",
            "cp1252",
            "“€5”",
        ),
        ("<meta charset=Shift_JIS>", "cp932", "①橋が閉鎖された。"),
        ("<meta charset=koi8-r>", "koi8-r", "Мост закрыт."),
        ('<meta charset="windows-1252">', "utf-8", "The café’s shut."),
        ("", "utf-16", "The café’s shut."),
    ],
)
def test_a_page_is_decoded_by_its_own_charset(head, codec, text):
    assert all_facts(page(head, text).encode(codec))[0][1] == text


def test_encoding_outranks_the_page_and_is_needed_without_a_label():
    saved = page("<meta charset=koi8-r>", "Café").encode("cp1252")
    assert all_facts(saved, encoding="cp1252")[0][1] == "Café"
    assert "--encoding" in all_facts(page("", "Café").encode("cp1252"))[0]


NAMES = st.sampled_from(["@type", "@graph", "mainEntity", "datePublished", "publisher", "name"])


@seeded
@given(
    st.recursive(
        st.sampled_from([None, 7, "Article", WHEN, "\ud800", "&#" + "9" * 5000]),
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner),
    )
)
def test_no_linked_data_costs_the_page(value):
    assert all_facts(page(script(value)))[0][1] == LEAD
