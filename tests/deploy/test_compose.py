"""What can be known about the containers without an engine to run them."""

import re

import pytest
import yaml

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
    assert SERVICES[service]["environment"].keys() <= known


def test_the_tests_run_the_kafka_version_that_compose_deploys():
    pom = (ROOT / "deploy/local_stack/pom.xml").read_text()
    version = re.search(r"kafka_2\.13</artifactId>\s*<version>(.*)</version>", pom)[1]
    assert SERVICES["kafka"]["image"] == f"apache/kafka:{version}"
