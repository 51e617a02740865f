"""Standard output: results as text, JSON Lines or Markdown. Users' text stays text in each."""

import shutil
import sys
import textwrap
import unicodedata
from collections.abc import Iterable, Sequence

import click
import msgspec

from pnr_service.cli.flags import Format
from pnr_service.cli.terminal import counted, inert_json, plain
from pnr_service.model import wording
from pnr_service.model.documents import outlet
from pnr_service.model.escaping import inert_link
from pnr_service.model.escaping import markdown as markdown
from pnr_service.model.messages import Period, Summary, SummarySentence
from pnr_service.model.wording import is_title, standing


def print_json(*values: object) -> None:
    lines = (inert_json(msgspec.json.encode(value).decode()) for value in values)
    click.echo("".join(f"{line}\n" for line in lines), nl=False)


def wrapped(text: str, first: str, rest: str) -> str:
    """Fitted to a terminal. In a pipe a sentence stays on one line, where grep can find it."""
    if not sys.stdout.isatty():
        return first + plain(text)
    width = min(shutil.get_terminal_size().columns, 100)
    return textwrap.fill(
        plain(text),
        width,
        initial_indent=first,
        subsequent_indent=rest,
        break_long_words=False,
        break_on_hyphens=False,
    )


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], style: Format) -> None:
    clean = markdown if style == "markdown" else plain
    cells = [list(header), *([clean(str(cell)) for cell in row] for row in rows)]
    if style == "markdown":
        cells.insert(1, ["---"] * len(header))
        click.echo("\n".join(f"| {' | '.join(row)} |" for row in cells))
        return
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    for number, row in enumerate(cells):
        padded = (cell + " " * (w - _width(cell)) for cell, w in zip(row, widths, strict=True))
        click.secho("  ".join(padded).rstrip(), bold=number == 0)


def brief_time(instant: str) -> str:
    return instant.replace("T", " ").removesuffix("Z").removesuffix(":00")


def describe_window(window: Period) -> str:
    start, end = brief_time(window.start), brief_time(window.end)
    return f"{start} to {end[11:] if start[:10] == end[:10] else end} UTC"


def print_summary(summary: Summary, style: Format, label: str = "", dated_in: str = "") -> None:
    """With a zone in `dated_in`, each sentence shows its date."""
    if style == "jsonl":
        print_json(summary)
        return
    details = [
        label or f"batch {summary.batch}",
        wording.span(summary.window, dated_in) if dated_in else describe_window(summary.window),
        counted(summary.counts.documents, "document"),
    ]
    render = _as_markdown if style == "markdown" else _as_text
    click.echo("\n".join(render(summary, " · ".join(details), dated_in)) + "\n")


def sentence_lines(
    sentences: Sequence[SummarySentence], style: Format, title: str = "", dated_in: str = ""
) -> Iterable[str]:
    """A sentence that is the title above it gets only its credit."""
    render = _markdown_sentence if style == "markdown" else _text_sentence
    for sentence in sorted(sentences, key=lambda one: not is_title(one.text, title)):
        yield from render(sentence, is_title(sentence.text, title), _date(sentence, dated_in))


def _as_text(summary: Summary, details: str, dated_in: str) -> Iterable[str]:
    yield click.style(plain(summary.topic), bold=True) + f" · {details}"
    if not summary.sentences:
        yield "  Nothing new."
        return
    for story, sentences in summary.sections:
        if story:
            title = click.style(wrapped(story.title, "  ", "  "), bold=True)
            yield f"\n{title}" + click.style(f"  [{story.id} · {standing(story)}]", dim=True)
        yield from sentence_lines(sentences, "text", story.title if story else "", dated_in)
    if summary.keywords:
        keywords = wrapped(", ".join(summary.keywords), "  Keywords: ", "    ")
        yield "\n" * bool(summary.stories) + click.style(keywords, dim=True)


def _text_sentence(sentence: SummarySentence, is_said: bool, date: str) -> Iterable[str]:
    if not is_said:
        yield wrapped(sentence.text, "  • ", "    ")
    if revises := sentence.revises:
        was = f"changed from batch {revises.batch}: {revises.text}"
        yield click.style(wrapped(was, "    ", "    "), fg="yellow")
    credit = " · ".join(filter(None, [_credit(sentence), date, sentence.url]))
    yield click.style(f"    — {plain(credit)}", dim=True)


def _as_markdown(summary: Summary, details: str, dated_in: str) -> Iterable[str]:
    yield f"## {markdown(summary.topic)} · {details}" + "\n" * (not summary.stories)
    if not summary.sentences:
        yield "Nothing new."
        return
    for story, sentences in summary.sections:
        if story:
            yield f"\n### {markdown(story.title)}\n\n*{standing(story)}*\n"
        yield from sentence_lines(sentences, "markdown", story.title if story else "", dated_in)
    if summary.keywords:
        yield f"\nKeywords: {', '.join(map(markdown, summary.keywords))}"


def _markdown_sentence(sentence: SummarySentence, is_said: bool, date: str) -> Iterable[str]:
    credit = markdown(_credit(sentence))
    if link := inert_link(sentence.url):
        credit = f"[{credit}]({link})"
    credit = f"{credit}, {date}" if date else credit
    yield f"- {credit}" if is_said else f"- {markdown(sentence.text)} ({credit})"
    if revises := sentence.revises:
        yield f"  - Changed from batch {revises.batch}: {markdown(revises.text)}"


def _credit(sentence: SummarySentence) -> str:
    name = sentence.source or outlet(None, sentence.url) or f"document {sentence.document}"
    others = sentence.sources - 1
    return f"{name} and {counted(others, 'other source')}" if others > 0 else name


def _date(sentence: SummarySentence, timezone: str) -> str:
    return timezone and wording.moment(sentence.published, timezone)


def _width(text: str) -> int:
    return len(text) + sum(unicodedata.east_asian_width(letter) in "WF" for letter in text)
