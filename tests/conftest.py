from contextlib import ExitStack

import pytest

from tests.servers import folder_for_the_run, shared_servers


def pytest_configure(config):
    is_xdist_worker = hasattr(config, "workerinput")
    if not is_xdist_worker:
        run = ExitStack()
        run.enter_context(folder_for_the_run())
        config.add_cleanup(run.close)


@pytest.fixture(scope="session")
def servers():
    """A real Kafka (`.kafka`) and Redis (`.redis`), one pair for the whole run."""
    with shared_servers() as running:
        yield running
