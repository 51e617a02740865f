"""`pnr brief` and `pnr briefing`, as processes."""

import time
from contextlib import closing

from pnr_service.storage.briefings import list_briefings
from tests.service.desk import ANA, BEN, DAY, Desk
from tests.service.mail_server import PASSWORD, text_of
from tests.service.story import FERRIES, FIRE, article, json_lines, send
from tests.service.website import item, rss
from tests.waiting import eventually


def test_set_show_send_list_and_delete(installation, backend, smtp):
    installation.environment |= smtp.environment
    run = installation.run
    to = ("--email", ANA, "--email", BEN)
    made = run("briefing", "set", "morning", "--topic", "harbour", *to, "--days", "mon-fri")
    assert "Weekdays at 07:00 (UTC)" in made.stdout and "no topic 'harbour' yet" in made.stderr
    send(backend, article(FIRE), article(FERRIES, 2, "islands"))
    shown = run("briefing", "show", "morning").stdout
    assert FIRE in shown and FERRIES not in shown

    smtp.answers[ANA] = "550 5.1.1 No such user"
    failed = run("briefing", "send", "morning", status=1)
    assert "No such user" in failed.stderr and PASSWORD not in failed.stderr
    [listed] = json_lines(run("briefing", "list", "--format", "jsonl").stdout)
    assert [one["to"] for one in listed["deliveries"]] == [ANA]
    smtp.answers.clear()
    run("briefing", "send", "morning")
    assert [(mail["To"], FIRE in text_of(mail)) for mail in smtp.mails] == [
        (BEN, True),
        (ANA, True),
    ]

    brief = run("brief", "--since", "2026-03-02", "--format", "markdown").stdout
    assert f"## Islands\n\n*1 report*\n\n- {FERRIES}" in brief and FIRE not in brief
    run("briefing", "delete", "morning")
    assert list_briefings(backend.store) == []


def test_from_an_opml_file_to_a_scheduled_mail(embedded, site, smtp):
    feed = site.serve("/coast", rss(item("1", time.time() - 60, FIRE)))
    outline = (
        f'<outline text="Harbour"><outline type="rss" text="Coast" xmlUrl="{feed}"/></outline>'
    )
    (embedded.folder / "feeds.opml").write_text(f"<opml><body>{outline}</body></opml>")
    embedded.environment |= smtp.environment
    embedded.run("feed", "import", "feeds.opml", "--allow-private")
    embedded.run("briefing", "set", "morning", "--email", ANA)
    # Its time has come while nothing ran, so the feed has to be read first.
    with closing(embedded.open()) as backend:
        Desk(backend, now=time.time() - DAY, at="07:01")
    embedded.start("serve", "--port", "0")
    [mail] = eventually(lambda: smtp.mails)
    assert mail["Subject"].endswith(": Harbour")
    assert FIRE in text_of(mail) and "may be missing" not in text_of(mail)
