"""A proxy that speaks TLS to the browser and plain HTTP to the server."""

import http.client
import ssl
from contextlib import closing, contextmanager

from deploy.local_stack import certificates
from tests.service.website import Website


class _Everything(dict):
    def get(self, *_):
        return self["relay"]


@contextmanager
def behind_tls(port, folder):
    certificates.ensure(folder)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(folder / "server-with-key.pem")

    def relay(handler):
        headers = dict(handler.headers) | {"X-Forwarded-Proto": "https"}
        with closing(http.client.HTTPConnection("127.0.0.1", port)) as server:
            server.request(handler.command, handler.path, handler.body, headers)
            reply = server.getresponse()
            return reply.status, {k.title(): v for k, v in reply.getheaders()}, reply.read()

    with Website(tls) as proxy:
        proxy.routes = _Everything(relay=relay)
        yield f"https://127.0.0.1:{proxy.port}"
