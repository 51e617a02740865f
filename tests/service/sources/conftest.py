import pytest

from tests.service.sources.site import Site


@pytest.fixture
def site():
    with Site() as running:
        yield running
