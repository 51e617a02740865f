import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pnr_service.model.documents import decode_document
from tests.service.ingest.files.reader import (
    LEAD,
    MORE,
    OUTLET,
    TITLE,
    URL,
    WHEN,
    all_facts,
    read,
    seeded,
)

BOTH = f"{LEAD}\n\n{MORE}"
NEWSAPI = {
    "source": {"id": None, "name": OUTLET}, "author": None, "title": f"{TITLE} - {OUTLET}",
    "description": LEAD, "url": URL, "urlToImage": URL + ".jpg", "publishedAt": WHEN,
    "content": f"{LEAD}\r\n{MORE} Engineers expect that the w… [+2310 chars]",
}  # fmt: skip
# Each API's reply, and the text and outlet that it should give.
REPLIES = {
    "NewsAPI": ({"status": "ok", "totalResults": 1, "articles": [NEWSAPI]}, BOTH, OUTLET),
    "GNews": ({"totalArticles": 1, "articles": [{
        "title": TITLE, "description": LEAD,
        "content": f"{MORE} Mr. Lee of the U.S. ... [1862 chars]",
        "url": URL, "publishedAt": WHEN, "source": {"name": OUTLET, "url": "https://news.example"},
    }]}, BOTH, OUTLET),
    "GDELT": ({"articles": [{
        "url": URL, "url_mobile": "", "title": TITLE + " ", "seendate": "20260403T090000Z",
        "domain": "news.example", "sourcecountry": "Ireland",
    }]}, "", "news.example"),
    "NewsData": ({"status": "success", "results": [{
        "article_id": "7f", "title": TITLE, "link": URL, "keywords": None, "description": LEAD,
        "content": "ONLY AVAILABLE IN PAID PLANS", "pubDate": "2026-04-03 11:00:00",
        "pubDateTZ": "Europe/Paris", "source_id": "dunpost", "source_name": OUTLET,
    }], "nextPage": "17"}, LEAD, OUTLET),
    "Guardian": ({"response": {"status": "ok", "results": [{
        "id": "uk/bridge", "type": "article", "webPublicationDate": WHEN, "webTitle": TITLE,
        "webUrl": URL, "apiUrl": "https://api.example/1", "tags": [{"webTitle": "Roads"}],
        "fields": {"trailText": "Shut", "body": f"<figure></figure><p>{LEAD}</p> <p>{MORE}</p>",
                   "publication": OUTLET},
    }]}}, BOTH, OUTLET),
    "NYT": ({"status": "OK", "response": {"docs": [{
        "abstract": LEAD, "web_url": URL, "snippet": LEAD, "lead_paragraph": MORE, "source": OUTLET,
        "multimedia": [{"url": "a.jpg"}], "headline": {"main": TITLE, "kicker": None},
        "pub_date": "2026-04-03T09:00:00+0000", "_id": "nyt://article/1",
    }], "meta": {"hits": 1}}}, BOTH, OUTLET),
    "Mediastack": ({"pagination": {"limit": 25}, "data": [{
        "title": TITLE, "description": f"{LEAD} Engineers [&#8230;]", "url": URL, "source": OUTLET,
        "published_at": "2026-04-03T09:00:00+00:00",
    }]}, LEAD, OUTLET),
    "Event Registry": ({"articles": {"page": 1, "results": [{
        "uri": "81", "date": "2026-04-04", "time": "01:00:00", "dateTime": "2026-04-04T01:00:00Z",
        "dateTimePub": WHEN, "url": URL, "title": TITLE, "body": BOTH,
        "source": {"uri": "news.example", "dataType": "news", "title": OUTLET},
    }]}}, BOTH, OUTLET),
    "Bing": ({"_type": "News", "sort": [{"name": "Best match", "url": URL}], "value": [{
        "name": TITLE, "url": URL, "description": LEAD, "about": [{"name": "Dunmere"}],
        "provider": [{"_type": "Organization", "name": OUTLET}],
        "datePublished": "2026-04-03T09:00:00.0000000Z",
    }]}, LEAD, OUTLET),
    "WordPress": ([{
        "id": 4, "date": "2026-04-03T11:00:00", "date_gmt": "2026-04-03T09:00:00", "link": URL,
        "title": {"rendered": TITLE},
        "content": {"rendered": f"<p>{LEAD}</p>\n", "protected": False},
    }], LEAD, None),
    "Elasticsearch": ({"hits": {"total": {"value": 1}, "hits": [{"_id": "1", "_source": {
        "title": TITLE, "summary": LEAD, "datetime": 1775206800, "url": URL,
    }}]}}, LEAD, None),
    "a titled export": ({"title": "Clippings", "articles": [NEWSAPI]}, BOTH, OUTLET),
    "any other name": ({"bridge news": [NEWSAPI]}, BOTH, OUTLET),
}  # fmt: skip


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("api", REPLIES)
def test_a_reply_gives_its_articles(api, indent):
    reply, text, outlet = REPLIES[api]
    saved = json.dumps(reply, indent=indent)
    assert all_facts(saved) == [(TITLE, text, WHEN, outlet)]
    assert read(saved)[0].document.url == URL


def test_pages_may_follow_one_another():
    page = {"status": "ok", "articles": [NEWSAPI, NEWSAPI]}
    expected = [(TITLE, BOTH, WHEN, OUTLET)] * 4
    assert all_facts(json.dumps([page, page])) == expected
    assert all_facts(f"{json.dumps(page)}\n" * 2) == expected
    assert all_facts(f"{json.dumps(NEWSAPI)}\n" * 2 + json.dumps(page)) == expected


@pytest.mark.parametrize("indent", [None, 1])
def test_a_reply_may_be_larger_than_a_document(indent):
    articles = [{"title": f"Report {n}", "body": "Word. " * 5000} for n in range(70)]
    saved = json.dumps({"articles": {"results": articles, "pages": 1}}, indent=indent)
    assert [one.document.title for one in read(saved)] == [one["title"] for one in articles]


def test_a_bad_or_cut_off_article_costs_no_other():
    good = json.dumps(NEWSAPI).encode()
    saved = b'{"articles": [%s, {"title": "Caf\xe9"}, 7, %s, {"title": "Fe' % (good, good)
    first, byte, number, second, cut = all_facts(saved)
    assert first == second == (TITLE, BOTH, WHEN, OUTLET)
    assert ("--encoding" in byte, "not a number" in number, "Unterminated" in cut) == (True,) * 3


@pytest.mark.parametrize(
    ("content", "description", "text"),
    [
        ("The council closed the Dunmere sw… [+90 chars]", None, ""),
        ("The council closed the Dunmere sw… [+90 chars]", LEAD, LEAD),
        (f"{LEAD} The rep… [+9 chars]", f"{LEAD} {MORE} It is the…", f"{LEAD} {MORE}"),
        (f"<ul><li>{LEAD}</li><li>The rep… [+9 chars]", None, LEAD),
        (f"{LEAD} … [+9 chars]", None, LEAD),
        (f"{LEAD} It was Mr.… [+9 chars]", None, LEAD),
        (f"{LEAD} And then...", MORE, f"{LEAD} And then..."),
    ],
)
def test_only_a_sentence_that_was_cut_is_dropped(content, description, text):
    [found] = all_facts(json.dumps(NEWSAPI | {"content": content, "description": description}))
    assert found[:2] == (TITLE, text)


def test_of_two_names_the_better_value_is_taken():
    record = {"pub_date": "soon", "date": WHEN, "content": "The… [+9 chars]", "full_text": LEAD}
    assert all_facts(json.dumps(record)) == [("", LEAD, WHEN, None)]


def test_a_reply_that_was_saved_as_a_table():
    row = f'"{NEWSAPI["source"]}",{TITLE},{WHEN},{LEAD} The rep… [+90 chars]'
    assert all_facts(f"source,title,publishedAt,content\n{row}") == [(TITLE, LEAD, WHEN, OUTLET)]


def test_gdelts_spaces_around_marks_are_taken_out():
    title = "Flood : 1 , 200 leave ( 2 . 5 % ) , mayor says"
    [found] = all_facts(json.dumps({"title": title, "seendate": "20260403T090000Z"}))
    assert found[0] == "Flood: 1,200 leave (2.5%), mayor says"


def test_an_article_with_related_ones_stays_one_document():
    for own in ({"text": LEAD}, {"url": URL}):
        [found] = all_facts(json.dumps({"items": [{"title": "Other"}], "title": TITLE} | own))
        assert found[0] == TITLE


def test_empty_replies_and_withdrawn_articles_give_nothing():
    assert read('{"status": "ok", "articles": []}') == []
    assert read(json.dumps({"articles": [NEWSAPI | {"title": "[Removed]"}]})) == []


@pytest.mark.parametrize(
    "reply",
    [
        {"status": "error", "code": "apiKeyInvalid", "message": "Bad key."},
        {"status": "error", "results": {"message": "Bad key."}},
        {"error": {"code": "invalid", "message": "Bad key."}},
        {"errors": ["Bad key."]},
    ],
)
def test_an_error_reply_is_quoted(reply):
    assert all_facts(json.dumps(reply)) == ["this is an API's error, not articles: Bad key."]


def test_a_rejected_article_can_be_retried():
    [rejection] = read(json.dumps({"articles": [NEWSAPI | {"topic": "\0"}]}))
    fields = json.loads(rejection.payload_bytes()) | {"topic": "port"}
    again = decode_document(json.dumps(fields).encode())
    assert (again.title, again.text, again.source) == (TITLE, BOTH, OUTLET)


def test_column_names_a_key_or_a_path():
    saved = json.dumps({"found": [{"name": TITLE, "parts": [{"words": LEAD}], "text": "No."}]})
    columns = (("title", "name"), ("text", "parts.words"))
    assert all_facts(saved, columns=columns) == [(TITLE, LEAD, None, None)]
    assert "no record has a field named nmae" in all_facts(saved, columns=(("title", "nmae"),))[-1]


@seeded
@given(
    st.lists(st.text('ab ,:"\n[]{}\\é', min_size=1).map("x{}x".format), min_size=1),
    st.lists(st.sampled_from(["response", "data", "articles"]), max_size=2),
    st.sampled_from([None, 0, 2]),
)
def test_articles_are_found_at_any_depth(texts, path, indent):
    reply = {"count": [1, {"a": "]"}], "results": [{"body": text} for text in texts], "next": None}
    for name in path:
        reply = {"status": "}", name: reply}
    assert [one.document.text for one in read(json.dumps(reply, indent=indent))] == texts


NAMES = st.sampled_from([
    "articles", "fields", "source", "title", "headline", "content", "description", "link", "time",
    "pubDate", "pubDateTZ", "date", "seendate", "provider", "name", "error", "story", "topic",
])  # fmt: skip
VALUES = st.recursive(
    st.sampled_from(
        [None, True, 7, 1e99, "", "x", "3/4/26", "9:00", URL, "a… [+1 chars]", "\ud800"]
    ),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(NAMES, inner, max_size=5),
    max_leaves=12,
)


@seeded
@given(st.lists(st.dictionaries(NAMES, VALUES), max_size=4), st.integers(0, 400))
def test_no_reply_raises_wherever_it_is_cut(articles, end):
    saved = json.dumps({"articles": articles})
    assert len(read(saved)) == len(articles)
    assert all(one.origin.startswith("news") for one in read(saved[:end], ".json"))
