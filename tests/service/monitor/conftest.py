import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import httpx
import pytest

from pnr_service.monitor import serving
from pnr_service.monitor.access import Access
from tests.service.sources.site import Site


@contextmanager
def _running(backend, access, options):
    stop = threading.Event()
    with serving.listen("127.0.0.1", 0) as listener, ThreadPoolExecutor() as pool:
        address = serving.address_of(listener)
        server = pool.submit(serving.serve, backend, listener, access, stop, **options)
        try:
            with httpx.Client(base_url=address, timeout=60, trust_env=False) as client:
                client.get("/healthz").raise_for_status()
                yield client
        finally:
            stop.set()
            server.result()


@pytest.fixture
def serve(scratch):
    """Starts a real server in this process, by default with no worker, and gives its client."""
    with ExitStack() as stack:

        def start(backend=scratch, access=None, *, worker=False, feeds=False, **options):
            options |= {"worker": worker, "feeds": feeds}
            return stack.enter_context(_running(backend, access or Access(), options))

        yield start


@pytest.fixture
def api(backend, serve):
    """A client of each back end in turn."""
    return serve(backend)


@pytest.fixture
def site():
    with Site() as running:
        yield running
