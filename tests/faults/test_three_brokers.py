"""Three brokers: replicas, a partition with no leader, the rights of each role, and a short run."""

import json
import time
from contextlib import closing

import httpx
import pytest
from kafka.admin import ACL, ACLOperation, ACLPermissionType, ResourcePattern, ResourceType

from deploy.local_stack.layout import free_ports
from pnr_service.adapters.config import KafkaConfig
from pnr_service.adapters.kafka.log import KafkaLog
from pnr_service.ports import Message, StreamFilter, Streams
from pnr_service.storage.headers import configure, read_topic
from tests.faults.brokers import Brokers
from tests.faults.estate import estate_around
from tests.faults.estate_faults import ESTATE_FAULTS, NETWORK_FAULTS, EstateHarness
from tests.servers import Servers, unique_prefix
from tests.waiting import eventually

TEXT = "A fire closed the north harbour on Monday morning, the port authority said."
# As in docs/deployment.md.
RIGHTS = {
    "publisher": {"documents": "WRITE", "rejected": "WRITE"},
    "worker": {"documents": "READ", "summaries": "WRITE", "rejected": "WRITE", "group": "READ"},
    "subscriber": {"summaries": "READ"},
    "server": dict.fromkeys(("documents", "summaries", "rejected"), "READ WRITE")
    | {"group": "READ"},
}


@pytest.fixture(scope="module")
def brokers(tmp_path_factory):
    with Brokers(tmp_path_factory.mktemp("brokers")) as running:
        yield running


@pytest.fixture
def rig(make_rig, brokers, servers):
    return make_rig(Servers(brokers.hosts(), servers.redis), topics=0)


def document(topic, text=TEXT):
    return json.dumps({"topic": topic, "text": text, "published": "2026-03-02T08:15:00Z"})


def run(rig, *arguments, status=0, **variables):
    program = rig.start(*arguments, **variables)
    assert program.wait() == status, program.log
    return program


def login(brokers, user):
    return {
        "PNR_KAFKA": brokers.hosts("sasl"),
        "PNR_KAFKA_SECURITY": "sasl_plaintext",
        "PNR_KAFKA_USERNAME": user,
        "PNR_KAFKA_PASSWORD": brokers.password,
    }


def grant(brokers, user, prefix, rights):
    def resource(name):
        if name == "group":
            return ResourcePattern(ResourceType.GROUP, prefix)
        return ResourcePattern(ResourceType.TOPIC, f"{prefix}.{name}")

    allow = ACLPermissionType.ALLOW
    rules = [
        ACL(f"User:{user}", "*", ACLOperation[right], allow, resource(name))
        for name, some in rights.items()
        for right in some.split()
    ]
    with brokers.admin() as admin:
        assert not admin.create_acls(rules)["failed"]


def has_closed(rig, topic):
    header = read_topic(rig.backend.store, topic)
    return bool(header and header.last_batch)


def test_topics_get_three_replicas_and_a_single_one_is_warned_of(rig, brokers):
    with brokers.admin() as admin:
        [topic] = admin.describe_topics([rig.documents])
    assert {len(partition["replica_nodes"]) for partition in topic["partitions"]} == {3}
    assert rig.backend.log.concerns() == []

    config = KafkaConfig(hosts=brokers.hosts(), partitions=1, replication=1)
    with closing(KafkaLog(config, unique_prefix())) as log:
        [concern] = eventually(log.concerns)
    assert "3 brokers but only one replica" in concern


def test_each_role_needs_only_its_own_rights(rig, brokers):
    for user, rights in RIGHTS.items():
        grant(brokers, user, rig.prefix, rights)
    brokers.wait_for_metadata()
    source = rig.folder / "news.jsonl"
    source.write_text(document("harbour") + '\n{"topic": "harbour"}\n')
    run(rig, "publish", source, status=3, **login(brokers, "publisher"))
    worker = run(rig, "worker", "--drain", "--flush", **login(brokers, "worker"))
    assert "lacks the right DescribeConfigs" in worker.log
    reading = ("subscribe", "--from-start", "--no-follow")
    assert TEXT in " ".join(run(rig, *reading, **login(brokers, "subscriber")).output.split())

    port = next(free_ports())
    rig.start("serve", "--port", port, **login(brokers, "server"))
    with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False) as api:
        eventually(lambda: "serving" in rig.programs[-1].log)
        assert api.post("/api/documents", json=json.loads(document("quay"))).is_success
        assert TEXT in api.post("/api/topics/quay/flush").text
        assert "news.jsonl" in api.get("/rejected").text

    refused = run(rig, "publish", source, status=1, **login(brokers, "subscriber"))
    assert f"no topic {rig.documents} that this login may use" in refused.log
    refused = run(rig, *reading, status=1, **login(brokers, "worker"))
    assert "lacks a right" in refused.log and "summaries" in refused.log


def test_a_topic_that_may_not_be_read_holds_up_no_other(rig, brokers):
    wire, secret = f"{rig.prefix}.wire", f"{rig.prefix}.secret"
    with brokers.admin() as admin:
        layout = {"num_partitions": 1, "replication_factor": 3}
        admin.create_topics({wire: layout, secret: layout})
    grant(brokers, "worker", rig.prefix, RIGHTS["worker"] | {"wire": "READ", "secret": "DESCRIBE"})
    brokers.wait_for_metadata()
    configure(rig.backend.store, "harbour", {"idle": "1s"})
    rig.backend.log.append([Message(wire, "", document("harbour").encode())])
    rig.backend.log.append([Message(secret, "", document("other").encode())])
    worker = rig.start_worker("--pattern", f"{rig.prefix}.*", **login(brokers, "worker"))
    rig.until(lambda: has_closed(rig, "harbour"), "a close by the clock")
    assert f"may not read the Kafka topic {secret}" in worker.log


def test_a_partition_with_no_leader_stops_only_its_own_topics(make_rig, brokers, servers):
    prefix = unique_prefix()
    documents, summaries, _ = Streams.of(prefix)
    with brokers.admin() as admin:
        # Broker 3 alone has one partition of the documents, and another of the summaries.
        homes = {documents: [1, 3, 1], summaries: [2, 2, 3]}
        admin.create_topics(
            {
                name: {"assignments": {number: [home] for number, home in enumerate(some)}}
                for name, some in homes.items()
            }
        )
    brokers.wait_for_metadata()
    rig = make_rig(Servers(brokers.hosts(), servers.redis), topics=0, prefix=prefix)
    log = rig.backend.log
    by_partition = {log.partition_number(f"topic {n}", 3): f"topic {n}" for n in range(20)}
    healthy, unread, unsent = (by_partition[number] for number in range(3))

    def publish(topic, text=TEXT):
        log.append([Message(documents, topic, document(topic, text).encode())])

    for topic in (healthy, unread, unsent):
        configure(rig.backend.store, topic, {"idle": "1s"})
        publish(topic)
    run(rig, "worker", "--drain")
    publish(unread, "Two of the five berths reopened at noon, after engineers had seen the cranes.")
    brokers.stop(3)
    try:
        eventually(lambda: log.survey(StreamFilter(documents)).out_of_reach)
        cause = f"{documents} partition 1 has no leader, and waits for Kafka's broker 3"
        subscriber = rig.start("subscribe", "--format", "jsonl")
        rig.until(lambda: "Waiting" in subscriber.log, "the subscriber")
        worker = rig.start_worker()
        rig.until(lambda: has_closed(rig, unsent) and healthy in subscriber.output, "two closes")
        assert cause in worker.log and "cannot reach" not in worker.log
        assert cause in run(rig, "status").log
        assert cause in run(rig, "flush", unread, status=1).log
        publish(healthy, "The mayor said that the east quay would stay shut until the end of May.")
        run(rig, "flush", healthy)
        source = rig.folder / "news.jsonl"
        source.write_text(document(unread))
        started = time.monotonic()
        assert cause in run(rig, "publish", source, status=1).log
        assert time.monotonic() - started < 2 * KafkaConfig.timeout_seconds
        assert not has_closed(rig, unread)
    finally:
        brokers.start()

    rig.until(lambda: unread in subscriber.output and unsent in subscriber.output, "the rest")
    assert read_topic(rig.backend.store, unread).latest.tally.documents == 2


def test_a_short_run_with_a_redis_cluster_an_archive_and_a_broken_network(make_rig, brokers):
    # The slowest, which other tests mostly cover, are left to the long run.
    slow = {"restart_broker", "freeze_broker", "fail_redis_over", "freeze_redis", "empty_redis"}
    with estate_around(brokers) as estate:
        rig = make_rig(estate)
        rig.load = 0.3
        harness = EstateHarness(rig, seed=1, workers=2)
        for name in NETWORK_FAULTS | ESTATE_FAULTS:
            if name not in slow:
                harness.inject(name)
        assert rig.breaches() == []
        assert len(estate.s3.names("faults")) > 1, "nothing reached the archive"
