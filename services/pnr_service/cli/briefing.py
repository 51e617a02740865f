"""`pnr brief` and `pnr briefing`."""

import time
from typing import TYPE_CHECKING, Any, Literal

import click

from pnr_service.cli.config import secret, setting
from pnr_service.cli.connection import with_backend
from pnr_service.cli.flags import SINCE_HELP, Format, format_flag
from pnr_service.cli.output import print_json, print_table, wrapped
from pnr_service.cli.terminal import counted, fail, note, progress, warn
from pnr_service.model import wording
from pnr_service.model.briefings import phrases
from pnr_service.model.briefings.edition import Edition
from pnr_service.model.briefings.plan import DEFAULT_WORDS, MAX_WORDS
from pnr_service.model.settings import check_timezone
from pnr_service.model.since import parse_since
from pnr_service.ports import Backend
from pnr_service.storage import headers
from pnr_service.storage.briefings import (
    Briefing,
    BriefingContents,
    list_briefings,
    require_briefing,
)
from pnr_service.storage.presence import live_workers
from pnr_service.storage.transaction import Transaction

if TYPE_CHECKING:
    from pnr_service.delivery.mail import Mailer

_Format = Literal["text", "markdown", "html", "jsonl"]
_edition_format_flag = setting(
    "--format",
    "output_format",
    type=click.Choice(["text", "markdown", "html", "jsonl"], case_sensitive=False),
    default="text",
    show_default=True,
    help="How to print the edition.",
)
_WORDS = click.IntRange(1, MAX_WORDS)
_WORDS_HELP = f"Most words in all its sentences.  [default: {DEFAULT_WORDS}]"


def configured_mailer() -> "Mailer | None":
    if not (url := secret("smtp")):
        return None
    from pnr_service.delivery.mail import Mailer

    return Mailer.of(url, secret("mail_from"), secret("smtp_password"))


@click.command()
@click.argument("topics", nargs=-1, metavar="[TOPIC]...")
@click.option("--since", default="24h", show_default=True, metavar="TIME", help=SINCE_HELP)
@click.option("--words", type=_WORDS, default=DEFAULT_WORDS, metavar="N", help=_WORDS_HELP)
@click.option("--timezone", metavar="ZONE", help="For times.  [default: the topics' own, or UTC]")
@_edition_format_flag
@with_backend
def brief(
    backend: Backend,
    topics: tuple[str, ...],
    since: str,
    words: int,
    timezone: str | None,
    output_format: _Format,
) -> None:
    """Print one briefing across these topics, or all. Nothing is sent or stored."""
    from msgspec.structs import replace

    from pnr_service.delivery.briefings.compiling import compile_since
    from pnr_service.delivery.briefings.notices import NO_WORKER

    parse_since(since, time.time(), check_timezone(timezone or "UTC"))
    _take_in(backend)
    if not topics and not headers.list_topics(backend.store):
        note("There are no topics yet. `pnr feed add` and `pnr publish` make them.")
    edition = compile_since(backend, topics, since, time.time(), words, timezone)
    if NO_WORKER in edition.notices:
        # This command has just done a worker's job, so it is no matter for the readers.
        warn("no worker is running; all that was published has been taken in")
        notices = [notice for notice in edition.notices if notice != NO_WORKER]
        edition = replace(edition, notices=notices).sealed()
    _print_edition(edition, output_format)


@click.group()
def briefing() -> None:
    """Editions across topics, sent on a schedule by mail or to a chat."""


@briefing.command("set")
@click.argument("name")
@click.option("--topic", "topics", multiple=True, help="Repeatable. '' is all.  [default: all]")
@click.option("--email", "emails", multiple=True, metavar="ADDRESS", help="Repeatable. '' is none.")
@click.option("--webhook", metavar="URL", help="Post each edition here. '' removes it.")
@click.option(
    "--webhook-format",
    type=click.Choice(["json", "slack", "discord", "teams"], case_sensitive=False),
    help="[default: by the URL's host, or json]",
)
@click.option("--at", metavar="HH:MM", help="When it goes.  [default: 07:00]")
@click.option("--days", metavar="DAYS", help="As in mon-fri, mon,thu or never.  [default: daily]")
@click.option("--timezone", metavar="ZONE", help="The readers' zone.  [default: UTC]")
@click.option("--words", type=_WORDS, metavar="N", help=_WORDS_HELP)
@click.option("--review/--no-review", default=None, help="Hold each edition as a draft.")
@setting("--allow-private", is_flag=True, help="Let the webhook be at a private address.")
@format_flag
@with_backend
def set_briefing(
    backend: Backend, name: str, allow_private: bool, output_format: Format, **flags: Any
) -> None:
    """Change the settings given, and leave the others. Creates the briefing.

    `pnr serve` or `pnr worker` sends it. Mail goes through PNR_SMTP, from PNR_MAIL_FROM.
    """
    from pnr_service.delivery.briefings.setting_up import configure

    changes = {flag: value for flag, value in flags.items() if value not in (None, ())}
    given = secret("webhook_secret")
    one, made = configure(
        backend.store, name, changes, time.time(), allow_private=allow_private, secret=given
    )
    if output_format == "jsonl":
        print_json(one.shown())
    else:
        print_table(("setting", "value"), _settings(one).items(), output_format)
    if made:
        note(f"The webhook is signed with this secret, which is not shown again: {made}")
    for topic in one.plan.topics:
        if headers.read_topic(backend.store, topic) is None:
            warn(f"there is no topic {topic!r} yet")
    if one.plan.emails and not secret("smtp"):
        note("Mail needs PNR_SMTP and PNR_MAIL_FROM where `pnr serve` or `pnr worker` runs.")
    if one.next_edition and not live_workers(backend.store, time.time()):
        note("To keep the schedule, leave `pnr serve` running.")


@briefing.command()
@click.argument("name")
@click.option("--reviewed", is_flag=True, help="With review: send the draft as it stands.")
@click.option("--test", metavar="ADDRESS", help="Send only a test, here or to `webhook`.")
@with_backend
def send(backend: Backend, name: str, reviewed: bool, test: str | None) -> None:
    """Send now what is new since the last edition, and whatever has not been delivered."""
    from pnr_service.delivery.briefings.sender import BriefingSender

    sender = BriefingSender(backend, configured_mailer())
    require_briefing(Transaction(backend.store), name)
    _take_in(backend)
    if test is not None:
        sender.send_test(name, test)
        note(f"Sent a test to {test}.")
        return
    outcome, after = sender.send_now(name, reviewed=reviewed)
    waiting = {one.to for one in after.deliveries if one.edition == after.last_edition}
    reached = [to for to in after.destinations if to not in waiting]
    if outcome == "held":
        note("The edition waits as a draft. Review it in `pnr serve`, or send it with --reviewed.")
    elif outcome == "retried":
        note("There is no news since the last edition, so only what had not gone was tried.")
    elif reached:
        note(f"Edition {after.last_edition} has gone to {counted(len(reached), 'destination')}.")
    else:
        note(f"Edition {after.last_edition} is kept, on the briefing's page and in its feed.")
    for trouble in after.troubles:
        fail(trouble)
    if after.deliveries:
        note("`pnr serve` and `pnr worker` keep trying, and so does this command if run again.")
        raise SystemExit(1)


@briefing.command("list")
@format_flag
@with_backend
def list_all(backend: Backend, output_format: Format) -> None:
    """Print every briefing with its schedule, and what has not been delivered."""
    found = list_briefings(backend.store)
    if not found:
        note("There are no briefings yet. `pnr briefing set` makes one.")
    elif output_format == "jsonl":
        print_json(*(one.shown() for one in found))
    else:
        columns = ("briefing", "topics", "emails", "webhook", "schedule", "next", "state")
        rows = ([settings[name] for name in columns] for settings in map(_settings, found))
        print_table(columns, rows, output_format)


@briefing.command()
@click.argument("name")
@click.option("--edition", "number", type=int, metavar="N", help="A past edition instead.")
@_edition_format_flag
@with_backend
def show(backend: Backend, name: str, number: int | None, output_format: _Format) -> None:
    """Print the next edition as it stands. Nothing is sent."""
    from pnr_service.delivery.briefings.issuing import upcoming

    transaction = Transaction(backend.store)
    one = require_briefing(transaction, name)
    if number is None:
        _take_in(backend)
        edition = upcoming(backend, one.name, time.time()).draft.edition
    else:
        edition = BriefingContents(transaction, one.name).edition(number)
    _print_edition(edition, output_format)
    for trouble in one.troubles:
        warn(trouble)


@briefing.command()
@click.argument("name")
@with_backend
def delete(backend: Backend, name: str) -> None:
    """Remove a briefing with its editions. Its topics stay."""
    from pnr_service.delivery.briefings.setting_up import delete_briefing

    delete_briefing(backend.store, name)
    note(f"Deleted {name}.")


def _take_in(backend: Backend) -> None:
    from pnr_service.runtime.draining import settle

    with progress("took in") as report:
        settle(backend, report)


def _print_edition(edition: Edition, output_format: _Format) -> None:
    from pnr_service.delivery.briefings import formats

    if output_format == "jsonl":
        print_json(edition)
    elif output_format == "text":
        click.echo(formats.as_text(edition, wrapped), nl=False)
    else:
        click.echo(formats.render(edition, output_format).rstrip())


def _settings(one: Briefing) -> dict[str, object]:
    plan = one.plan
    state = [f"{counted(one.last_edition, 'edition')} so far", *one.troubles]
    return {
        "briefing": one.name,
        "topics": ", ".join(plan.topics) or "all",
        "emails": ", ".join(plan.emails) or "-",
        "webhook": f"{one.hook.shown_url} ({one.hook.format})" if one.hook else "-",
        "schedule": phrases.schedule(plan),
        "words": plan.words,
        "review": "yes" if plan.review else "no",
        "next": wording.moment(one.next_edition, plan.timezone) if one.next_edition else "-",
        "state": "; ".join(state + ["a draft waits for review"] * bool(one.draft_since)),
    }
