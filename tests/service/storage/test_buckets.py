"""The store on a real cluster: commits that span buckets, and slots on the move."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from pnr_service.adapters.config import RedisConfig
from pnr_service.adapters.redis import store as redis_store
from pnr_service.delivery.briefings import setting_up
from pnr_service.errors import StoreEmptiedError
from pnr_service.ingest.feeds.subscriptions import FeedOptions, add_feed
from pnr_service.ports import Change, Key
from pnr_service.runtime.draining import drain
from pnr_service.runtime.worker import Worker
from pnr_service.storage import migrations, positions
from pnr_service.storage.briefings import list_briefings
from pnr_service.storage.buckets import Buckets, bucket_of
from pnr_service.storage.feeds import list_feeds
from pnr_service.storage.headers import delete_topic, list_topics, read_topic
from pnr_service.storage.keys import TOPICS, TopicKeys
from pnr_service.storage.transaction import Transaction, transact
from tests import redis_nodes
from tests.servers import Servers, unique_prefix
from tests.service.conftest import Installation
from tests.service.story import FERRIES, FIRE, article, causes, summaries, work

NAMES = [f"topic {number}" for number in range(6)]
KEYS = [Key(TOPICS, name.encode()) for name in NAMES]


@pytest.fixture
def store(redis_cluster):
    config = RedisConfig(url=redis_cluster.redis)
    with closing(redis_store.RedisStore(config, unique_prefix(), Buckets)) as opened:
        assert len({bucket_of(opened, name) for name in NAMES}) > 3
        yield opened


@pytest.fixture
def backend(tmp_path, servers, redis_cluster):
    with closing(Installation(tmp_path, Servers(servers.kafka, redis_cluster.redis)).open()) as one:
        yield one


def test_a_commit_across_buckets_applies_whole_or_not_at_all(store):
    effects = {
        "writes": dict.fromkeys(KEYS, b"1"),
        "timers": {n: 9 - i for i, n in enumerate(NAMES)},
    }
    for wrong in KEYS:
        assert not store.commit(Change(expected=dict.fromkeys(KEYS) | {wrong: b"0"}, **effects))
        assert (store.scan(TOPICS), store.due(10)) == ({}, [])
    assert store.commit(Change(expected=dict.fromkeys(KEYS), **effects))
    assert (store.read(KEYS), store.due(10)) == ([b"1"] * 6, NAMES[::-1])


def test_racing_commits_across_buckets_each_count_once(store):
    def client(keys):
        def increment(transaction):
            for key in keys:
                transaction.put(key, (transaction.get_guarded(key, int) or 0) + 1)

        for _ in range(15):
            transact(store, increment)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(client, [KEYS, KEYS[::-1], KEYS[:3], KEYS[3:4]]))
    assert Transaction(store).load(KEYS, int) == [45, 45, 45, 45, 30, 30]


def test_the_locks_of_a_process_that_died_run_out(store, monkeypatch):
    with monkeypatch.context() as dying:
        dying.setattr(redis_store, "_LOCK_SECONDS", 0.3)
        dying.setattr(redis_store.script, "UNLOCK", redis_store.script.EVEN_IF_FULL)
        assert store.commit(Change(expected={KEYS[0]: None}, writes=dict.fromkeys(KEYS, b"1")))
    assert store.commit(Change(expected={KEYS[0]: b"1"}, writes=dict.fromkeys(KEYS, b"2")))
    assert store.read(KEYS) == [b"2"] * 6


def test_a_slot_that_is_half_moved_is_read_at_once_and_written_when_it_has_arrived(
    store, redis_cluster
):
    keys = TopicKeys("harbour")
    mine = [keys.header, keys.document(0), Key(keys.memory_space, b"")]
    store.commit(Change(writes=dict.fromkeys(mine, b"old")))
    slots = {
        node: redis_nodes.slots_of(redis_cluster, node, f"{store._prefix}:*")
        for node in redis_nodes.primaries(redis_cluster)
    }
    target, _, source = sorted(slots, key=slots.get)
    writer = threading.Thread(
        target=store.commit, args=[Change(writes=dict.fromkeys(mine, b"new"))]
    )

    def after_each_key():
        if not writer.ident:
            writer.start()
            writer.join(0.2)
        assert store.read(mine) == [b"old"] * 3

    redis_nodes.move_slot(redis_cluster, *slots[source], source, target, after_each_key)
    writer.join()
    assert store.read(mine) == [b"new"] * 3


def test_the_service_gives_what_it_gives_on_one_store(backend, scratch):
    news = [article(text, day, name) for day, text in ((1, FIRE), (2, FERRIES)) for name in NAMES]
    for one in (backend, scratch):
        for name in NAMES[:2]:
            add_feed(
                one.store, name, "http://127.0.0.1:9/", FeedOptions(allow_private=True), check=False
            )
            setting_up.configure(one.store, name.replace(" ", "-"), {"topics": [name]}, 0.0)
        work(one, *news, b"not JSON", flush=True)
    assert summaries(backend) == summaries(scratch) and len(summaries(backend)) == 12
    assert causes(backend) == causes(scratch) != []
    assert len(list_briefings(backend.store)) == 2

    delete_topic(backend, NAMES[0])
    assert [topic.name for topic in list_topics(backend.store)] == NAMES[1:]
    assert [feed.topics for feed in list_feeds(backend.store)] == [NAMES[1:2]]


def test_a_migration_stops_a_commit_that_is_under_way_in_any_bucket(backend, monkeypatch):
    work(backend, article(FIRE))
    transaction, bucket = Transaction(backend.store), bucket_of(backend.store, "harbour")
    positions.require_attached(transaction, buckets=[bucket])
    assert bucket and not transaction.is_stale()
    later = migrations.FORMAT_VERSION + 1
    monkeypatch.setattr(migrations, "FORMAT_VERSION", later)
    monkeypatch.setitem(migrations.STEPS, later, migrations.Step(lambda store: [], None))
    migrations.migrate(backend.store)
    assert transaction.is_stale()
    with closing(Worker(backend)) as worker:
        assert worker.close_batches(["harbour"], "flush").closes
    assert read_topic(backend.store, "harbour").last_batch == 1


def test_an_emptied_primary_stops_the_work_and_is_rebuilt_alone(backend, redis_cluster):
    prefix = backend.log.streams.documents.removesuffix(".documents")
    news = (article(text, day, name) for day, text in ((1, FIRE), (2, FERRIES)) for name in NAMES)
    work(backend, *news)
    before = {topic.name: topic for topic in list_topics(backend.store)}
    primaries, pattern = redis_nodes.primaries(redis_cluster), f"{prefix}:*:topics"
    node = next(one for one in primaries if redis_nodes.slots_of(redis_cluster, one, pattern))
    for key in redis_nodes.ask(redis_cluster, node, "KEYS", f"{prefix}:*"):
        redis_nodes.ask(redis_cluster, node, "DEL", key)
    kept = list_topics(backend.store)
    assert 0 < len(kept) < len(NAMES)

    with pytest.raises(StoreEmptiedError, match="part of the Redis Cluster is empty"):
        drain(backend)
    drain(backend, recovery="rebuild")
    after = {topic.name: topic for topic in list_topics(backend.store)}
    assert [after[topic.name] for topic in kept] == kept
    assert [after[name].progress for name in NAMES] == [before[name].progress for name in NAMES]
    assert len(summaries(backend)) == len(NAMES)
