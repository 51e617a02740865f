"""`pnr search`."""

from collections.abc import Iterator
from itertools import accumulate
from typing import TYPE_CHECKING

import click

from pnr_service.cli.connection import with_backend
from pnr_service.cli.flags import Format, format_flag
from pnr_service.cli.output import brief_time, describe_window, markdown, print_json
from pnr_service.cli.terminal import note, plain, progress
from pnr_service.model.documents import check_topic_name
from pnr_service.model.matching.syntax import parse
from pnr_service.model.wording import source_name
from pnr_service.ports import Backend
from pnr_service.ports.index import Kind

if TYPE_CHECKING:
    from pnr_service.search.hits import ArticleHit, Marked, UpdateHit


class _Search(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Click would read -Ashby as five flags, and its h as a call for help."""
        return super().parse_args(ctx, [f" {one}" if _is_exclusion(one) else one for one in args])


def _is_exclusion(argument: str) -> bool:
    return argument.startswith("-") and not argument.startswith("--") and argument != "-h"


@click.command(cls=_Search)
@click.argument("words", nargs=-1, required=True, metavar="EXPR")
@click.option("--topic", metavar="NAME", help="Only in this topic.")
@click.option("--kind", type=click.Choice(["update", "article"]), help="Only these.")
@click.option(
    "--limit", type=click.IntRange(1), default=20, show_default=True, help="The most of each kind."
)
@format_flag
@with_backend
def search(
    backend: Backend,
    words: tuple[str, ...],
    topic: str | None,
    kind: Kind | None,
    limit: int,
    output_format: Format,
) -> None:
    """Print the updates and articles that match, latest first.

    \b
    harbour fire                 both words, by stem
    fire OR flood                either
    '"Orrin Ferries"'            the phrase
    ferries -Ashby               without
    'ferries (court OR fine)'    grouping
    """
    expression = " ".join(word.strip() for word in words)
    parse(expression)
    from pnr_service.search import finding, indexing

    topic = None if topic is None else check_topic_name(topic)
    kinds = [kind] if kind else indexing.KINDS
    with progress("indexed", "updates and articles") as report:
        for done in accumulate(indexing.catch_up(backend, topic, kinds)):
            report(done, 0)
    found = finding.search(backend, expression, topic=topic, kinds=kinds, limit=limit)
    hits: list[UpdateHit | ArticleHit] = [*found.updates, *found.articles]
    for hit in hits:
        if output_format == "jsonl":
            print_json(hit)
        else:
            click.echo("\n".join(_lines(hit, output_format)) + "\n")
    if found.next_updates or found.next_articles:
        note("There are earlier ones too: raise --limit, or narrow the search.")
    elif not hits:
        note("Nothing matches.")


def _lines(hit: "UpdateHit | ArticleHit", style: Format) -> Iterator[str]:
    from pnr_service.search.hits import UpdateHit

    is_markdown = style == "markdown"
    clean, bullet = (markdown, "- ") if is_markdown else (plain, "  • ")
    if isinstance(hit, UpdateHit):
        details = f"update · batch {hit.batch} · {describe_window(hit.window)}"
        shown = hit.excerpts
        footer = ", ".join(_marked(label, style) for label in hit.labels)
        footer = footer and f"Keywords and sources: {footer}"
    else:
        details = f"{source_name(hit.source, hit.url)} · {brief_time(hit.published)} UTC"
        shown = [hit.title, *hit.excerpts] if hit.title.text else hit.excerpts
        footer = clean(hit.url or f"document {hit.id}")
    topic = f"## {markdown(hit.topic)}" if is_markdown else click.style(plain(hit.topic), bold=True)
    yield f"{topic} · {clean(details)}" + "\n" * is_markdown
    yield from (bullet + _marked(one, style) for one in shown)
    if footer:
        yield f"\n{footer}" if is_markdown else f"    {footer}"


def _marked(text: "Marked", style: Format) -> str:
    if style != "markdown":
        return "".join(
            click.style(plain(piece), fg="yellow", bold=True) if is_marked else plain(piece)
            for piece, is_marked in text.pieces()
        )
    parts = []
    for piece, is_marked in text.pieces():
        # Escaping strips the spaces that part a piece from its neighbours.
        words = piece.strip()
        escaped = piece.replace(words, markdown(words), 1)
        parts.append(f"**{escaped}**" if is_marked else escaped)
    return "".join(parts)
