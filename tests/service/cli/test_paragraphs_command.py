import json

import nltk
import pytest
from click.testing import CliRunner

from pnr_engine.paragraphs import dictionary
from pnr_service.cli.paragraphs import wordnet
from pnr_service.errors import PnrError

GIST = "A storm closed the ferry terminal in New England, and stranded passengers on two islands."
TEXT = f"It was not what they had hoped for.\n\n{GIST}\n\nThe storm has passed."


def lines(*documents):
    return "".join(json.dumps(document) + "\n" for document in documents)


def test_jsonl_has_one_object_for_each_document_in_file_order(embedded):
    documents = lines(
        {"topic": "ferry", "id": "new", "published": "2026-03-02", "text": TEXT},
        {"topic": "farm", "id": "old", "published": "2020-01-01", "title": "The wheat"},
    )
    done = embedded.run("paragraphs", "-", "--format", "jsonl", stdin=documents)
    first, second = map(json.loads, done.stdout.splitlines())
    assert first["paragraphs"] == [{"index": 1, "text": GIST}]
    assert "New England" in first["keywords"]
    assert second == {
        "topic": "farm",
        "id": "old",
        "keywords": ["wheat"],
        "paragraphs": [{"index": 0, "text": "The wheat"}],
    }
    assert done.stderr == ""


def test_a_text_file_needs_no_topic_or_date_and_ignores_the_summaries_method(embedded):
    (embedded.folder / "story.txt").write_text(TEXT)
    embedded.environment["PNR_METHOD"] = "pnr2"
    done = embedded.run("paragraphs", "story.txt", "--ratio", "0.6")
    assert done.stdout.startswith("story.txt · 2 of 3 paragraphs\n  Keywords: storm")
    assert f"  ¶2 {GIST}\n" in done.stdout
    assert done.stderr == ""


def test_text_stays_text(embedded):
    document = lines({"title": "<b>Gull</b>\x1b[2J", "text": "The *gull* [flew](away)\x1b[2J."})
    shown = embedded.run("paragraphs", "-", "--format", "markdown", stdin=document).stdout
    assert r"## \<b\>Gull" in shown
    assert r"\*gull\* \[flew\]" in shown
    assert "\x1b" not in shown


def test_rejections_and_dropped_levels_go_to_standard_error(embedded):
    documents = lines({"text": TEXT}, {"id": "empty"}, {"text": TEXT + " The end."})
    done = embedded.run("paragraphs", "-", "--method", "no-wsd", stdin=documents, status=3)
    assert done.stdout.count("1 of 3 paragraphs") == 2
    assert "rejected standard input line 2" in done.stderr
    assert done.stderr.count("The Domain level is not tested") == 1


def test_a_bad_ratio_is_a_wrong_call(embedded):
    assert "0.3 is 30%" in embedded.run("paragraphs", "-", "--ratio", "30", status=2).stderr


def test_paper_without_wordnet_fails_and_says_how_to_get_it(embedded):
    embedded.environment["PNR_WORDNET"] = str(embedded.folder)
    done = embedded.run("paragraphs", "-", "--method", "paper", stdin=TEXT, status=1)
    assert done.stdout == ""
    assert "`pnr wordnet`" in done.stderr


@pytest.fixture
def nltk_folder(monkeypatch, tmp_path):
    """The only place where WordNet is looked for. It is empty."""
    monkeypatch.delenv("PNR_WORDNET", raising=False)
    monkeypatch.setattr(dictionary, "_SYSTEM_FOLDERS", ())
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path)])
    return tmp_path


def test_wordnet_is_downloaded_once(nltk_folder, monkeypatch):
    target, asked = nltk_folder / "corpora/wordnet", []

    def download(name, **_):
        asked.append(name)
        target.mkdir(parents=True)
        (target / "data.noun").touch()

    monkeypatch.setattr(nltk, "download", download)
    assert [CliRunner().invoke(wordnet).stdout for _ in range(2)] == [f"{target}\n"] * 2
    assert asked == ["wordnet"]


def test_a_failed_download_names_another_way(nltk_folder, monkeypatch):
    def download(name, **_):
        raise ValueError("no network")

    monkeypatch.setattr(nltk, "download", download)
    with pytest.raises(PnrError, match=r"no network.*wordnet-base"):
        CliRunner().invoke(wordnet, catch_exceptions=False)


def test_a_model_is_used_or_its_failure_explained(embedded):
    (embedded.folder / "a.txt").write_text("On a trombone, the ferry, the pier.\n\nThe ships sail.")
    plain = embedded.run("paragraphs", "a.txt").stdout
    assert embedded.run("paragraphs", "a.txt", "--model", "default").stdout != plain
    assert "cannot load" in embedded.run("paragraphs", "a.txt", "--model", "./no", status=1).stderr
    embedded.run("paragraphs", "a.txt", "--model", "default", "--method", "lead", status=2)
