"""`pnr serve`."""

import logging
import threading
from typing import TYPE_CHECKING

import click

from pnr_service.cli.briefing import configured_mailer
from pnr_service.cli.config import combined, secret, setting
from pnr_service.cli.connection import with_backend
from pnr_service.cli.flags import allow_private_flag, log_flag
from pnr_service.cli.interpreter import keep_pauses_short
from pnr_service.cli.proxy import proxy_flag
from pnr_service.cli.terminal import configure_logging, note, stop_on_signal
from pnr_service.errors import BadInputError
from pnr_service.ports import Backend

if TYPE_CHECKING:
    from pnr_service.web.access import Access

logger = logging.getLogger(__name__)

_SHORT_TOKEN_CHARACTERS = 16

address_flags = combined(
    setting(
        "--host",
        default="127.0.0.1",
        show_default=True,
        help="The address to listen on. Any but loopback needs PNR_TOKEN.",
    ),
    setting(
        "--port",
        type=click.IntRange(0, 65535),
        default=8400,
        show_default=True,
        help="0 takes a free one.",
    ),
    setting(
        "--allow-host",
        default="",
        metavar="NAMES",
        help="Names that it is reached by, as behind a proxy.",
    ),
)


@click.command()
@address_flags
@setting("--no-worker", is_flag=True, help="Leave the documents to `pnr worker`.")
@setting("--no-feeds", is_flag=True, help="Do not poll feeds.")
@allow_private_flag
@proxy_flag
@log_flag
@with_backend
def serve(
    backend: Backend,
    host: str,
    port: int,
    allow_host: str,
    no_worker: bool,
    no_feeds: bool,
    allow_private: bool,
    log_format: str,
) -> None:
    """Run the dashboard and the API, with a worker, the feed poller, webhooks and briefings.

    With PNR_TOKEN or PNR_TOKEN_FILE set, every request needs that token.
    """
    configure_logging(log_format)
    keep_pauses_short()
    access, mailer = _access(host, allow_host), configured_mailer()
    stop = stop_on_signal()
    from pnr_service.web import serving

    for concern in [*backend.store.concerns(), *backend.log.concerns()]:
        logger.warning("%s", concern)
    with serving.listen(host, port) as listener:
        logger.info("serving %s", serving.address_of(listener))
        serving.serve(
            backend,
            listener,
            access,
            stop,
            worker=not no_worker,
            feeds=not no_feeds,
            allow_private=allow_private,
            mailer=mailer,
        )
    logger.info("stopped")


def serve_demo(scratch: Backend, host: str, port: int, allow_host: str, seconds: float) -> None:
    access = _access(host, allow_host)
    stop = stop_on_signal()
    from pnr_service.runtime.demo import DemoPlayer
    from pnr_service.web import serving
    from pnr_service.web.links import topic_link

    player = DemoPlayer(scratch, seconds)

    def play(stop: threading.Event) -> None:
        player.play(stop)
        if not stop.is_set():
            note("The story has ended. The dashboard stays up until Ctrl-C.")

    with serving.listen(host, port) as listener:
        address = serving.address_of(listener)
        note(f"Open {address}{topic_link(player.topic)} for one story, day by day,")
        note(f"or {address}/ for the stories that are found in a mixed feed.")
        note(f"Five days of news arrive over {seconds:g} seconds. Ctrl-C stops; nothing is kept.")
        serving.serve(scratch, listener, access, stop, more_tasks={"demo": play})


def _access(host: str, allow_host: str) -> "Access":
    from pnr_service.web.access import Access, is_loopback, proxy_names

    token = (secret("token") or "").strip() or None
    if not token and not is_loopback(host):
        raise BadInputError(
            f"--host {host} is open to other machines, so it needs a token: set PNR_TOKEN "
            "to a long random string"
        )
    if token and len(token) < _SHORT_TOKEN_CHARACTERS:
        logger.warning("the token is short enough to guess; use a long random one")
    if allow_host and not token:
        logger.warning("there is no PNR_TOKEN, so whoever the proxy lets in may change everything")
    return Access(token=token, host=host, proxy_names=proxy_names(allow_host))
