"""A worker's /healthz, /readyz and /metrics."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from prometheus_client import CONTENT_TYPE_LATEST

from pnr_service.errors import PnrError
from pnr_service.runtime.metrics import Metrics


@contextmanager
def serving_probes(metrics: Metrics, host: str, port: int) -> Iterator[None]:
    class Handler(BaseHTTPRequestHandler):
        timeout = 10

        def do_GET(self) -> None:
            path = self.path.partition("?")[0]
            passed = {"/healthz": metrics.is_healthy, "/readyz": metrics.is_ready}.get(path)
            if path == "/metrics":
                self._reply(HTTPStatus.OK, metrics.exposition(), CONTENT_TYPE_LATEST)
            elif passed is None:
                self._reply(HTTPStatus.NOT_FOUND, b"try /healthz, /readyz or /metrics\n")
            elif passed:
                self._reply(HTTPStatus.OK, b"ok\n")
            else:
                cause = b"waiting for a server\n" if metrics.is_healthy else b"stalled\n"
                self._reply(HTTPStatus.SERVICE_UNAVAILABLE, cause)

        def log_message(self, format: str, *args: object) -> None:
            """Probes come every few seconds, and are no news."""

        def _reply(self, status: HTTPStatus, body: bytes, kind: str = "text/plain") -> None:
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    try:
        server = ThreadingHTTPServer((host, port), Handler)
    except OSError as error:
        raise PnrError(f"cannot listen on {host}:{port}: {error.strerror}") from None
    with server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()
