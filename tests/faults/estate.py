"""Three brokers, a Redis Cluster with replicas and an S3 server, each behind a proxy."""

import os
from contextlib import ExitStack, closing, contextmanager
from typing import NamedTuple
from unittest import mock

from deploy.local_stack.layout import HOST
from tests.faults.brokers import NODES, Brokers
from tests.faults.proxy import Proxy
from tests.s3_server import S3Server
from tests.servers import Stack


class Estate(NamedTuple):
    """Workers go through the proxies. The rig, which feeds and judges them, does not."""

    brokers: Brokers
    cluster: Stack
    s3: S3Server
    proxies: dict[str, list[Proxy]]

    @property
    def kafka(self):
        return self.brokers.hosts()

    @property
    def redis(self):
        return self.cluster.redis

    @property
    def archive(self):
        return self.s3.url("faults")

    @property
    def environment(self):
        kafka, redis, s3 = (
            ",".join(f"{HOST}:{proxy.port}" for proxy in self.proxies[name])
            for name in ("kafka", "redis", "s3")
        )
        # The time-outs are short enough for some faults to outlast them.
        return {
            "PNR_KAFKA": kafka,
            "PNR_KAFKA_TIMEOUT": "5s",
            "PNR_REDIS": f"redis://{redis}?socket_timeout=2",
            "PNR_ARCHIVE": self.archive,
            **self.s3.environment,
            **dict.fromkeys(("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"), f"http://{s3}"),
        }


@contextmanager
def estate_around(brokers):
    with ExitStack() as stack:

        def proxy(*ports):
            return stack.enter_context(closing(Proxy(*ports)))

        cluster = stack.enter_context(Stack(only="redis", shape="cluster"))
        s3 = stack.enter_context(S3Server())
        stack.enter_context(mock.patch.dict(os.environ, s3.environment))
        ports = [cluster.layout.ports[name] for name in cluster.layout.redis_nodes]
        redis = {port: proxy(port) for port in ports}
        for one in redis.values():
            # In CLUSTER SLOTS, MOVED and ASK alike.
            one.renamed = {b":%d\r\n" % port: b":%d\r\n" % to.port for port, to in redis.items()}
        kafka = [proxy(brokers.port(n, "proxied"), brokers.port(n, "proxy")) for n in NODES]
        proxies = {"kafka": kafka, "redis": list(redis.values()), "s3": [proxy(s3.port)]}
        yield Estate(brokers, cluster, s3, proxies)
