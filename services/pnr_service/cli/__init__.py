"""The `pnr` command. Its modules import their heavy libraries late, so that it starts quickly."""

import io
import sys

import click

from pnr_service.cli import (
    briefing,
    explain,
    feed,
    figures,
    model,
    paragraphs,
    preview,
    publish,
    rejected,
    replay,
    search,
    serve,
    status,
    store,
    story,
    subscribe,
    topic,
    worker,
)
from pnr_service.cli.config import file_defaults
from pnr_service.cli.interpreter import tune_interpreter
from pnr_service.cli.terminal import configure_logging, fail
from pnr_service.errors import BadInputError, PnrError


class _Program(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> object:
        try:
            ctx.default_map = file_defaults(self)
            return super().invoke(ctx)
        except PnrError as error:
            fail(str(error))
            ctx.exit(2 if isinstance(error, BadInputError) else 1)


@click.group(
    cls=_Program,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Start with `pnr demo`. Flags follow the command, as in `pnr replay --help`.",
)
@click.version_option(package_name="pnr")
def pnr() -> None:
    """Update summaries of news: about 100 words on what is new."""
    configure_logging()


for _command in (
    replay.demo,
    replay.replay,
    story.stories,
    publish.publish,
    worker.worker,
    subscribe.subscribe,
    worker.flush,
    topic.topic,
    status.status,
    preview.preview,
    explain.explain,
    preview.catch_up,
    briefing.brief,
    briefing.briefing,
    search.search,
    figures.figures,
    story.story,
    rejected.rejected,
    feed.feed,
    serve.serve,
    store.store,
    paragraphs.paragraphs,
    paragraphs.wordnet,
    model.model,
):
    pnr.add_command(_command)


def main() -> None:
    tune_interpreter()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    pnr(prog_name="pnr")
