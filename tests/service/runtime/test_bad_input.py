"""Whatever is in the log gets its right result or a rejection, and blocks nothing."""

import json
import resource

import pytest
from kafka import KafkaProducer

from pnr_service.storage.headers import configure
from pnr_service.topics import admission
from pnr_service.topics.status import rejection_counts
from tests.service.story import (
    BERTHS,
    FERRIES,
    FIRE,
    NEWS,
    article,
    causes,
    json_lines,
    lines,
    send,
    summaries,
    work,
)

BAD_RECORDS = [
    (b"", "not valid JSON"),
    (bytes(range(255, -1, -1)), "not valid UTF-8"),
    (b'{"topic": "harbour", "text": "caf\xe9"}', "not valid UTF-8"),
    (b'{"topic": "harbour", "text": "half \\ud83d a pair"}', "lone surrogate"),
    (b'{"topic": "\\udc00", "text": "x"}', "lone surrogate"),
    (b'{"topic": "harbour", "text": NaN}', "not NaN"),
    (b'{"topic": "harbour", "text": "x", "published": NaN}', "NaN"),
    (b'{"topic": "harbour", "text": "x", "published": 1e400}', "infinite"),
    (b'{"topic": "harbour", "text": "x", "published": true}', "published"),
    (b'{"topic": "harbour", "text": "x", "published": "0001-01-01T00:00:00Z"}', "year"),
    (b'{"topic": "harbour", "text": ["x"]}', "text must be text, not an array"),
    (b'{"topic": {}, "text": "x"}', "topic must be text, not an object"),
    (b'{"topic": "a\\u001b[2Jb", "text": "x"}', "control characters"),
    (b'{"text": "x"}', "no topic"),
    (b'{"topic": "harbour", "html": "<script>x()</script>"}', "no text"),
    (b'{"topic": "harbour", "text": "x", "id": "%s"}' % (b"i" * 5000), "4,096 characters"),
    (b'{"topic": "harbour", "text": "x", "n": %s}' % (b"9" * 50_000), "too long"),
    (b"[1, 2]", "must be a JSON object"),
    (b"null", "not null"),
    (b"[" * 200_000, "nested"),
    (json.dumps(article("x" * 950_000)).encode(), "limit of 900 kB"),
]


def test_each_bad_record_is_rejected_once_with_its_cause(backend):
    work(backend, article(FIRE), *(record for record, _ in BAD_RECORDS), article(FERRIES))
    work(backend, flush=True)
    found = causes(backend)
    assert len(found) == sum(rejection_counts(backend.store).values()) == len(BAD_RECORDS)
    for _, words in BAD_RECORDS:
        matching = [cause for cause in found if words in cause]
        assert matching, words
        found.remove(matching[0])
    assert [summary.counts.documents for summary in summaries(backend)] == [2]


def test_a_record_that_makes_the_engine_raise_is_rejected(scratch, monkeypatch):
    analyse = admission.analyse

    def fragile(text, **options):
        if text == FERRIES:
            raise IndexError("odd text")
        return analyse(text, **options)

    monkeypatch.setattr(admission, "analyse", fragile)
    work(scratch, article(FIRE), article(FERRIES, day=2), article(BERTHS), flush=True)
    assert causes(scratch) == ["the text could not be analysed: IndexError('odd text')"]
    assert [summary.counts.documents for summary in summaries(scratch)] == [2]


def test_topic_names_are_only_text(backend):
    names = ["{a}", "a:b", "a/b", "*", "..", "a", "A", "港 口", "'; DROP TABLE entries; --"]
    work(backend, *(article(FIRE, topic=name) for name in names), flush=True)
    assert [(one.topic, one.text) for one in summaries(backend)] == [
        (name, FIRE) for name in sorted(names)
    ]


def test_tombstones_and_every_codec(clustered):
    backend = clustered.open()
    stream = backend.log.streams.documents
    for codec, text in zip([None, "gzip", "snappy", "lz4", "zstd"], NEWS, strict=False):
        producer = KafkaProducer(bootstrap_servers=clustered.servers.kafka, compression_type=codec)
        producer.send(stream, key=b"harbour", value=None).get(30)
        producer.send(stream, json.dumps(article(text, pad=" " * 2000)).encode()).get(30)
        producer.close()
    work(backend, flush=True)
    assert causes(backend) == ["the record is a tombstone: it has no value"] * 5
    assert [summary.counts.documents for summary in summaries(backend)] == [5]
    backend.close()


def test_documents_at_the_limits_fit_under_a_memory_cap(installation, backend):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (800 * 2**20,) * 2)

    huge = [
        "word " * 179_000,
        "x" * 899_000,
        "No. " * 220_000,
        "Yes! " * 170_000,
        "1," * 440_000,
        "\n\n".join(f"Crane {n} fell." for n in range(40_000)),
    ]
    nested_page = {"topic": "harbour", "published": "2026-03-01T12:00Z", "html": "<b>" * 290_000}
    send(backend, *map(article, huge), nested_page | {"title": "Deep"}, article(FIRE))
    worker = installation.start("worker", "--drain", "--flush", preexec_fn=cap)
    assert worker.wait(200) == 0
    found = summaries(backend)
    assert sum(summary.counts.documents for summary in found) == len(huge) + 2
    assert {summary.method for summary in found} == {"pnr"}
    assert all(len(sentence.text) <= 1000 for one in found for sentence in one.sentences)


@pytest.mark.parametrize("style", ["text", "markdown", "jsonl"])
def test_escape_sequences_never_reach_the_terminal(embedded, style):
    nasty = "\x1b]0;owned\x07\x9b2J\u202e"
    text = FIRE.replace("eastern", f"eastern{nasty}")
    good = article(text, id=nasty, source=nasty, url=f"https://news.example/{nasty}")
    stdin = lines(good, article(FERRIES, published=nasty))
    runs = [embedded.run("publish", "-", "--format", style, stdin=stdin, status=3)]
    for command in (["flush"], ["explain", "harbour", "1"], ["rejected", "list"]):
        runs.append(embedded.run(*command, "--format", style))
    assert "owned" in runs[1].stdout
    for done in runs:
        assert not set("\x1b\x07\x9b\u202e") & set(done.stdout + done.stderr)


def test_text_stays_text_in_markdown(embedded):
    text = "The *port* posted <b>warnings</b> at [gate](x) and `fined` two captains on Monday."
    document = article(text, topic="# a_b", source="W]ire", url="javascript:alert(1)")
    done = embedded.run("replay", "-", "--format", "markdown", stdin=lines(document))
    assert "## \\# a\\_b" in done.stdout
    assert r"The \*port\* posted \<b\>warnings\</b\> at \[gate\](x) and \`fined\`" in done.stdout
    assert "(W\\]ire)" in done.stdout
    assert "javascript" not in done.stdout


def test_rejected_input_can_be_retried_once_its_cause_is_gone(installation, backend):
    configure(backend.store, "harbour", {"window": "1d", "retain": "2d"})
    # Too large for its rejection to hold, so that it must come from the log.
    old = article(FERRIES, day=1, padding="x" * 100_000)
    work(backend, article(FIRE, day=9), old, b"{broken")
    stdin = lines({"text": BERTHS, "published": "2026-03-09"})
    assert "line 1" in installation.run("publish", "-", stdin=stdin, status=3).stderr

    listed = json_lines(installation.run("rejected", "list", "--format", "jsonl").stdout)
    assert sorted(one["truncated"] for one in listed) == [False, False, True]
    configure(backend.store, "harbour", {"retain": "30d"})
    done = installation.run("rejected", "retry", "--topic", "harbour", status=3)
    assert "Sent 2 documents again; 1 still rejected" in done.stderr

    work(backend, flush=True)
    assert [summary.counts.documents for summary in summaries(backend)] == [3]
    assert [cause[:14] for cause in causes(backend)] == ["not valid JSON"]
    assert rejection_counts(backend.store) == {"": 1}
