"""`pnr stories` and `pnr story`."""

import time
from contextlib import closing
from typing import TYPE_CHECKING, Any

import click

from pnr_service.adapters.backends import open_in_memory
from pnr_service.cli.connection import with_backend
from pnr_service.cli.flags import Format, format_flag, with_settings
from pnr_service.cli.output import (
    brief_time,
    describe_window,
    markdown,
    print_json,
    print_table,
    sentence_lines,
)
from pnr_service.cli.reading import Files, file_flags
from pnr_service.cli.replay import replay_files
from pnr_service.cli.terminal import REJECTED_EXIT, counted, note, plain, progress
from pnr_service.model.stories import Mark
from pnr_service.ports import Backend
from pnr_service.storage.headers import list_topics, require_topic
from pnr_service.storage.transaction import Transaction

if TYPE_CHECKING:
    from pnr_service.topics.stories.listing import Story, StoryDetails

# Which stories are reported has no bearing on which are found. None is to expire unseen.
# A day's documents are grouped better together than hour by hour.
_ONLY_FINDING = {"stories": 1, "retain": "36500d", "window": "1d"}
_PRINTED_ARTICLES = 30


@click.command()
@file_flags
@with_settings
@format_flag
def stories(files: Files, changes: dict[str, Any], output_format: Format) -> None:
    """Print every story in files, however small, with no server and nothing stored.

    FILE is whatever `pnr replay` reads. Here --window is 1d unless you say otherwise.
    """
    changes = _ONLY_FINDING | changes | {"stories": changes.get("stories") or 1}
    with closing(open_in_memory()) as scratch:
        _, rejections = replay_files(scratch, files, changes)
        from pnr_service.topics.stories.listing import story_documents

        found = [story_documents(scratch.store, one.name) for one in list_topics(scratch.store)]
    for own in filter(None, found):
        if output_format == "jsonl":
            print_json(*(_as_fields(one, ids) for one, ids in own))
            continue
        _heading(own[0][0].topic, counted(len(own), "story", "stories"), output_format)
        rows = ((one.id, len(ids), one.sources, _day(one.since), one.title) for one, ids in own)
        print_table(("id", "documents", "outlets", "since", "title"), rows, output_format)
        click.echo()
    if rejections:
        raise SystemExit(REJECTED_EXIT)


@click.group()
def story() -> None:
    """List, show, follow and mute the stories of a topic."""


@story.command("list")
@click.argument("topic")
@click.option("--since", metavar="TIME", help="Only those with articles since a date, or 2d ago.")
@click.option(
    "--limit", type=click.IntRange(0), default=100, show_default=True, help="0 lists them all."
)
@format_flag
@with_backend
def list_command(
    backend: Backend, topic: str, since: str | None, limit: int, output_format: Format
) -> None:
    """Print a topic's stories: the latest batch's first, each batch's by importance."""
    from pnr_service.topics.stories.listing import list_stories

    _settle(backend)
    header = require_topic(Transaction(backend.store), topic)
    instant = None if since is None else header.since(since, time.time())
    found = list_stories(backend.store, topic, since=instant, limit=limit + 1 if limit else None)
    if found:
        _print_stories(found[: limit or None], output_format)
        if 0 < limit < len(found):
            note("There are more. `--limit 0` lists them all.")
    elif header.settings.stories:
        note(f"{topic} has no such stories yet.")
    else:
        note(f"{topic} does not look for stories. `pnr topic set` with `--stories 8` makes it.")


@story.command()
@click.argument("topic")
@click.argument("story_id", metavar="ID")
@format_flag
@with_backend
def show(backend: Backend, topic: str, story_id: str, output_format: Format) -> None:
    """Print a story's timeline and articles."""
    from pnr_service.topics.stories.listing import show_story

    _settle(backend)
    found = show_story(backend.store, topic, story_id)
    if output_format == "jsonl":
        print_json(found)
    else:
        _print_details(found, output_format)


def _marking(name: str, mark: Mark | None, purpose: str) -> None:
    @story.command(name, help=purpose)
    @click.argument("topic")
    @click.argument("story_id", metavar="ID")
    @format_flag
    @with_backend
    def command(backend: Backend, topic: str, story_id: str, output_format: Format) -> None:
        from pnr_service.topics.stories.listing import mark_story

        _print_stories([mark_story(backend.store, topic, story_id, mark)], output_format)


_marking("follow", "followed", "Always report a story when it has news.")
_marking("mute", "muted", "Never report a story.")
_marking("unmark", None, "Stop following or muting a story.")


def _as_fields(one: "Story", ids: list[str]) -> dict[str, object]:
    return {"topic": one.topic, "id": one.id, "title": one.title, "documents": ids}


def _settle(backend: Backend) -> None:
    from pnr_service.runtime.draining import settle_if_unattended

    with progress("read") as report:
        settle_if_unattended(backend, report)


def _print_stories(found: "list[Story]", style: Format) -> None:
    if style == "jsonl":
        print_json(*found)
        return
    rows = (
        (one.id, _state(one), one.documents, one.sources, _day(one.since), one.title)
        for one in found
    )
    print_table(("id", "status", "documents", "outlets", "since", "title"), rows, style)


def _print_details(found: "StoryDetails", style: Format) -> None:
    clean = markdown if style == "markdown" else plain
    _heading(found.title, f"{found.id} · {_state(found)}", style)
    counts = f"{counted(found.documents, 'document')} from {counted(found.sources, 'outlet')}"
    click.echo(f"{counts} since {brief_time(found.since)} UTC")
    if found.keywords:
        click.echo(f"Keywords: {clean(', '.join(found.keywords))}")
    for turn in found.timeline:
        if turn.sentences:
            when = f"batch {turn.batch} · {describe_window(turn.window)}"
            click.echo(f"\n### {when}\n" if style == "markdown" else f"\n{when}")
            click.echo("\n".join(sentence_lines(turn.sentences, style)))
    click.echo()
    articles = found.articles[:_PRINTED_ARTICLES]
    rows = ((brief_time(one.published), one.source or "-", one.title) for one in articles)
    print_table(("published (UTC)", "outlet", "article"), rows, style)
    if len(found.articles) > len(articles):
        note("`--format jsonl` has the earlier articles too.")


def _heading(title: str, details: str, style: Format) -> None:
    if style == "markdown":
        click.echo(f"## {markdown(title)} · {details}\n")
    else:
        click.echo(click.style(plain(title), bold=True) + f" · {details}")


def _state(one: "Story") -> str:
    return f"{one.status}, {one.mark}" if one.mark else one.status


def _day(instant: str) -> str:
    return instant[:10]
