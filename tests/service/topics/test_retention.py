"""What is kept over months, and what goes."""

import time
from functools import partial

import pytest

from pnr_service.errors import UnavailableError
from pnr_service.ports import StreamFilter
from pnr_service.runtime import worker
from pnr_service.storage.headers import configure, delete_topic, list_topics
from pnr_service.storage.keys import TopicKeys
from pnr_service.topics import history
from tests.service.story import BERTHS, FERRIES, FIRE, article, causes, send, summaries, work

KEYS = TopicKeys("harbour")


def hourly(numbers):
    for n in numbers:
        text = f"The ship Vessel{n} unloaded its cargo{n} at the pier{n} before the storm{n} came."
        yield article(text, id=f"ship-{n // 2}", published=1_772_000_000 + 3600 * n)
        yield article(text, id=f"copy-{n}", published=1_772_000_000 + 3600 * n)


def size(backend):
    entries = {**backend.store.scan(KEYS.space), **backend.store.scan(KEYS.memory_space)}
    # The term counts have a bound of their own, far above this story's vocabulary.
    del entries[KEYS.term_counts.field]
    return sum(len(field) + len(value) for field, value in entries.items())


def logged(backend, stream):
    reader = backend.log.reader(
        StreamFilter(stream), lambda partitions: dict.fromkeys(partitions, 0)
    )
    return sum(len(fetch.records) for fetch in reader.poll(0))


def test_the_store_levels_off(backend):
    configure(backend.store, "harbour", {"retain": "12h"})
    work(backend, *hourly(range(40)))
    early = size(backend)
    work(backend, *hourly(range(40, 160)))
    assert size(backend) < 1.1 * early
    page = history.summary_page(backend.store, "harbour", limit=100)
    assert [summary.batch for summary in page.summaries] == list(range(159, 146, -1))


def test_the_embedded_log_drops_read_documents_and_long_expired_summaries(scratch, monkeypatch):
    monkeypatch.setattr(worker, "UNREAD_MARGIN_BATCHES", 10)
    configure(scratch.store, "harbour", {"retain": "3h"})
    work(scratch, *hourly(range(30)), flush=True)
    assert logged(scratch, scratch.log.streams.documents) == 0
    assert [summary.batch for summary in summaries(scratch)] == list(range(20, 31))


def test_what_has_expired_is_news_again_but_its_old_date_is_refused(scratch):
    configure(scratch.store, "harbour", {"window": "1d", "retain": "3d"})
    first = article(FIRE, 1, id="a")
    work(scratch, first, article(FERRIES, 9), article(FIRE, 10, id="b"), first, flush=True)
    found = summaries(scratch)
    assert (found[1].counts.previous_sentences, found[2].text, found[2].counts.copies) == (
        0,
        FIRE,
        0,
    )
    assert ["older than the topic retains" in cause for cause in causes(scratch)] == [True]


def test_delete_removes_all_of_a_topic_but_its_numbering(installation, backend):
    store = backend.store
    configure(store, "harbour", {"words": 50})
    work(backend, article(FIRE), article(FERRIES, 2), article(None), article(BERTHS, topic="other"))
    delete_topic(backend, "harbour")

    assert [topic.name for topic in list_topics(store)] == store.due(float("inf")) == ["other"]
    assert store.scan(KEYS.space) == store.scan(KEYS.memory_space) == store.scan("rejections") == {}
    assert len(summaries(backend)) == (1 if installation.servers else 0)

    work(backend, article(FIRE), flush=True)
    [again] = history.summary_page(store, "harbour").summaries
    assert (again.batch, again.text) == (2, FIRE)
    assert list_topics(store)[0].settings.words == 100


def test_what_waits_in_the_log_goes_with_its_topic(backend):
    work(backend, article(FIRE))
    send(backend, article(FERRIES, 2), article(FERRIES, topic="other"))
    delete_topic(backend, "harbour")
    work(backend)
    assert [topic.name for topic in list_topics(backend.store)] == ["other"]


@pytest.mark.parametrize("is_log_away", [False, True])
def test_a_topic_that_is_set_up_again_takes_only_what_came_since(scratch, monkeypatch, is_log_away):
    def refuse(streams):
        raise UnavailableError("the log is away")

    configure(scratch.store, "harbour", {})
    send(scratch, article(FERRIES))
    with monkeypatch.context() as patch:
        if is_log_away:
            patch.setattr(scratch.log, "survey", refuse)
        delete_topic(scratch, "harbour")
    configure(scratch.store, "harbour", {"words": 50})
    work(scratch, article(BERTHS), flush=True)
    assert [summary.text for summary in summaries(scratch)] == [BERTHS]


def test_offsets_that_a_new_stream_gives_out_again_are_not_dropped(scratch, monkeypatch):
    configure(scratch.store, "harbour", {})
    send(scratch, article(FERRIES))
    with monkeypatch.context() as patch:
        patch.setattr("time.time", partial(float, time.time() - 3600))
        delete_topic(scratch, "harbour")
    work(scratch, flush=True)
    assert [summary.text for summary in summaries(scratch)] == [FERRIES]
