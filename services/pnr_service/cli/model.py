"""`pnr model`."""

import click

from pnr_service.cli.flags import model_name
from pnr_service.cli.terminal import plain
from pnr_service.errors import BadInputError
from pnr_service.model.settings import Settings


@click.group()
def model() -> None:
    """Download sentence-embedding models."""


@model.command()
@click.argument("name", default="default", type=model_name)
def fetch(name: str) -> None:
    """Download a model ahead of its first use, and check that it runs.

    NAME is `default` if left out, or a Hugging Face name. A folder is only checked.
    """
    settings = Settings().changed({"model": name})
    from pnr_service.topics.encoders import topic_encoder

    encoder = topic_encoder(settings)
    if encoder is None:
        raise BadInputError("`none` is the absence of a model, so there is nothing to fetch")
    click.echo(
        plain(f"The model {settings.model} is ready. Its fingerprint is {encoder.identity}.")
    )
