"""Standard error: messages, the log, progress, and stopping on a signal."""

import json
import logging
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

from pnr_service.model import wording
from pnr_service.model.dates import format_instant
from pnr_service.model.escaping import UNSAFE
from pnr_service.model.escaping import plain as plain

REJECTED_EXIT = 3
counted = wording.count

_QUIET_SECONDS = 1.0


def inert_json(text: str) -> str:
    """The same JSON value, with everything that a terminal might obey written as an escape."""
    return UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def note(message: str) -> None:
    click.echo(plain(message), err=True)


def warn(message: str) -> None:
    click.echo(click.style("warning: ", fg="yellow") + plain(message), err=True)


def fail(message: str) -> None:
    click.echo(click.style("error: ", fg="red") + plain(message), err=True)


@contextmanager
def progress(action: str, unit: str = "documents") -> Iterator[Callable[[int, int], None]]:
    """Report (done, total) once a run proves long: in place on a terminal, else now and then."""
    # tqdm would fill a log with carriage returns, and leave its bar in the lines of others.
    in_place, shown = sys.stderr.isatty(), False
    next_at = time.monotonic() + _QUIET_SECONDS

    def report(done: int, total: int = 0) -> None:
        nonlocal next_at, shown
        if time.monotonic() < next_at:
            return
        next_at, shown = time.monotonic() + (0.1 if in_place else 5.0), True
        of_total = f" of {total:,} {unit} ({done / total:.0%})" if total else f" {unit}"
        line = f"{action} {done:,}{of_total}"
        # The cursor goes back to the margin, so that any other line covers this one.
        click.echo(f"\x1b[K{line}\r" if in_place else f"{line}\n", err=True, nl=False)

    try:
        yield report
    finally:
        if in_place and shown:
            click.echo("\x1b[K", err=True, nl=False)


def stop_on_signal() -> threading.Event:
    """An event that SIGTERM or Ctrl-C sets. A second signal ends the process at once."""
    stop = threading.Event()

    def handle(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        # From a thread, since the handler may have interrupted a wait that holds the event's lock.
        threading.Thread(target=stop.set).start()

    signal.signal(signal.SIGTERM, handle)
    signal.signal(signal.SIGINT, handle)
    return stop


class _Formatter(logging.Formatter):
    def __init__(self, style: str) -> None:
        super().__init__()
        self._kind = style

    def format(self, record: logging.LogRecord) -> str:
        level, message = record.levelname.lower(), record.getMessage()
        trace = self.formatException(record.exc_info) if record.exc_info else ""
        if self._kind == "json":
            fields = {"time": format_instant(record.created, exact=True), "level": level}
            fields |= {"logger": record.name, "message": message}
            return json.dumps(fields | ({"exception": trace} if trace else {}))
        stamp = f"{format_instant(record.created)} " if self._kind == "text" else ""
        return "\n".join(map(plain, [f"{stamp}{level}: {message}", *trace.splitlines()]))


def configure_logging(log_format: str | None = None) -> None:
    """A long-running command names a format. The others show only warnings, with no time."""
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(log_format or "brief"))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.getLogger("pnr_service").setLevel(logging.INFO if log_format else logging.WARNING)
    # The client logs every retry. The service reports an outage once, in its own words.
    logging.getLogger("kafka").propagate = False
