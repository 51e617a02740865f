"""`pnr paragraphs`, and `pnr wordnet`, which gets the dictionary that one method needs."""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from pnr_engine.options import LANGUAGES
from pnr_engine.paragraphs import PARAGRAPH_METHODS, WordNetError
from pnr_service.cli.config import setting
from pnr_service.cli.flags import Format, format_flag, model_name
from pnr_service.cli.output import markdown, print_json, wrapped
from pnr_service.cli.reading import Files, file_flags, read_in_order
from pnr_service.cli.terminal import REJECTED_EXIT, note, plain, progress
from pnr_service.errors import BadInputError, PnrError
from pnr_service.model.documents import Document

if TYPE_CHECKING:
    from pnr_engine.paragraphs import KeyParagraphs

_UNNAMED_TOPIC = "articles"


@click.command()
@file_flags
@setting("--ratio", default=0.3, show_default=True, help="The share of paragraphs to take.")
# Not a setting: PNR_METHOD names the method of summaries.
@click.option(
    "--method",
    type=click.Choice(PARAGRAPH_METHODS, case_sensitive=False),
    default="context",
    show_default=True,
    help="How to choose. `paper` needs `pnr wordnet` first.",
)
@setting(
    "--language",
    type=click.Choice(LANGUAGES, case_sensitive=False),
    default="en",
    metavar="CODE",
    show_default=True,
    help="For sentences, stop words and stems.",
)
# Nor this: PNR_MODEL names the model of topics, and only one method can use one.
@click.option(
    "--model",
    type=model_name,
    default="none",
    show_default=True,
    metavar="NAME",
    help="For meaning: none, default, a Hugging Face name or a folder.",
)
@format_flag
def paragraphs(
    files: Files,
    ratio: float,
    method: str,
    language: str,
    model: str,
    output_format: Format,
) -> None:
    """Print each document's keywords and key paragraphs.

    FILE is anything that `pnr replay` reads. The documents are compared with each other, topic
    by topic.
    """
    from pnr_engine.meaning import ModelError
    from pnr_engine.paragraphs import TopicArticle, corpus_key_paragraphs
    from pnr_engine.paragraphs.extract import check_choices

    try:
        check_choices(ratio, method, language)
    except ValueError as error:
        raise BadInputError(str(error)) from None
    if method != "context" and model.strip().lower() not in ("", "none"):
        raise BadInputError("only `context` takes a model")
    found, rejected = read_in_order(files._replace(topic=files.topic or _UNNAMED_TOPIC))
    articles = [TopicArticle(each.text, each.title, each.topic) for each, _ in found]
    try:
        with progress("analysed") as report:
            results = corpus_key_paragraphs(
                articles,
                ratio=ratio,
                method=method,
                language=language,
                on_progress=report,
                model=model,
            )
    except (WordNetError, ModelError) as error:
        raise PnrError(str(error)) from None
    for (document, origin), result in zip(found, results, strict=True):
        _print(document, origin, result, output_format)
    for remark in dict.fromkeys(remark for result in results for remark in result.notes):
        note(f"note: {remark}")
    if rejected:
        raise SystemExit(REJECTED_EXIT)


@click.command()
def wordnet() -> None:
    """Download WordNet for `pnr paragraphs --method paper`, and print where it is."""
    import nltk

    from pnr_engine.paragraphs.dictionary import find_wordnet

    try:
        click.echo(find_wordnet())
        return
    except WordNetError as error:
        if os.environ.get("PNR_WORDNET"):  # a download would go elsewhere, and not be found
            raise PnrError(str(error)) from None
    note("downloading WordNet (11 MB)")
    try:
        nltk.download("wordnet", quiet=True, raise_on_error=True)
        click.echo(find_wordnet())
    except (OSError, ValueError, WordNetError) as error:
        raise PnrError(
            f"could not download WordNet ({error}). Install your system's package (on Debian, "
            "wordnet-base), or set PNR_WORDNET to the folder of a copy."
        ) from None


def _print(document: Document, origin: str, result: "KeyParagraphs", style: Format) -> None:
    if style == "jsonl":
        names = {"topic": document.topic, "id": document.id}
        print_json({**names, "keywords": result.keywords, "paragraphs": result.paragraphs})
        return
    render = _as_markdown if style == "markdown" else _as_text
    share = f"{len(result.paragraphs):,} of {len(result.all_paragraphs):,} paragraphs"
    click.echo("\n".join(render(document.title or origin, share, result)) + "\n")


def _as_text(name: str, share: str, result: "KeyParagraphs") -> Iterator[str]:
    yield click.style(plain(name), bold=True) + f" · {share}"
    if result.keywords:
        yield wrapped(", ".join(result.keywords), "  Keywords: ", "    ")
    for paragraph in result.paragraphs:
        yield wrapped(paragraph.text, f"  ¶{paragraph.index + 1} ", "    ")


def _as_markdown(name: str, share: str, result: "KeyParagraphs") -> Iterator[str]:
    yield f"## {markdown(name)} · {share}\n"
    if result.keywords:
        yield f"Keywords: {', '.join(map(markdown, result.keywords))}\n"
    for paragraph in result.paragraphs:
        yield f"- ¶{paragraph.index + 1} {markdown(paragraph.text)}"
