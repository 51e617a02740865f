"""`pnr topic`: settings, kept in the store so that all workers agree."""

import json
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, BinaryIO

import click
import msgspec

from pnr_service.cli.connection import with_backend
from pnr_service.cli.flags import Format, format_flag, with_settings
from pnr_service.cli.output import print_json, print_table
from pnr_service.cli.terminal import counted, note
from pnr_service.errors import BadInputError
from pnr_service.ports import Backend
from pnr_service.state import topics
from pnr_service.state.transaction import Transaction, transact

if TYPE_CHECKING:
    from pnr_service.state.records import Topic

_LISTED = ("window", "words", "method", "language", "retain", "query")


@click.group()
def topic() -> None:
    """Set, show, list, delete, export and import topics."""


@topic.command("set")
@click.argument("name")
@with_settings
@format_flag
@with_backend
def set_topic(backend: Backend, name: str, changes: dict[str, Any], output_format: Format) -> None:
    """Change the settings given, and leave the others. Creates the topic."""
    _print_settings(topics.configure(backend.store, name, changes), output_format)


@topic.command()
@click.argument("name")
@format_flag
@with_backend
def show(backend: Backend, name: str, output_format: Format) -> None:
    """Print a topic's settings."""
    _print_settings(topics.require_topic(Transaction(backend.store), name), output_format)


@topic.command("list")
@format_flag
@with_backend
def list_topics(backend: Backend, output_format: Format) -> None:
    """Print every topic with its main settings."""
    found = [_settings(one) for one in topics.list_topics(backend.store)]
    if not found:
        note("There are no topics yet. `pnr publish` or `pnr topic set` makes one.")
    elif output_format == "jsonl":
        for settings in found:
            print_json(settings)
    else:
        columns = ("topic", *_LISTED)
        rows = ([_shown(settings[name]) for name in columns] for settings in found)
        print_table(columns, rows, output_format)


@topic.command()
@click.argument("name")
@with_backend
def delete(backend: Backend, name: str) -> None:
    """Remove a topic with its documents, summaries and feeds.

    Only its last batch number is kept. Summaries that were sent stay in Kafka.
    """
    topics.delete_topic(backend, name)
    note(f"Deleted {name}.")


@topic.command()
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option("--format", type=click.Choice(["jsonl"]), expose_value=False, hidden=True)
@with_backend
def export(backend: Backend, names: Sequence[str]) -> None:
    """Print the settings of these topics, or of all, as JSON Lines for `import`."""
    transaction = Transaction(backend.store)
    chosen = [topics.require_topic(transaction, name) for name in names]
    for one in chosen or topics.list_topics(backend.store):
        print_json(_settings(one))


@topic.command("import")
@click.argument("file", type=click.File("rb"), default="-")
@with_backend
def import_topics(backend: Backend, file: BinaryIO) -> None:
    """Apply exported settings: all of them, or on any error none."""
    entries = list(_entries(file.read()))

    def decide(transaction: Transaction) -> None:
        for number, entry in enumerate(entries, 1):
            try:
                if not isinstance(entry, dict) or not isinstance(entry.get("topic"), str):
                    raise BadInputError('each entry must be an object with a "topic"')
                changes = {name: value for name, value in entry.items() if name != "topic"}
                topics.change_settings(transaction, entry["topic"], changes)
            except BadInputError as error:
                raise BadInputError(f"entry {number}: {error}; nothing was imported") from None

    transact(backend.store, decide)
    note(f"Imported {counted(len(entries), 'topic')}.")


def _entries(data: bytes) -> Iterator[object]:
    """JSON Lines, or the array that an editor or `jq -s` makes of them."""
    try:
        text = data.decode("utf-8-sig")
        is_array = text.lstrip().startswith("[")
        yield from json.loads(text) if is_array else msgspec.json.Decoder().decode_lines(text)
    except (ValueError, RecursionError) as error:
        raise BadInputError(f"cannot read the settings: {error}") from None


def _settings(one: "Topic") -> dict[str, object]:
    return {"topic": one.name} | msgspec.structs.asdict(one.settings)


def _shown(value: object) -> object:
    return "-" if value is None else value


def _print_settings(one: "Topic", output_format: Format) -> None:
    if output_format == "jsonl":
        print_json(_settings(one))
    else:
        rows = ((name.replace("_", "-"), _shown(value)) for name, value in _settings(one).items())
        print_table(("setting", "value"), rows, output_format)
