"""Running the web server and its background duties as one process that stops as one."""

import logging
import socket
import threading
from collections.abc import Callable, Mapping

import uvicorn

from pnr_service.errors import PnrError
from pnr_service.monitor.access import Access
from pnr_service.monitor.app import create_app
from pnr_service.monitor.hub import Hub
from pnr_service.monitor.site import Site
from pnr_service.monitor.webhooks.delivery import Courier
from pnr_service.ports import Backend
from pnr_service.sources.poller import Poller
from pnr_service.worker.metrics import Metrics
from pnr_service.worker.running import run_worker

logger = logging.getLogger(__name__)

# Runs until the event is set.
Duty = Callable[[threading.Event], None]

_GRACE_SECONDS = 5


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (")[0]
        raise PnrError(f"cannot listen on {host}:{port}: {cause}") from None
    # Connections inherit this. Without it, each reply's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def serve(
    backend: Backend,
    listener: socket.socket,
    access: Access,
    stop: threading.Event,
    *,
    worker: bool = True,
    feeds: bool = True,
    allow_private: bool = False,
    more_duties: Mapping[str, Duty] | None = None,
) -> None:
    """Serve until `stop` is set. If any part fails, all stop, and a `PnrError` says why."""
    hub, metrics = Hub(backend), Metrics() if worker else None
    site = Site(
        backend=backend, hub=hub, access=access, metrics=metrics, allow_private=allow_private
    )
    server = uvicorn.Server(
        uvicorn.Config(
            create_app(site),
            log_config=None,
            # An Atom key is part of a URL.
            access_log=False,
            server_header=False,
            lifespan="off",
            ws="none",
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
    )
    duties: dict[str, Duty] = {
        "web server": lambda _: server.run([listener]),
        "event reader": hub.run,
        "webhook sender": Courier(backend.store).run,
        **(more_duties or {}),
    }
    if worker:
        duties["worker"] = lambda stop: run_worker(backend, stop, observer=metrics)
    if feeds:
        duties["feed poller"] = Poller(backend, allow_private=allow_private).run

    failures: list[str] = []
    threads = [
        threading.Thread(target=_attend, args=(name, duty, stop, failures), name=name)
        for name, duty in duties.items()
    ]
    for thread in threads:
        thread.start()
    stop.wait()
    hub.end_streams()
    server.should_exit = True
    for thread in threads:
        thread.join()
    if failures:
        raise PnrError(failures[0])


def _attend(name: str, duty: Duty, stop: threading.Event, failures: list[str]) -> None:
    try:
        duty(stop)
    except BaseException as error:
        if not isinstance(error, PnrError):
            logger.exception("the %s raised", name)
        failures.append(f"the {name} stopped: {error}")
        stop.set()
