"""TLS and logins, through the `pnr` command, against servers that really demand them."""

import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from deploy.local_stack import certificates
from tests.servers import Stack, unique_prefix

PNR = Path(sys.executable).with_name("pnr")
SENTENCE = "A fire closed the north harbour on Monday morning, the port authority said."
DOCUMENT = json.dumps({"topic": "harbour", "published": "2026-03-02T08:15:00Z", "text": SENTENCE})
WRONG_PASSWORD = "not-the-password"

# Settings, with blanks that the `pnr` fixture fills in.
OPEN = {"KAFKA": "{plaintext}", "REDIS": "redis://:{password}@{redis}/0"}
TLS = {"KAFKA": "{ssl}", "KAFKA_SECURITY": "ssl", "KAFKA_CA": "{ours}/ca.pem"}
CLIENT_CERTIFICATE = {"KAFKA_CERT": "{ours}/client.pem", "KAFKA_KEY": "{ours}/client.key"}
MUTUAL_TLS = TLS | {"KAFKA": "{mutual_ssl}"} | CLIENT_CERTIFICATE
REDIS_LOGIN = {"REDIS": "redis://{redis}/0", "REDIS_PASSWORD": "{password}"}
REDIS_TLS = {"REDIS": "rediss://:{password}@{redis_tls}/0", "REDIS_CA": "{ours}/ca.pem"}


def sasl(protocol, mechanism, **password):
    return {
        "KAFKA": f"{{{protocol}}}",
        "KAFKA_SECURITY": protocol,
        "KAFKA_MECHANISM": mechanism,
        "KAFKA_USERNAME": Stack.username,
        **({"KAFKA_CA": "{ours}/ca.pem"} if protocol == "sasl_ssl" else {}),
        **(password or {"KAFKA_PASSWORD": "{password}"}),
    }


def without(settings, *names):
    return {name: value for name, value in settings.items() if name not in names}


ACCEPTED = {
    "TLS on both": TLS | REDIS_TLS,
    "client certificate": MUTUAL_TLS | REDIS_LOGIN,
    "PLAIN over TLS": sasl("sasl_ssl", "PLAIN"),
    "SCRAM-SHA-256": sasl("sasl_plaintext", "SCRAM-SHA-256"),
}
PASSWORDS_IN_FILES = {
    **sasl("sasl_ssl", "SCRAM-SHA-512", KAFKA_PASSWORD_FILE="{password_file}"),
    **REDIS_TLS,
    "REDIS": "rediss://{redis_tls}/0",
    "REDIS_PASSWORD_FILE": "{password_file}",
}

LOGIN = "password|credentials|authenticat"
# The settings, and the server and cause that the message must name.
REFUSED = {
    "wrong PLAIN password": (
        sasl("sasl_plaintext", "PLAIN", KAFKA_PASSWORD=WRONG_PASSWORD),
        f"Kafka.*({LOGIN})",
    ),
    "wrong SCRAM password": (
        sasl("sasl_ssl", "SCRAM-SHA-512", KAFKA_PASSWORD=WRONG_PASSWORD),
        f"Kafka.*({LOGIN})",
    ),
    "untrusted broker": (TLS | {"KAFKA_CA": "{theirs}/ca.pem"}, "Kafka.*certificate"),
    "broker unknown to the system": (without(TLS, "KAFKA_CA"), "Kafka.*certificate"),
    "broker under another name": (TLS | {"KAFKA": "localhost:{ssl_port}"}, "Kafka.*certificate"),
    "no client certificate": (without(MUTUAL_TLS, *CLIENT_CERTIFICATE), "Kafka.*certificate"),
    "untrusted client certificate": (
        MUTUAL_TLS | {"KAFKA_CERT": "{theirs}/client.pem", "KAFKA_KEY": "{theirs}/client.key"},
        "Kafka.*certificate",
    ),
    "no Redis password": (without(REDIS_LOGIN, "REDIS_PASSWORD"), f"Redis.*({LOGIN})"),
    "wrong Redis password": (REDIS_LOGIN | {"REDIS_PASSWORD": WRONG_PASSWORD}, f"Redis.*({LOGIN})"),
    "wrong Redis password in the URL": (
        {"REDIS": f"redis://:{WRONG_PASSWORD}@{{redis}}/0"},
        f"Redis.*({LOGIN})",
    ),
    "untrusted Redis": (REDIS_TLS | {"REDIS_CA": "{theirs}/ca.pem"}, "Redis.*certificate"),
    "Redis under another name": (
        REDIS_TLS | {"REDIS": "rediss://:{password}@localhost:{redis_tls_port}/0"},
        "Redis.*certificate",
    ),
}


@pytest.fixture(scope="module")
def stack():
    with Stack(secure=True) as stack:
        certificates.ensure(stack.folder / "stranger")
        (stack.folder / "password").write_text(f"{stack.password}\n")
        yield stack


@pytest.fixture(scope="module")
def pnr(stack):
    """Runs the command, and checks that it prints no secret."""
    listeners = (
        "plaintext",
        "ssl",
        "mutual_ssl",
        "sasl_plaintext",
        "sasl_ssl",
        "redis",
        "redis_tls",
    )
    blanks = {name: stack.address(name) for name in listeners}
    blanks |= {f"{name}_port": address.split(":")[1] for name, address in blanks.items()}
    blanks |= {
        "password": stack.password,
        "password_file": stack.folder / "password",
        "ours": stack.certificate(""),
        "theirs": stack.folder / "stranger",
    }
    key_line = Path(stack.certificate("client.key")).read_text().splitlines()[1]
    environment = {name: value for name, value in os.environ.items() if name[:4] != "PNR_"}
    environment["PNR_PARTITIONS"] = "1"

    def run(settings, *arguments):
        filled = {f"PNR_{name}": text.format(**blanks) for name, text in (OPEN | settings).items()}
        result = subprocess.run(
            [PNR, *arguments],
            input=DOCUMENT,
            env=environment | filled,
            cwd=stack.folder,
            capture_output=True,
            text=True,
            timeout=60,
        )
        for secret in (stack.password, WRONG_PASSWORD, key_line):
            assert secret not in result.stdout + result.stderr
        return result

    return run


@pytest.fixture(scope="module")
def refusals(pnr):
    """Several at a time, since each waits out the Kafka client's time to connect."""
    with ThreadPoolExecutor(4) as pool:
        return {case: pool.submit(pnr, REFUSED[case][0], "worker") for case in REFUSED}


def last_output(pnr, settings, *commands):
    own_settings = settings | {"PREFIX": unique_prefix()}
    for command in commands:
        result = pnr(own_settings, *command.split())
        assert result.returncode == 0, result.stderr
    return result.stdout


def test_publisher_worker_and_subscriber_log_in_with_passwords_from_files(pnr):
    output = last_output(
        pnr,
        PASSWORDS_IN_FILES,
        "publish -",
        "worker --drain --flush",
        "status",
        "subscribe --from-start --no-follow --format jsonl",
    )
    assert json.loads(output)["text"] == SENTENCE


@pytest.mark.parametrize("settings", ACCEPTED.values(), ids=ACCEPTED)
def test_a_document_becomes_a_summary(pnr, settings):
    output = last_output(pnr, settings, "publish -", "flush --format jsonl")
    assert json.loads(output)["text"] == SENTENCE


@pytest.mark.parametrize("case", REFUSED)
def test_a_refused_worker_gives_up_with_one_line_that_names_the_cause(refusals, case):
    result = refusals[case].result()
    assert (result.returncode, result.stdout) == (1, ""), result.stderr
    assert len(result.stderr.splitlines()) == 1, result.stderr
    assert re.search(REFUSED[case][1], result.stderr, re.IGNORECASE), result.stderr


def test_help_shows_no_secret(pnr):
    assert "--redis" in last_output(pnr, sasl("sasl_ssl", "PLAIN"), "worker --help")
