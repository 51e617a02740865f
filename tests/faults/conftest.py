from contextlib import ExitStack, closing

import pytest
from kafka import KafkaAdminClient

from tests.faults.rig import Rig
from tests.servers import Stack, skip_if_quick


@pytest.fixture
def make_rig(tmp_path_factory):
    skip_if_quick()
    with ExitStack() as rigs:
        yield lambda *servers, **options: rigs.enter_context(
            closing(Rig(tmp_path_factory.mktemp("rig"), *servers, **options))
        )


@pytest.fixture
def own_redis():
    with Stack(only="redis") as stack:
        yield stack


@pytest.fixture
def rig(make_rig, servers, own_redis):
    """On the shared broker, with a Redis that the test may break."""
    return make_rig(servers, redis_stack=own_redis)


@pytest.fixture
def admin(rig):
    with KafkaAdminClient(bootstrap_servers=rig.stack.kafka) as client:
        yield client
