"""The `pnr` command as a user runs it."""

import json
import signal
import socket
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from kafka import KafkaAdminClient, KafkaProducer
from kafka.admin import ConfigResource, ConfigResourceType

from pnr_service.ingest.demo import demo_documents
from pnr_service.model.documents import encode_document
from pnr_service.storage.headers import configure
from tests.servers import require
from tests.service.story import (
    BERTHS,
    FERRIES,
    FIRE,
    article,
    injured,
    json_lines,
    lines,
    send,
    summaries,
    work,
)
from tests.service.website import Website, item, rss
from tests.waiting import eventually

JSONL = ("--format", "jsonl")


def test_the_demo_shows_changed_facts_and_a_day_without_news(embedded):
    found = json_lines(embedded.run("demo", *JSONL).stdout)
    sentences = [sentence for summary in found for sentence in summary["sentences"]]
    assert [summary["status"] for summary in found] == ["update"] * 3 + ["nothing_new", "update"]
    assert sum("broke through" in sentence["text"] for sentence in sentences) == 1
    revised = " ".join(s["revises"]["text"] for s in sentences if s["revises"])
    assert all(old in revised for old in ("400 people", "$18 million", "not safe"))
    assert "changed from batch 1" in embedded.run("demo").stdout


def test_the_sample_in_the_readme_is_what_the_demo_prints(embedded):
    readme = (Path(__file__).parents[3] / "README.md").read_text(encoding="utf-8")
    sample = readme.split("```text\n")[1].split("```")[0]
    assert "changed from" in sample and sample in embedded.run("demo").stdout


def test_the_service_gives_the_messages_of_replay(installation):
    story = installation.folder / "story.jsonl"
    other = lines(article(BERTHS, 2), article(FIRE), article(FIRE, 3, id="copy"))
    story.write_bytes(b"\n".join(map(encode_document, demo_documents())) + b"\n" + other.encode())
    settings = lines(*({"topic": name, "window": "1d"} for name in ("harbour", "kessick-flood")))
    installation.run("topic", "import", "-", stdin=settings)

    told = installation.run("publish", story).stdout
    assert all(words in told for words in ("18 documents", "close at", "pnr flush", "pnr preview"))
    installation.run("worker", "--drain", "--flush")
    served = installation.run("subscribe", "--from-start", "--no-follow", *JSONL).stdout
    replayed = installation.run("replay", story, "--window", "1d", *JSONL).stdout
    assert sorted(served.splitlines()) == sorted(replayed.splitlines())
    assert len(served.splitlines()) == 8


def test_a_subscriber_hears_a_batch_that_the_clock_closed(installation, backend):
    configure(backend.store, "harbour", {"window": "1s", "idle": "0s"})
    work(backend, article(BERTHS), flush=True)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    subscriber = installation.start("subscribe", "harbour", *JSONL, **pipes)
    worker = installation.start("worker")
    assert "Waiting" in subscriber.stderr.readline()

    send(backend, article(FERRIES, topic="other"), {"topic": "harbour", "text": FIRE})
    heard = json.loads(subscriber.stdout.readline())
    assert (heard["batch"], heard["closed_by"], heard["text"]) == (2, "clock", FIRE)
    for process in (subscriber, worker):
        process.send_signal(signal.SIGTERM)
        assert process.wait(30) == 0


def test_flush_takes_in_what_was_published_and_closes_only_what_is_named(installation, backend):
    send(backend, article(FIRE), article(FERRIES), article(BERTHS, topic="other"))
    [printed] = json_lines(installation.run("flush", "harbour", *JSONL).stdout)
    assert (printed["closed_by"], printed["counts"]["documents"]) == ("flush", 2)
    assert [summary.id for summary in summaries(backend)] == [printed["id"]]
    assert "no topic 'harbor'" in installation.run("flush", "harbor", status=1).stderr


def test_status(installation, backend):
    configure(backend.store, "harbour", {"retain": "400d"})
    work(backend, article(FIRE), article(FERRIES, 2), article(None))
    send(backend, article(BERTHS, 2))
    done = installation.run("status", *JSONL)
    [found] = json_lines(done.stdout)
    assert (found["open_batch"]["batch"], found["open_batch"]["documents"]) == (2, 1)
    assert (found["last_summary"]["batch"], found["lag"], found["rejections"]) == (1, 1, 1)
    assert "no worker is running" in done.stderr
    assert ("the log is kept for 90 days" in done.stderr) == bool(installation.servers)


def test_preview_explain_and_catch_up(installation, backend):
    send(backend, article(f"{injured(3)} {FERRIES}"), article(f"{injured(12)} {FERRIES}", 2))
    preview = installation.run("preview", "harbour").stdout
    assert injured(12) in preview
    assert FERRIES not in preview
    work(backend, flush=True)
    assert "told in batch 1" in installation.run("explain", "harbour", "2").stdout
    caught_up = installation.run("catch-up", "harbour", "--since", "1 March 2026").stdout
    assert injured(12) in caught_up
    assert injured(3) not in caught_up


def test_topics_are_exported_and_imported_whole(embedded):
    embedded.run("topic", "set", "a/b", "--query", "fire", "--window", "15M")
    embedded.run("topic", "set", "a/b", "--words", "40")
    exported = embedded.run("topic", "export").stdout
    embedded.run("topic", "delete", "a/b")

    broken = exported + lines({"topic": "c", "words": 0})
    assert "entry 2: words" in embedded.run("topic", "import", stdin=broken, status=2).stderr
    embedded.run("topic", "show", "a/b", status=1)
    embedded.run("topic", "import", stdin=exported)
    [shown] = json_lines(embedded.run("topic", "list", *JSONL).stdout)
    assert (shown["query"], shown["window"], shown["words"]) == ("fire", "15m", 40)


def test_the_file_sets_up_a_new_topic_but_undoes_no_later_change(embedded):
    def words(*flags):
        return json.loads(embedded.run("topic", "set", "t", *flags, *JSONL).stdout)["words"]

    (embedded.folder / "pnr.toml").write_text("words = 15\n")
    assert [words(), words("--words", "60"), words("--query", "fire")] == [15, 60, 60]


def test_flush_reports_waiting_documents_and_delete_drops_them(embedded):
    embedded.run("publish", "-", stdin=lines(article(FIRE)))
    embedded.run("publish", "-", stdin=lines(article(FERRIES, published="2020-03-01")))
    assert "older than the topic retains" in embedded.run("flush", status=3).stderr
    embedded.run("publish", "-", stdin=lines(article(FERRIES)))
    embedded.run("topic", "delete", "harbour")
    assert "No batch was open" in embedded.run("flush").stderr


def test_the_file_gives_lists_and_switches_but_no_flag_that_is_not_a_setting(embedded):
    config = embedded.folder / "pnr.toml"
    config.write_text('query = ["fire", "smoke"]\nmethod = "pnr2"\nFormat = "jsonl"\n')
    assert json.loads(embedded.run("topic", "set", "t").stdout)["query"] == "fire,smoke"
    assert json.loads(embedded.run("paragraphs", "-", stdin=FIRE).stdout)["paragraphs"]
    for allowed in (False, True):
        config.write_text(f"allow-private = {json.dumps(allowed)}\n")
        with Website() as site:
            site.serve("/rss", rss(item("a")))
            done = embedded.run("feed", "add", "t", site.url("/rss"), status=0 if allowed else 1)
        assert ("--allow-private" in done.stderr) != allowed


def test_flags_beat_variables_which_beat_the_file(embedded):
    def query(*flags):
        done = embedded.run("replay", "-", *flags, stdin=lines(article(FIRE)))
        return json.loads(done.stdout)["query"]

    config = embedded.folder / "pnr.toml"
    config.write_text('query = "file"\nformat = "jsonl"\nmax-documents = 5\n')
    assert query() == "file"
    embedded.environment["PNR_QUERY"] = "variable"
    assert (query(), query("--query", "flag")) == ("variable", "flag")
    config.write_text('kafak = "localhost"\n')
    assert "unknown setting: kafak" in embedded.run("status", status=2).stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["status", "--kafka", "127.0.0.1:1"], "both --kafka and --redis"),
        (["status", "--kafka", "k", "--redis", "r", "--kafka-timeout", "1h"], "1s and 45s"),
        (["status", "--prefix", "../x"], "a prefix is"),
        (["replay", "-", "--window", "7h"], "must divide a day"),
        (["replay", "missing.jsonl"], "missing.jsonl"),
        (["worker", "--flush"], "needs --drain"),
        (["worker", "--pattern", "("], "not a regular expression"),
    ],
)
def test_a_wrong_call_exits_with_2(embedded, arguments, cause):
    assert cause in embedded.run(*arguments, status=2).stderr


@pytest.mark.parametrize("server", ["Kafka", "Redis"])
def test_an_unreachable_server_gets_one_line(clustered, server):
    clustered.environment["PNR_KAFKA_TIMEOUT"] = "3s"
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        value = address if server == "Kafka" else f"redis://:hunter2@{address}"
        done = clustered.run("status", f"--{server.lower()}", value, status=1)
    [line] = done.stderr.splitlines()
    assert f"{server} at {address}" in line
    assert "hunter2" not in line


def test_help_loads_no_heavy_library():
    heavy = "{'numpy', 'kafka', 'redis', 'nltk', 'fastapi', 'httpx', 'feedparser'}"
    script = f"import sys, pnr_service.cli; print(sorted({heavy} & sys.modules.keys()))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"


def test_kcat_in_and_kcat_out(clustered):
    kcat = [require("kcat"), "-b", clustered.servers.kafka, "-t"]
    clustered.run("topic", "set", "harbour", "--window", "1s", "--idle", "1s")
    clustered.start("worker")
    document = lines({"topic": "harbour", "text": FIRE})
    subprocess.run(
        [*kcat, f"{clustered.prefix}.documents", "-P"], input=document.encode(), check=True
    )
    consume = [*kcat, f"{clustered.prefix}.summaries", "-C", "-c", "1", "-q", "-f", "%k %s"]
    key, value = subprocess.check_output(consume, text=True, timeout=60).split(" ", 1)
    summary = json.loads(value)
    assert (key, summary["closed_by"], summary["text"]) == ("harbour", "clock", FIRE)


def test_missing_topics_are_created_as_documented(clustered):
    del clustered.environment["PNR_PARTITIONS"]
    clustered.run("status")
    name = f"{clustered.prefix}.documents"
    with closing(KafkaAdminClient(bootstrap_servers=clustered.servers.kafka)) as admin:
        [topic] = admin.describe_topics([name])
        configs = admin.describe_configs([ConfigResource(ConfigResourceType.TOPIC, name)])
    assert len(topic["partitions"]) == 12
    assert configs["topic"][name]["message.timestamp.type"]["value"] == "LogAppendTime"
    assert configs["topic"][name]["retention.ms"]["value"] == str(90 * 86_400_000)


def test_a_pattern_finds_new_kafka_topics_by_their_whole_name(clustered):
    prefix, hosts = clustered.prefix, clustered.servers.kafka
    wanted, longer = f"{prefix}.port", f"{prefix}.port-2"
    with closing(clustered.open()) as backend:
        configure(backend.store, wanted, {"max_documents": 1})
        work(backend, article(BERTHS), flush=True)
        clustered.start("worker", "--pattern", rf"{prefix}\.[a-z]+")
        eventually(lambda: backend.store.scan("workers"))
        with closing(KafkaAdminClient(bootstrap_servers=hosts)) as admin:
            admin.create_topics([longer, wanted], wait_for_metadata=True)
        with closing(KafkaProducer(bootstrap_servers=hosts)) as producer:
            for name in (longer, wanted):
                producer.send(name, json.dumps({"text": FIRE}).encode()).get(30)
        eventually(lambda: len(summaries(backend)) > 1)
        # Had it read its own summaries as documents, "harbour" would have a batch open.
        assert "No batch was open" in clustered.run("flush").stderr
        assert {summary.topic for summary in summaries(backend)} == {"harbour", wanted}


def test_retention_is_not_shortened_in_silence(embedded):
    with closing(embedded.open()) as backend:
        configure(backend.store, "harbour", {"window": "5m"})
        work(backend, article(FIRE, 1), article(FERRIES, 2))
    change = ("topic", "set", "harbour", "--retain")
    refused = embedded.run(*change, "6M", "--max-documents", "0", status=2).stderr
    assert "--max-documents must be" in refused and "--retain: 6M could be" in refused
    assert "6 minutes removes 1 update and 1 document" in embedded.run(*change, "6m").stderr
