"""One Apache Kafka node in KRaft mode, set up to start quickly and to show faults quickly."""

import base64
import hashlib
import os
import shutil
import socket
import struct
import uuid
from pathlib import Path

from . import programs
from .console import say
from .folders import cache_folder, locked
from .layout import USERNAME
from .server import Server

HERE = Path(__file__).parent
JAVA_OPTIONS = ("-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1")
COPY_DEPENDENCIES = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"
PROTOCOLS = {
    "controller": "PLAINTEXT",
    "plaintext": "PLAINTEXT",
    "ssl": "SSL",
    "mutual_ssl": "SSL",
    "sasl_plaintext": "SASL_PLAINTEXT",
    "sasl_ssl": "SASL_SSL",
}
SCRAM_MECHANISMS = ("SCRAM-SHA-256", "SCRAM-SHA-512")
API_VERSIONS_KEY = 18

SETTINGS = {
    "process.roles": "broker,controller",
    "node.id": "1",
    "controller.listener.names": "CONTROLLER",
    "inter.broker.listener.name": "PLAINTEXT",
    "log.dirs": "data",
    "offsets.topic.num.partitions": "1",
    "offsets.topic.replication.factor": "1",
    "transaction.state.log.num.partitions": "1",
    "transaction.state.log.replication.factor": "1",
    "transaction.state.log.min.isr": "1",
    "group.initial.rebalance.delay.ms": "0",
    "group.min.session.timeout.ms": "500",
    # After a crash, the node cannot register again until its old session has run out.
    "broker.heartbeat.interval.ms": "500",
    "broker.session.timeout.ms": "4000",
    "log.initial.task.delay.ms": "1000",
    "log.retention.check.interval.ms": "1000",
    "log.cleaner.dedupe.buffer.size": "4194304",
    "num.network.threads": "2",
    "num.io.threads": "4",
}
TLS_SETTINGS = {
    "ssl.keystore.type": "PEM",
    "ssl.keystore.location": "../certificates/server-with-key.pem",
    "ssl.truststore.type": "PEM",
    "ssl.truststore.location": "../certificates/ca.pem",
    "listener.name.mutual_ssl.ssl.client.auth": "required",
}


class Kafka(Server):
    name = "kafka"
    port_name = "plaintext"

    def settings(self) -> str:
        names = [name for name in PROTOCOLS if name in self.layout.ports]
        listeners = {name: f"{name.upper()}://{self.layout.address(name)}" for name in names}
        settings = SETTINGS | {
            "controller.quorum.voters": f"1@{self.layout.address('controller')}",
            "listeners": ",".join(listeners.values()),
            "listener.security.protocol.map": ",".join(
                f"{name.upper()}:{PROTOCOLS[name]}" for name in names
            ),
        }
        if self.layout.secure:
            settings |= TLS_SETTINGS | self._sasl_settings()
        return "".join(f"{key}={value}\n" for key, value in settings.items())

    def prepare(self) -> list[str]:
        java = [
            str(programs.ensure("java")),
            *JAVA_OPTIONS,
            f"-Dlog4j2.configurationFile={(HERE / 'log4j2.properties').as_uri()}",
            *("-cp", str(libraries() / "*")),
        ]
        if not (self.data / "meta.properties").exists():
            programs.run("format Kafka's storage", [*java, *self._format_arguments()], self.folder)
        return [*java, "kafka.Kafka", str(self.config)]

    def greet(self, connection: socket.socket) -> bool:
        # Length, request key, version, correlation id, and a null client id.
        connection.sendall(struct.pack(">ihhih", 10, API_VERSIONS_KEY, 0, 1, -1))
        return bool(connection.recv(4096))

    def _sasl_settings(self) -> dict[str, str]:
        package = "org.apache.kafka.common.security"
        user = f'user_{USERNAME}="{self.layout.password}"'
        logins = {"PLAIN": f"{package}.plain.PlainLoginModule required {user};"}
        logins |= dict.fromkeys(SCRAM_MECHANISMS, f"{package}.scram.ScramLoginModule required;")
        return {"sasl.enabled.mechanisms": ",".join(logins)} | {
            f"listener.name.{listener}.{mechanism.lower()}.sasl.jaas.config": login
            for listener in ("sasl_plaintext", "sasl_ssl")
            for mechanism, login in logins.items()
        }

    def _format_arguments(self) -> list[str]:
        cluster_id = base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")
        arguments = ["format", f"--cluster-id={cluster_id}", f"--config={self.config}"]
        if self.layout.secure:
            user = f"[name={USERNAME},password={self.layout.password}]"
            arguments += [f"--add-scram={mechanism}={user}" for mechanism in SCRAM_MECHANISMS]
        return ["kafka.tools.StorageTool", *arguments]


def libraries() -> Path:
    """The folder of Kafka's jars. Maven fetches them once for each version of pom.xml."""
    pom = HERE / "pom.xml"
    cache = cache_folder() / "kafka"
    jars = cache / hashlib.sha256(pom.read_bytes()).hexdigest()[:12]
    with locked(cache):
        if not jars.exists():
            _fetch(pom, jars)
    return jars


def _fetch(pom: Path, jars: Path) -> None:
    say(f"fetching Apache Kafka with Maven into {jars}")
    unfinished = jars.with_suffix(".partial")
    shutil.rmtree(unfinished, ignore_errors=True)
    unfinished.mkdir()
    shutil.copy(pom, unfinished)
    # Maven takes the first `java` on PATH, and ours may not be there.
    path = f"{programs.ensure('java').parent}{os.pathsep}{os.environ['PATH']}"
    maven = [str(programs.ensure("mvn")), "--batch-mode", "--quiet", COPY_DEPENDENCIES]
    programs.run("fetch Kafka", [*maven, "-DoutputDirectory=."], unfinished, PATH=path)
    unfinished.rename(jars)
