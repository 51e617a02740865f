"""Running the web server and its background tasks as one process that stops as one."""

import socket
import threading
from collections.abc import Mapping

import uvicorn

from pnr_service.delivery.mail import Mailer
from pnr_service.delivery.webhooks.sender import WebhookSender
from pnr_service.errors import PnrError
from pnr_service.ingest.feeds.poller import Poller
from pnr_service.ports import Backend
from pnr_service.runtime.metrics import Metrics
from pnr_service.runtime.running import run_worker
from pnr_service.runtime.supervisor import Task, supervised
from pnr_service.search.indexing import keep_up
from pnr_service.web.access import Access
from pnr_service.web.app import create_app
from pnr_service.web.dependencies import Service
from pnr_service.web.hub import Hub

_GRACE_SECONDS = 5


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        # A failure to bind comes wrapped in one that repeats the address.
        cause = getattr(error.__context__ or error, "strerror", error)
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
    mailer: Mailer | None = None,
    more_tasks: Mapping[str, Task] | None = None,
) -> None:
    """Serve until `stop` is set. If any part fails, all stop, and a `PnrError` says why."""
    hub, metrics = Hub(backend), Metrics() if worker else None
    service = Service(
        backend=backend,
        hub=hub,
        access=access,
        metrics=metrics,
        allow_private=allow_private,
        mailer=mailer,
    )
    server = uvicorn.Server(
        uvicorn.Config(
            create_app(service),
            log_config=None,
            # An Atom key is part of a URL.
            access_log=False,
            server_header=False,
            lifespan="off",
            ws="none",
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
    )
    tasks: dict[str, Task] = {
        "web server": lambda _: server.run([listener]),
        "event reader": hub.run,
        "webhook sender": WebhookSender(backend.store).run,
        "search indexer": lambda stop: keep_up(backend, stop),
        "briefing sender": service.briefings.run,
        **(more_tasks or {}),
    }
    if worker:
        tasks["worker"] = lambda stop: run_worker(backend, stop, observer=metrics)
    if feeds:
        tasks["feed poller"] = Poller(backend, allow_private=allow_private).run

    with supervised(tasks, stop):
        stop.wait()
        hub.end_streams()
        server.should_exit = True
