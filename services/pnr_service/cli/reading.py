"""Reading the files that a command was given, and telling the user what was wrong with them."""

import functools
import time
from collections.abc import Callable
from contextlib import closing
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from pnr_service.cli.config import combined, setting
from pnr_service.cli.flags import allow_private_flag
from pnr_service.cli.proxy import proxy_flag
from pnr_service.cli.terminal import counted, note, progress, warn
from pnr_service.ingest.files.date_order import Order
from pnr_service.ingest.files.names import Columns, parse_columns
from pnr_service.model.documents import Document, check_topic_name
from pnr_service.model.messages import Rejection

if TYPE_CHECKING:
    from pnr_service.ingest.files.records import Fetch

_FLAGS = combined(
    click.argument("files", nargs=-1, required=True, metavar="FILE..."),
    setting("--topic", metavar="NAME", help="The topic of documents that name none."),
    setting(
        "--encoding", default="utf-8-sig", metavar="NAME", help="Of the files.  [default: utf-8]"
    ),
    click.option(
        "--column",
        multiple=True,
        metavar="FIELD=NAME",
        help="The column or JSON key that holds a field, as in text=Notes. Repeatable.",
    ),
    click.option("--day-first", is_flag=True, help="Read 6/4/2010 as 6 April."),
    click.option("--month-first", is_flag=True, help="Read 6/4/2010 as June 4."),
    click.option("--fetch", is_flag=True, help="Download the articles of links that have no text."),
    allow_private_flag,
    proxy_flag,
)


class Files(NamedTuple):
    """What to read, and how."""

    paths: tuple[str, ...]
    topic: str | None
    encoding: str
    columns: Columns
    order: Order | None
    fetch: bool
    allow_private: bool


class Input(NamedTuple):
    # Oldest first, and otherwise in the order of the files.
    documents: list[Document]
    origins: list[str]
    rejections: list[Rejection]


def file_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Add the flags of a command that reads files, and pass it them all as `files`."""

    @functools.wraps(command)
    def collected(**arguments: Any) -> None:
        take = arguments.pop
        day_first, month_first = take("day_first"), take("month_first")
        if day_first and month_first:
            raise click.UsageError("give --day-first or --month-first, not both")
        files = Files(
            paths=take("files"),
            topic=take("topic"),
            encoding=take("encoding"),
            columns=parse_columns(take("column")),
            order="day" if day_first else "month" if month_first else None,
            fetch=take("fetch"),
            allow_private=take("allow_private"),
        )
        command(files=files, **arguments)

    return _FLAGS(collected)


def read_in_order(files: Files) -> tuple[list[tuple[Document, str]], list[Rejection]]:
    """Each document with its origin, in the order of the files."""
    from pnr_service.ingest.files.reading import read_files

    outcomes = read_files(
        files.paths,
        files.topic and check_topic_name(files.topic),
        encoding=files.encoding,
        columns=files.columns,
        order=files.order,
        fetch=_fetcher(files) if files.fetch else None,
    )
    found, rejections = [], []
    with progress("read") as report:
        for outcome in outcomes:
            if isinstance(outcome, Rejection):
                rejections.append(outcome)
                report_rejection(outcome.origin, outcome.cause)
            else:
                found.append((outcome.document, outcome.origin))
                report(len(found), 0)
    if not found and not rejections:
        warn("the input holds no documents")
    return found, rejections


def read_input(files: Files) -> Input:
    found, rejections = read_in_order(files)
    if undated := [origin for document, origin in found if document.published is None]:
        warn(
            f"no published date in {counted(len(undated), 'document')} (first: {undated[0]}); "
            "the time of arrival stands in"
        )
    now = time.time()
    found.sort(key=lambda pair: now if pair[0].published is None else pair[0].published)
    return Input([document for document, _ in found], [origin for _, origin in found], rejections)


def _fetcher(files: Files) -> "Fetch":
    from pnr_service.adapters.backends import open_embedded
    from pnr_service.ingest.feeds.linked_pages import LinkedPages
    from pnr_service.net.client import WebClient

    scratch = click.get_current_context().with_resource(closing(open_embedded(None)))
    return LinkedPages(WebClient(allow_private=files.allow_private), scratch.store).fetch


def report_rejection(origin: str, cause: str) -> None:
    note(f"rejected {origin}: {cause}")
