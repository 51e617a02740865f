"""A store with an archive says all that one without it says."""

from contextlib import closing

import pytest

from pnr_service.errors import NotFoundError
from pnr_service.runtime.archivist import finish_archiving
from pnr_service.search.finding import search
from pnr_service.storage.headers import configure
from pnr_service.storage.keys import TopicKeys
from pnr_service.topics import history
from pnr_service.topics.catch_up import summarise_missed
from pnr_service.topics.outlets import articles_by_outlet
from pnr_service.topics.stories.listing import list_stories
from tests.mixed_news import BRIDGE, MONDAY, STRIKE, TUESDAY, reports
from tests.service.story import BERTHS, CHARGER, FERRIES, FIRE, SCHOOLS, article, summaries, work

KEYS = TopicKeys("harbour")
DAYS = [
    [article(f"{FIRE} {FERRIES}", id="a"), article(f"{FIRE} {FERRIES}", id="copy"), *MONDAY],
    [article(SCHOOLS, 2, id="b"), *TUESDAY],
    [
        article(f"{FIRE} {FERRIES} {CHARGER}", 3, id="a"),
        article(f"{FERRIES} {FIRE}", 3, id="copy"),
        article(SCHOOLS, 2, id="b"),
        *reports([f"{BRIDGE[0]} Divers inspected the piers of the Dunmere bridge."], 4, name="x"),
    ],
    [article(BERTHS, 4, id="c"), *reports([f"{STRIKE[1]} Talks resume today."], 5, name="y")],
]


def live_through(backend, days, monkeypatch):
    configure(backend.store, "harbour", {"window": "1d"})
    configure(backend.store, "world", {"window": "1d", "stories": 2, "words": 40})
    for number, day in enumerate(days):
        with monkeypatch.context() as patch:
            if number == 3:
                patch.setattr("pnr_service.storage.contents.ANALYSER_VERSION", 999)
            work(backend, *day, flush=True)
        finish_archiving(backend)


def all_that_is_said(backend):
    store = backend.store
    return [
        summaries(backend),
        [history.explain(store, "harbour", number) for number in range(1, 5)],
        [history.source_document(store, "harbour", name) for name in ("a", "b", "c", "copy")],
        history.source_document(store, "harbour", "a", batch=1),
        articles_by_outlet(store, "harbour", 1),
        search(backend, "fire OR bridge"),
        summarise_missed(store, "harbour", since=0),
        summarise_missed(store, "world", since=0),
        list_stories(store, "world"),
    ]


@pytest.fixture
def expected(scratch, monkeypatch):
    live_through(scratch, DAYS, monkeypatch)
    return all_that_is_said(scratch)


def texts_in_the_store(backend):
    entries = backend.archive_link.plain_store.scan(KEYS.space)
    return [
        value for name, value in entries.items() if name[:2] in (b"x:", b"e:") and value[0] != 0xC1
    ]


def test_nothing_that_is_said_depends_on_the_archive(connect, place, expected, monkeypatch):
    backend = connect(place.url)
    live_through(backend, DAYS, monkeypatch)
    assert all_that_is_said(backend) == expected
    assert len(place.packs) == 8
    assert texts_in_the_store(backend) == []


def test_redis_with_a_bucket_says_the_same(clustered, bucket, expected, monkeypatch):
    with closing(clustered.open(bucket.url)) as backend:
        live_through(backend, DAYS, monkeypatch)
        assert all_that_is_said(backend) == expected
        assert texts_in_the_store(backend) == []


def test_it_is_switched_on_under_a_running_process(connect, folder, expected, monkeypatch):
    running = connect()
    live_through(running, DAYS, monkeypatch)
    assert len(texts_in_the_store(running)) == 8
    finish_archiving(connect(folder.url))
    assert texts_in_the_store(running) == []
    assert all_that_is_said(running) == all_that_is_said(connect()) == expected


@pytest.mark.parametrize("harm", ["lost", "damaged", "cut short"])
def test_a_pack_that_is_gone_stops_no_topic(connect, folder, tmp_path, monkeypatch, caplog, harm):
    backend = connect(folder.url)
    live_through(backend, DAYS[:2], monkeypatch)
    for name in folder.packs:
        for path in tmp_path.rglob(name):
            if harm == "lost":
                path.unlink()
            else:
                path.write_bytes(path.read_bytes()[::-1] if harm == "damaged" else b"x")
    with pytest.raises(NotFoundError, match="the archive has lost"):
        history.explain(backend.store, "harbour", 1)
    with pytest.raises(NotFoundError):
        history.source_document(backend.store, "harbour", "a")
    assert "have no text" in caplog.text

    monkeypatch.setattr("pnr_service.storage.contents.ANALYSER_VERSION", 999)
    work(backend, *DAYS[2], flush=True)
    assert history.summary_page(backend.store, "harbour").summaries[0].text == CHARGER
    assert "Divers" in history.summary_page(backend.store, "world").summaries[0].text
    assert not [one for one in caplog.records if one.exc_info]
