"""A web site on loopback, and invented feeds for it to serve."""

import threading
from datetime import UTC, datetime
from email.utils import format_datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import httpcore


class Request(NamedTuple):
    method: str
    path: str
    headers: dict
    body: bytes


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server.site
        self.body = body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        site.requests.append(Request(self.command, self.path, dict(self.headers), body))
        route = site.routes.get(self.path.partition("?")[0], (404, {}, b""))
        if callable(route):
            route = route(self)
        if route is None:
            return
        status, headers, content = route
        if "ETag" in headers and self.headers["If-None-Match"] == headers["ETag"]:
            status, content = 304, b""
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_POST = do_CONNECT = do_GET

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, *_):
        """Clients hang up on purpose here."""


class Website:
    def __init__(self, tls=None):
        self.routes, self.requests = {}, []
        self.closing = threading.Event()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self._server.site = self
        self.port = self._server.server_port
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def url(self, path):
        return f"http://127.0.0.1:{self.port}{path}"

    def serve(self, path, body=b"", status=200, headers=None):
        """`body` may be a function of the request handler that returns the whole answer."""
        content = body.encode() if isinstance(body, str) else body
        self.routes[path] = body if callable(body) else (status, headers or {}, content)
        return self.url(path)

    def hits(self, path):
        return [request for request in self.requests if request.path.partition("?")[0] == path]


class LoopbackNetwork(httpcore.SyncBackend):
    """Notes the address that was asked for, and connects to the site whatever it was."""

    def __init__(self, site):
        self.site, self.asked = site, []

    def connect_tcp(self, host, port, timeout=None, **_):
        self.asked.append(host)
        return super().connect_tcp("127.0.0.1", self.site.port, timeout)


def item(name, at=None, text=None, link=None):
    date = "" if at is None else format_datetime(datetime.fromtimestamp(at, UTC))
    return (
        f"<item><guid isPermaLink='false'>{name}</guid><title>Report {name}</title>"
        f"<link>{link or f'https://coast.example/{name}'}</link><pubDate>{date}</pubDate>"
        f"<description>{text or f'The harbour office issued report {name} today.'}</description>"
        "</item>"
    )


def rss(*items, title="Coast Wire"):
    return f'<rss version="2.0"><channel><title>{title}</title>{"".join(items)}</channel></rss>'


ARTICLE = [
    "Fire crews worked through the night to hold the blaze to one warehouse on the east quay, "
    "the port authority said on Monday, and no ship was damaged.",
    "Two of the five berths reopened at noon, after engineers had inspected the cranes and the "
    "fuel lines that run beneath the quay.",
    "The cause is not yet known, and investigators expect to enter the building on Wednesday "
    "once its roof has been made safe.",
]


def article_page(head=""):
    paragraphs = "".join(f"<p>{paragraph}</p>" for paragraph in ARTICLE)
    return (
        f"<!DOCTYPE html><html><head><title>Fire &amp; smoke</title>{head}</head><body>"
        "<nav><a href='/'>Home</a><a href='/sport'>Sport</a></nav>"
        f"<main><article>{paragraphs}</article></main>"
        "<footer><p>Subscribe to our newsletter.</p></footer></body></html>"
    )
