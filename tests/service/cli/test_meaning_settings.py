"""`--model` and `--strict` wherever settings are given, and the warning about a query."""

import pytest

from pnr_service.storage.headers import configure, read_topic
from tests.service.story import CHARGER, FERRIES, FIRE, article, json_lines, lines, work


def exported(installation):
    [topic] = json_lines(installation.run("topic", "export").stdout)
    return topic["model"], topic["strict"]


def test_each_is_switched_on_kept_and_switched_off(embedded):
    embedded.run("topic", "set", "harbour", "--query", "fire")
    assert exported(embedded) == ("none", False)
    embedded.run("topic", "set", "harbour", "--strict", "--model", "Some-One/Model.v2")
    embedded.run("topic", "set", "harbour", "--words", "50")
    saved = embedded.run("topic", "export").stdout
    embedded.run("topic", "set", "harbour", "--no-strict", "--model", "None")
    assert exported(embedded) == ("none", False)
    embedded.run("topic", "import", stdin=saved)
    assert exported(embedded) == ("Some-One/Model.v2", True)


@pytest.mark.parametrize("strict", [True, False])
def test_the_file_gives_them(embedded, strict):
    (embedded.folder / "models/small").mkdir(parents=True)
    toml = f'query = "fire"\nmodel = "models/small"\nstrict = {str(strict).lower()}'
    (embedded.folder / "pnr.toml").write_text(toml)
    embedded.run("topic", "set", "harbour")
    assert exported(embedded) == (str(embedded.folder / "models/small"), strict)


def test_strict_needs_a_query(embedded):
    embedded.run("topic", "set", "harbour", "--query", "fire", "--strict")
    for command in (
        ["topic", "set", "other", "--strict"],
        ["topic", "set", "harbour", "--query", ""],
        ["replay", "-", "--strict"],
    ):
        assert "strict needs a query" in embedded.run(*command, status=2).stderr


def test_the_api_and_the_page_take_them(scratch, serve):
    api = serve()
    changes = {"query": "fire", "model": "default", "strict": True}
    assert changes.items() <= api.put("/api/topics/t", json=changes).json()["settings"].items()
    assert api.post("/topics/t/settings", data={"words": "50"}).status_code == 303
    assert read_topic(scratch.store, "t").settings.strict
    settings = api.put("/api/topics/t", json={"model": None, "strict": False}).json()["settings"]
    assert (settings["model"], settings["strict"]) == ("none", False)


@pytest.mark.parametrize("model", ["{folder}", "../models", "~/models", "a/../b", "a\nb/c", 3])
def test_a_request_cannot_name_a_folder(scratch, serve, tmp_path, model):
    api, model = serve(), model if model == 3 else model.format(folder=tmp_path)
    assert api.put("/api/topics/t", json={"model": model}).status_code == 400
    assert read_topic(scratch.store, "t") is None
    configure(scratch.store, "t", {})
    assert api.post("/topics/t/settings", data={"model": model}).status_code == 400


def test_a_request_may_keep_a_folder_or_be_trusted_with_one(scratch, serve, tmp_path):
    changes = {"model": str(tmp_path)}
    assert serve(allow_private=True).put("/api/topics/t", json=changes).status_code == 200
    assert serve().post("/topics/t/settings", data=changes | {"words": "9"}).status_code == 303


def test_the_api_and_the_pages_say_that_a_topic_waits(scratch, serve, tmp_path):
    configure(scratch.store, "harbour", {"window": "1d", "model": str(tmp_path / "<b>")})
    work(scratch, article(FIRE), article(FERRIES, 2))
    api = serve()
    for reply in (api.post("/api/topics/harbour/flush"), api.get("/api/topics/harbour/preview")):
        assert reply.status_code == 503 and "cannot load the model" in reply.json()["error"]
    topic = api.get("/api/topics/harbour").json()
    assert (topic["waits_for_model"], topic["held"], len(topic["warnings"])) == (True, 1, 1)
    for path in ("/?attention=1", "/topics/harbour"):
        assert "Cannot load the model" in api.get(path).text
    assert "&lt;b&gt;" in api.get("/topics/harbour").text


@pytest.mark.parametrize(
    ("query", "is_warned"), [("volcano", True), ("the", True), ("fires", False), ("depot", False)]
)
def test_replay_warns_of_a_query_that_no_document_mentions(embedded, query, is_warned):
    story = lines(article(FIRE, title="Depot burns"), article(FERRIES, 2), article(CHARGER, 3))
    done = embedded.run("replay", "-", "--window", "1d", "--query", query, stdin=story)
    assert done.stderr.count("no document so far mentions the query") == is_warned


def test_the_service_warns_until_the_query_is_mentioned_or_changed(embedded):
    warning = "no document so far mentions the query 'ferry'"
    embedded.run("topic", "set", "harbour", "--window", "1d", "--query", "ferry")
    embedded.run("publish", "-", stdin=lines(article(FIRE), article(CHARGER, 2)))
    for command in (["worker", "--drain"], ["flush"], ["status"]):
        assert warning in embedded.run(*command).stderr
    embedded.run("publish", "-", stdin=lines(article(FERRIES, 3)))
    assert "mentions" not in embedded.run("flush").stderr + embedded.run("status").stderr
    embedded.run("topic", "set", "harbour", "--query", "volcano")
    embedded.run("publish", "-", stdin=lines(article(f"{FIRE} {CHARGER}", 4)))
    assert "'volcano'" in embedded.run("flush").stderr
