import json
import signal
import subprocess
import sys
import threading
import time
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from pnr_service.cli import pnr
from tests.service.website import article_page, item, rss


@pytest.fixture
def run(tmp_path):
    def invoke(*arguments, status=0, **options):
        result = CliRunner().invoke(
            pnr, [*arguments, "--data", str(tmp_path)], catch_exceptions=False, **options
        )
        assert result.exit_code == status, result.output
        return result

    return invoke


def objects(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_from_a_url_to_one_summary_of_the_last_day(run, site):
    now = time.time()
    url = site.serve("/rss", rss(*(item(f"h{n}", now - 3600 * n - 60) for n in range(1, 40))))
    assert "It has 39 entries" in run("feed", "add", "port", url, "--allow-private").stderr
    [polled] = objects(run("feed", "poll", "--format", "jsonl"))
    assert (polled["outcome"], polled["published"]) == ("read", 23)
    run("flush")
    [summary] = objects(run("subscribe", "--from-start", "--no-follow", "--format", "jsonl"))
    assert summary["counts"]["documents"] == 23
    assert summary["sentences"][0]["source"] == "Coast Wire"
    assert "read 2" in run("feed", "list", "port").stdout
    run("feed", "remove", "port", url)
    assert "no feeds yet" in run("feed", "list").stderr


def test_refusals_have_their_exit_status(run, site):
    page = site.serve("/", article_page())
    assert "--allow-private" in run("feed", "add", "port", page, status=1).stderr
    allowed = run("feed", "add", "port", page, status=1, env={"PNR_ALLOW_PRIVATE": "1"})
    assert "advertises no feed" in allowed.stderr
    assert "http://" in run("feed", "add", "port", "file:///feed.xml", status=2).stderr
    assert "no feed" in run("feed", "remove", page, status=1).stderr
    assert "no feeds" in run("feed", "poll", "port", status=1).stderr


def test_failing_feeds_show_in_the_exit_status_and_the_list(run, site):
    run("feed", "add", "port", site.serve("/down", status=503), "--no-check")
    assert "503" in run("feed", "poll", "--allow-private", status=1).stderr
    run("feed", "add", "quay", site.serve("/rss", rss(item("a"))), "--no-check")
    run("feed", "poll", "--allow-private", status=3)
    run("feed", "poll", "quay", "--allow-private")
    assert "failing since" in run("feed", "list").stdout


def test_no_credential_or_escape_sequence_is_printed(run, site):
    site.serve("/rss", rss("<item><guid>1</guid></item>", title="Wire \x1b[2J"))
    url = site.url("/rss?token=hunter2").replace("//", "//me:hunter2@")
    outputs = [
        run("feed", "add", "port", url, "--allow-private", color=True),
        run("feed", "poll", status=3),
        run("feed", "list", color=True),
        run("feed", "list", "--format", "jsonl"),
        run("rejected", "list", "--format", "jsonl"),
        run("feed", "remove", url),
    ]
    for result in outputs:
        assert "***@127.0.0.1" in result.output
        assert "hunter2" not in result.output
        assert "\x1b[2J" not in result.output


def test_import_makes_topics_of_folders_and_fetches_nothing(run, site):
    opml = f"""<opml><body><outline text="Loose" xmlUrl="{site.url("/a")}"/>
    <outline text="Ports"><outline text="B" xmlUrl="{site.url("/b")}"/>
    <outline text="Bad" xmlUrl="javascript:x"/></outline></body></opml>"""
    for _ in range(2):
        result = run("feed", "import", "-", "--allow-private", input=opml, status=3)
    assert "rejected feed 3 (Bad)" in result.stderr
    listed = objects(run("feed", "list", "--format", "jsonl"))
    assert [[each["topic"] for each in one["subscriptions"]] for one in listed] == [
        ["Loose"],
        ["Ports"],
    ]
    assert site.requests == []


def test_follow_notices_a_new_feed_and_ends_on_sigterm(run, site, tmp_path):
    asked = threading.Event()
    url = site.serve("/rss", lambda _: asked.set() or (200, {}, rss(item("a")).encode()))
    program = [sys.executable, "-c", "from pnr_service.cli import main; main()"]
    command = [*program, "feed", "poll", "--follow", "--data", tmp_path]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            run("feed", "add", "port", url, "--allow-private", "--no-check")
            assert asked.wait(60)
            assert "1 new" in process.stderr.readline()
        finally:
            process.send_signal(signal.SIGTERM)
    assert process.returncode == 0


SECRET = "9f86d081884c7d659a2feaa0c55ad015"


def test_topic_export_carries_feeds_and_their_options(run, site):
    options = ["--match", "fire, flood", "--full-text", "--every", "90m", "--allow-private"]
    run("feed", "add", "port", site.serve("/rss", rss()), *options)
    run("feed", "add", "port", site.url(f"/{SECRET}.xml"), "--no-check")
    hidden, whole = run("topic", "export"), run("topic", "export", "--with-secrets").stdout
    assert (SECRET in hidden.output, "--with-secrets" in hidden.stderr) == (False, True)
    assert objects(hidden)[0]["feeds"][1] == {
        "url": site.url("/rss"),
        "title": "Coast Wire",
        "match": "fire, flood",
        "full_text": True,
        "allow_private": True,
        "every": "90m",
    }
    assert "lacks its secret" not in run("topic", "import", input=hidden.stdout).stderr
    run("topic", "delete", "port")
    assert "lacks its secret" in run("topic", "import", input=hidden.stdout).stderr
    assert len(objects(run("feed", "list", "--format", "jsonl"))) == 1
    run("topic", "import", input=whole)
    assert run("topic", "export", "--with-secrets").stdout == whole


@pytest.mark.parametrize("bad", ["x", [{"url": "ftp://a"}], [{"url": "http://a", "evry": "1h"}]])
def test_a_bad_feed_stops_a_whole_import(run, bad):
    given = json.dumps({"topic": "port", "feeds": bad})
    assert "nothing was imported" in run("topic", "import", input=given, status=2).stderr
    assert run("topic", "export").stdout == ""


def test_exported_opml_is_xml_that_imports_to_the_same_feeds(run, site):
    topic = 'Häfen & "<Kais>"'
    url = site.serve("/rss", rss(title="R&amp;D 港")) + "?a=1&copy=2"
    run("feed", "add", topic, url, "--allow-private")
    run("feed", "add", "quay", site.url(f"/{SECRET}"), "--no-check")
    hidden, whole = run("feed", "export"), run("feed", "export", "--with-secrets").stdout
    assert SECRET not in hidden.output
    [folder] = ElementTree.fromstring(run("feed", "export", topic).stdout).find("body")
    assert (folder.get("text"), folder[0].get("text")) == (topic, "R&D 港")
    for name in (topic, "quay"):
        run("topic", "delete", name)
    assert "whole URL" in run("feed", "import", "-", input=hidden.stdout, status=3).stderr
    run("feed", "import", "-", input=whole)
    assert folder[0].get("xmlUrl") == url
    assert url in run("feed", "list", topic).stdout
    assert SECRET in run("feed", "export", "quay", "--with-secrets").stdout


def test_a_proxy_is_named_by_flag_or_variable(run, site):
    url = site.url("/rss")
    site.serve(url, rss(item("a")))  # only a proxy is asked for a whole URL
    run("feed", "add", "port", url, "--allow-private", "--proxy", site.url(""))
    run("feed", "poll", env={"PNR_PROXY": site.url("")})
    assert "404" in run("feed", "poll", status=1).stderr
    assert "http://host:port" in run("feed", "poll", "--proxy", "ftp://x", status=2).stderr
