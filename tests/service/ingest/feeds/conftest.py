import time

import pytest

from pnr_service.ingest.feeds.poller import Poller


class Clock:
    def __init__(self):
        self.now = time.time()

    def __call__(self):
        return self.now


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def poller(backend, clock):
    return Poller(backend, clock=clock)
