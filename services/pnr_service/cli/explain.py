"""`pnr explain`."""

import click

from pnr_service.cli.connection import with_backend
from pnr_service.cli.flags import Format, format_flag
from pnr_service.cli.output import markdown, print_json, print_table, wrapped
from pnr_service.cli.terminal import counted, plain
from pnr_service.model.composing import ExplainedStory
from pnr_service.ports import Backend


@click.command()
@click.argument("topic")
@click.argument("batch", type=int)
@format_flag
@with_backend
def explain(backend: Backend, topic: str, batch: int, output_format: Format) -> None:
    """Say why each leading candidate of a batch was chosen or left out."""
    from pnr_service.topics import history

    found = history.explain(backend.store, topic, batch)
    if output_format == "jsonl":
        print_json(found)
        return
    solver = f"{counted(found.iterations, 'iteration')} from a {found.start} start"
    details = f" · batch {batch} · {found.summary.method} · {solver}"
    legend = "rank = prior + gain from this batch (B) - loss to the batches before (A)"
    if output_format == "markdown":
        click.echo(f"## {markdown(found.topic)}{details}\n\n{legend}\n")
        _print_stories(found.stories, output_format)
        print_table(
            ("verdict", "rank", "prior", "gain", "loss", "sentence"),
            ((c.reason, c.rank, c.prior, c.gain, c.loss, c.text) for c in found.candidates),
            output_format,
        )
        return
    click.echo(click.style(plain(found.topic), bold=True) + f"{details}\n{legend}\n")
    _print_stories(found.stories, output_format)
    for one in found.candidates:
        verdict = click.style(
            plain(one.reason), fg="green" if one.verdict == "chosen" else "yellow"
        )
        terms = f"prior {one.prior:.3g} + gain {one.gain:.3g} - loss {one.loss:.3g}"
        fit = "" if one.fit is None else f" · {one.fit:.0%} fit to send"
        story = f"story {one.story} · " if one.story else ""
        click.echo(f"{story}{verdict}{fit} · rank {one.rank:.3g} = {terms}")
        click.echo(wrapped(one.text, "    ", "    "))
    if not found.candidates:
        click.echo("The batch had no sentences to rank: its documents were copies, or empty.")


def _print_stories(stories: list[ExplainedStory], style: Format) -> None:
    if stories:
        figures = ("importance", "outlets", "growth", "novelty", "relevance")
        rows = (
            (one.id, one.verdict.replace("_", " "), *(getattr(one, f) for f in figures), one.title)
            for one in stories
        )
        print_table(("story", "verdict", *figures, "title"), rows, style)
        click.echo()
