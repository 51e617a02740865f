"""Redis losing data, refusing work, or set up to lose it."""

import json
import random

from pnr_service.runtime.draining import close_open_batches
from pnr_service.storage.headers import configure, read_topic
from tests.faults import verdict
from tests.faults.probing import Probes
from tests.servers import Stack
from tests.service.story import FERRIES, FIRE, article, send, work


def test_an_idle_worker_notices_a_rollback(rig):
    worker = rig.start_worker()
    rig.feed()
    rig.catch_up()
    rig.restart_redis(save_to=rig.folder / "backup")
    rig.feed(40)
    rig.catch_up()
    rig.restart_redis(restore=rig.folder / "backup")

    output = rig.finish()
    assert verdict.breaches(rig.workload, output) == []
    assert len(output.summaries) > len(set(output.summaries))
    assert "rolled back" in worker.log


def test_resume_goes_on_from_the_offsets_and_sends_nothing_old(rig):
    rig.feed(40)
    assert rig.start("worker", "--drain", "--flush").wait() == 3
    before, counted = verdict.delivered(rig.backend.log), rig.workload.documents
    rig.restart_redis(empty=True)
    rig.feed(0)

    for command in (["worker"], ["worker", "--drain"], ["flush"]):
        refused = rig.start(*command)
        assert refused.wait() == 1
        assert "--rebuild" in refused.log and "--resume" in refused.log
    assert verdict.delivered(rig.backend.log) == before
    rig.set_topics_up()
    rig.start_worker("--resume")
    rig.until(lambda: not rig.lag(), "the worker to resume")
    new = set(rig.finish().summaries) - set(before.summaries)
    documents = sum(json.loads(summary)["counts"]["documents"] for summary in new)
    assert documents == rig.workload.documents - counted


def test_an_emptied_store_is_noticed_after_kafka_has_forgotten_the_offsets(rig, admin):
    rig.feed(0)
    assert rig.start("worker", "--drain").wait() == 0
    admin.delete_groups([rig.prefix])
    assert rig.backend.log.acknowledged() == {}
    rig.redis("FLUSHALL")

    refused = rig.start("worker", "--drain")
    assert refused.wait() == 1 and "--rebuild" in refused.log
    rig.set_topics_up()
    rig.start_worker("--rebuild")
    assert rig.breaches() == []


def test_a_full_redis_is_named_and_waited_for(rig):
    probes = Probes()
    worker = rig.start_worker("--metrics-port", probes.port)
    rig.feed()
    rig.catch_up()
    rig.redis("CONFIG", "SET", "maxmemory", 1)
    rig.feed()
    rig.until(lambda: "is out of memory; waiting" in worker.log, "the warning")
    assert (probes.status("/healthz"), probes.status("/readyz")) == (200, 503)
    assert read_topic(rig.backend.store, rig.workload.topics[0]), "reading still works"

    rig.redis("CONFIG", "SET", "maxmemory", 0)
    rig.until(lambda: probes.status("/readyz") == 200, "the worker to be ready")
    assert rig.breaches() == []


def test_a_shorter_retention_cures_a_full_redis(rig):
    name, store = "long story", rig.backend.store
    configure(store, name, {"window": "1d", "idle": "30d"})
    noise = random.Random(1)
    padded = (f"{FIRE} {noise.randbytes(100_000).hex()}" for _ in range(12))
    work(rig.backend, *(article(text, day, name) for day, text in enumerate(padded, 1)))
    rig.redis("CONFIG", "SET", "appendonly", "no")
    rig.redis("CONFIG", "SET", "maxmemory", rig.redis("INFO", "memory")["used_memory"] - 500_000)
    send(rig.backend, article(FERRIES, 12, name))

    for command, status in (("flush", 1), ("preview", 0)):
        told = rig.start(command, name)
        assert told.wait() == status and "out of memory; raise its maxmemory" in told.log
    worker = rig.start_worker()
    rig.until(lambda: "is out of memory; waiting" in worker.log, "the warning")
    assert rig.start("topic", "set", name, "--retain", "1d").wait() == 0
    rig.catch_up()
    topic = read_topic(store, name)
    assert (topic.first_batch, topic.progress.open.documents) == (11, 2)
    assert close_open_batches(rig.backend)[0].batch == 12


def test_a_worker_cut_off_from_redis_gives_its_partitions_away(rig):
    rig.redis("ACL", "SETUSER", "second", "on", ">secret", "~*", "+@all")
    url = rig.redis_stack.redis.replace("//", "//second:secret@")
    cut_off = rig.start_worker(PNR_REDIS=url)
    rig.feed()
    rig.catch_up()
    rig.redis("ACL", "SETUSER", "second", "-@all")
    rig.start_worker()
    rig.feed(40)

    rig.catch_up()
    assert "refused" in cut_off.log and "permission" in cut_off.log
    assert rig.breaches() == []


def test_eviction_is_refused_and_a_missing_journal_is_warned_of(rig):
    assert "AOF" not in rig.start_worker().log
    rig.redis("CONFIG", "SET", "appendonly", "no")
    worker = rig.start_worker()
    assert "AOF off" in worker.log
    rig.redis("CONFIG", "SET", "maxmemory-policy", "allkeys-lru")
    refused = rig.start("worker")
    assert refused.wait() == 1
    assert "allkeys-lru" in refused.log and "noeviction" in refused.log
    rig.until(lambda: "allkeys-lru" in worker.log, "the running worker's warning")


def test_two_prefixes_on_one_broker_do_not_disturb_each_other(rig, make_rig, servers):
    with Stack(only="redis") as second_redis:
        # The same topic names and document ids, with other text.
        other = make_rig(servers, redis_stack=second_redis, seed=2)
        for one in (rig, other):
            one.start_worker()
            one.feed(30)
        rig.catch_up()
        rig.redis_stack.kill("redis")
        rig.feed(30)
        other.feed(30)
        assert other.breaches() == []
    rig.redis_stack.start("redis")
    assert rig.breaches() == []
