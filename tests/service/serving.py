"""A real `pnr serve` in this process."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx

from pnr_service.web import serving
from pnr_service.web.access import Access


@contextmanager
def running(backend, access=None, *, port=0, worker=False, feeds=False, **options):
    stop, options = threading.Event(), options | {"worker": worker, "feeds": feeds}
    with serving.listen("127.0.0.1", port) as listener, ThreadPoolExecutor() as pool:
        address = serving.address_of(listener)
        server = pool.submit(serving.serve, backend, listener, access or Access(), stop, **options)
        try:
            with httpx.Client(base_url=address, timeout=60, trust_env=False) as client:
                client.get("/healthz").raise_for_status()
                yield client
        finally:
            stop.set()
            server.result()
