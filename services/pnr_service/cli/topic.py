"""`pnr topic`: settings, kept in the store so that all workers agree."""

import json
import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, BinaryIO

import click
import msgspec

from pnr_service.cli.config import comes_from_file, secret, setting
from pnr_service.cli.connection import with_backend
from pnr_service.cli.feed import secrets_flag, warn_of_hidden
from pnr_service.cli.flags import Format, format_flag, with_settings
from pnr_service.cli.output import print_json, print_table
from pnr_service.cli.terminal import counted, note, warn
from pnr_service.errors import BadInputError
from pnr_service.model.dates import format_instant
from pnr_service.model.documents import check_topic_name
from pnr_service.model.settings import Settings, spelt_duration
from pnr_service.ports import Backend
from pnr_service.storage import headers
from pnr_service.storage.transaction import MissingValueError, Transaction, transact
from pnr_service.storage.webhooks import WEBHOOKS

if TYPE_CHECKING:
    from pnr_service.storage.records import Topic

_LISTED = ("window", "words", "method", "language", "retain", "query")


@click.group()
def topic() -> None:
    """Set, show, list, delete, export and import topics."""


@topic.command("set")
@click.argument("name")
@with_settings
@click.option("--webhook", "url", metavar="URL", help="Post each update here. '' removes it.")
@click.option(
    "--webhook-format",
    "format",
    type=click.Choice(["json", "slack"], case_sensitive=False),
    help="The summary itself, or a Slack message.  [default: json]",
)
@click.option(
    "--webhook-nothing-new/--no-webhook-nothing-new",
    "nothing_new",
    default=None,
    help="Also post batches with no news.",
)
@click.option("--new-webhook-secret", is_flag=True, help="Make and print a new signing secret.")
@setting("--allow-private", is_flag=True, help="Let the webhook be at a private address.")
@format_flag
@with_backend
def set_topic(
    backend: Backend,
    name: str,
    changes: dict[str, Any],
    new_webhook_secret: bool,
    allow_private: bool,
    output_format: Format,
    **webhook_flags: object,
) -> None:
    """Change the settings given, and leave the others. Creates the topic.

    Topic settings in pnr.toml apply only to a topic that is new.

    A new webhook's signing secret is PNR_WEBHOOK_SECRET, or else is made and printed once.
    """
    webhook = {field: value for field, value in webhook_flags.items() if value is not None}
    if allow_private and webhook.get("url"):
        webhook["allow_private"] = True

    asked = {field: value for field, value in changes.items() if not comes_from_file(field)}

    def decide(transaction: Transaction) -> tuple["Topic", str | None]:
        exists = headers.find_topic(transaction, check_topic_name(name))
        changed = headers.change_settings(transaction, name, asked if exists else changes)
        if not (webhook or new_webhook_secret):
            return changed, None
        from pnr_service.delivery.webhooks.targets import change_webhook, new_secret

        made = new_secret() if new_webhook_secret else None
        given = made or secret("webhook_secret")
        return changed, change_webhook(transaction, changed, webhook, given) or made

    before = headers.read_topic(backend.store, check_topic_name(name))
    changed, made = transact(backend.store, decide)
    if before and before.settings.retain != changed.settings.retain:
        _warn_of_loss(backend, before, changed.settings)
    _print_settings(backend, changed, output_format)
    if "model" in changes and changed.settings.model != "none":
        _check_model(changed.settings)
    if made:
        _tell_secret(changed.name, made)


@topic.command()
@click.argument("name")
@format_flag
@with_backend
def show(backend: Backend, name: str, output_format: Format) -> None:
    """Print a topic's settings."""
    _print_settings(backend, headers.require_topic(Transaction(backend.store), name), output_format)


@topic.command("list")
@format_flag
@with_backend
def list_topics(backend: Backend, output_format: Format) -> None:
    """Print every topic with its main settings."""
    found = _settings(backend, headers.list_topics(backend.store))
    if not found:
        note("There are no topics yet. `pnr topic set` makes one, as does reading a document.")
    elif output_format == "jsonl":
        print_json(*found)
    else:
        columns = ("topic", *_LISTED)
        rows = ([_shown(settings[name]) for name in columns] for settings in found)
        print_table(columns, rows, output_format)


@topic.command()
@click.argument("name")
@with_backend
def delete(backend: Backend, name: str) -> None:
    """Remove a topic with its documents, summaries, feeds and webhook.

    Only its last batch number is kept. Documents that still wait in the log are dropped.
    Summaries that were sent stay in Kafka.
    """
    headers.delete_topic(backend, name)
    note(f"Deleted {name}.")


@topic.command()
@click.argument("name")
@with_backend
def reset(backend: Backend, name: str) -> None:
    """Let a damaged topic go on, without its documents, summaries and memory.

    It keeps its settings, feeds, webhook and batch numbers, and the documents held back for it.
    """
    from pnr_service.topics.damage import reset_topic

    hold = reset_topic(backend.store, name).hold
    held = counted(len(hold.queue) if hold else 0, "document")
    note(f"Reset {name}, with {held} to take in. Check its settings with `pnr topic show`.")


@topic.command()
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option("--format", type=click.Choice(["jsonl"]), expose_value=False, hidden=True)
@secrets_flag
@with_backend
def export(backend: Backend, names: Sequence[str], with_secrets: bool) -> None:
    """Print the settings and feeds of these topics, or of all, as JSON Lines for `import`.

    A webhook's signing secret is left out, and so is any secret in its URL.
    """
    from pnr_service.ingest.feeds.exporting import export_feeds

    transaction = Transaction(backend.store)
    chosen = [headers.require_topic(transaction, name) for name in names]
    exported = _settings(backend, chosen or headers.list_topics(backend.store))
    feeds = export_feeds(backend.store, with_secrets=with_secrets)
    for settings in exported:
        if settings["topic"] in feeds:
            settings["feeds"] = feeds[settings["topic"]]
    print_json(*exported)
    warn_of_hidden(feed.url for settings in exported for feed in settings.get("feeds", ()))


@topic.command("import")
@click.argument("file", type=click.File("rb"), default="-")
@with_backend
def import_topics(backend: Backend, file: BinaryIO) -> None:
    """Apply exported settings: all of them, or on any error none."""
    entries = list(_entries(file.read()))

    def decide(transaction: Transaction) -> list[Callable[[], None]]:
        remarks = []
        for number, entry in enumerate(entries, 1):
            try:
                if not isinstance(entry, dict) or not isinstance(entry.get("topic"), str):
                    raise BadInputError('each entry must be an object with a "topic"')
                changes = {k: v for k, v in entry.items() if k not in ("topic", "webhook", "feeds")}
                changed = headers.change_settings(transaction, entry["topic"], changes)
                if "webhook" in entry:
                    remarks += _import_webhook(transaction, changed, entry["webhook"])
                if "feeds" in entry:
                    remarks += _import_feeds(transaction, changed.name, entry["feeds"])
            except BadInputError as error:
                raise BadInputError(f"entry {number}: {error}; nothing was imported") from None
        return remarks

    for remark in transact(backend.store, decide):
        remark()
    note(f"Imported {counted(len(entries), 'topic')}.")


def _warn_of_loss(backend: Backend, before: "Topic", settings: Settings) -> None:
    from pnr_service.topics.retention import loss_by_shortening

    with suppress(MissingValueError):
        if loss := loss_by_shortening(Transaction(backend.store), before, settings, time.time()):
            warn(
                f"keeping only {spelt_duration(settings.retain)} removes {loss} at the next "
                f"close; until then, --retain {before.settings.retain!r} keeps them"
            )


def _check_model(settings: Settings) -> None:
    """Only warnings, since the workers may be on other machines."""
    if find_spec("onnxruntime") is None:
        warn("workers need `pip install 'pnr[meaning]'` for a model, and it is not installed here")
    elif settings.has_model_folder and not os.path.isdir(settings.model):  # noqa: PTH112
        warn(f"there is no folder {settings.model} here; the topic waits while workers lack it")


def _import_feeds(transaction: Transaction, name: str, given: object) -> list[Callable[[], None]]:
    from pnr_service.ingest.feeds.exporting import import_feeds

    return [
        partial(warn, f"{name}: {url} lacks its secret; give the whole URL to `pnr feed add`")
        for url in import_feeds(transaction, name, given)
    ]


def _import_webhook(
    transaction: Transaction, one: "Topic", given: object
) -> list[Callable[[], None]]:
    """Returns what to tell the user once the import has been committed."""
    from pnr_service.delivery.webhooks.targets import HiddenUrlError, as_changes, change_webhook

    try:
        made = change_webhook(transaction, one, as_changes(given), secret("webhook_secret"))
    except HiddenUrlError as error:
        return [partial(warn, f"{one.name}: {error} to `pnr topic set --webhook`")]
    return [partial(_tell_secret, one.name, made)] if made else []


def _tell_secret(name: str, made: str) -> None:
    note(f"The webhook of {name} is signed with this secret, which is not shown again: {made}")


def _entries(data: bytes) -> Iterator[object]:
    """JSON Lines, or the array that an editor or `jq -s` makes of them."""
    try:
        text = data.decode("utf-8-sig")
        is_array = text.lstrip().startswith("[")
        yield from json.loads(text) if is_array else msgspec.json.Decoder().decode_lines(text)
    except (ValueError, RecursionError) as error:
        raise BadInputError(f"cannot read the settings: {error}") from None


def _settings(backend: Backend, chosen: Sequence["Topic"]) -> list[dict[str, Any]]:
    webhooks = {
        one.topic: {"webhook": msgspec.structs.asdict(one.target.shown())}
        for one in WEBHOOKS.all(backend.store)
    }
    return [
        {"topic": one.name} | msgspec.structs.asdict(one.settings) | webhooks.get(one.name, {})
        for one in chosen
    ]


def _shown(value: object) -> object:
    if isinstance(value, tuple):
        return "; ".join(value) or "-"
    return "-" if value is None else value


def _print_settings(backend: Backend, one: "Topic", output_format: Format) -> None:
    [settings] = _settings(backend, [one])
    if output_format == "jsonl":
        print_json(settings)
        return
    if webhook := WEBHOOKS.read(backend.store, one.name):
        settings |= {f"webhook_{name}": value for name, value in settings.pop("webhook").items()}
        state = f"done up to batch {webhook.position} of {one.last_batch}"
        if webhook.failing_since:
            state += (
                f"; failing since {format_instant(webhook.failing_since)}: {webhook.last_error}"
            )
        settings["webhook_state"] = state
    rows = ((name.replace("_", "-"), _shown(value)) for name, value in settings.items())
    print_table(("setting", "value"), rows, output_format)
