"""Kafka and Redis in containers, from the images that docker-compose.yml names."""

from contextlib import closing, contextmanager
from pathlib import Path

import yaml
from docker.errors import DockerException
from testcontainers.core.container import DockerContainer
from testcontainers.core.docker_client import DockerClient
from testcontainers.core.wait_strategies import LogMessageWaitStrategy

from deploy.local_stack.kafka import SETTINGS
from deploy.local_stack.layout import HOST, free_ports

COMPOSE_FILE = Path(__file__).parent.parent / "docker-compose.yml"


def engine_answers():
    try:
        with closing(DockerClient(timeout=5).client) as client:
            return client.ping()
    except (DockerException, OSError):
        return False


@contextmanager
def kafka():
    # The broker advertises its address, so the port must be known before it starts, and must be
    # the same inside the container and outside.
    port = next(free_ports())
    settings = SETTINGS | {
        "log.dirs": "/tmp/kafka",
        "controller.quorum.voters": "1@localhost:9093",
        "listeners": f"PLAINTEXT://:{port},CONTROLLER://localhost:9093",
        "advertised.listeners": f"PLAINTEXT://{HOST}:{port}",
        "listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT",
    }
    variables = {f"KAFKA_{key.upper().replace('.', '_')}": value for key, value in settings.items()}
    container = _container("kafka", "Kafka Server started").with_envs(**variables)
    with container.with_bind_ports(port, port):
        yield f"{HOST}:{port}"


@contextmanager
def redis():
    container = _container("redis", "Ready to accept connections").with_exposed_ports(6379)
    with container.with_command("redis-server --appendonly yes"):
        yield f"redis://{container.get_container_host_ip()}:{container.get_exposed_port(6379)}/0"


def _container(service, ready_message):
    image = yaml.safe_load(COMPOSE_FILE.read_text())["services"][service]["image"]
    return DockerContainer(image).waiting_for(LogMessageWaitStrategy(ready_message))
