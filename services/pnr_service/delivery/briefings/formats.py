"""An edition as plain text, Markdown and HTML."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import TYPE_CHECKING, Literal

from pnr_service.model.briefings import phrases
from pnr_service.model.briefings.edition import Edition
from pnr_service.model.escaping import markdown, plain

if TYPE_CHECKING:
    from jinja2 import Template

Style = Literal["text", "markdown", "html"]
# Takes a paragraph, and what its first and its other lines start with.
Wrap = Callable[[str, str, str], str]


def as_text(edition: Edition, wrap: Wrap = lambda text, first, _: first + plain(text)) -> str:
    """By default a sentence is one line, which a mail program fits to its screen."""

    def blocks() -> Iterator[str]:
        yield f"{plain(edition.title)}\n{phrases.day(edition)} · {phrases.coverage(edition)}"
        if edition.note:
            yield "\n".join(wrap(line, "", "") for line in edition.note.splitlines())
        for section in edition.sections:
            heading = plain(section.heading)
            yield f"{heading}\n{'-' * min(len(heading), 72)}\n{plain(phrases.tally(section))}"
            for item in phrases.items(section, edition):
                lines = [wrap(item.text, "• ", "  ")] if item.text else []
                lines += [wrap(note, "  ", "  ") for note in (item.change, item.credit) if note]
                yield "\n".join(lines + [f"  {item.link}"] * bool(item.link))
        yield "\n".join(wrap(line, "", "") for line in phrases.closing_lines(edition))
        yield "\n".join(wrap(notice, "! ", "  ") for notice in edition.notices)

    return "\n\n".join(filter(None, blocks())) + "\n"


def as_markdown(edition: Edition) -> str:
    def blocks() -> Iterator[str]:
        yield f"# {markdown(edition.title)}"
        yield f"{phrases.day(edition)} · {phrases.coverage(edition)}"
        yield "\n>\n".join(f"> {markdown(line)}" for line in edition.note.splitlines() if line)
        for section in edition.sections:
            yield f"## {markdown(section.heading)}"
            yield f"*{markdown(phrases.tally(section))}*"
            yield "\n".join(map(markdown_item, phrases.items(section, edition)))
        yield from map(markdown, phrases.closing_lines(edition))
        yield from (f"**Note:** {markdown(notice)}" for notice in edition.notices)

    return "\n\n".join(filter(None, blocks())) + "\n"


def markdown_item(item: phrases.Item, escape: Callable[[str], str] = markdown) -> str:
    text = escape(item.text)
    if item.figure:
        left, right = " " * item.before.endswith(" "), " " * item.after.startswith(" ")
        text = f"{escape(item.before)}{left}**{escape(item.figure)}**{right}{escape(item.after)}"
    source = f"[{escape(item.source)}]({item.link})" if item.link else escape(item.source)
    credit = ", ".join(filter(None, [source, item.date]))
    pieces = text, item.change and f"*{escape(item.change)}*", f"({credit})" if text else credit
    return f"- {' '.join(filter(None, pieces))}"


def render(edition: Edition, style: Style) -> str:
    if style == "html":
        return as_html(edition)
    return as_markdown(edition) if style == "markdown" else as_text(edition)


def as_html(edition: Edition, *, whole_page: bool = True) -> str:
    """With inline styles and no remote content, as mail programs need it."""
    return _template().render(edition=edition, whole_page=whole_page)


@cache
def _template() -> "Template":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(phrases=phrases)
    environment.filters.update(plain=plain)
    return environment.get_template("edition.html")
