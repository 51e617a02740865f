"""Flags that several commands share."""

import functools
import os
from collections.abc import Callable
from typing import Any, Literal

import click

from pnr_engine.options import METHODS
from pnr_service.cli.config import Names, combined, setting
from pnr_service.errors import BadFieldsError, Causes
from pnr_service.model.settings import SETTING_NAMES, Settings, read_settings

Format = Literal["text", "jsonl", "markdown"]

SINCE_HELP = "As in 2d, yesterday, last week, March 3 or 2026-03-03T15:30."

format_flag = setting(
    "--format",
    "output_format",
    type=click.Choice(["text", "jsonl", "markdown"], case_sensitive=False),
    default="text",
    show_default=True,
    help="How to print results.",
)

allow_private_flag = setting(
    "--allow-private", is_flag=True, help="Also fetch from loopback and private addresses."
)

log_flag = setting(
    "--log-format",
    type=click.Choice(["text", "json"], case_sensitive=False),
    default="text",
    show_default=True,
    help="How to write the log.",
)

_SETTING_HELP = {
    "query": ("TEXT", "The reader's interest. '' clears it."),
    "window": ("LENGTH", "Batch length: a divisor of a day, or whole days."),
    "timezone": ("ZONE", "Whose days the windows follow."),
    "starts_at": ("HH:MM", "The time of day from which windows are counted."),
    "max_documents": ("N", "Close a batch early at this many documents (with stories, 50,000)."),
    "idle": ("LENGTH", "Quiet time before the clock closes a finished window."),
    "words": ("N", "Most words in a summary, or in each of its stories."),
    "history": ("N", "How many earlier batches count as already read."),
    "method": ("NAME", f"One of {', '.join(METHODS)}."),
    "language": ("CODE", "For sentences, stop words and stems."),
    "retain": ("LENGTH", "How long summaries and documents are kept, as in 30d, 6mo or 1y."),
    "model": ("NAME", "For meaning: none, default, a Hugging Face name or a folder."),
    "strict": ("", "Print only sentences that bear on the query."),
    "match": ("EXPR", "Take only documents that match, as in: BP -Hayward. '' clears it."),
    "ignore_source": ("NAME", "Leave out this outlet or site. Repeatable. '' clears the list."),
    "stories": ("N", "Find stories, and report up to this many in each update. 0 is off."),
}


def with_settings(command: Callable[..., None]) -> Callable[..., None]:
    """Add a flag for each topic setting, and pass the command those given as `changes`."""
    return _with_flags(SETTING_NAMES, command)


def with_some_settings(*names: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    return functools.partial(_with_flags, names)


def _with_flags(names: tuple[str, ...], command: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(command)
    def collected(**arguments: Any) -> None:
        given = {name: arguments.pop(name) for name in names}
        changes = {name: value for name, value in given.items() if value not in (None, ())}
        causes = Causes()
        try:
            read_settings(changes, causes)
            causes.raise_any()
            command(changes=changes, **arguments)
        except BadFieldsError as error:
            raise error.renamed(lambda name: f"--{name.replace('_', '-')}") from None

    return combined(*map(_setting_flag, names))(collected)


def model_name(typed: str) -> str:
    """A folder by its full path, since a worker runs somewhere else."""
    path = os.path.expanduser(typed)  # noqa: PTH111
    is_folder = typed.startswith((".", "~")) or os.path.isdir(path)  # noqa: PTH112
    if is_folder and typed.strip().lower() not in ("", "none", "default"):
        return os.path.abspath(path)  # noqa: PTH100
    return typed


def _setting_flag(name: str) -> Callable[[Any], Any]:
    metavar, meaning = _SETTING_HELP[name]
    if default := getattr(Settings(), name):
        meaning += f"  [default: {default}]"
    if not metavar:
        return setting(f"--{name}/--no-{name}", default=None, help=meaning)
    if name == "ignore_source":
        return setting(
            "--ignore-source", type=Names(), multiple=True, metavar=metavar, help=meaning
        )
    kind = model_name if name == "model" else int if metavar == "N" else str
    return setting(f"--{name.replace('_', '-')}", type=kind, metavar=metavar, help=meaning)
