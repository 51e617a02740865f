"""Commands with their flags and variables, and the exit status and JSON fields of real calls."""

import json
import shlex
from pathlib import Path

import click
from click.testing import CliRunner

from pnr_service.cli import main, pnr

_DOCUMENT = {
    "topic": "harbour",
    "id": "fire",
    "published": "2026-03-02T08:00:00Z",
    "title": "Harbour fire",
    "text": "A fire destroyed three warehouses at the Dunmere harbour on Monday, the police said.",
    "url": "https://news.example/fire",
    "source": "Dunmere Post",
}
# In order, on one store.
_CALLS = [
    "demo",
    "replay good.jsonl",
    "replay bad.jsonl",
    "replay missing.jsonl",
    "replay good.jsonl --no-such-flag",
    "paragraphs good.jsonl",
    "publish good.jsonl",
    "preview harbour",
    "status",
    "flush",
    "explain harbour 1",
    "explain nowhere 1",
    "catch-up harbour --since 2026-03-01",
    "subscribe --from-start --no-follow",
    "publish bad.jsonl",
    "rejected list",
    "topic show harbour",
    "topic list",
]
# These have no flag. Each is read if a value that cannot be used is refused by name.
_SERVERS = "status --kafka kafka.invalid:1 --redis redis://redis.invalid"
_VARIABLES = {
    "PNR_CONFIG": "status",
    "PNR_WORDNET": "wordnet",
    "PNR_TOKEN_FILE": "serve --port 0",
    "PNR_KAFKA_PASSWORD_FILE": _SERVERS,
    "PNR_REDIS_PASSWORD_FILE": _SERVERS,
    "PNR_WEBHOOK_SECRET_FILE": "topic set harbour --webhook https://hooks.example/pnr",
}


def facts():
    yield f"pnr_service.cli: has {main.__name__}"
    yield from _command("pnr", pnr)
    Path("good.jsonl").write_text(json.dumps(_DOCUMENT))
    Path("bad.jsonl").write_text('{"topic": "harbour"}')
    for call in _CALLS:
        done = CliRunner().invoke(pnr, f"{call} --format jsonl", catch_exceptions=False)
        yield f"pnr {call}: exits with {done.exit_code}"
        for line in done.stdout.splitlines():
            yield from (f"pnr {call}: prints {field}" for field in _fields(json.loads(line)))
    for variable, call in _VARIABLES.items():
        done = CliRunner().invoke(pnr, shlex.split(call), env={variable: "no-such-file"})
        if "no-such-file" in done.stderr:
            yield f"pnr: reads {variable}"


def _command(name, command):
    yield f"{name}: can be called"
    context = click.Context(command)
    for position, one in enumerate(p for p in command.params if isinstance(p, click.Argument)):
        yield f"{name}: takes argument {position}"
        if one.nargs == -1:
            yield f"{name}: repeats argument {position}"
        if one.required:
            yield f"{name}: requires argument {position}"
    for one in command.params:
        if isinstance(one, click.Option):
            yield from (f"{name}: {fact}" for fact in _flag(one))
    if isinstance(command, click.Group):
        for word in command.list_commands(context):
            yield from _command(f"{name} {word}", command.get_command(context, word))


def _flag(option):
    for flag in option.opts + option.secondary_opts:
        yield f"takes {flag}" if option.is_flag else f"takes {flag} VALUE"
    flag = option.opts[0]
    yield from (f"takes {flag} {choice}" for choice in getattr(option.type, "choices", ()))
    if option.multiple:
        yield f"repeats {flag}"
    if option.required:
        yield f"requires {flag}"
    if option.envvar:
        yield f"reads {option.envvar}"


def _fields(value, path=""):
    if isinstance(value, list):
        for member in value:
            yield from _fields(member, f"{path}[]")
    elif isinstance(value, dict):
        for name, member in value.items():
            yield f"{path}.{name}"
            yield from _fields(member, f"{path}.{name}")
