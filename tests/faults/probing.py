"""Asking a worker's probes."""

import socket

import httpx
from prometheus_client.parser import text_string_to_metric_families


class Probes:
    def __init__(self):
        with socket.create_server(("127.0.0.1", 0)) as listener:
            self.port = listener.getsockname()[1]

    def status(self, path):
        return self._get(path).status_code

    def metric(self, name):
        families = text_string_to_metric_families(self._get("/metrics").text)
        values = [one.value for family in families for one in family.samples if one.name == name]
        assert values, f"there is no metric {name}"
        return sum(values)

    def _get(self, path):
        return httpx.get(f"http://127.0.0.1:{self.port}{path}", timeout=60, trust_env=False)
