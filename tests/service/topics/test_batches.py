"""Documents through the worker: identities, collections and settings."""

import hashlib
import time

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pnr_engine.cleaning import articles
from pnr_service.adapters.backends import open_embedded
from pnr_service.errors import NotFoundError
from pnr_service.model.dates import parse_instant
from pnr_service.ports import Change
from pnr_service.runtime.clock import ClockCloser
from pnr_service.runtime.worker import Worker
from pnr_service.storage import contents
from pnr_service.storage.headers import configure, read_topic
from pnr_service.storage.keys import TopicKeys
from pnr_service.topics import history, missed, ranking
from pnr_service.topics.catch_up import summarise_missed
from pnr_service.topics.preview import preview_open_batch
from tests.service.story import (
    BERTHS,
    CHARGER,
    FERRIES,
    FIRE,
    NEWS,
    SCHOOLS,
    WATCHMAN,
    article,
    injured,
    send,
    summaries,
    work,
)


@pytest.fixture
def daily(scratch):
    configure(scratch.store, "harbour", {"window": "1d"})
    return scratch


def kinds_stored(backend, kind):
    return sorted(f for f in backend.store.scan(TopicKeys("harbour").space) if f.startswith(kind))


def test_the_summary_message(daily):
    url = "https://news.example/1"
    work(daily, article(FIRE, id="a", url=url, source="Wire"), article(BERTHS, day=2))
    [summary] = map(msgspec.to_builtins, summaries(daily))
    unsealed = msgspec.json.encode(summary | {"id": ""})
    assert summary.pop("id") == hashlib.sha256(unsealed).hexdigest()[:32]
    assert "Port Selden" in summary.pop("keywords")
    assert summary == {
        "schema": 1,
        "topic": "harbour",
        "batch": 1,
        "status": "update",
        "closed_by": "window",
        "window": {"start": "2026-03-01T00:00:00Z", "end": "2026-03-02T00:00:00Z"},
        "method": "pnr",
        "query": None,
        "text": FIRE,
        "sentences": [
            {
                "text": FIRE,
                "document": "a",
                "url": url,
                "source": "Wire",
                "published": "2026-03-01T12:00:00Z",
                "score": 1.0,
                "sources": 1,
                "revises": None,
            }
        ],
        "counts": {"documents": 1, "copies": 0, "late": 0, "sentences": 1, "previous_sentences": 0},
    }


def test_a_copy_is_one_more_source_but_is_ranked_once(daily):
    outlets = ["Wire", "Courier", "wire", "Radio"]
    work(daily, *(article(FIRE, id=str(n), source=s) for n, s in enumerate(outlets)), flush=True)
    [summary] = summaries(daily)
    assert (summary.counts.documents, summary.counts.copies, summary.counts.sentences) == (4, 3, 1)
    assert summary.sentences[0].sources == 3


def test_an_ignored_document_closes_no_window(daily):
    both = f"{FIRE} {FERRIES}"
    again, shortened = article(both, day=2, id="a"), article(FERRIES, day=3, id="a")
    work(daily, article(both, id="a"), again, shortened)
    assert summaries(daily) == []
    assert read_topic(daily.store, "harbour").progress.open.documents == 1


def test_an_ids_earlier_content_stays_known_after_a_revision(daily):
    first, second = article(FIRE, id="a"), article(FERRIES, id="a")
    work(daily, first, second, first, second, flush=True)
    assert summaries(daily)[0].counts.documents == 2


def test_a_late_document_joins_the_open_batch(daily):
    work(daily, article(FIRE, day=5), article(FERRIES, day=2), flush=True)
    [summary] = summaries(daily)
    assert (summary.window.start[:10], summary.counts.late) == ("2026-03-05", 1)
    assert FERRIES in summary.text


def test_collection_a_passes_over_a_batch_of_copies(daily):
    both = f"{FIRE} {FERRIES}"
    work(daily, article(both, id="a"), article(both, 2, id="b"), article(BERTHS, 3), flush=True)
    assert [(one.status, one.counts.previous_sentences) for one in summaries(daily)] == [
        ("update", 0),
        ("nothing_new", 2),
        ("update", 2),
    ]


def test_history_widens_a_and_vectors_leave_with_their_batch(daily):
    work(daily, *(article(text, day) for day, text in enumerate(NEWS[:4], 1)), flush=True)
    assert (kinds_stored(daily, b"v:"), kinds_stored(daily, b"r:")) == ([b"v:3"], [b"r:4"])

    configure(daily.store, "harbour", {"history": 3})
    work(daily, article(BERTHS, 5), flush=True)
    assert summaries(daily)[-1].counts.previous_sentences == 3
    assert kinds_stored(daily, b"v:") == [b"v:2", b"v:3", b"v:4"]

    configure(daily.store, "harbour", {"history": 0})
    work(daily, article(WATCHMAN, 6), flush=True)
    assert summaries(daily)[-1].counts.previous_sentences == 0
    assert kinds_stored(daily, b"v:") == kinds_stored(daily, b"r:") == []


def test_a_close_starts_from_the_stored_ranks(daily):
    work(daily, article(f"{FIRE} {FERRIES}"), article(f"{BERTHS} {CHARGER}", 2), flush=True)
    assert [history.explain(daily.store, "harbour", n).start for n in (1, 2)] == ["cold", "warm"]


def test_a_document_is_cleaned_once_and_a_lost_cleaning_changes_nothing(daily, monkeypatch):
    texts = [f"SELDEN (Reuters) - {text} Selden quay {n} is shut." for n, text in enumerate(NEWS)]
    days = [article(text, day) for day, text in enumerate(texts[:4], 1)]
    forgetful, key = open_embedded(None), TopicKeys("harbour").cleanings
    for backend in (daily, forgetful):
        configure(backend.store, "harbour", {"window": "1d", "history": 2})
    for one in days:
        work(forgetful, one, flush=True)
        forgetful.store.commit(Change(writes={key: None}))

    examined, examine = [], articles._examine
    monkeypatch.setattr(
        articles, "_examine", lambda some, *rest: examined.extend(some) or examine(some, *rest)
    )
    for one in days:
        work(daily, one, flush=True)
    assert len(examined) == len(days)
    assert summaries(daily) == summaries(forgetful)
    last = [history.explain(one.store, "harbour", 4).candidates for one in (daily, forgetful)]
    assert last[0] == last[1] and any(one.loss for one in last[0])

    configure(daily.store, "harbour", {"history": 0})
    work(daily, article(WATCHMAN, 6), flush=True)
    assert daily.store.read([key]) == [None]


def test_settings_apply_at_the_next_close(daily):
    work(daily, article(" ".join(NEWS)))
    configure(daily.store, "harbour", {"words": 15, "query": "ferries", "method": "pnr2"})
    work(daily, flush=True)
    [summary] = summaries(daily)
    assert (summary.text, summary.query, summary.method) == (FERRIES, "ferries", "pnr2")


def test_a_new_language_rebuilds_vectors(daily):
    text = "港口仓库周日晚间发生火灾，东部码头全部关闭。消防部门表示，火势已在凌晨得到控制。"
    fresh = open_embedded(None)
    configure(fresh.store, "harbour", {"window": "1d", "language": "zh"})
    work(fresh, article(text), flush=True)
    work(daily, article(text))
    configure(daily.store, "harbour", {"language": "zh"})
    work(daily, flush=True)
    assert summaries(daily) == summaries(fresh)
    assert summaries(daily)[0].counts.sentences == 2


def test_a_new_analyser_still_knows_what_was_told(daily, monkeypatch):
    work(daily, article(FIRE), article(FERRIES, 2), article(f"{FIRE} {WATCHMAN}", 3))
    monkeypatch.setattr(contents, "ANALYSER_VERSION", 999)
    # Neither the old vectors nor the old index may be needed.
    monkeypatch.delattr(contents.Analysis, "unpack")
    daily.store.commit(Change(dropped_spaces={TopicKeys("harbour").memory_space}))
    work(daily, flush=True)
    assert summaries(daily)[-1].text == WATCHMAN
    assert summaries(daily)[-1].method == "pnr"


def test_a_batch_closes_with_lead_when_ranking_raises(daily, monkeypatch, caplog):
    compose = ranking.compose_update

    def fragile(new, old, options, memory, **starts):
        if options.method != "lead":
            raise FloatingPointError("odd batch")
        return compose(new, old, options, memory, **starts)

    monkeypatch.setattr(ranking, "compose_update", fragile)
    work(daily, article(FIRE), flush=True)
    assert [(one.method, one.text) for one in summaries(daily)] == [("lead", FIRE)]
    assert "odd batch" in caplog.text


def test_a_summary_always_fits_in_one_message(daily):
    configure(daily.store, "harbour", {"method": "lead", "words": 100_000})
    url = "https://news.example/" + "x" * 4000
    texts = (f"Crane{n} lifted cargo{n} onto barge{n}." for n in range(200))
    work(daily, *(article(text, url=f"{url}{n}") for n, text in enumerate(texts)), flush=True)
    [summary] = summaries(daily)
    assert 500_000 < len(msgspec.json.encode(summary)) <= 900_000


def test_the_clock_closes_nothing_while_documents_wait_in_the_log(daily):
    work(daily, article(FIRE))
    send(daily, article(FERRIES))
    worker, later = Worker(daily), time.time() + 60
    clock = ClockCloser(worker)
    clock.tick(time.time())
    clock.tick(later)
    assert summaries(daily) == []
    worker.poll(0)
    clock.tick(later)
    assert [(one.closed_by, one.counts.documents) for one in summaries(daily)] == [("clock", 2)]


def test_previews_warm_each_other_and_change_no_summary(daily):
    plain = open_embedded(None)
    configure(plain.store, "harbour", {"window": "1d"})
    documents = [article(f"{FIRE} {injured(3)}"), article(BERTHS), article(SCHOOLS, 2)]
    work(plain, *documents, flush=True)

    previews = []
    for document in documents:
        work(daily, document)
        previews.append(preview_open_batch(daily.store, "harbour"))
    work(daily, flush=True)
    assert [preview.warm for preview in previews[:2]] == [False, True]
    assert previews[1].summary.text == summaries(daily)[0].text
    assert summaries(daily) == summaries(plain)
    assert preview_open_batch(daily.store, "harbour") is None


def test_catching_up_gives_the_latest_figure_against_the_one_the_reader_knew(daily):
    days = [f"{injured('three')} {FERRIES}", f"{injured(12)} {CHARGER}", injured(19), WATCHMAN]
    work(daily, *(article(text, day) for day, text in enumerate(days, 1)))
    for since in ("2026-03-01T18:00", "2026-03-02"):
        found = summarise_missed(daily.store, "harbour", since=parse_instant(since))
        assert {one.text for one in found.sentences} == {injured(19), CHARGER, WATCHMAN}
        assert [one.revises.text for one in found.sentences if one.revises] == [injured("three")]
    assert summarise_missed(daily.store, "harbour", after_batch=3).text == WATCHMAN
    later = summarise_missed(daily.store, "harbour", since=parse_instant("2026-04-01"))
    assert later.status == "nothing_new"


def test_pages_and_source_documents(daily):
    work(daily, *(article(text, day, id="live") for day, text in enumerate(NEWS, 1)), flush=True)
    first = history.summary_page(daily.store, "harbour", limit=4)
    rest = history.summary_page(daily.store, "harbour", before=first.next, limit=4)
    assert [one.batch for one in first.summaries + rest.summaries] == [6, 5, 4, 3, 2, 1]
    assert rest.next is None
    assert history.source_document(daily.store, "harbour", "live").text == WATCHMAN
    assert history.source_document(daily.store, "harbour", "live", 2).text == FERRIES
    with pytest.raises(NotFoundError, match="batches 1 to 6"):
        history.explain(daily.store, "harbour", 7)


DOCUMENTS = st.lists(
    st.builds(
        lambda texts, day, name: article(" ".join(texts), day, id=name),
        st.lists(st.sampled_from(NEWS), min_size=1, max_size=2, unique=True),
        st.integers(1, 9),
        st.sampled_from("abcde"),
    ),
    max_size=12,
)


@settings(derandomize=True, max_examples=30, deadline=None, database=None)
@given(DOCUMENTS)
def test_summaries_do_not_depend_on_how_the_log_is_cut_into_polls(documents):
    at_once, one_by_one = open_embedded(None), open_embedded(None)
    for backend in (at_once, one_by_one):
        configure(backend.store, "harbour", {"window": "1d", "max_documents": 3, "retain": "4d"})
    work(at_once, *documents, flush=True)
    for document in documents:
        work(one_by_one, document)
    work(one_by_one, flush=True)
    assert summaries(one_by_one) == summaries(at_once)


@pytest.mark.parametrize("flushed", [False, True])
def test_a_late_report_does_not_revise_a_later_figure(daily, flushed):
    work(daily, article(injured(3)), article(injured(52), 3), flush=flushed)
    work(daily, article(injured(20), 2), flush=True)
    assert [summary.text for summary in summaries(daily) if summary.text] == [
        injured(3),
        injured(52),
    ]


def test_a_revised_article_is_current_though_it_keeps_its_date(daily):
    work(daily, article(injured(3), id="live"), article(injured(12), 2), flush=True)
    work(daily, article(injured(20), id="live"), flush=True)
    assert summaries(daily)[-1].sentences[0].revises.text == injured(12)


def test_a_figure_with_a_wrong_year_can_still_be_revised(daily):
    work(daily, article(FIRE), article(injured(3), published="2062-03-01"), flush=True)
    work(daily, article(injured(12), 2), flush=True)
    assert summaries(daily)[-1].sentences[0].revises.text == injured(3)


def test_a_catch_up_reads_only_the_latest_of_what_the_reader_knew(daily, monkeypatch):
    monkeypatch.setattr(missed, "_KNOWN_BATCHES", 2)
    work(daily, *(article(text, day) for day, text in enumerate(NEWS, 1)), flush=True)
    for start in ({"after_batch": 5}, {"since": parse_instant("2026-03-06")}):
        summary = summarise_missed(daily.store, "harbour", **start)
        assert (summary.text, summary.counts.previous_sentences) == (WATCHMAN, 2)
