"""One contract for every back end."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from pnr_service.adapters.backends import open_in_memory
from pnr_service.ports import POLL_BYTES, Change, Key, Message, StreamFilter
from pnr_service.storage.transaction import transact

A, B, OTHER = Key("space", b"a"), Key("space", b"b"), Key("other", b"a")


@pytest.fixture(params=["in memory", "embedded", "clustered"])
def store(request):
    is_scratch = request.param == "in memory"
    opened = open_in_memory() if is_scratch else request.getfixturevalue(request.param).open()
    with closing(opened):
        yield opened.store


def read_all(reader, count):
    fetches, deadline = [], time.monotonic() + 60
    while sum(len(fetch.records) for fetch in fetches) < count:
        assert time.monotonic() < deadline
        fetches += reader.poll(0.5)
    return fetches


def values(fetches):
    return [record.value for fetch in fetches for record in fetch.records]


def from_start(partitions):
    return dict.fromkeys(partitions, 0)


def test_any_bytes_are_stored_and_read_in_the_order_asked(store):
    odd = Key("space", b"\0\xff{*}:")
    assert store.commit(Change(writes={A: b"", odd: bytes(range(256)), OTHER: b"x"}))
    assert store.read([OTHER, B, odd, A, OTHER]) == [
        b"x",
        None,
        bytes(range(256)),
        b"",
        b"x",
    ]
    assert store.scan("space") == {b"a": b"", odd.field: bytes(range(256))}


def test_a_commit_applies_whole_or_not_at_all(store):
    store.commit(Change(writes={A: b"1", OTHER: b""}))
    effects = {"writes": {B: b"2", A: None}, "timers": {"t": 5.0}, "dropped_spaces": {"other"}}

    for wrong in ({A: b"0"}, {A: None}, {B: b""}, {OTHER: None}, {A: b"1", B: b"2"}):
        assert not store.commit(Change(expected=wrong, **effects))
        assert (store.read([A, B, OTHER]), store.due(9)) == ([b"1", None, b""], [])
    assert store.commit(Change(expected={A: b"1", B: None, OTHER: b""}, **effects))
    assert (store.read([A, B, OTHER]), store.due(9)) == ([None, b"2", None], ["t"])


def test_a_space_is_dropped_before_the_writes(store):
    store.commit(Change(writes={A: b"1"}))
    store.commit(Change(dropped_spaces={"space"}, writes={B: b"2"}))
    assert store.scan("space") == {b"b": b"2"}


def test_timers_come_due_in_order_and_can_be_moved_or_cancelled(store):
    store.commit(Change(timers={"late": 30.0, "港": 10.5, "moved": 1.0, "gone": 2.0}))
    store.commit(Change(timers={"moved": 20.0, "gone": None}))
    assert store.due(10.4) == []
    assert store.due(20.0) == ["港", "moved"]
    assert store.due(float("inf")) == ["港", "moved", "late"]


def test_a_commit_may_hold_more_entries_than_one_command_takes(store):
    keys = [Key("space", b"%d" % number) for number in range(20_000)]
    store.commit(Change(writes={key: key.field for key in keys}))
    assert store.read(keys) == [key.field for key in keys]
    store.commit(Change(writes=dict.fromkeys(keys)))
    assert store.scan("space") == {}


def test_the_spaces_that_hold_anything_are_listed_and_paged_through(store):
    store.commit(Change(writes={A: b"1", B: b"2", OTHER: b"3"}))
    store.commit(Change(writes={OTHER: None}))
    assert {"space", "other"} & set(store.spaces()) == {"space"}
    assert {pair for page in store.pages("space") for pair in page.items()} == {
        (b"a", b"1"),
        (b"b", b"2"),
    }
    assert not any(store.pages("other"))


def test_racing_clients_lose_no_update(installation):
    def increment(transaction):
        transaction.guard(A)
        transaction.put(A, (transaction.get(A, int) or 0) + 1)

    def client(_):
        with closing(installation.open()) as backend:
            for _ in range(25):
                transact(backend.store, increment)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(client, range(4)))
    with closing(installation.open()) as backend:
        assert transact(backend.store, lambda transaction: transaction.get(A, int)) == 100


def test_a_key_keeps_its_order_its_partition_and_its_time_of_arrival(backend):
    log, sent, before = backend.log, [b"%d" % number for number in range(30)], time.time()
    selection = StreamFilter(log.streams.documents)
    log.append([Message(selection.stream, "key", value) for value in sent[:20]])
    log.append([Message(selection.stream, "key", value) for value in sent[20:]])

    with closing(log.reader(selection, from_start)) as reader:
        fetches = read_all(reader, 30)
    spans = log.spans(selection)
    assert values(fetches) == sent
    assert {f.partition.number for f in fetches} == {log.partition_number("key", len(spans))}
    assert spans[fetches[0].partition] == (0, 30)
    assert all(before - 1 <= r.arrival <= time.time() for f in fetches for r in f.records)
    assert not any(span.end for span in log.spans(StreamFilter(log.streams.summaries)).values())


def test_a_reader_starts_where_it_is_told_and_asks_again_after_relocate(backend):
    log, stream = backend.log, backend.log.streams.documents
    log.append([Message(stream, "key", b"%d" % number) for number in range(5)])
    spans, back = log.spans(StreamFilter(stream)), [2]

    def locate(partitions):
        return {partition: max(0, spans[partition].end - back[0]) for partition in partitions}

    with closing(log.reader(StreamFilter(stream), locate, shared=True)) as reader:
        assert values(read_all(reader, 2)) == [b"3", b"4"]
        back[0] = 4
        reader.relocate()
        fetches = read_all(reader, 4)
        assert values(fetches) == [b"1", b"2", b"3", b"4"]
        assert (fetches[0].start, fetches[-1].end) == (1, 5)
        assert reader.poll(0.1) == []


def test_large_records_come_a_few_at_a_time(backend):
    log, stream = backend.log, backend.log.streams.documents
    log.append([Message(stream, "key", b"x" * 900_000)] * 30)
    with closing(log.reader(StreamFilter(stream), from_start)) as reader:
        first = values(read_all(reader, 1))
    assert 0 < sum(map(len, first)) < 5 * POLL_BYTES
