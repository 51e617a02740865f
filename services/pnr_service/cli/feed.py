"""`pnr feed`."""

import shlex
import time
from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, BinaryIO

import click
import msgspec

from pnr_service.cli.config import combined, comes_from_file, setting
from pnr_service.cli.connection import with_backend
from pnr_service.cli.flags import (
    Format,
    allow_private_flag,
    format_flag,
    log_flag,
    with_some_settings,
)
from pnr_service.cli.output import brief_time, print_json, print_table
from pnr_service.cli.proxy import proxy_flag
from pnr_service.cli.reading import report_rejection
from pnr_service.cli.terminal import (
    REJECTED_EXIT,
    configure_logging,
    counted,
    note,
    progress,
    stop_on_signal,
    warn,
)
from pnr_service.errors import NotFoundError, PnrError
from pnr_service.model.dates import format_instant
from pnr_service.model.documents import check_topic_name
from pnr_service.model.secret_urls import HIDDEN
from pnr_service.model.wording import matched
from pnr_service.ports import Backend
from pnr_service.storage import presence
from pnr_service.storage.feeds import FeedStatus, Subscription, list_feeds

if TYPE_CHECKING:
    from pnr_service.ingest.feeds.visit import PollResult

_NO_FEEDS = "There are no feeds yet. `pnr feed add TOPIC URL` adds one."


secrets_flag = click.option(
    "--with-secrets", is_flag=True, help="Print feeds' URLs whole, with their passwords and keys."
)

_feed_options = combined(
    click.option(
        "--match",
        metavar="EXPR",
        help='Only entries that match, as in: "Orrin Ferries" (court OR fine) -Ashby',
    ),
    click.option(
        "--full-text/--no-full-text", default=None, help="Fetch the article behind each entry."
    ),
    click.option("--backfill", is_flag=True, help="Start with all entries, not the last day's."),
    click.option("--every", metavar="LENGTH", help="Time between polls.  [default: 10m]"),
    allow_private_flag,
)


@click.group()
def feed() -> None:
    """Add, list, remove, import, export and poll RSS, Atom and JSON feeds."""


@feed.command()
@click.argument("topic")
@click.argument("url")
@_feed_options
@click.option("--no-check", is_flag=True, help="Do not fetch the feed now.")
@proxy_flag
@format_flag
@with_backend
def add(
    backend: Backend, topic: str, url: str, no_check: bool, output_format: Format, **options: Any
) -> None:
    """Send a feed's entries to a topic. URL may be a web page that advertises a feed.

    Adding a feed again changes the options that are given. --match '' clears its filter.
    """
    from pnr_service.ingest.feeds.subscriptions import FeedOptions, UnusableFeedError, add_feed

    try:
        added = add_feed(backend.store, topic, url, FeedOptions(**options), check=not no_check)
    except UnusableFeedError as error:
        raise PnrError(str(error)) from None
    _print_feeds([added.feed], output_format)
    if added.warning:
        warn(f"the feed is added, but cannot be read now: {added.warning}")
    found = (
        "" if added.entries is None else f"It has {counted(added.entries, 'entry', 'entries')}. "
    )
    note(f"{found}`pnr serve` polls it and shows the updates; `pnr feed poll` polls it once.")


@feed.command("list")
@click.argument("topic", required=False)
@format_flag
@with_backend
def list_command(backend: Backend, topic: str | None, output_format: Format) -> None:
    """Print all feeds, or one topic's, and how polling them goes."""
    if found := list_feeds(backend.store, topic):
        _print_feeds(found, output_format, topic)
    else:
        note(f"The topic {topic} has no feeds." if topic else _NO_FEEDS)


@feed.command()
@click.argument("names", nargs=-1, required=True, metavar="[TOPIC] URL")
@with_backend
def remove(backend: Backend, names: tuple[str, ...]) -> None:
    """Take a feed from one topic, or from all. What it has sent stays."""
    from pnr_service.ingest.feeds.subscriptions import remove_feed

    if len(names) > 2:
        raise click.UsageError("give a URL, or a topic and a URL")
    topic = check_topic_name(names[0]) if len(names) == 2 else None
    removed = remove_feed(backend.store, topic, names[-1])
    note(f"Removed {removed.url} from {', '.join(removed.topics)}.")


@feed.command("import")
@click.argument("file", type=click.File("rb"))
@setting(
    "--topic",
    metavar="NAME",
    help="For feeds in no folder.  [default: each feed's title, or with --stories: news]",
)
@setting("--encoding", metavar="NAME", help="Of the file.  [default: as it declares]")
@with_some_settings("stories", "window", "words", "timezone", "language", "model")
@_feed_options
@with_backend
def import_feeds(
    backend: Backend,
    file: BinaryIO,
    topic: str | None,
    encoding: str | None,
    changes: dict[str, Any],
    **options: Any,
) -> None:
    """Add the feeds of an OPML file, with its folders as topics. Fetches nothing.

    With --stories, a new topic has --window 1d and --words 60 unless you say otherwise.
    """
    from pnr_service.ingest.feeds.importing import import_outlines
    from pnr_service.ingest.feeds.opml import parse_opml
    from pnr_service.ingest.feeds.subscriptions import FeedOptions
    from pnr_service.model.documents import MAX_BODY_BYTES

    checked, topic = FeedOptions(**options).checked(), topic and check_topic_name(topic)
    outlines = parse_opml(file.read(MAX_BODY_BYTES + 1), encoding)
    asked = {name: value for name, value in changes.items() if not comes_from_file(name)}
    outcomes = import_outlines(backend.store, outlines, topic, checked, asked, if_new=changes)
    added = []
    with progress("imported", "feeds") as report:
        for number, outcome in enumerate(outcomes, 1):
            if outcome.cause:
                report_rejection(outcome.origin, outcome.cause)
            else:
                added.append(outcome)
            report(number, len(outlines))
    feeds, topics = len({one.feed for one in added}), len({one.topic for one in added})
    note(f"Imported {counted(feeds, 'feed')} into {counted(topics, 'topic')}.")
    if added and changes.get("stories"):
        note("`pnr serve` polls them and shows today's stories.")
    if len(added) < len(outlines):
        raise SystemExit(REJECTED_EXIT)


@feed.command()
@click.argument("topics", nargs=-1, metavar="[TOPIC]...")
@secrets_flag
@with_backend
def export(backend: Backend, topics: tuple[str, ...], with_secrets: bool) -> None:
    """Print all feeds, or those of some topics, as OPML with a folder for each topic."""
    from pnr_service.ingest.feeds.exporting import export_feeds
    from pnr_service.ingest.feeds.opml import Outline, opml_lines

    by_topic = export_feeds(backend.store, with_secrets=with_secrets)
    _require_feeds(topics, by_topic)
    folders = {
        name: [Outline(one.url, one.title or one.url, name) for one in by_topic[name]]
        for name in sorted(topics or by_topic)
    }
    click.echo("\n".join(opml_lines(folders)))
    warn_of_hidden(outline.url for outlines in folders.values() for outline in outlines)


def warn_of_hidden(urls: Iterable[str]) -> None:
    if hidden := sum(HIDDEN in url for url in urls):
        warn(f"{HIDDEN} hides a secret in {counted(hidden, 'feed URL')}; --with-secrets prints it")


def _require_feeds(topics: Iterable[str], served: Iterable[str]) -> None:
    if unknown := sorted(set(topics) - set(served)):
        raise NotFoundError(f"the topic {unknown[0]!r} has no feeds")


@feed.command()
@click.argument("topics", nargs=-1, metavar="[TOPIC]...")
@click.option("--follow", is_flag=True, help="Keep polling each feed as it falls due.")
@proxy_flag
@allow_private_flag
@format_flag
@log_flag
@with_backend
def poll(
    backend: Backend,
    topics: tuple[str, ...],
    follow: bool,
    allow_private: bool,
    output_format: Format,
    log_format: str,
) -> None:
    """Poll all feeds, or those of some topics, once, and publish what is new."""
    from pnr_service.ingest.feeds.poller import Poller

    poller = Poller(backend, allow_private=allow_private)
    if follow:
        if topics:
            raise click.UsageError("--follow polls all feeds; drop the topics")
        configure_logging(log_format)
        poller.run(stop_on_signal())
        return
    _require_feeds(topics, (name for one in list_feeds(backend.store) for name in one.topics))
    results: list[PollResult] = []
    with progress("polled", "feeds") as report:
        for result in poller.poll_all(frozenset(topics)):
            results.append(result)
            report(len(results), 0)
    if not results:
        note(_NO_FEEDS)
        return
    _print_results(sorted(results, key=lambda result: result.feed.url), output_format)
    if (busiest := max(results, key=lambda result: result.published)).published:
        _advise(backend, busiest.feed.topics[0])
    outcomes = Counter(result.outcome for result in results)
    if outcomes["failed"] == len(results):
        raise SystemExit(1)
    if outcomes["failed"] or any(result.rejections for result in results):
        raise SystemExit(REJECTED_EXIT)


def _advise(backend: Backend, topic: str) -> None:
    if not presence.live_workers(backend.store, time.time()):
        note(
            "No worker is running. `pnr serve` starts one; "
            f"`pnr flush {shlex.quote(topic)}` prints a summary now."
        )


def _print_results(results: "list[PollResult]", style: Format) -> None:
    for result in results:
        if result.outcome == "failed":
            warn(f"{result.feed.url}: {result.feed.last_error}")
        for rejection in result.rejections:
            report_rejection(rejection.origin, rejection.cause)
    if style != "jsonl":
        rows = ((one.feed.url, _outcome(one), one.published) for one in results)
        print_table(("feed", "result", "published"), rows, style)
        return
    for one in results:
        counts = {"published": one.published, "rejected": len(one.rejections)}
        print_json(_fields(one.feed) | {"outcome": one.outcome} | counts)


def _outcome(result: "PollResult") -> str:
    if result.outcome == "waiting":
        return f"asked to wait until {_minute(result.feed.next_poll)}"
    return "left to another poller" if result.outcome == "busy" else result.outcome


def _print_feeds(found: list[FeedStatus], style: Format, topic: str | None = None) -> None:
    if style == "jsonl":
        print_json(*map(_fields, found))
        return
    rows = sorted(
        (each.topic, status.title or "-", status.url, _options(each, status), _state(status))
        for status in found
        for each in status.subscriptions
        if topic in (None, each.topic)
    )
    print_table(("topic", "title", "url", "options", "state"), rows, style)


def _fields(status: FeedStatus) -> dict[str, object]:
    fields = msgspec.structs.asdict(status)
    for name in ("last_success", "failing_since", "next_poll"):
        fields[name] = fields[name] and format_instant(fields[name])
    return fields


def _options(subscription: Subscription, status: FeedStatus) -> str:
    options = [
        subscription.match and f'match "{subscription.match}"',
        any(counts := (subscription.matched, subscription.filtered)) and matched(*counts),
        subscription.full_text and "full text",
        status.allow_private and "private",
    ]
    return ", ".join(option for option in options if isinstance(option, str)) or "-"


def _state(status: FeedStatus) -> str:
    if status.failing_since:
        return f"failing since {_minute(status.failing_since)}: {status.last_error}"
    state = f"read {_minute(status.last_success)}" if status.last_success else "not polled yet"
    return f"{state}; found at {status.location}" if status.location else state


def _minute(seconds: float | None) -> str:
    return f"{brief_time(format_instant((seconds or 0) // 60 * 60))} UTC"
