"""`--proxy`, which holds for every request that the command makes."""

import os

import click

from pnr_service.cli.config import setting


def _use(context: click.Context, _: click.Parameter, address: str | None) -> None:
    if not address:
        return
    from pnr_service.net.proxy import parse_proxy

    parse_proxy(address)
    earlier = os.environ.get("PNR_PROXY", "")
    os.environ["PNR_PROXY"] = address
    context.call_on_close(lambda: os.environ.update(PNR_PROXY=earlier))


proxy_flag = setting(
    "--proxy",
    metavar="URL",
    expose_value=False,
    callback=_use,
    help="Reach the web through this HTTP proxy.",
)
