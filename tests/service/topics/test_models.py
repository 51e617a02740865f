"""Topics that name a model: with the real default one, and with a folder that is missing."""

import itertools
import shutil
import subprocess
import threading
import time
from contextlib import closing

import pytest

from pnr_engine.meaning.loading import load_encoder
from pnr_engine.meaning.model_files import model_files
from pnr_service.errors import ModelUnavailableError
from pnr_service.model.settings import Settings
from pnr_service.runtime import draining
from pnr_service.runtime.clock import ClockCloser
from pnr_service.runtime.worker import Worker
from pnr_service.storage.headers import configure, delete_topic, read_topic
from pnr_service.storage.keys import TopicKeys
from pnr_service.topics import encoders
from pnr_service.topics.catch_up import summarise_missed
from pnr_service.topics.preview import preview_open_batch
from tests.service.story import (
    BERTHS,
    CHARGER,
    FERRIES,
    FIRE,
    NEWS,
    SCHOOLS,
    article,
    causes,
    injured,
    json_lines,
    lines,
    send,
    summaries,
    work,
)
from tests.waiting import eventually

STORY = [
    article(f"{FIRE} {injured(3)}", id="a"),
    article(FERRIES, id="b"),
    article(f"A blaze in a depot shut Port Selden's east side on Sunday. {SCHOOLS}", 2, id="c"),
    article(f"{injured(12)} {CHARGER}", 2, id="d"),
    article("Selden United signed a new goalkeeper for a club record fee.", 3, id="e"),
    article(BERTHS, 4, id="f"),
]


@pytest.fixture
def folder(tmp_path):
    """Where a model will be, once `install` has put it there."""
    return tmp_path / "model"


def install(folder):
    files, staged = model_files("default"), folder.with_name("staged")
    staged.mkdir()
    shutil.copy(files.tokenizer, staged / "tokenizer.json")
    shutil.copy(files.weights, staged / "model.onnx")
    staged.rename(folder)


def replayed(installation, *flags):
    arguments = ["replay", "-", "--window", "1d", "--format", "jsonl", *flags]
    return installation.run(*arguments, stdin=lines(*STORY)).stdout


def published(installation, *topics):
    arguments = ["subscribe", *topics, "--from-start", "--no-follow", "--format", "jsonl"]
    return installation.run(*arguments).stdout


def test_replay_equals_the_service(installation):
    flags = ["--model", "default", "--query", "fire at the port", "--strict"]
    installation.run("topic", "set", "harbour", "--window", "1d", *flags)
    for part in (STORY[:3], STORY[3:]):
        installation.run("publish", "-", stdin=lines(*part))
        installation.run("preview", "harbour")
    installation.run("flush")
    assert published(installation) == replayed(installation, *flags)
    assert len(json_lines(published(installation))) == 4


def test_closes_previews_and_catch_ups_are_given_the_model(scratch, monkeypatch):
    from pnr_engine import catch_up, compose_update

    given = []

    def noting(function):
        return lambda *args, **named: given.append(named["encoder"]) or function(*args, **named)

    monkeypatch.setattr("pnr_service.topics.ranking.compose_update", noting(compose_update))
    monkeypatch.setattr("pnr_engine.catch_up", noting(catch_up))
    configure(scratch.store, "harbour", {"window": "1d", "model": "default"})
    work(scratch, *STORY[:3])
    preview_open_batch(scratch.store, "harbour")
    summarise_missed(scratch.store, "harbour")
    assert given == [load_encoder("default")] * 4


def test_a_topic_waits_for_its_model_and_loses_nothing(installation, folder):
    warning = installation.run("topic", "set", "harbour", "--window", "1d", "--model", "./model")
    assert f"there is no folder {folder}" in warning.stderr
    installation.run("publish", "-", stdin=lines(*STORY, article(FIRE, topic="other")))

    assert "cannot load the model" in installation.run("worker", "--drain", status=1).stderr
    flushed = installation.run("flush", "--format", "jsonl", status=1)
    assert [one["topic"] for one in json_lines(flushed.stdout)] == ["other"]
    assert "'harbour' waits" in flushed.stderr and str(folder) in flushed.stderr
    installation.run("worker", "--drain", "--flush", status=1)
    installation.run("flush", "other")
    for command in (["preview", "harbour"], ["catch-up", "harbour", "--since", "1d"]):
        assert "cannot load the model" in installation.run(*command, status=1).stderr
    status = installation.run("status", "harbour", "--format", "jsonl")
    [topic] = json_lines(status.stdout)
    assert (topic["open_batch"]["documents"], topic["held"], topic["lag"]) == (2, 4, 0)
    assert "4 documents held back" in status.stderr and "no such folder" in status.stderr

    install(folder)
    installation.run("flush")
    assert published(installation, "harbour") == replayed(installation, "--model", "default")
    assert "model" not in installation.run("status").stderr


def test_a_running_worker_tries_again_by_itself(installation, backend, folder):
    configure(backend.store, "harbour", {"window": "1d", "idle": "0s", "model": str(folder)})
    configure(backend.store, "other", {"idle": "0s"})
    send(backend, *STORY, article(FIRE, topic="other"))
    worker = installation.start("worker", stderr=subprocess.PIPE)
    eventually(lambda: read_topic(backend.store, "other").last_batch)
    assert read_topic(backend.store, "harbour").last_batch == 0

    install(folder)
    eventually(lambda: read_topic(backend.store, "harbour").last_batch == 4)
    worker.terminate()
    assert "error: 'harbour': cannot load the model" in worker.communicate()[1]
    *closed, last = json_lines(published(installation, "harbour"))
    assert closed == json_lines(replayed(installation, "--model", "default"))[:3]
    assert (last["closed_by"], last["text"]) == ("clock", BERTHS)


def test_tries_come_ever_more_seldom_and_not_with_each_document(scratch, folder, monkeypatch):
    now, tries = time.time(), []

    def noting(model):
        tries.append(now)
        return load_encoder(model)

    configure(scratch.store, "harbour", {"idle": "0s", "model": str(folder)})
    work(scratch, article(FIRE))
    monkeypatch.setattr(encoders, "load_encoder", noting)
    monkeypatch.setattr(encoders, "_FAILURE_LIFE", 0)
    monkeypatch.setattr(time, "time", lambda: now)
    with closing(Worker(scratch)) as worker:
        clock = ClockCloser(worker)
        for number in range(1200):
            now += 1
            if number % 10 == 0:
                send(scratch, article(FERRIES, 2, id=str(number)))
            worker.poll(0)
            clock.tick(now)
    waits = [round(later - earlier) for earlier, later in itertools.pairwise(tries)]
    assert waits == [2, 4, 8, 16, 32, 64, 128, 256, 300, 300]


def test_a_batch_that_would_be_full_waits_too(scratch, folder):
    configure(scratch.store, "harbour", {"max_documents": 2, "model": str(folder)})
    work(scratch, *map(article, NEWS[:5]))
    assert summaries(scratch) == []
    configure(scratch.store, "harbour", {"model": "none"})
    assert scratch.store.due(time.time()) == ["harbour"], "a new model is tried at once"
    draining.flush(scratch)
    assert [one.counts.documents for one in summaries(scratch)] == [2, 2, 1]
    assert not [key for key in scratch.store.scan(TopicKeys("harbour").space) if key[:2] == b"h:"]


def test_a_long_queue_keeps_its_order_and_its_rejections(scratch, folder):
    configure(scratch.store, "harbour", {"window": "1d", "retain": "5d", "model": str(folder)})
    many = [article(f"Pier {n} is shut.", 20, id=str(n)) for n in range(600)]
    work(scratch, article(FIRE), *many, many[0], article(FERRIES, 2), article(BERTHS, 21))
    configure(scratch.store, "harbour", {"model": "none"})
    assert draining.resume_held(scratch) == []
    assert [one.counts.documents for one in summaries(scratch)] == [1, 500, 100]
    [cause] = causes(scratch)
    assert "older than the topic retains" in cause


def test_deleting_a_held_topic_leaves_nothing(scratch, folder):
    configure(scratch.store, "harbour", {"window": "1d", "model": str(folder)})
    work(scratch, *STORY)
    delete_topic(scratch, "harbour")
    assert not scratch.store.scan(TopicKeys("harbour").space)
    assert scratch.store.due(float("inf")) == []


def test_a_slow_download_goes_on_beside_the_worker(monkeypatch):
    done = threading.Event()
    monkeypatch.setattr(encoders, "load_encoder", lambda model: done.wait() and "the encoder")
    settings = Settings(model="slow/model")
    with pytest.raises(ModelUnavailableError, match="still loading"):
        encoders.topic_encoder(settings, patience_seconds=0.01)
    done.set()
    assert encoders.topic_encoder(settings) == "the encoder"


def test_replay_stops_without_its_model(embedded, folder):
    done = embedded.run("replay", "-", "--model", folder, stdin=lines(*STORY), status=1)
    assert "cannot load the model" in done.stderr and not done.stdout


def test_fetching(embedded, folder):
    assert load_encoder("default").identity in embedded.run("model", "fetch").stdout
    assert "no such folder" in embedded.run("model", "fetch", folder, status=1).stderr
    assert "unknown model 'minilm'" in embedded.run("model", "fetch", "minilm", status=2).stderr
    assert "nothing to fetch" in embedded.run("model", "fetch", "none", status=2).stderr
