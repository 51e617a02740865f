"""A topic's `match` and `ignore_source`."""

import pytest
from selectolax.lexbor import LexborHTMLParser

from pnr_service.errors import BadInputError
from pnr_service.ingest.feeds.poller import Poller
from pnr_service.ingest.feeds.subscriptions import FeedOptions, add_feed
from pnr_service.model.documents import Document
from pnr_service.model.filters import is_from
from pnr_service.model.settings import Settings
from pnr_service.storage.headers import configure, read_topic
from tests.service.story import FERRIES, FIRE, SCHOOLS, article, causes, json_lines, lines, work
from tests.service.website import item, rss

NEWS = [
    article(FIRE, source="Coast Wire"),
    article(FERRIES, source="The Daily Gull, Inc."),
    article(SCHOOLS, source="Coast Wire"),
]
FLAGS = ["--match", "fire OR ferries", "--ignore-source", "the daily gull, inc."]


def counts(backend):
    topic = read_topic(backend.store, "harbour")
    return topic.matched, topic.filtered


def test_the_service_filters_as_replay_does_and_says_how_many(installation):
    run = installation.run
    replayed = run("replay", "-", *FLAGS, "--format", "jsonl", stdin=lines(*NEWS))
    [summary] = json_lines(replayed.stdout)
    assert (summary["text"], summary["counts"]["documents"]) == (FIRE, 1)
    assert "harbour: 1 of 3 matched" in replayed.stderr
    run("topic", "set", "harbour", *FLAGS)
    run("publish", "-", stdin=lines(*NEWS))
    assert run("flush", "--format", "jsonl").stdout == replayed.stdout
    status = run("status").stdout
    assert "1 of 3 matched" in status
    assert "0 rejected" in status


def test_a_redelivery_counts_once_and_another_filter_counts_afresh(scratch):
    configure(scratch.store, "harbour", {"match": "fire"})
    work(scratch, *NEWS, *NEWS)
    work(scratch, *NEWS)
    configure(scratch.store, "harbour", {"words": 50})
    assert counts(scratch) == (1, 2)
    configure(scratch.store, "harbour", {"match": "schools"})
    work(scratch, *NEWS)
    assert counts(scratch) == (1, 1)
    assert causes(scratch) == []


def test_a_filtered_document_does_not_close_a_batch(scratch):
    configure(scratch.store, "harbour", {"match": "fire"})
    work(scratch, article(FIRE), article(FERRIES, day=9))
    assert read_topic(scratch.store, "harbour").last_batch == 0


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("COAST WIRE", True),
        ("Coast", False),
        ("wire.example", True),
        ("https://www.wire.example/", True),
        ("ire.example", False),
        ("example", False),
        ("[", False),
    ],
)
def test_an_outlet_is_a_name_or_a_site(name, expected):
    document = Document(topic="t", id="1", source="Coast Wire", url="https://m.wire.example/1")
    assert is_from(document, [name]) == expected


@pytest.mark.parametrize(
    "changes",
    [{"match": 3}, {"ignore_source": [3]}, {"ignore_source": ["x" * 201]}, {"match": "a OR"}],
)
def test_a_bad_filter_is_refused(changes):
    with pytest.raises(BadInputError, match=r"match|ignore"):
        Settings().changed(changes)


def test_the_filter_comes_from_flags_variables_files_and_exports(embedded):
    def ignored(*arguments):
        done = embedded.run("topic", "set", *arguments, "--format", "jsonl")
        return json_lines(done.stdout)[0]["ignore_source"]

    assert ignored("a", "--ignore-source", "X Y", "--ignore-source", "Z") == ["X Y", "Z"]
    exported = embedded.run("topic", "export").stdout
    assert ignored("a", "--ignore-source", "") == []
    embedded.run("topic", "import", stdin=exported)
    assert ignored("a", "--words", "50") == ["X Y", "Z"]
    (embedded.folder / "pnr.toml").write_text('ignore-source = ["Gull, Inc.", "Z"]')
    assert ignored("b") == ["Gull, Inc.", "Z"]
    embedded.environment["PNR_IGNORE_SOURCE"] = "X Y,W"
    assert ignored("c") == ["X Y", "W"]
    refused = embedded.run("replay", "-", "--match", "fire (flood", status=2)
    assert "at character 6, '(flood': this bracket is never closed" in refused.stderr


def test_pages_say_how_many_matched_and_keep_the_two_match_fields_apart(scratch, serve, site):
    url = site.serve("/rss", rss(item(1), item(2)))
    add_feed(scratch.store, "harbour", url, FeedOptions(match="flood", allow_private=True))
    list(Poller(scratch).poll_all())
    api = serve()
    api.post("/topics/harbour/settings", data={"match": "gale", "ignore_source": "A\r\nB b"})
    work(scratch, *NEWS)
    for path in ("/", "/topics/harbour"):
        assert "0 of 2 feed entries matched, then 0 of 3 matched" in api.get(path).text
    details = api.get("/api/topics/harbour").json()
    assert (details["filtered"], details["entries_filtered"]) == (3, 2)
    assert details["settings"]["ignore_source"] == ["A", "B b"]

    def fields(response):
        return [
            one.attributes["value"] or ""
            for one in LexborHTMLParser(response.text).css("[name=match]")
        ]

    assert fields(api.get("/topics/harbour/settings")) == ["gale", ""]
    assert fields(api.post("/topics/harbour/settings", data={"match": "(a"})) == ["(a", ""]
    assert fields(api.post("/topics/harbour/feeds", data={"url": url, "match": "(b"})) == [
        "gale",
        "(b",
    ]
