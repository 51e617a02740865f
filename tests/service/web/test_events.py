import json
from contextlib import ExitStack, contextmanager
from itertools import islice

import msgspec

from pnr_service.ports import Message
from pnr_service.web import hub
from tests.service.story import FERRIES, FIRE, NEWS, article, summaries, work
from tests.waiting import eventually

TOPICS = ("harbour", "ferries", "schools", "quay")


@contextmanager
def listening(api, last_id=None, **query):
    """Pairs of an event's id and its summary."""
    headers = {"Last-Event-ID": last_id} if last_id else {}
    with api.stream("GET", "/api/events", params=query, headers=headers) as reply:
        assert reply.headers["content-type"].startswith("text/event-stream")

        def events():
            for line in reply.iter_lines():
                if line.startswith("id: "):
                    event_id = line.removeprefix("id: ")
                elif line.startswith("data: "):
                    yield event_id, json.loads(line.removeprefix("data: "))

        yield events()


def publish_day(backend, day):
    work(backend, *(article(NEWS[day], day, topic) for topic in TOPICS), flush=True)


def ids(events, count):
    return [summary["id"] for _, summary in islice(events, count)]


def test_a_stream_resumes_after_any_event_with_no_gap_and_no_repeat(backend, serve, monkeypatch):
    # Early positions must then come from the log, and late ones from memory.
    monkeypatch.setattr(hub, "KEPT_PER_PARTITION", 2)
    publish_day(backend, 1)
    api = serve(backend)
    with listening(api) as events:
        publish_day(backend, 2)
        publish_day(backend, 3)
        live = list(islice(events, 8))
    for topic in TOPICS:
        assert [one["batch"] for _, one in live if one["topic"] == topic] == [2, 3]

    for server in (api, serve(backend)):
        for read in (1, 4, 7):
            with listening(server, live[read - 1][0]) as events:
                assert set(ids(events, 8 - read)) == {one["id"] for _, one in live[read:]}
    with listening(api, after="0") as events:
        assert set(ids(events, 12)) == {summary.id for summary in summaries(backend)}


def test_a_stream_of_one_topic_leaves_the_others_out(scratch, serve):
    work(scratch, article(FERRIES, 1, "ferries"), article(FIRE), flush=True)
    with listening(serve(), after="0", topic="harbour") as events:
        assert next(events)[1]["text"] == FIRE


def test_repeats_foreign_records_and_an_id_from_another_log_are_survived(scratch, serve):
    work(scratch, article(FIRE), flush=True)
    repeat = msgspec.json.format(msgspec.json.encode(summaries(scratch)[0]))
    stream = scratch.log.streams.summaries
    scratch.log.append([Message(stream, "harbour", value) for value in (repeat, b"{")])
    work(scratch, article(FERRIES, 2), flush=True)
    with listening(serve(), "900.4") as events:
        assert [one["text"] for _, one in islice(events, 2)] == [FIRE, FERRIES]


def test_many_streams_share_the_readers_and_hold_no_thread(scratch, serve, monkeypatch):
    api = serve()
    work(scratch, article(FIRE), flush=True)
    with ExitStack() as stack, monkeypatch.context() as patch:
        patch.setattr(scratch.log, "reader", None)
        streams = [stack.enter_context(listening(api, after="0")) for _ in range(60)]
        assert {next(events)[1]["text"] for events in streams} == {FIRE}
        assert "pnr_event_streams 60.0" in api.get("/metrics").text
    eventually(lambda: "pnr_event_streams 0.0" in api.get("/metrics").text)
