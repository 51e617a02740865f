"""`pnr stories` and `pnr story`."""

from tests.mixed_news import MONDAY, TUESDAY
from tests.service.story import json_lines, lines

NEWS = lines(*MONDAY, *TUESDAY)


def test_stories_prints_every_story_with_each_document_once(embedded):
    found = json_lines(embedded.run("stories", "-", "--format", "jsonl", stdin=NEWS).stdout)
    assert [list(one) for one in found] == [["topic", "id", "title", "documents"]] * 4
    assert [len(one["documents"]) for one in found] == [5, 3, 1, 1]
    assert {name for one in found for name in one["documents"]} == {
        one["id"] for one in MONDAY + TUESDAY
    }


def test_a_story_is_listed_shown_and_muted(installation):
    run = installation.run
    run("topic", "set", "world", "--stories", 2, "--window", "1d")
    run("publish", "-", stdin=NEWS)
    printed = run("flush").stdout
    bridge, *others = json_lines(run("story", "list", "world", "--format", "jsonl").stdout)
    assert (bridge["documents"], bridge["status"], len(others)) == (5, "continuing", 3)
    assert f"{bridge['title']}  [{bridge['id']} · continuing · 2 outlets]" in printed
    assert "continuing, muted" in run("story", "mute", "world", bridge["id"].upper()).stdout
    shown = run("story", "show", "world", bridge["id"]).stdout
    for part in ("muted", "batch 1", "batch 2", "Outlet 2", "Keywords"):
        assert part in shown
    assert "retains no story 'nope'" in run("story", "follow", "world", "nope", status=1).stderr


def test_an_import_with_stories_gathers_loose_feeds_and_leaves_other_settings(embedded):
    def settings():
        topics = json_lines(embedded.run("topic", "list", "--format", "jsonl").stdout)
        return {one["topic"]: (one["stories"], one["window"], one["words"]) for one in topics}

    opml = """<opml><outline text="A" xmlUrl="https://a.example/"/>
    <outline text="Ports"><outline text="B" xmlUrl="https://b.example/"/></outline></opml>"""
    embedded.run("topic", "set", "Ports", "--window", "6h")
    embedded.run("feed", "import", "-", "--stories", 8, stdin=opml)
    assert settings() == {"news": (8, "1d", 60), "Ports": (8, "6h", 100)}
