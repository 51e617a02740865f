"""What all seven methods promise, and where they differ."""

import subprocess
import sys

import numpy as np
import pytest

from pnr_engine import METHODS, UpdateSummarizer, analyse, summarize
from pnr_engine.text import Analysis
from pnr_engine.text.vectors import vectorise

OLD = [
    "A warehouse fire closed the eastern half of Port Selden on Sunday night. "
    "Fire crews from three towns fought the warehouse fire at the port until dawn."
]
NEW = [
    "Ferries to the outer islands were cancelled because of the thick smoke. "
    "The warehouse fire has closed the eastern half of Port Selden.",
    "Police have arrested a night watchman on suspicion of starting the blaze. "
    "Island ferries will stay in harbour until the smoke has cleared, their owner said.",
]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("words", [5, 14, 30, 100])
def test_whole_sentences_within_the_budget(method, words):
    update = summarize(NEW, OLD, words=words, method=method)
    assert len(update.text.split()) <= words
    assert bool(update.sentences) == (words > 5)
    for sentence in update.sentences:
        assert sentence.text in analyse([*OLD, *NEW][sentence.article]).sentences


@pytest.mark.parametrize("method", METHODS)
def test_empty_wordless_overlong_and_doubled_text(method):
    for nothing in ([], [""], ["... 🔥"], ["Crews " + "x" * 1000 + " worked."]):
        assert summarize(nothing, OLD, method=method if method != "pr-ab" else "pr-b").text == ""
    assert summarize([NEW[0]] * 3, method=method).text.count("Ferries") == 1


def test_only_pr_ab_may_choose_from_the_old_collection():
    choosing = {m for m in METHODS if "Fire crews" in summarize(NEW, OLD, method=m).text}
    assert choosing == {"pr-ab"}


def test_lead_takes_first_sentences_oldest_first():
    firsts = [analyse(text).sentences[0] for text in NEW]
    assert summarize(NEW, OLD, words=24, method="lead").text == " ".join(firsts)


def test_pr_b_is_lexrank_on_the_new_collection_alone():
    rows = vectorise(Analysis.join([analyse(text) for text in NEW[:1] + OLD + NEW[1:]]))
    similarity = (rows.matrix @ rows.matrix.T).toarray()
    np.fill_diagonal(similarity, 0)
    sums, ranks = similarity.sum(axis=0), np.full(6, 1 / 6)
    walk = np.where(sums > 0, similarity / np.where(sums > 0, sums, 1), 1 / 6)
    for _ in range(300):
        ranks = 0.15 / 6 + 0.85 * walk @ ranks
    found = summarize(NEW[:1] + OLD + NEW[1:], ["Ferries and smoke."], method="pr-b").ranks
    np.testing.assert_allclose(found, ranks, rtol=1e-4)


@pytest.mark.parametrize("method", ["pnr", "pnr2", "pnr2-alg1"])
def test_what_the_old_collection_said_loses_rank(method):
    alone, after = summarize(NEW, method=method).ranks, summarize(NEW, OLD, method=method).ranks
    assert after[1] / after[0] < alone[1] / alone[0]


@pytest.mark.parametrize("method", ["pnr", "pnr2", "pr-b", "pr-ab-a"])
def test_the_query_steers_the_choice(method):
    two_subjects = [*NEW, "Police are questioning the arrested watchman at a station in Karsten."]
    assert "watchman" in summarize(two_subjects, OLD, "police arrests", 15, method).text
    assert "smoke" in summarize(two_subjects, OLD, "island ferry", 15, method).text
    unmatched = summarize(NEW, OLD, "volcano", method=method)
    assert unmatched.text == summarize(NEW, OLD, method=method).text


@pytest.mark.parametrize("method", ["pnr2", "pr-ab-a"])
def test_a_summarizer_starts_warm_and_ranks_as_a_cold_call_does(method):
    topic = UpdateSummarizer(method=method)
    assert not topic.update(OLD).warm
    assert topic.update([]).text == ""
    warm, cold = topic.update(NEW), summarize(NEW, OLD, method=method)
    assert warm.warm and not cold.warm and warm.text == cold.text
    np.testing.assert_allclose(warm.ranks, cold.ranks, rtol=1e-4)


@pytest.mark.parametrize(("history", "loses"), [(1, False), (2, True)])
def test_history_is_how_many_batches_form_the_old_collection(history, loses):
    topic = UpdateSummarizer(history=history)
    topic.update(OLD)
    topic.update(["Teachers voted to accept an offer on pensions after months of talks."])
    assert any(candidate.loss > 0 for candidate in topic.update(NEW).candidates) == loses


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: summarize("one string"), "list of strings"),
        (lambda: summarize([b"bytes"]), r"new\[0\]"),
        (lambda: summarize(NEW, words=0), "words"),
        (lambda: summarize(NEW, method="best"), "unknown method"),
        (lambda: summarize(NEW, language="xx"), "unknown language"),
        (lambda: UpdateSummarizer(history=0), "history"),
    ],
)
def test_a_wrong_call_is_explained(call, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        call()


def test_the_engine_loads_no_server_library():
    program = "import sys, pnr_engine; pnr_engine.summarize(['A fire.']); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "scipy" in loaded
    assert not {"kafka", "redis", "fastapi", "httpx", "nltk", "pnr_service"} & set(loaded)
