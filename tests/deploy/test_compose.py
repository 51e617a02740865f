"""What can be known about the containers without an engine to run them."""

import re
from unittest.mock import AsyncMock

import pytest
import yaml
from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

from pnr_service.cli import pnr
from tests.servers import ROOT

SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]


def test_ports_are_published_on_loopback_only():
    ports = [port for service in SERVICES.values() for port in service.get("ports", [])]
    assert ports
    assert all(port.startswith("127.0.0.1:") for port in ports)


@pytest.mark.parametrize("service", ["worker", "serve"])
def test_pnr_knows_each_flag_and_variable(service):
    name, *arguments = SERVICES[service]["command"]
    command = pnr.commands[name]
    command.make_context(name, arguments)  # Raises at an unknown flag or a bad value.
    known = {parameter.envvar for parameter in command.params}
    known |= {"PNR_TOKEN", "PNR_SMTP", "PNR_MAIL_FROM"}  # These have no flag.
    assert {name for name in SERVICES[service]["environment"] if name.startswith("PNR_")} <= known


def with_defaults(service):
    """A service's environment when .env sets nothing."""
    given = SERVICES[service]["environment"]
    return {name: re.sub(r"\$\{\w+:-(.*)\}", r"\1", value) for name, value in given.items()}


def test_the_archive_is_off_until_it_is_asked_for(monkeypatch):
    monkeypatch.setenv("PNR_ARCHIVE", with_defaults("worker")["PNR_ARCHIVE"])
    assert pnr.commands["worker"].make_context("worker", []).params["archive"] is None
    port = with_defaults("worker")["AWS_ENDPOINT_URL"].removeprefix("http://archive:")
    assert f"-s3.port={port}" in SERVICES["archive"]["command"]


@pytest.mark.parametrize(("peer", "scheme"), [("172.18.0.1", "https"), ("203.0.113.9", "http")])
def test_a_proxy_on_the_same_machine_is_believed(peer, scheme):
    assert SERVICES["serve"]["environment"]["PNR_ALLOW_HOST"] == "${PNR_ALLOW_HOST:-}"
    scope = {"type": "http", "scheme": "http", "client": (peer, 50_000)}
    scope["headers"] = [(b"x-forwarded-proto", b"https")]
    app = ProxyHeadersMiddleware(AsyncMock(), with_defaults("serve")["FORWARDED_ALLOW_IPS"])
    with pytest.raises(StopIteration):
        app(scope, None, None).send(None)
    assert scope["scheme"] == scheme


def test_the_tests_run_the_kafka_version_that_compose_deploys():
    pom = (ROOT / "deploy/local_stack/pom.xml").read_text()
    version = re.search(r"kafka_2\.13</artifactId>\s*<version>(.*)</version>", pom)[1]
    assert SERVICES["kafka"]["image"] == f"apache/kafka:{version}"
