import pytest

from tests.servers import shared_servers


@pytest.fixture(scope="session")
def servers():
    """A real Kafka (`.kafka`) and Redis (`.redis`), one pair for each pytest process."""
    with shared_servers() as running:
        yield running
