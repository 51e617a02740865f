"""What bounds a batch, a close and a commit."""

import threading
import time
from contextlib import closing, suppress

import pytest

from pnr_service.adapters.backends import open_embedded
from pnr_service.model import rules
from pnr_service.ports import Message
from pnr_service.runtime import worker as workers
from pnr_service.runtime.worker import Worker
from pnr_service.storage import positions
from pnr_service.storage.headers import configure, read_topic
from pnr_service.storage.publishing import rejection_counts
from pnr_service.topics import effort, ranking
from pnr_service.topics.stories import telling
from tests.service.story import FERRIES, FIRE, SCHOOLS, article, send, summaries, work

NEWS = [article(FIRE, 1), article(FERRIES, 2), article(SCHOOLS, 3)]


def test_a_batch_closes_when_its_text_reaches_the_bound_and_copies_add_none(scratch, monkeypatch):
    accents = "Le préfet a fermé l'école à Sète."
    monkeypatch.setattr(rules, "MAX_BATCH_BYTES", len(FIRE) + len(accents) + 1)
    work(scratch, article(FIRE), article(FIRE, id="copy"), article(accents), article(SCHOOLS))
    [closed] = summaries(scratch)
    assert (closed.closed_by, closed.counts.documents) == ("count", 3)


def test_collection_a_is_no_larger_than_a_batch_may_be(scratch, monkeypatch):
    monkeypatch.setattr(effort, "MAX_BATCH_BYTES", len(FIRE) + len(FERRIES) - 10)
    configure(scratch.store, "harbour", {"history": 5})
    work(scratch, *NEWS, flush=True)
    _, second, third = summaries(scratch)
    assert third.counts.previous_sentences == second.counts.sentences


def test_a_story_reads_only_its_share_of_earlier_text(scratch, monkeypatch):
    configure(scratch.store, "harbour", {"stories": 1})
    work(scratch, article(FIRE, 1), flush=True)
    work(scratch, article(f"{FIRE} {FERRIES}", 2), flush=True)
    monkeypatch.setattr(telling, "MAX_BATCH_BYTES", 80)
    work(scratch, article(f"{FIRE} {FERRIES} {SCHOOLS}", 3), flush=True)
    assert [one.counts.previous_sentences > 0 for one in summaries(scratch)] == [False, True, False]


def test_a_reference_method_writes_fewer_words_about_a_huge_batch(scratch, monkeypatch):
    monkeypatch.setattr(effort, "_MOST_WORDS_TIMES_SENTENCES", 60)
    configure(scratch.store, "harbour", {"method": "lead", "words": 1000})
    work(scratch, article(FIRE), article(FERRIES), article(SCHOOLS), flush=True)
    [summary] = summaries(scratch)
    assert 0 < len(summary.text.split()) <= 60 // summary.counts.sentences


@pytest.mark.parametrize("stories", [0, 2])
def test_ranking_that_never_ends_gives_way_to_lead_in_any_thread(
    scratch, monkeypatch, caplog, stories
):
    compose_update = ranking.compose_update

    def endless(new, old, options, *others, **more):
        while options.method != "lead":
            time.process_time()
        return compose_update(new, old, options, *others, **more)

    for module in (ranking, telling):
        monkeypatch.setattr(module, "compose_update", endless)
    monkeypatch.setattr(effort, "RANKING_SECONDS", 0.05)
    configure(scratch.store, "harbour", {"stories": stories})
    thread = threading.Thread(target=lambda: work(scratch, article(FIRE), flush=True), daemon=True)
    thread.start()
    thread.join(60)
    [summary] = summaries(scratch)
    assert (summary.method, summary.status) == ("lead", "update")
    assert "s of processor time" in caplog.text


def test_waiting_does_not_count_against_the_limit(monkeypatch):
    monkeypatch.setattr(effort, "RANKING_SECONDS", 0.05)
    monkeypatch.setattr(time, "process_time", lambda: 7.0)
    with effort.time_limit(0):
        started = time.monotonic()
        time.sleep(0.15)
    assert time.monotonic() - started >= 0.15


def test_short_turns_change_no_summary(backend, scratch, monkeypatch):
    news = [one | {"topic": topic} for one in NEWS for topic in ("a", "b", "c")]
    work(scratch, *news, flush=True)
    monkeypatch.setattr(workers, "TURN_SECONDS", 0.0)
    work(backend, *news, flush=True)
    assert len(summaries(backend)) == 9
    assert {one.id for one in summaries(backend)} == {one.id for one in summaries(scratch)}


def test_a_slow_topic_lets_other_partitions_in_between_its_closes(clustered, monkeypatch):
    with closing(clustered.open()) as backend, closing(Worker(backend)) as worker:
        log, store = backend.log, backend.store
        slow, other = list({log.partition_number(name, 3): name for name in "abcdef"}.values())[:2]
        for name, count in ((slow, 20), (other, 1)):
            configure(store, name, {"max_documents": 1})
            texts = (
                f'{{"topic": "{name}", "text": "Berth {n} has reopened."}}' for n in range(count)
            )
            log.append([Message(log.streams.documents, name, one.encode()) for one in texts])
        monkeypatch.setattr(workers, "_end_of_turn", lambda: 0.0)
        positions.attach(backend)
        while not read_topic(store, other).last_batch:
            worker.poll(1.0)
        assert read_topic(store, slow).last_batch <= 3
        while read_topic(store, slow).last_batch < 20:
            monkeypatch.undo()
            worker.poll(1.0)


def test_a_worker_that_keeps_up_sends_each_summary_before_the_next_close(scratch, monkeypatch):
    news = [one | {"topic": topic} for one in NEWS for topic in ("a", "b")]
    with closing(open_embedded(None)) as other:
        work(other, *news, b"bad")
        expected = summaries(other)
    sent_before, compose_update = [], ranking.compose_update

    def noting(*arguments, **options):
        sent_before.append(len(summaries(scratch)))
        return compose_update(*arguments, **options)

    monkeypatch.setattr(ranking, "compose_update", noting)
    send(scratch, *news, b"bad")
    positions.attach(scratch)
    with closing(Worker(scratch, shared=True)) as worker:
        assert worker.poll(0.0) and not worker.poll(0.0)
    assert sent_before == [0, 1, 2, 3] and summaries(scratch) == expected
    assert rejection_counts(scratch.store) == {"": 1}


def test_each_thread_has_its_own_limit(monkeypatch):
    def overrun():
        with suppress(TimeoutError), effort.time_limit(0):
            while True:
                time.process_time()

    with effort.time_limit(0):
        monkeypatch.setattr(effort, "RANKING_SECONDS", 0.01)
        thread = threading.Thread(target=overrun, daemon=True)
        thread.start()
        thread.join(60)
    assert not thread.is_alive()
