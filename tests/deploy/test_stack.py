"""deploy/stack, run as a user runs it."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest
import redis

from tests.servers import STACK, Stack, require, unique_prefix


def run_stack(*arguments, **variables):
    # -S hides the installed packages: the script must need only the standard library.
    command = [sys.executable, "-S", STACK, *arguments]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | variables)


def kcat(hosts, *arguments, text=None):
    command = [require("kcat"), "-b", hosts, *arguments]
    return subprocess.run(
        command, input=text, capture_output=True, text=True, timeout=60, check=True
    ).stdout


@pytest.fixture
def stack(tmp_path):
    """A stack that has not been started, in a folder with an awkward name."""
    stack = Stack(tmp_path / "the stack's földer")
    yield stack
    stack.kill()


def test_shared_servers_keep_what_they_are_given(servers):
    name = unique_prefix()
    kcat(servers.kafka, "-P", "-t", name, text="hello\n")
    assert kcat(servers.kafka, "-C", "-t", name, "-c", "1") == "hello\n"
    with redis.from_url(servers.redis) as client:
        assert client.config_get("appendonly") == {"appendonly": "yes"}


def test_up_prints_two_settings_and_after_a_crash_restores_ports_and_data(stack):
    first = run_stack("up", "--dir", stack.folder)
    assert re.fullmatch(
        r"PNR_KAFKA=127\.0\.0\.1:\d+\nPNR_REDIS=redis://127\.0\.0\.1:\d+/0\n", first.stdout
    ), first.stderr
    kcat(stack.kafka, "-P", "-t", "news", text="kept\n")
    redis_pid = stack.pid("redis")

    stack.kill("kafka")
    assert stack.pid("kafka") is None
    assert run_stack("up", "--dir", stack.folder).stdout == first.stdout
    assert stack.pid("redis") == redis_pid
    assert kcat(stack.kafka, "-C", "-t", "news", "-c", "1") == "kept\n"

    assert run_stack("down", "--dir", stack.folder).returncode == 0
    for server in ("plaintext", "controller", "redis"):
        host, port = stack.address(server).split(":")
        socket.create_server((host, int(port))).close()


def test_redis_alone_keeps_its_data_through_a_crash(stack):
    result = run_stack("up", "--dir", stack.folder, "--only", "redis")
    assert result.stdout == f"PNR_REDIS={stack.redis}\n"
    assert stack.pid("kafka") is None
    redis.from_url(stack.redis).set("key", "kept")
    stack.kill("redis")
    assert "ready to exit" not in stack.log("redis")
    stack.start("redis")
    assert redis.from_url(stack.redis).get("key") == b"kept"


def test_down_stops_a_frozen_server_cleanly(stack):
    stack.start("redis")
    os.kill(stack.pid("redis"), signal.SIGSTOP)
    stack.stop()
    assert "ready to exit" in stack.log("redis")


def test_simultaneous_ups_start_one_server(stack):
    with ThreadPoolExecutor() as pool:
        list(pool.map(stack.start, ["redis"] * 3))
    assert stack.log("redis").count("Redis is starting") == 1


def test_down_spares_a_stranger_that_a_stale_pid_file_names(stack, tmp_path):
    stack.start("redis")
    stack.kill()
    with Stack(tmp_path / "other", only="redis") as other:
        (stack.folder / "redis" / "server.pid").write_text(str(other.pid("redis")))
        stack.kill()
        assert redis.from_url(other.redis).ping()


def test_a_taken_port_is_named(stack):
    stack.start("redis")
    stack.stop()
    port = urlsplit(stack.redis).port
    with socket.create_server(("127.0.0.1", port)):
        result = run_stack("up", "--dir", stack.folder, "--only", "redis")
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr == f"stack: cannot start redis: another program uses port {port}\n"


def test_a_server_that_fails_shows_its_log(stack):
    stack.start("redis")
    stack.stop()
    next(stack.data_folder("redis").rglob("*.manifest")).write_text("damaged\n")
    with pytest.raises(RuntimeError, match=r"(?s)redis did not start.*manifest"):
        stack.start("redis")


def test_a_missing_program_is_named_with_its_package(stack, tmp_path):
    bare = {"PATH": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    result = run_stack("up", "--dir", stack.folder, "--only", "redis", **bare)
    assert (result.returncode, result.stdout) == (1, "")
    assert "apt-get install redis-server" in result.stderr


def test_an_old_java_does_not_count(tmp_path):
    java = tmp_path / "java"
    java.write_text(f"#!{shutil.which('sh')}\necho 'openjdk version \"11.0.2\"' >&2\n")
    java.chmod(0o755)
    result = run_stack("install", "java", PATH=str(tmp_path), XDG_CACHE_HOME=str(tmp_path))
    assert result.returncode == 1
    assert "Java 17 or later" in result.stderr


def test_a_plain_stack_is_not_passed_off_as_secure(stack):
    stack.start("redis")
    result = run_stack("up", "--dir", stack.folder, "--secure")
    assert (result.returncode, result.stdout) == (1, "")
    assert "without --secure" in result.stderr


@pytest.mark.parametrize(
    ("ci", "outcome"), [("true", pytest.fail.Exception), ("", pytest.skip.Exception)]
)
def test_a_missing_tool_fails_ci_and_skips_elsewhere(monkeypatch, tmp_path, ci, outcome):
    monkeypatch.delenv("TEST_SERVERS", raising=False)
    monkeypatch.setenv("CI", ci)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    with pytest.raises((pytest.fail.Exception, pytest.skip.Exception), match="kcat") as raised:
        require("kcat")
    assert raised.type is outcome
